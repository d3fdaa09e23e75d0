"""Brains: small networks that pick every move from what their sensors read."""
