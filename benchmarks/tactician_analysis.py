"""Whether what `tactician` thinks comes true.

    uv run python benchmarks/tactician_analysis.py guesses|chances|mistakes [COUNT]

`guesses` judges its moves by the rules alone. The others play positions out at level 4.
"""

import itertools
import random
import statistics
import sys

from harness import row, table

import snakery
from snakery.analysis import USUAL_NODES, is_mistake, new_engine

SEED = 20270104
SIDE, PROOF_TURNS, PLAYOUTS = 7, 3, 16
draws = random.Random(SEED)


def after(game, *moves):
    (game := game.clone()).step(list(moves))
    return game


def options(game, seat):
    return game.safe_moves(seat) or [0]


def is_lost(game, turns):
    """Whether the rival has a reply that wins within so many turns, whatever seat 0 does."""
    if game.done or not turns:
        return game.standings()[1].won
    return any(
        all(is_lost(after(game, move, reply), turns - 1) for move in options(game, 0))
        for reply in options(game, 1)
    )


def forced_guesses():
    """Positions in which each move loses to some reply, with those moves that lose to all.

    The snakes have random shapes, with a dead end and a longer rival beside the first one's head.
    """
    while True:
        head = draws.randrange(1, 6), draws.randrange(1, 6)
        across, down = draws.choice((-1, 1)), draws.choice((-1, 1))
        contested = (head[0] + across, head[1]), (head[0], head[1] + down)
        pocket = draws.choice([(head[0] - across, head[1]), (head[0], head[1] - down)])
        rival_head = head[0] + across, head[1] + down
        own = wander(head, draws.randint(8, 14), {*contested, pocket, rival_head})
        rival = own and wander(rival_head, len(own) + 1, {*contested, pocket, *own})
        if rival and is_small(pocket, {*own, *rival, *contested}):
            snakes = [
                {"id": name, "health": 90, "body": [{"x": x, "y": y} for x, y in body]}
                for name, body in (("a", own), ("b", rival))
            ]
            start = {"board": {"width": SIDE, "height": SIDE, "snakes": snakes}}
            game = snakery.make("battlesnake", 0, position=start, map="empty")
            losses = {
                move: [is_lost(after(game, move, one), PROOF_TURNS) for one in options(game, 1)]
                for move in game.safe_moves(0)
            }
            fatal = [move for move in losses if all(losses[move])]
            if fatal and all(map(any, losses.values())) and not is_lost(game, PROOF_TURNS + 1):
                yield game, fatal


def open_beside(cell, taken):
    x, y = cell
    near = (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)
    return [one for one in near if 0 <= min(one) <= max(one) < SIDE and one not in taken]


def wander(head, length, taken):
    """A body, or None if it runs into something."""
    body = [head]
    while len(body) < length:
        if not (cells := open_beside(body[-1], {*taken, *body})):
            return None
        body.append(draws.choice(cells))
    return body


def is_small(cell, taken):
    room = [cell]
    for one in room:
        room += open_beside(one, {*taken, *room})
        if len(room) > PROOF_TURNS:
            return False
    return True


def guesses(count=1000):
    positions = list(itertools.islice(forced_guesses(), count))
    table("Player", f"Moves that lose to every reply, in {count:,} forced guesses")
    for player in "floodfill", *(f"tactician:level={level}" for level in range(1, 6)):
        agent = snakery.agent(player, SEED)
        row(player, sum(agent.move(game) in fatal for game, fatal in positions))


def duels_between_levels():
    """Each game's positions, with the moves that were played."""
    while True:
        game, turns = snakery.make("battlesnake", draws.getrandbits(32), 2), []
        players = [
            snakery.agent("tactician", draws.getrandbits(32), level=draws.randint(1, 3))
            for _ in "ab"
        ]
        while not game.done:
            turns.append((game.clone(), [one.move(game, seat) for seat, one in enumerate(players)]))
            game.step(turns[-1][1])
        yield turns


def played_out(game, seat=0, first_move=None):
    """The seat's score from here, with new food."""
    (game := game.clone()).reseed(draws.getrandbits(32))
    players = [snakery.agent("tactician", draws.getrandbits(32), level=4) for _ in "ab"]
    while not game.done:
        moves = [one.move(game, place) for place, one in enumerate(players)]
        moves[seat], first_move = moves[seat] if first_move is None else first_move, None
        game.step(moves)
    own = game.standings()[seat]
    return 1 if own.won else 0.5 if own.measures["place"] == 1 else 0


def chances(count=2000):
    """Each position is played out once, and counts for the snake that is behind."""
    engine, tenths = new_engine(USUAL_NODES), [[] for _ in range(5)]
    picks = (turn for turns in duels_between_levels() for turn in draws.choices(turns, k=4))
    for game, _ in itertools.islice(picks, count):
        best = [max(one.chances.values()) + 1e-9 for one in engine.outlooks(game).values()]
        chance = min(best) / sum(best)
        tenths[min(int(10 * chance), 4)].append((chance, played_out(game, best.index(min(best)))))
    table("Chance, %", "Positions", "Its mean, %", "Played out, %")
    for tenth, found in enumerate(tenths):
        said, scores = zip(*found, strict=True)
        error = statistics.stdev(scores) / len(scores) ** 0.5
        result = f"{100 * statistics.mean(scores):.0f} ± {100 * error:.0f}"
        row(
            f"{10 * tenth} to {10 * tenth + 10}",
            len(found),
            f"{100 * statistics.mean(said):.0f}",
            result,
        )


def listed_mistakes():
    """Only a game's last turns are analysed, where most of its mistakes are."""
    engine = new_engine(USUAL_NODES)
    for turns in duels_between_levels():
        for game, moves in turns[-30:]:
            for seat, (found, _) in engine.outlooks(game).items():
                better, left = max(found, key=found.get), found.get(moves[seat], 0)
                if is_mistake(left, found[better]):
                    yield game, seat, moves[seat], better, found[better] - left


def mistakes(count=100):
    said, costs = [], []
    for game, seat, played, better, cost in itertools.islice(listed_mistakes(), count):
        gains = (
            played_out(game, seat, better) - played_out(game, seat, played) for _ in range(PLAYOUTS)
        )
        costs.append(statistics.mean(gains))
        said.append(cost)
    table("Mistakes", "Their stated cost", "Played out", "Cost 10 points or more, %")
    means = (
        f"{100 * statistics.mean(one):.0f}" for one in (said, costs, [c >= 0.1 for c in costs])
    )
    row(count, *means)


if __name__ == "__main__":
    sections = {one.__name__: one for one in (guesses, chances, mistakes)}
    sections[sys.argv[1]](*map(int, sys.argv[2:]))
