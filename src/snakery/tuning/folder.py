"""The folder of a search. It keeps the trials, from which the optimiser's state is rebuilt."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from snakery.arena.results_folder import check_same_identity
from snakery.storage import files
from snakery.storage.folder_listing import CHECK, EFFECTS, TRIALS
from snakery.storage.format_errors import FileFormat
from snakery.storage.output_folder import OutputFolder
from snakery.tuning.games import Trial

FORMAT = FileFormat("trials", 1, "use a new folder")
MAX_BYTES = 1 << 28


class _Header(msgspec.Struct):
    snakery_trials: int


class Record(msgspec.Struct, kw_only=True):
    snakery_trials: int = FORMAT.version
    identity: dict[str, Any]
    """All that decides the games, but for the seed."""
    seed: Annotated[int, msgspec.Meta(ge=0)]
    generation_games: Annotated[int, msgspec.Meta(ge=16, le=10**5)]
    """A search that is resumed with more games keeps this, and plays more generations."""
    trials: list[Trial] = []


class TuningFolder(OutputFolder):
    def resume(self, new: Record, keep_seed: bool) -> Record:
        """The stored record, or else `new`. A record of another search is refused."""
        if not (file := self.path / TRIALS).exists():
            self.refuse_to_overwrite(EFFECTS, detail=f", but no {TRIALS} to resume from")
            self.prepare(TRIALS, EFFECTS)
            return new
        text = files.read_text(file, MAX_BYTES)
        with FORMAT.decoding(file):
            FORMAT.check_version(file, msgspec.json.decode(text, type=_Header).snakery_trials)
            stored = msgspec.json.decode(text, type=Record)
        asked = new.identity | {"seed": stored.seed if keep_seed else new.seed}
        check_same_identity(self, stored.identity | {"seed": stored.seed}, asked, "search")
        self.prepare(TRIALS, EFFECTS)
        return stored

    def save(self, record: Record) -> None:
        with suppress(files.InUse):  # The next save will hold this trial too.
            files.write_bytes(self.path / TRIALS, msgspec.json.encode(record))

    def for_check(self, games: int, margin: float | None) -> Path:
        """The results folder of the final check. A longer search has another answer and folder."""
        return self.path / (f"{CHECK}{games}" + (f"-margin-{margin:g}" if margin else ""))
