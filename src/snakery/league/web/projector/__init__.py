"""The projector: a page for a room, which plays the ladder's games beside its table."""
