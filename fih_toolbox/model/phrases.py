"""Counts and names as messages show them."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 6, quote: bool = True) -> str:
    """Some names for a message."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quoted(name) if quote else name for name in names[:most]) + more


def braced(names: Iterable[str]) -> str:
    """An itemset for a message."""
    return "{" + ", ".join(names) + "}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
