"""Trained policies as players, trusted or confined. Only `views` imports Numba."""
