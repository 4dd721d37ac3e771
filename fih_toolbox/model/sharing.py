"""What a method gives the recipient: edited rows, or a release of patterns."""

from typing import NamedTuple


class Sharing(NamedTuple):
    """Results are ranked only against others that share the same."""

    command: str  #: The one that runs such a method.
    heading: str  #: Over such methods, where they are offered.
    meaning: str
    #: What stands in place of the changed rows, if none is shared.
    no_rows: str = ""


ROWS = Sharing("hide", "Hide in the baskets", "You share the data, with a few items removed.")
PATTERNS = Sharing(
    "patterns",
    "Release patterns instead",
    "You share no rows: only patterns and their counts.",
    "A release of patterns changes no baskets.",
)
#: In the order in which they are offered and preferred.
SHARINGS = (ROWS, PATTERNS)
