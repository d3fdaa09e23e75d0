"""Tell a plain class folder from one student's own, and group its files by student."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from snakery.players.handins import versions
from snakery.players.handins.bot_choice import BotChooser
from snakery.players.handins.code_outline import Completeness, Graph
from snakery.players.handins.filetypes import DATA, PYTHON, is_archive, is_code, stem
from snakery.players.handins.handin import HandIn, Upload
from snakery.players.handins.people import Person
from snakery.storage.folder_listing import real
from snakery.storage.script_dependencies import mentioned, with_neighbours


class ClassFolder:
    """The children of a class folder, by the name of the student that each belongs to."""

    def __init__(self, children: list[Path], chooser: BotChooser) -> None:
        self._chooser = chooser
        self._names = {child.name for child in children}
        self.owned: dict[str, list[Path]] = defaultdict(list)
        for child in children:
            self.owned[stem(child)].append(child)
        self._bot_files = set(bot_files(children, chooser))
        self._assign_helpers()

    def hand_in(self, name: str) -> HandIn:
        paths = self.owned[name]
        handin = HandIn((Person(name),))
        bots = [path for path in paths if self._chooser.holds_bot(path)]
        if len(bots) == 1 and bots[0] in self._bot_files:
            return self.single_file(bots[0], name)
        if any(
            path.is_dir() for path in bots
        ):  # The folder was unpacked from the archive beside it.
            handin.notes += [f"using the folder, not {p.name}." for p in bots if is_archive(p)]
            bots = [path for path in bots if not is_archive(path)]
        work = [path for path in paths if path.is_dir() or is_code(path.name) or is_archive(path)]
        handin.uploads = list(map(Upload.of, bots or work or paths))
        handin.may_be_teachers = not bots
        return handin

    def single_file(self, file: Path, name: str) -> HandIn:
        """A bot's file, with those of the same student's files that it uses."""
        own = [path for path in self.owned.get(stem(file), []) if may_go_with_bot(path)]
        used = with_neighbours(file, own, self._chooser.sources.text)
        uploads = [Upload(real(path), path.name) for path in used]
        refused = withheld(used, self._names, self._chooser)
        return HandIn((Person(name),), uploads, bot=file.name, withheld=refused)

    def _assign_helpers(self) -> None:
        """`bob_brain.py` is Bob's if `bob.py` uses it, and it is not a bot itself."""
        by_prefix: dict[str, list[Path]] = defaultdict(list)
        owners = {stem(file) for file in self._bot_files}
        for name, paths in self.owned.items():
            prefixes = [name[: gap.start()] for gap in re.finditer(r"[_\W]", name)]
            owner = max(owners.intersection(prefixes), key=len, default=None)
            is_helper = name not in owners and all(
                p.is_file() and may_go_with_bot(p) for p in paths
            )
            if owner and is_helper:
                by_prefix[owner] += paths
        for file in sorted(self._bot_files):
            _, *helpers = with_neighbours(file, by_prefix[stem(file)], self._chooser.sources.text)
            for helper in helpers:
                self.owned[stem(file)] += self.owned.pop(stem(helper), [])


def bot_files(children: list[Path], chooser: BotChooser) -> list[Path]:
    return [c for c in children if is_code(c.name) and c.is_file() and chooser.holds_bot(c)]


def may_go_with_bot(path: Path) -> bool:
    """Whether a single file may be given this neighbour. Marks and essays never qualify."""
    return path.is_dir() or bool(PYTHON.search(path.name) or DATA.search(path.name))


def withheld(used: tuple[Path, ...], neighbours: set[str], chooser: BotChooser) -> tuple[str, ...]:
    """List the neighbours that a bot names and does not get. Standard modules do not count."""
    code = [path for path in used if is_code(path.name)]
    named = set().union(*(mentioned(chooser.sources.text(path)) for path in code))
    missing = sorted((named & neighbours) - {path.name for path in used})
    return tuple(one for one in missing if one.removesuffix(".py") not in sys.stdlib_module_names)


def is_one_students(children: list[Path], chooser: BotChooser) -> bool:
    """Whether a folder has a bot's file at its top, and no bots that could be other students'."""
    code = {path.name: path for path in children if is_code(path.name) and path.is_file()}
    rated = {code[name]: rate for name, rate in chooser.sources.rate(code).items() if rate}
    if not rated:
        return False
    entry_points = [file for file in rated if chooser.sources.is_entry_point(file, file.name)]
    main = max(rated, key=lambda file: (file in entry_points, rated[file]))

    imports = {stem(file): chooser.sources.outline(file).imports for file in code.values()}
    used = Graph((name, other) for name in imports for other in imports[name]).reach([stem(main)])
    # What a student's own file imports may be the teacher's, which the whole class imports.
    mains_own = used & set(map(stem, rated)) if entry_points else {stem(main)}

    def goes_with_main(file: Path) -> bool:
        """It is a version of the entry point, or holds main's base class, logic or tests."""
        is_linked = stem(file) in used or bool(mains_own & imports[stem(file)])
        is_part = (
            rated[file] < Completeness.COMPLETE or chooser.sources.outline(file).rate_functions()
        )
        return file in entry_points or bool(is_linked and is_part)

    owners = {stem(main), *(stem(file) for file in rated if not goes_with_main(file))}
    # `submission.py` names nobody, so its folder does. It may have one experiment beside it.
    most = 2 if entry_points else 1
    for child in children:
        if len(owners) > most:
            break
        is_container = child.is_dir() or is_archive(child)
        if is_container and not versions.is_label(stem(child)) and chooser.holds_bot(child):
            owners.add(stem(child))
    return len(owners) <= most
