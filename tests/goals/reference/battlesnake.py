"""A bot for each goal of the Battlesnake course. Each adds one idea to the one before."""

from grid import distances, neighbours, reaches_tail, worst_lead

WORDS = {(0, 1): "up", (1, 0): "right", (0, -1): "down", (-1, 0): "left"}


class Board:
    def __init__(self, state):
        def cells(points):
            return [(point["x"], point["y"]) for point in points]

        board, you = state["board"], state["you"]
        self.last, self.health = board["width"] - 1, you["health"]
        self.beside = neighbours(board["width"], board["height"])
        self.body, self.food = cells(you["body"]), cells(board["food"])
        self.rivals = [cells(one["body"]) for one in board["snakes"] if one["id"] != you["id"]]
        self.taken = {cell for body in (self.body, *self.rivals) for cell in body[:-1]}

    def steps(self, body):
        return [cell for cell in self.beside[body[0]] if cell not in self.taken]

    def to_food(self, cell):
        return min((abs(x - cell[0]) + abs(y - cell[1]) for x, y in self.food), default=0)

    def go(self, cells, key=None):
        x, y = min(cells or self.beside[self.body[0]], key=key or self.to_food)
        return WORDS[x - self.body[0][0], y - self.body[0][1]]


def no_wall(board):
    (x, y), last = board.body[0], board.last
    if x == 0 and y < last:
        return "up"
    return "left" if y == 0 else "down" if x == last else "right" if y == last else "up"


def clear_of_itself(board):
    return [cell for cell in board.beside[board.body[0]] if cell not in board.body]


def no_biting(board):
    return board.go(clear_of_itself(board)[:1])


def eat(board):
    return board.go(clear_of_itself(board))


def no_rival(board):
    return board.go(board.steps(board.body))


def calm_steps(board):
    feared = [body for body in board.rivals if len(body) >= len(board.body)]
    risky, free = {cell for body in feared for cell in board.steps(body)}, board.steps(board.body)
    return [cell for cell in free if cell not in risky] or free


def no_head_on(board):
    return board.go(calm_steps(board))


def roomy_steps(board):
    room = {cell: len(distances(board.beside, cell, board.taken)) for cell in calm_steps(board)}
    return [cell for cell in room if room[cell] >= len(board.body)]


def no_dead_end(board):
    return board.go(roomy_steps(board) or calm_steps(board))


def lasting_steps(board):
    calm = calm_steps(board)
    to_tail = (cell for cell in calm if reaches_tail(board.beside, cell, board.body, board.taken))
    return roomy_steps(board) or list(to_tail) or calm


def follow_tail(board):
    return board.go(lasting_steps(board))


def killing_steps(board):
    ways_out = [board.steps(body) for body in board.rivals if len(body) < len(board.body)]
    return [cell for cell in lasting_steps(board) if [cell] in ways_out]


def attack(board):
    return board.go(killing_steps(board) or lasting_steps(board))


def claim_territory(board):
    if len(board.rivals) != 1 or killing_steps(board):
        return attack(board)
    bodies, replies = [board.body, *board.rivals], board.steps(board.rivals[0])

    def danger(cell):
        lead = worst_lead(board.beside, bodies, cell, replies, set(board.food))
        return 2 * board.to_food(cell) - lead

    return board.go(board.steps(board.body), danger)


BOTS = [
    no_wall,
    no_biting,
    eat,
    no_rival,
    no_head_on,
    no_dead_end,
    follow_tail,
    attack,
    claim_territory,
]
