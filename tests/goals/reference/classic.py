"""A bot for each goal of the classic course. Each adds one idea to the one before."""

from grid import distances, neighbours, reaches_tail


def no_wall(view):
    return view.heading if view.is_safe(view.heading) else view.safe_moves()[0]


def eat(view):
    return view.toward(view.food[0])


def nearest(view):
    return view.toward(view.nearest_food)


def roomy_moves(view):
    return [move for move in view.safe_moves() if view.room(move) >= view.length]


def no_dead_end(view):
    return view.toward(view.nearest_food, roomy_moves(view) or view.safe_moves())


def roomiest_moves(view):
    most = max(map(view.room, view.safe_moves()), default=0)
    return roomy_moves(view) or [move for move in view.safe_moves() if view.room(move) == most]


def most_room(view):
    return view.toward(view.nearest_food, roomiest_moves(view))


def follow_tail(view):
    beside, body = neighbours(view.width, view.height), view.body
    to_tail = [
        move
        for move in view.safe_moves()
        if reaches_tail(beside, view.next_point(move), body, set(body))
    ]
    return view.toward(view.nearest_food, roomy_moves(view) or to_tail or roomiest_moves(view))


def look_ahead(view):
    beside = neighbours(view.width, view.height)

    def steps_to_tail(moves):
        """After these moves, or 0 if the tail is then out of reach."""
        body = view.body
        for move in moves:
            head = view.next_point(move, body[0])
            body = [head, *(body if head in view.food else body[:-1])]
        return distances(beside, body[0], set(body[:-1])).get(body[-1], 0)

    path = view.path_to(view.nearest_food)
    if path and steps_to_tail(path):
        return path[0]
    longest = max(view.safe_moves(), key=lambda move: steps_to_tail([move]), default=view.heading)
    return longest if view.is_safe(longest) and steps_to_tail([longest]) else follow_tail(view)


def place_on_loop(view, point):
    """The loop zigzags down the rows, and comes back up the first column."""
    (x, y), across = point, view.width - 1
    if x == 0:
        return view.width * view.height - 1 - y
    return y * across + (x - 1 if y % 2 == 0 else across - x)


def steps_round(view, point):
    cells = view.width * view.height
    return (place_on_loop(view, point) - place_on_loop(view, view.head)) % cells


def loop(view):
    if view.height % 2:
        return look_ahead(view)
    return min(view.safe_moves(), key=lambda move: steps_round(view, view.next_point(move)))


def shortcuts(view):
    if view.height % 2 or 2 * view.length > view.width * view.height:
        return loop(view)
    to_tail = steps_round(view, view.tail) or view.width * view.height
    most = min(steps_round(view, view.nearest_food), to_tail - 2)
    gains = {move: steps_round(view, view.next_point(move)) for move in view.safe_moves()}
    allowed = [move for move in gains if gains[move] <= most]
    return max(allowed, key=gains.get) if allowed else loop(view)


BOTS = [no_wall, eat, nearest, no_dead_end, most_room, follow_tail, look_ahead, loop, shortcuts]
