"""Classic Snake."""
