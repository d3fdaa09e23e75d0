"""The distributions of what is drawn: starts, food and royale's hazards."""

from collections import Counter

import pytest
from battlesnakes import position
from scipy.stats import binomtest, chisquare

import snakery

CORNERS, SIDES = {(1, 1), (1, 9), (9, 1), (9, 9)}, {(1, 5), (5, 1), (5, 9), (9, 5)}
UNLIKELY = 1e-4


def deals(count, players, **settings):
    game = snakery.make("battlesnake", 0, players, **settings)
    for seed in range(count):
        game.reset(seed)
        yield [body[0] for body in game.bodies], game.food


def is_uniform(counts, over):
    return set(counts) == set(over) and chisquare(list(counts.values())).pvalue > UNLIKELY


def after_a_turn(game, moves, count):
    for seed in range(count):
        after = game.clone()
        after.reseed(seed)
        after.step(moves)
        yield after


def test_four_snakes_start_on_corners_or_sides_each_with_an_outer_food():
    pairs, near_corner, near_side = Counter(), Counter(), Counter()
    for heads, food in deals(2400, 4):
        assert set(heads) in (CORNERS, SIDES) and food[4:] == [(5, 5)]
        pairs[heads[0], heads[3]] += 1
        near = dict(zip(heads, food, strict=False))
        (near_corner if (1, 1) in near else near_side)[near.get((1, 1)) or near[5, 9]] += 1
    assert is_uniform(pairs, [(a, b) for g in (CORNERS, SIDES) for a in g for b in g - {a}])
    assert is_uniform(near_corner, [(0, 2), (2, 0)]) and is_uniform(near_side, [(4, 10), (6, 10)])


def test_more_snakes_fill_the_other_group_and_then_the_quadrants():
    for heads, food in deals(20, 6):
        assert (
            set(heads[:4]) in (CORNERS, SIDES) and set(heads) < CORNERS | SIDES and len(food) == 7
        )
    for heads, food in deals(20, 10):
        assert {x for head in heads for x in head} <= {1, 4, 6, 9} and len(food) == 11
        assert sorted(Counter((x < 5, y < 5) for x, y in heads).values()) == [2, 2, 3, 3]
    assert all(food == [(3, 3)] for _, food in deals(20, 5, width=7, height=7))


def test_other_boards_draw_even_cells_and_a_food_a_snake():
    starts = Counter()
    for heads, food in deals(1000, 2, width=5, height=3):
        starts[heads[0]] += 1
        assert len(food) == 2 and len({*heads, *food}) == 4
    assert is_uniform(
        starts, {(x, y) for x in range(5) for y in range(3) if (x + y) % 2 == 0} - {(2, 1)}
    )


@pytest.mark.parametrize("size", [(3, 3), (4, 4), (4, 3), (5, 3), (6, 5)])
def test_a_board_takes_as_many_snakes_as_it_has_starts(size):
    settings = {"width": size[0], "height": size[1]}
    most = len({head for heads, _ in deals(200, 1, **settings) for head in heads})
    assert len(snakery.make("battlesnake", 0, most, **settings).bodies) == most
    with pytest.raises(snakery.InputError, match=f"takes {most} snakes"):
        snakery.make("battlesnake", 0, most + 1, **settings)


def test_food_is_topped_up_uniformly_and_not_beside_a_head():
    settings = {"map": "standard", "ruleset": "wrapped", "minimum_food": 2}
    game = position([(1, 1), (2, 1)], size=(4, 3), settings=settings, hazards=[(3, 2)])
    seen = Counter(cell for after in after_a_turn(game, ["left"], 1500) for cell in after.food)
    assert seen.total() == 3000
    assert is_uniform(
        seen, {(x, y) for x in range(4) for y in range(3)} - {(0, 0), (0, 1), (0, 2), (1, 1)}
    )


@pytest.mark.parametrize("chance", [1, 3, 15, 100])
def test_the_chance_of_food_is_one_short(chance):
    game = position(
        [(1, 1)], food=[(5, 5)], settings={"map": "standard", "food_spawn_chance": chance}
    )
    more = sum(len(after.food) - 1 for after in after_a_turn(game, ["up"], 5000))
    assert binomtest(more, 5000, (chance - 1) / 100).pvalue > UNLIKELY


def test_the_empty_map_has_no_food():
    game = snakery.make("battlesnake", 0, 1, map="empty")
    game.step(["up"])
    assert not game.food


def test_royale_moves_a_uniform_side_in_on_time():
    column = [(0, y) for y in range(7)]
    early, due = (
        position([(3, 3)], hazards=column, turn=turn, settings={"ruleset": "royale"})
        for turn in (48, 49)
    )
    assert {len(after.hazards) for after in after_a_turn(early, ["up"], 20)} == {7}
    lines = [[(1, y) for y in range(7)], [(6, y) for y in range(7)]]
    lines += [[(x, y) for x in range(7)] for y in (0, 6)]
    seen = Counter(frozenset(after.hazards) for after in after_a_turn(due, ["up"], 800))
    assert is_uniform(seen, [frozenset(column + line) for line in lines])
