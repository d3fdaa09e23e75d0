"""The built-in player `ppo`. Its models come from examples/ppo.py: see docs/learning.md."""
