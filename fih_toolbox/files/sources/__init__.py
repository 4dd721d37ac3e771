"""From bytes, or a value in memory, to a grid of cells. A module a format."""
