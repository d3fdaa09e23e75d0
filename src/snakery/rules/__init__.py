"""Each rule set: its settings, its state and its one step. No I/O, rewards or drawing."""
