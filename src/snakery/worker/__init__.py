"""The processes that bots from files run in. Nothing here imports Numba or NumPy."""
