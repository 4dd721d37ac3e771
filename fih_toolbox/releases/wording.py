"""How messages show an itemset that is known only by its names."""

from collections.abc import Iterable


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"
