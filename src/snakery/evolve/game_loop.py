"""The kernel that plays whole games for many brains without returning to Python."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snakery.brains.inference import header_of, load_genome
from snakery.core.compiler.function_pointers import call
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.compiler.memory_ops import copy
from snakery.core.compiler.records import layout
from snakery.core.end_reasons import LIMIT, PLAYING, STARVED, WON
from snakery.core.grid import NOWHERE, board_of, offset, stride
from snakery.core.rng import below
from snakery.rules.kernels import Kernels
from snakery.rules.observing.sensors import Floats

Seeds = NDArray[np.uint64]
"""The first value of each game's random stream."""

GAME_STATS = layout(
    ticks=np.int64,
    toward=np.int64,
    away=np.int64,
    spare=np.int64,
    score=np.float64,
    rival_score=np.float64,
    length=np.int32,
    end=np.int32,
    seat=np.int32,
    won=np.bool_,
)
GameStats = NDArray[np.void]

ADDRESS, START, END, IS_CHAMPION = range(4)
SEATING_STREAM = np.uint64(0xD1B54A32D192ED03)


class Table(NamedTuple):
    """Where one thread plays its games."""

    state: Words
    blank: Words
    moves: Words
    agents: NDArray[np.int64]
    """A row for the learner and then for each opponent, with the columns named above."""
    seating: Words
    """Each seat's row in `agents`."""
    memory: Words
    """The memory of all the agents, the learner's first."""
    fresh_memory: Words
    cut_off: int
    counts_steps: bool
    """Whether to count `toward`, `away` and `spare`, for which it has to look for food."""


class Task(NamedTuple):
    """Games to play: each genome on its row of seeds."""

    genomes: Floats
    seeds: Seeds
    champions: Floats
    """The genomes that self-play draws rivals from. With none, the games are for validation."""


PlayGames = Callable[[Table, Task, GameStats, int, int, int], int]


@functools.cache
def games_kernel(rules: Kernels) -> PlayGames:
    """Build `play(table, task, stats, first, stop, ticks)`, which fills in `stats`.

    It plays the task's games from number `first` up to `stop`, for at most `ticks` ticks, and
    returns the number of the game to continue from.
    """
    deal, advance, snake, status = rules.deal, rules.advance, rules.snake, rules.status
    nearest_food, ticks_to_starve = rules.nearest_food, rules.ticks_to_starve

    @inlined
    def way_to_food(state: Words, seat: int) -> tuple[int, int]:
        head = snake(state, seat)[0]
        food = NOWHERE if head == NOWHERE else nearest_food(state, head)
        return (0, 0) if food == NOWHERE else offset(state, head, food)

    @kernel
    def move_rivals(table: Table) -> None:
        for seat in range(len(table.seating)):
            agent = table.agents[table.seating[seat]]
            if table.seating[seat] and status(table.state, seat)[0] == PLAYING:
                memory = table.memory[agent[START] : agent[END]]
                table.moves[seat] = call(agent[ADDRESS], table.state, memory, seat)

    @kernel
    def play(table: Table, task: Task, stats: GameStats, first: int, stop: int, ticks: int) -> int:
        state, moves, games_each = table.state, table.moves, task.seeds.shape[1]
        header, decide = board_of(state), table.agents[0, ADDRESS]
        for number in range(first, stop):
            brain, game = number // games_each, number % games_each
            own = stats[brain, game]
            if own["ticks"] == 0:
                copy(state, 0, table.blank, 0, len(state))
                header.rng = task.seeds[brain, game]
                deal(state)
                if game == 0:
                    load_genome(table.memory, task.genomes[brain])
                if len(moves) > 1:
                    own["seat"] = _take_seats(table, task.champions, task.seeds[brain, game])
            seat = own["seat"]
            end, score, meals = status(state, seat)
            is_over = header.ticks == 0 and end != PLAYING
            while ticks > 0 and not is_over:
                ticks -= 1
                counts, earlier_meals = table.counts_steps and end == PLAYING, meals
                right, down = way_to_food(state, seat) if counts else (0, 0)
                spare = ticks_to_starve(state, seat) if counts else 0
                if end == PLAYING:
                    moves[seat] = call(decide, state, table.memory, seat)
                    own["ticks"] += 1
                if len(moves) > 1:
                    move_rivals(table)
                is_over = advance(state, moves, 0) != 0 or header.ticks >= table.cut_off
                end, score, meals = status(state, seat)
                if counts:
                    (step_x, step_y), ate = stride(snake(state, seat)[1]), meals != earlier_meals
                    moved = (end == PLAYING) | (end == WON) | (end == STARVED) | (end == LIMIT)
                    is_nearer = moved & (step_x * right + step_y * down > 0) | ate
                    own["toward"] += is_nearer
                    own["away"] += moved & ~is_nearer
                    own["spare"] += max(0, spare - 1) * ate
            own["score"], own["end"] = score, end
            own["length"], own["won"] = snake(state, seat)[2], end == WON
            if not is_over:
                return number
        return stop

    return play


@kernel
def _take_seats(table: Table, champions: Floats, seed: np.uint64) -> int:
    """Draw the seating and the rivals from the game's seed. Returns the learner's seat."""
    stream, seats, opponents = header_of(table.memory), len(table.seating), len(table.agents) - 1
    stream.rng = seed ^ SEATING_STREAM
    own_seat, first = below(stream, seats), below(stream, opponents)
    table.seating[own_seat] = 0
    for rival in range(seats - 1):
        row = 1 + (first + rival) % opponents
        start, end = table.agents[row, START], table.agents[row, END]
        table.seating[(own_seat + 1 + rival) % seats] = row
        copy(table.memory, start, table.fresh_memory, start, end - start)
        table.memory[start], table.memory[start + 1] = below(stream, 2**31), below(stream, 2**31)
        if table.agents[row, IS_CHAMPION]:
            load_genome(table.memory[start:end], champions[below(stream, len(champions))])
    return own_seat
