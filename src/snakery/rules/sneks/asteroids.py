"""A shortcut for the asteroids that a game deals.

A trail matters only to the sneks and the food that are in it. So on a board without food, an
asteroid jumps straight to where it lands, unless a snek's head is in its zone: the rectangle that
it sweeps in a tick, with a margin as wide as a snek can fly.
"""

from typing import Any

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.grid import GRID, offset, shifted
from snakery.rules.sneks.motion import credit_tick, drift
from snakery.rules.sneks.state import CELL, CLAIM, NEXT, entity_of, sneks_of

FEW_SNEKS = 32
"""With more sneks than this, looking for them takes longer than laying the trail."""
RECIPROCAL_BITS = 40


@kernel
def measure_zones(state: Words) -> None:
    game = sneks_of(state)
    game.asteroids_jump = game.asteroids > 0 and game.foods == 0 and game.seats <= FEW_SNEKS
    game.reciprocal = (1 << RECIPROCAL_BITS) // game.width + 1
    margin = max(game.axis_limit, abs(game.start_vx), abs(game.start_vy))
    for seat in range(game.seats):  # A position may start a snek faster than that.
        margin = max(margin, abs(entity_of(state, seat).vx), abs(entity_of(state, seat).vy))
    for index in range(game.count - game.asteroids, game.count):
        rock = entity_of(state, index)
        node, left, right, top, bottom = rock.last_node, 0, 0, 0, 0
        for _ in range(rock.length):
            x, y = offset(state, rock.head, state[node + CELL])
            left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
            node = state[node + NEXT]
        left, right = left + min(0, rock.vx) - margin, right + max(0, rock.vx) + margin
        # Wrapping over a side shifts a cell's number by a row, so the zone has two spare rows.
        top, bottom = top - max(0, rock.vy) - margin - 1, bottom - min(0, rock.vy) + margin + 1
        rock.zone_start = -(top * game.width + left) % game.cells
        rock.zone_columns = right - left + 1
        rock.zone_rows = bottom - top + 1


@kernel
def fly_asteroids(state: Words) -> bool:
    """Move and settle the asteroids, after the sneks. Returns whether any had to lay a trail."""
    game, drifted = sneks_of(state), False
    seats, width, cells, reciprocal = game.seats, game.width, game.cells, game.reciprocal
    for index in range(seats, game.count * game.asteroids_jump):
        rock, is_near = entity_of(state, index), False
        corner, columns, rows = rock.head - rock.zone_start, rock.zone_columns, rock.zone_rows
        is_clear_of_edges = (corner >= 0) & (corner + rows * width <= cells)
        corner += cells * (corner < 0)
        is_clear_of_edges &= (
            corner - (corner * reciprocal >> RECIPROCAL_BITS) * width + columns <= width
        )
        for seat in range(seats):
            place = entity_of(state, seat).head - corner
            place += cells * (place < 0)
            row = place * reciprocal >> RECIPROCAL_BITS
            is_near |= (row < rows) & (place - row * width < columns)
        is_near &= abs(rock.vx) + abs(rock.vy) > 1  # A slower asteroid leaves no trail.
        if is_near:
            drift(state, rock)
        else:
            _jump(state, rock, is_clear_of_edges)
        credit_tick(rock)
        drifted |= is_near
    return drifted


@inlined
def _jump(state: Words, rock: Any, is_clear_of_edges: bool) -> None:
    right, down, node = wide(rock.vx), -wide(rock.vy), unsigned(rock.last_node)
    step, cell = down * sneks_of(state).width + right, 0
    for _ in range(rock.length):
        left = state[node + unsigned(CELL)]
        cell = left + step if is_clear_of_edges else shifted(state, left, right, down)
        state[unsigned(GRID + left)] -= CLAIM
        state[unsigned(GRID + cell)] += CLAIM
        state[node + unsigned(CELL)], node = cell, unsigned(state[node + unsigned(NEXT)])
    rock.head = cell
