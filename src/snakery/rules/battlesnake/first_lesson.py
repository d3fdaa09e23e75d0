"""A bot for `battlesnake`. It goes up, until it hits the wall."""


def move(game_state):
    # This runs before every step. x counts to the right, and y upward, both from 0.
    x = game_state["you"]["head"]["x"]
    y = game_state["you"]["head"]["y"]
    print("My head is at", x, y)

    direction = "up"  # or "down", "left" or "right"
    return {"move": direction}
