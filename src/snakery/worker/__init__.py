"""The code of the confined processes that run bots, which imports neither Numba nor NumPy."""

is_this_process = False
"""Whether this process is a worker, or the fork server that starts them."""
