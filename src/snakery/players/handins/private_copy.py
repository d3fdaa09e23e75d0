"""Make an entry, which is a private copy of a student's files or the fault that keeps them out."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from snakery.bots.faults import Fault
from snakery.players.handins import limits, notebooks
from snakery.players.handins.archives import raise_if_disk_is_full
from snakery.players.handins.bot_choice import Choice
from snakery.players.handins.entry import OWN_FOLDER_FIX, Entry
from snakery.players.handins.filetypes import ARCHIVE, NOTEBOOK, is_code, is_hidden
from snakery.players.handins.handin import HandIn
from snakery.players.handins.workspace import Workspace
from snakery.rules.built_in import built_in_games

STARTER_NAMES = {game.starter_name for game in built_in_games().values()}
MISSING_FIX = "Hand in a folder or zip that holds submission.py."
"""Results folders hold a digest of this text, so they would not resume if it changed."""
MAX_LISTED = 5
DOWNLOAD_NUMBER = re.compile(r" ?\(\d\d?\)(?=\.py$)")


def make_entry(handin: HandIn, choice: Choice, workspace: Workspace) -> Entry:
    """Copy the files, and add to the hand-in's notes what was chosen and what was left out."""
    root = workspace.new_folder()
    problems = {
        name: workspace.problems[file.path]
        for name, file in choice.files.items()
        if file.path in workspace.problems
    }

    def refuse(message: str = "No bot was found in it.") -> Entry:
        origin = str(handin.uploads[0].path if handin.uploads else handin.people)
        return Entry(handin.name, root, root, Fault("missing", message, MISSING_FIX), origin=origin)

    if not choice.bot:
        return refuse(_sentences(problems)) if problems else refuse()
    chosen = choice.files[choice.bot]
    bot = choice.bot.removeprefix(chosen.archive)
    files = _own_files(choice, chosen.archive)
    files = {name: path for name, path in files.items() if path not in workspace.problems}
    files = _without_download_numbers(files, choice) | files
    left_out = _copy(files, root, bot)
    problems |= left_out
    if problem := problems.get(choice.bot) or problems.get(bot):
        return refuse(f"{bot} {problem}.")
    contents = [name for name in files if not is_hidden(name) and name not in left_out]
    original: Path | None = _original(chosen.path, bot, workspace)
    if NOTEBOOK.search(bot):
        try:
            cells = notebooks.convert(root / bot)
        except notebooks.NotebookError:
            return refuse(f"{bot} is damaged, or is not a Jupyter notebook.")
        except OSError as error:
            return refuse(f"{bot} {_copy_problem(error)}.")
        contents += [cell.relative_to(root).as_posix() for cell in cells]
        original = None
    handin.notes += _choice_notes(choice, bot, handin)
    if problems:
        is_earlier = any(
            choice.files[n].attempt > chosen.attempt for n in problems & choice.files.keys()
        )
        how = f"{bot} from an earlier upload" if is_earlier else "without some files"
        handin.notes.append(f"playing {how}. {_sentences(problems)}")
    if handin.withheld:
        handin.notes.append(
            f"{bot} names {_listing(handin.withheld)}, which may be someone else's, so it plays "
            f"without. {OWN_FOLDER_FIX}"
        )
    return Entry(
        handin.name,
        root / bot,
        root,
        original=original,
        origin=str(chosen.path),
        contents=tuple(dict.fromkeys(contents)),
        withheld=handin.withheld,
    )


def _listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def _own_files(choice: Choice, archive: str) -> dict[str, Path]:
    """Collect the files in the bot's archive, and those that were uploaded beside that archive."""
    inside = {
        name.removeprefix(archive): file.path
        for name, file in choice.files.items()
        if file.archive == archive
    }
    beside = {
        name: file.path
        for name, file in choice.files.items()
        if archive and not file.archive and not ARCHIVE.search(name)
    }
    return beside | inside


def _without_download_numbers(files: dict[str, Path], choice: Choice) -> dict[str, Path]:
    """A browser saves `helper.py` as `helper (1).py`, and the bot still imports `helper`."""
    bots = {choice.files[name].path for name in (choice.bot, *choice.passed_over) if name}
    helpers = sorted(name for name, path in files.items() if path not in bots)
    return {DOWNLOAD_NUMBER.sub("", n): files[n] for n in helpers if DOWNLOAD_NUMBER.search(n)}


def _copy(files: dict[str, Path], root: Path, bot: str) -> dict[str, str]:
    """Copy as much as a student is allowed, and return why each other file was left out."""
    code_first = sorted(files, key=lambda name: (name != bot, not is_code(name)))
    fitting = limits.STUDENT.fitting({name: files[name].stat().st_size for name in code_first})
    problems = {}
    for name in code_first:
        if name not in fitting:
            problems[name] = limits.STUDENT.over_limit_text()
            continue
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], root / name)
        except OSError as error:
            problems[name] = _copy_problem(error)
    return problems


def _copy_problem(error: OSError) -> str:
    raise_if_disk_is_full(error)
    return f"cannot be copied: {error.strerror}"


def _original(file: Path, name: str, workspace: Workspace) -> Path | None:
    folder = file.parents[name.count("/")]
    return folder if folder / name == file and not workspace.holds(file) else None


def _choice_notes(choice: Choice, bot: str, handin: HandIn) -> list[str]:
    which = "the latest " if choice.bot in choice.resubmitted else ""
    if choice.passed_over:
        return [f"using {which}{choice.bot}, not {_listing(choice.passed_over)}."]
    is_plain = Path(bot).name in STARTER_NAMES or handin.bot or handin.may_be_teachers
    return [f"using {which}{choice.bot}."] if which or not is_plain else []


def _sentences(problems: dict[str, str]) -> str:
    return " ".join(f"{name} {problems[name]}." for name in list(problems)[:MAX_LISTED])
