"""The default algorithm. Start at `search`."""
