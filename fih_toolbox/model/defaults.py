"""Defaults and limits, kept apart so that an interface can show them without loading any kernel."""

MAX_ITEMSETS = 20_000_000
KINDS = ("frequent", "closed", "maximal")
DEFAULT_ALGORITHM = "least-loss"
CROWD = 5
EDITS = ("delete", "rows", "move")
SOLVER_SECONDS = 30.0
