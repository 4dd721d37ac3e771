"""Counts and names as messages show them."""

from collections.abc import Iterable

#: Unicode's white space, and the invisible marks that pasted text brings along.
SPACES = " \t\n\r\v\f\x1a\x85\xa0\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, [*range(0x2000, 0x200C), 0x200E, 0x200F])
)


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


def shortened(text: str, most: int = 70) -> str:
    """A long name must not push the facts out of its sentence."""
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
