"""The Sneks games for the search: a plan for the whole board, and a window for the tactics."""
