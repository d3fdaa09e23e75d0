"""Snake as three agents on the retro-games framework. docs/retro-snake.md walks through it.

Play it with `python -m snakery.examples.retro_snake`.
"""

from __future__ import annotations

import os
import random
import sys
from typing import TYPE_CHECKING, Any

from snakery.errors import InputError
from snakery.extras import require
from snakery.views.job_control import suspendable

if TYPE_CHECKING:
    from blessed.keyboard import Keystroke
    from retro.game import Game

Position = tuple[int, int]

BOARD_SIZE = (32, 16)
TURNS_A_SECOND = 10

# For each arrow key: the step that the head takes, and how it looks. y counts downward.
ARROWS = {
    "KEY_UP": ((0, -1), "^"),
    "KEY_RIGHT": ((1, 0), ">"),
    "KEY_DOWN": ((0, 1), "v"),
    "KEY_LEFT": ((-1, 0), "<"),
}


class Apple:
    """Sits still until it is eaten."""

    name = "Apple"
    character = "@"
    color = "red_on_black"
    position: Position = (0, 0)
    display = True

    def relocate(self, game: Game) -> None:
        """Move to an empty cell. If there is none, the snake has filled the board."""
        position = self.random_empty_position(game)
        if position is None:
            self.display = False
            game.state["result"] = "You filled the board!"
            game.end()
        else:
            self.position = position

    def random_empty_position(self, game: Game) -> Position | None:
        # Guessing until a guess is empty would never end on a full board.
        width, height = game.board_size
        taken = {agent.position for agent in game.agents}
        empty = [(x, y) for x in range(width) for y in range(height) if (x, y) not in taken]
        return random.choice(empty) if empty else None


class SnakeHead:
    """Listens to the keys, and pulls the body along."""

    name = "Snake head"
    character = "v"
    position: Position = (0, 0)
    direction = (0, 1)
    z = 1  # drawn over whatever shares its cell
    growing = False
    next_segment: SnakeBodySegment | None = None

    def handle_keystroke(self, keystroke: Keystroke, game: Game) -> None:
        if keystroke.name in ARROWS:
            self.direction, self.character = ARROWS[keystroke.name]

    def play_turn(self, game: Game) -> None:
        """Move one cell, or wait if the way is blocked."""
        old_position = self.position
        target = (old_position[0] + self.direction[0], old_position[1] + self.direction[1])
        if not self.can_move(target, game):
            return
        apple = game.get_agent_by_name("Apple")
        self.position = target
        self.growing = target == apple.position

        if self.next_segment:
            self.next_segment.move(old_position, game, self.growing)
        elif self.growing:
            self.next_segment = add_segment(1, old_position, game)
        # The apple moves last, so that it cannot land where the body is about to be.
        if self.growing:
            apple.relocate(game)

    def can_move(self, position: Position, game: Game) -> bool:
        body = {agent.position for agent in game.agents if isinstance(agent, SnakeBodySegment)}
        return game.on_board(position) and position not in body


class SnakeBodySegment:
    """Goes wherever the part ahead of it has just been."""

    character = "*"
    next_segment: SnakeBodySegment | None = None

    def __init__(self, segment_id: int, position: Position) -> None:
        self.segment_id = segment_id
        self.name = f"Snake body segment {segment_id}"
        self.position = position

    def move(self, new_position: Position, game: Game, growing: bool = False) -> None:
        """Move, and pass the move down the chain. If the snake is growing, the tail adds to it."""
        # Calling next_segment.move() would be shorter, but Python allows only about 1,000 calls
        # inside one another, and a snake can be longer than that.
        segment = self
        while True:
            segment.position, new_position = new_position, segment.position
            if segment.next_segment is None:
                break
            segment = segment.next_segment
        if growing:
            segment.next_segment = add_segment(segment.segment_id + 1, new_position, game)


def add_segment(segment_id: int, position: Position, game: Game) -> SnakeBodySegment:
    """A new tail. The first is worth 1 point, the second 2, and so on."""
    segment = SnakeBodySegment(segment_id, position)
    game.add_agent(segment)
    game.state["score"] += segment_id
    return segment


def new_game(board_size: Position = BOARD_SIZE, **options: Any) -> Game:
    from retro.game import Game

    apple = Apple()
    game = Game([SnakeHead(), apple], {"score": 0}, board_size, framerate=TURNS_A_SECOND, **options)
    apple.relocate(game)
    return game


def redraw(game: Game) -> None:
    """retro-games draws only what has changed, so after Ctrl-Z it must forget what it drew.

    Ctrl-Z may come in the middle of a frame, so the forgetting waits for the next one.
    """

    def render_everything(game: Game) -> None:
        del view.render
        game.prior_agent_positions, view.initial_render = {}, True
        view.render(game)

    if view := game.view:
        view.render = render_everything


def main() -> None:
    try:
        if os.name == "nt" or not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError("retro-games needs a Unix terminal: run this in one.")
        require("retro", "This example")
        from retro.errors import TerminalTooSmall

        game = new_game()
        try:
            with suspendable(lambda: redraw(game)):
                game.play()
        except TerminalTooSmall as error:
            raise InputError(str(error)) from None
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        pass
    print(game.state.get("result", "Goodbye."), "Score:", game.state["score"])


if __name__ == "__main__":
    main()
