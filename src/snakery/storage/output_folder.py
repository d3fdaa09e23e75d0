"""The folder that a command's `--out` names, in which a user's own files must come to no harm."""

import os
from pathlib import Path

from snakery.errors import InputError
from snakery.storage import files

REPLAYS, PRINTS, FEEDBACK, REPORT = "replays", "prints", "feedback", "report.html"


class FolderInUse(InputError):
    """The folder holds the output of something else."""


class OutputFolder:
    def __init__(self, path: Path, option: str = "--out") -> None:
        self.path, self._option = path, option
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file: give {option} a folder.")

    def refusal(self, reason: str, other_fix: str = "") -> InputError:
        return FolderInUse(f"{self.path} {reason}: {other_fix}give {self._option} a new folder.")

    def refuse_to_overwrite(self, *names: str, detail: str = "") -> None:
        for name in names:
            if os.path.lexists(self.path / name):
                raise self.refusal(f"already holds {name}{detail}")

    def prepare(self, *patterns: str) -> None:
        """Create the folders for these files, and delete what a killed run left half written."""
        self.path.mkdir(parents=True, exist_ok=True)
        for path in map(self.path.joinpath, patterns):
            path.parent.mkdir(exist_ok=True)
            files.remove_leftovers(path.parent, path.name)
