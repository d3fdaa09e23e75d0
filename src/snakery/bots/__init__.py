"""What bots are written against, and what runs beside them. Nothing here imports Numba."""
