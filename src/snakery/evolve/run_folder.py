"""A training run's folder, in which the other files are all derived from the checkpoint."""

import csv
from contextlib import suppress
from pathlib import Path

from snakery.evolve import checkpoint, history
from snakery.evolve.checkpoint import Checkpoint
from snakery.evolve.evolution import Evolution, Generation
from snakery.evolve.recipes import Recipe
from snakery.storage import files
from snakery.storage.output_folder import OutputFolder

CHECKPOINT, BEST, HISTORY, CURVE = "checkpoint.evolve", "best.brain", "history.csv", "curve.png"
CHAMPIONS = "champions"

MAIN_SETTINGS = ("game", "recipe", "sensors")
"""A change in one of these also changes other settings, so it is the one to name."""
DIGESTS = {
    "version of the game": "game has been edited since",
    "signature of the sensors": "sensors have changed in what they read",
}
"""The parts of a run's identity whose values would tell a user nothing."""


class RunFolder(OutputFolder):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.saved = 0
        """The number of generations in the last checkpoint that this process saved."""

    def resume(self, recipe: Recipe, seed: int | None) -> Evolution | None:
        """Load the run that is here, if any. Refuse it if it has another recipe or seed."""
        if not (file := self.path / CHECKPOINT).exists():
            detail = f", but no {CHECKPOINT} to resume from"
            self.refuse_to_overwrite(BEST, HISTORY, CURVE, CHAMPIONS, detail=detail)
            return None

        stored = checkpoint.load(file)
        was = stored.identity | {"seed": str(stored.seed)}
        asked = recipe.identity() | {"seed": str(stored.seed if seed is None else seed)}
        if changed := [name for name in was if asked.get(name) != was[name]]:
            name = min(changed, key=lambda name: name not in MAIN_SETTINGS)
            if name in DIGESTS:
                raise self.refusal(f"holds a run whose {DIGESTS[name]}", "undo that to resume, or ")
            raise self.refusal(
                f"holds another run, whose {name} is {was[name]}, not {asked.get(name)}",
                "repeat its settings to resume it, or ",
            )
        try:
            evolution = Evolution(recipe, stored.seed, stored.progress)
            evolution.check()
        except (ValueError, LookupError, TypeError, ArithmeticError, AssertionError):
            raise checkpoint.FORMAT.damaged(file, "its run cannot be continued") from None
        return evolution

    def create(self, evolution: Evolution) -> None:
        self.prepare(CHECKPOINT, BEST, HISTORY, CURVE)
        with suppress(files.InUse):
            self._save_checkpoint(evolution)
        # This comes second, since a folder with champions and no checkpoint would be refused.
        self.prepare(f"{CHAMPIONS}/generation-*.brain")

    def save_champion(self, evolution: Evolution, played: Generation) -> None:
        """Save the champions of generations 1 to 100, of every 10th to 1,000, and so on."""
        if len(str(played.number).rstrip("0")) <= 2:
            brain = evolution.brain(played.champion, played.number)
            with suppress(files.InUse):  # It was saved before the run was resumed.
                brain.save(self.path / CHAMPIONS / f"generation-{played.number:07}.brain")

    def save(self, evolution: Evolution, last: bool = False) -> None:
        """Save the checkpoint, the best brain and the history.

        A file that another program has open waits for the next save. The `last` save cannot wait,
        so it writes a copy beside such a file.
        """
        with suppress(files.InUse):
            self._save_checkpoint(evolution, last)
        if not evolution.generations:
            return
        with suppress(files.InUse):
            files.write_bytes(self.path / BEST, evolution.best().to_bytes(), or_beside=last)
        with (
            suppress(files.InUse),
            files.atomically(self.path / HISTORY, or_beside=last) as partial,
            partial.open("w", newline="") as text,
        ):
            csv.writer(text).writerows(history.csv_rows(evolution.progress.history))

    def save_curve(self, evolution: Evolution) -> None:
        from snakery.evolve.learning_curve import learning_curve

        if evolution.generations:
            with files.atomically(self.path / CURVE, or_beside=True) as partial:
                learning_curve(evolution).savefig(partial, metadata={"Software": None})

    def _save_checkpoint(self, evolution: Evolution, or_beside: bool = False) -> None:
        stored = Checkpoint(evolution.recipe.identity(), evolution.seed, evolution.progress)
        checkpoint.save(self.path / CHECKPOINT, stored, or_beside)
        self.saved = evolution.generations
