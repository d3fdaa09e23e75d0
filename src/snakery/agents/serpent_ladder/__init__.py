"""The strategy ladder: one agent, which a `Strategy` turns into any of several players.

`target_priorities` decides which items it wants, `astar` finds a route to each, `route_scoring`
simulates and scores the routes, and `agent` follows the best.
"""
