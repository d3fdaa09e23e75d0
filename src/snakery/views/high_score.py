"""Keep a person's best scores between runs."""

from contextlib import suppress

import msgspec
import platformdirs

from snakery.storage import files


class HighScore:
    """The best score under one name. A file that is damaged or read-only never stops a game."""

    def __init__(self, name: str | None) -> None:
        """With no name, nothing is kept."""
        self._name = name
        self._path = platformdirs.user_data_path("snakery") / "high-scores.json"
        self.best = self._read().get(name, 0) if name else 0

    def offer(self, score: float) -> bool:
        """Keep `score` if it is the best yet, and say whether it was."""
        if not self._name:
            return False
        scores = self._read()
        self.best = max(self.best, scores.get(self._name, 0))
        if score <= self.best:
            return False
        self.best = scores[self._name] = score
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            files.write_bytes(self._path, msgspec.json.encode(scores))
        return True

    def _read(self) -> dict[str, float]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, float])
        except (OSError, ValueError):
            return {}
