"""Battlesnake, by the rules of its official engine and version 1 of its HTTP API."""
