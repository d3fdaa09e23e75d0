"""The Sneks family: many sneks with velocity on a board that wraps."""
