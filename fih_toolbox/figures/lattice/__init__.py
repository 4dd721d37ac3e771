"""Lattices and trees: `build` and `tree` make a `scene`, which `drawing` and `view` show."""
