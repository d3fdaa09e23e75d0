"""Each rule of a turn, on a position that shows it."""

import pytest
from battlesnakes import position
from hypothesis import given
from hypothesis import strategies as st

import snakery

LINE = [(2, 2), (1, 2), (0, 2)]


def fates(game):
    return [(standing.end, standing.by) for standing in game.standings()]


def test_a_snake_moves_with_y_up_and_starves_by_one():
    game = position(LINE)
    game.step(["up"])
    assert (game.bodies, game.health, game.turn) == ([[(2, 3), (2, 2), (1, 2)]], [99], 1)


def test_a_missed_move_repeats_the_last_or_goes_up():
    game = position([(3, 3)] * 3, LINE)
    game.step(["maintain", "maintain"])
    assert [body[0] for body in game.bodies] == [(3, 4), (3, 2)]


@pytest.mark.parametrize(
    ("body", "move", "parts", "fate"),
    [
        (LINE, "left", {}, ("snake-self-collision", 0)),
        ([(0, 0), (1, 0)], "down", {}, ("wall-collision", None)),
        ([(0, 0), (1, 0)], "down", {"health": [1]}, ("out-of-health", None)),
        (LINE, "up", {"health": [1]}, ("out-of-health", None)),
        (LINE, "up", {"health": [15], "hazards": [(2, 3)]}, ("hazard", None)),
        (LINE, "up", {"health": [1], "hazards": [(2, 3)], "food": [(2, 3)]}, (None, None)),
        ([(2, 2), (2, 3), (1, 3), (1, 2)], "left", {}, (None, None)),
        ([(2, 2), (2, 3), (1, 3), (1, 2), (1, 2)], "left", {}, ("snake-self-collision", 0)),
    ],
)
def test_what_puts_a_lone_snake_out(body, move, parts, fate):
    game = position(body, **parts)
    assert (snakery.Move[move.upper()] in game.safe_moves(0)) == (fate[0] is None)
    game.step([move])
    assert fates(game) == [fate] and game.done == bool(fate[0])


def test_a_meal_doubles_the_tail_and_fills_health():
    game = position(LINE, food=[(5, 5), (3, 2), (0, 0)], health=[7])
    game.step(["right"])
    assert game.bodies == [[(3, 2), (2, 2), (1, 2), (1, 2)]]
    assert (game.health, game.food) == ([100], [(5, 5), (0, 0)])


@pytest.mark.parametrize(("damage", "health"), [(14, 21), (0, 49), (-10, 69), (-40, 100)])
def test_hazards_stack_and_may_heal(damage, health):
    hazards = [(3, 2), (3, 2), (-1, 9)]
    game = position(LINE, hazards=hazards, health=[50], settings={"hazard_damage": damage})
    game.step(["right"])
    assert game.health == [health]


def test_heads_meet_and_the_longest_is_the_cause():
    short, longer = [(3, 2), (3, 1), (3, 0)], [(2, 3), (1, 3), (0, 3), (0, 2)]
    longest = [(4, 3), (5, 3), (6, 3), (6, 2), (6, 1)]
    game = position(short, longer, longest, food=[(3, 3)])
    game.step(["up", "right", "left"])
    assert fates(game) == [("head-collision", 2), ("head-collision", 2), ("won", None)]
    assert [one.measures["score"] for one in game.standings()] == [25, 25, 100]


def test_equal_heads_draw_and_their_food_is_eaten():
    game = position(LINE, [(4, 2), (5, 2), (6, 2)], food=[(3, 2)])
    game.step(["right", "left"])
    assert fates(game) == [("head-collision", 1), ("head-collision", 0)] and not game.food
    assert [(one.won, one.measures["score"]) for one in game.standings()] == [(False, 50)] * 2


def test_heads_that_swap_hit_each_others_bodies():
    game = position(LINE, [(3, 2), (4, 2), (5, 2), (6, 2)])
    game.step(["right", "left"])
    assert fates(game) == [("snake-collision", 1), ("snake-collision", 0)]


@pytest.mark.parametrize(
    ("move", "health", "fate"), [("up", 1, "won"), ("left", 9, "snake-collision")]
)
def test_a_starved_snake_obstructs_nobody_but_a_crashed_one_does(move, health, fate):
    game = position([(2, 1), (1, 1), (0, 1)], LINE, health=[9, health])
    game.step(["up", move])
    assert game.standings()[0].end == fate


def test_wrapping():
    game = position([(0, 6), (1, 6), (2, 6)], settings={"ruleset": "wrapped"})
    game.step(["left"])
    game.step(["up"])
    assert game.bodies == [[(6, 0), (6, 6), (0, 6)]]


@pytest.mark.parametrize("ruleset", ["constrictor", "wrapped_constrictor"])
def test_constrictors_grow_on_every_turn_and_never_starve(ruleset):
    game = snakery.make("battlesnake", 0, 1, ruleset=ruleset, map="empty")
    lengths = []
    for move in ["up", "right", "down"]:
        game.step([move])
        lengths.append(len(game.bodies[0]))
    assert (lengths, game.health) == ([3, 4, 5], [100])
    assert not snakery.make("battlesnake", 0, ruleset=ruleset).food


def test_solo_goes_on_until_no_snake_is_left():
    game = position(LINE, [(6, 6), (5, 6)], settings={"ruleset": "solo"})
    game.step(["up", "up"])
    assert not game.done and game.alive == [True, False]


def test_the_limit_is_a_draw():
    game = position(LINE, [(6, 5), (5, 5)], settings={"max_ticks": 1})
    game.step(["up", "up"])
    assert [(one.end, one.won) for one in game.standings()] == [("limit", False)] * 2


@given(
    st.integers(0, 999),
    st.sampled_from(["standard", "wrapped", "constrictor", "wrapped_constrictor", "royale"]),
    st.tuples(st.integers(3, 12), st.integers(3, 12)),
    st.integers(1, 4),
)
def test_any_turn_can_be_rebuilt_from_its_request(seed, ruleset, size, players):
    settings = {"ruleset": ruleset, "width": size[0], "height": size[1], "shrink_every": 3}
    game, agent = snakery.make("battlesnake", seed, players, **settings), snakery.agent("random", 0)
    while not game.done and game.ticks < 12:
        seats = game.playing()
        sent = game.request(seats[0])
        rebuilt = snakery.make("battlesnake", position=sent)
        assert rebuilt.request(0) == sent
        moves = [agent.move(game, seat) for seat in range(players)]
        game.step(moves)
        rebuilt.step([moves[seat] for seat in seats])
        assert rebuilt.bodies == [game.bodies[seat] for seat in seats]
