"""The model's thoughts in the cells of the real board, for the views."""

import numpy as np

from snakery.agents.tactician.sneks.room import flood_from
from snakery.agents.tactician.sneks.window import on_board, window_of
from snakery.agents.tactician.sneks.workspace import FROM_RIVALS, MAX_FLOOD, root_of, tables_of
from snakery.core.compiler.jit import Words
from snakery.core.grid import NOWHERE
from snakery.rules.sneks.state import entity_table


def explain(
    line: list[Words], workspace: Words
) -> tuple[tuple[int, ...], dict[int, tuple[int, ...]]]:
    if window_of(line[0])["seats"] == 0:
        return (), {}
    heads = [int(entity_table(window)["head"][0]) for window in line[1:]]
    return tuple(on_board(line[0], workspace, head) for head in heads), _territory(workspace)


def _territory(workspace: Words) -> dict[int, tuple[int, ...]]:
    """Each free cell in sight goes to the snek that alone gets to it first."""
    root, model = root_of(workspace), tables_of(workspace)
    rivals = model.rivals[: root["rival_count"]][["seat", "cell"]].tolist()
    sneks, tick = [(int(root["seat"]), int(root["head"])), *rivals], root["ticks"]
    known = model.map
    cells = np.flatnonzero((known["looked_at"] == tick) & known["seen"] & (known["free_at"] == 0))
    steps = np.empty((len(sneks), len(cells)), np.int32)
    for index, (_, head) in enumerate(sneks):
        flood_from(workspace, FROM_RIVALS, head, 0, MAX_FLOOD)
        steps[index] = model.steps[cells, FROM_RIVALS]
    is_first = (steps > 0) & (steps == steps.min(axis=0, where=steps > 0, initial=MAX_FLOOD))
    owned = is_first & (is_first.sum(axis=0) == 1)
    return {
        seat: tuple(cells[own].tolist())
        for (seat, _), own in zip(sneks, owned, strict=True)
        if seat != NOWHERE  # Without the extras, it does not know who a rival is.
    }
