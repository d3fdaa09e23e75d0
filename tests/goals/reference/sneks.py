"""A bot for each goal of the Sneks course. Each adds one idea to the one before."""

from grid import neighbours, reaches_tail

from snakery.sneks import Config, Direction


def free_ways(snek):
    return [way for way in Direction if snek.look(way) > 0]


def no_crash(snek):
    return free_ways(snek)[-1]


def eat(snek):
    if not snek.get_food():
        return no_crash(snek)
    return snek.get_direction_to_destination(snek.get_closest_food(), free_ways(snek))


def head_for(snek, ways, food=None):
    """The first step of the shortest path if that is one of `ways`, or else the nearest of them."""
    if not (ways and snek.get_food()):
        return (ways or [Direction.UP])[0]
    path = snek.path_to(food := food or snek.get_closest_food())
    return path[0] if path and path[0] in ways else snek.get_direction_to_destination(food, ways)


def go_round(snek):
    return head_for(snek, free_ways(snek))


def roomy_ways(snek):
    return [way for way in free_ways(snek) if snek.room(way) >= len(snek.get_body())]


def no_dead_end(snek):
    return head_for(snek, roomy_ways(snek) or free_ways(snek))


def roomiest_ways(snek):
    return roomy_ways(snek) or sorted(free_ways(snek), key=snek.room)[-1:]


def most_room(snek):
    return head_for(snek, roomiest_ways(snek))


class Grid:
    """The board as plain points, which are quicker to search than cells."""

    def __init__(self, snek):
        self.columns, self.rows = Config().world.columns, Config().world.rows
        self.beside, self.head = neighbours(self.columns, self.rows, True), snek.get_head()
        self.body = list(map(self.point, snek.get_body()))
        self.taken = {*map(self.point, snek.get_occupied()), *self.body}

    def point(self, cell):
        return cell.x % self.columns, cell.y % self.rows

    def after(self, way):
        return self.point(self.head.get_neighbor(way))


def lasting_ways(snek):
    if roomy := roomy_ways(snek):
        return roomy
    grid = Grid(snek)
    to_tail = [
        way
        for way in free_ways(snek)
        if reaches_tail(grid.beside, grid.after(way), grid.body, grid.taken)
    ]
    return to_tail or roomiest_ways(snek)


def follow_tail(snek):
    return head_for(snek, lasting_ways(snek))


def heads(snek):
    return [rival.head for rival in snek.get_rivals() if rival.alive and rival.head]


def calm_ways(snek):
    risky = {head.get_neighbor(way) for head in heads(snek) for way in Direction}
    ways = lasting_ways(snek)
    return [way for way in ways if snek.get_head().get_neighbor(way) not in risky] or ways


def no_head_on(snek):
    return head_for(snek, calm_ways(snek))


def steps(start, cell):
    columns, rows = Config().world.columns, Config().world.rows
    across, up = (cell.x - start.x) % columns, (cell.y - start.y) % rows
    return min(across, columns - across) + min(up, rows - up)


def win_races(snek):
    rivals = heads(snek)

    def cost(food):
        own = steps(snek.get_head(), food)
        lead = min((steps(head, food) for head in rivals), default=own + 1) - own
        return (0, own) if lead > 0 else (1, -lead)

    return head_for(snek, calm_ways(snek), min(snek.get_food(), key=cost, default=None))


BOTS = [no_crash, eat, go_round, no_dead_end, most_room, follow_tail, no_head_on, win_races]
