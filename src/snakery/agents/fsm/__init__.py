"""`fsm`, future state maximisation: it keeps its future lengths as varied as it can.

`futures` counts the paths that follow a move, `traps` rules some out, and `agent` compares moves.
"""
