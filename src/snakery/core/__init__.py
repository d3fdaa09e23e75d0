"""What every rule set and agent is built from."""
