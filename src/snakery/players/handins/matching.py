"""Tell which students two records stand for: by an id, and otherwise by a name."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from snakery.players.handins.entry import Student

MAX_WORDS = 12
PLAIN_LETTERS = str.maketrans(
    dict(zip("øłđðħ\N{LATIN SMALL LETTER DOTLESS I}", "olddhi", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
)
"""Unicode does not split these letters into a plain one and an accent."""


def words(text: str) -> list[str]:
    """The words and numbers of a name, without case or accents, which course sites drop."""
    split = unicodedata.normalize("NFKD", text.casefold()).translate(PLAIN_LETTERS)
    return re.findall(r"[^\W_]+", "".join(c for c in split if not unicodedata.combining(c)))


def letters(text: str) -> str:
    return "".join(words(text))


class MatchedBy(IntEnum):
    """What a match rests on, from the weakest to the strongest."""

    NOTHING = 0
    PART_OF_NAME = 1
    NAME = 2
    ID = 3


class Candidates(NamedTuple):
    basis: MatchedBy
    students: frozenset[int]
    """The places on the roster that fit equally well."""


class Matcher:
    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._by_id: dict[str, set[int]] = defaultdict(set)
        self._by_number: dict[str, set[int]] = defaultdict(set)
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_word: dict[str, set[int]] = defaultdict(set)
        self._by_two_words: dict[str, set[int]] = defaultdict(set)
        for place, student in enumerate(students):
            for key in _ids(student):
                self._by_id[key].add(place)
                # Moodle's worksheet has a word before the number, as in `Participant 501`.
                if number := re.fullmatch(r"\D*0*(\d+)", key):
                    self._by_number[number[1]].add(place)
            for form in _name_forms(student.name):
                self._by_name[form].add(place)
            for word in words(student.name):
                self._by_word[word].add(place)
            for pair in itertools.permutations(words(student.name)[:MAX_WORDS], 2):
                self._by_two_words["".join(pair)].add(place)

    def match_all(self, students: Sequence[Student]) -> list[Candidates]:
        """Match everyone. If the site's numbers agree for most, they are trusted for the rest."""
        matches = [self.match(student) for student in students]
        numbered = [frozenset(self._by_number.get(one.site_number or "", ())) for one in students]
        pairs = list(zip(matches, numbered, strict=True))
        if 2 * sum(bool(match.students & same) for match, same in pairs) <= len(pairs):
            return matches
        return [
            Candidates(MatchedBy.ID, same) if same and match.basis < MatchedBy.NAME else match
            for match, same in pairs
        ]

    def match(self, student: Student) -> Candidates:
        # In a plain folder, the name may be an id or a username.
        by_id = [self._by_id.get(key) for key in _ids(student)]
        if not student.keys:
            by_id.append(self._by_id.get(plain_id(student.name + (student.site_number or ""))))
        by_name = self._by_name.get(letters(student.name), set())
        numbered = self._by_number.get(student.site_number or "", set())
        # A site's number needs the name's support, as a roster may have numbers of its own.
        numbered = {n for n in numbered if share_a_word(self._students[n].name, student.name)}
        if found := next(filter(None, by_id), None):
            return Candidates(MatchedBy.ID, frozenset(found & by_name or found))
        if found := (numbered & by_name if by_name else numbered):
            return Candidates(MatchedBy.ID, frozenset(found))
        if by_name:
            return Candidates(MatchedBy.NAME, frozenset(by_name))
        found = self._match_part_of_name(student.name)
        return Candidates(MatchedBy.PART_OF_NAME if found else MatchedBy.NOTHING, frozenset(found))

    def find(self, student: Student) -> int | None:
        """The one place that a whole name or an id leads to. Canvas runs a name together."""
        basis, places = self.match(student)
        if basis < MatchedBy.NAME:
            forms = (self._by_name.get(form, set()) for form in _name_forms(student.name))
            places = frozenset[int]().union(*forms)
        return min(places) if len(places) == 1 else None

    def knows(self, name: str) -> bool:
        """Whether this is a student's whole name, id or username."""
        return self.match(Student(name)).basis >= MatchedBy.NAME

    def _match_part_of_name(self, name: str) -> set[int]:
        """Match a name that holds a student's, as `ada_lovelace_snake` does, or is part of it."""
        parts = words(name)[:MAX_WORDS]
        for length in range(len(parts), 0, -1):
            runs = ["".join(parts[at : at + length]) for at in range(len(parts) - length + 1)]
            runs += [parts[0] + parts[-1]] * (length == 2)  # The middle names may be left out.
            found = [self._by_name.get(run, set()) for run in runs]
            found += [self._by_two_words.get(run, set()) for run in runs]
            usernames = (run for run in runs if len(run) > 3 and run not in self._by_word)
            found += [self._by_id.get(plain_id(run), set()) for run in usernames]
            if any(found):
                return set().union(*found)
        return set.intersection(*(self._by_word.get(word, set()) for word in parts or [""]))


def assign(matches: Sequence[Candidates]) -> list[int | None]:
    """Give each match its index in the roster, or None if there is any doubt.

    Stronger matches choose first. A student whom two fit equally well goes to neither.
    """
    places: list[int | None] = [None] * len(matches)
    taken: set[int] = set()
    for basis in sorted(MatchedBy, reverse=True):
        claims = defaultdict(list)
        for index, match in enumerate(matches):
            if match.basis == basis and len(free := match.students - taken) == 1:
                claims[min(free)].append(index)
        for place, claimants in claims.items():
            if len(claimants) == 1:
                places[claimants[0]] = place
        taken.update(claims)
    return places


def share_a_word(name: str, other: str) -> bool:
    return any(len(word) > 1 and word in letters(other) for word in words(name))


def team_key(name: str) -> str:
    """`Team Red`, `red` and the repository `team-red` are one team."""
    return re.sub(r"^(team|group)?0*(?=.)", "", letters(name)) or name


def _ids(student: Student) -> list[str]:
    known = student.identifiers
    mailboxes = [one.partition("@")[0] for one in known if "@" in one]
    return list(filter(None, map(plain_id, known + mailboxes)))


def plain_id(id: str) -> str:
    """Normalise an id. Spreadsheets drop the zeros at the start of a number."""
    return letters(id).lstrip("0")


def _name_forms(name: str) -> Iterator[str]:
    """Yield the name run together, as Canvas writes it, with the family name first or last."""
    parts = words(name)[:MAX_WORDS]
    for start in range(len(parts)):
        yield "".join(itertools.chain(parts[start:], parts[:start]))
