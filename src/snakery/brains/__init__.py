"""Brains: small networks that pick every move of classic Snake from what their sensors read."""
