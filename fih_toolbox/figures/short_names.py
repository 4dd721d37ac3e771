"""Shorten long names so that they can still be told apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby

_MOST_WORDS = 24


class ShortNames:
    """Knows the names that are in sight together, and so which words of each matter."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._words_after: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._known: set[str] = set()
        self.add(names)

    def add(self, names: Iterable[str]) -> None:
        for name in set(names) - self._known:
            self._known.add(name)
            words = _words(name)
            for at, word in enumerate([*words, ""]):
                self._words_after[tuple(words[:at])].add(word)

    def shortened(self, name: str, fits: Callable[[str], bool]) -> str:
        """Leave out words until it fits. The last to stay, fit or not, is where it parts from its nearest.

        >>> names = ShortNames(["HAND WARMER OWL DESIGN", "HAND WARMER UNION JACK", "JAM SET"])
        >>> [names.shortened("HAND WARMER OWL DESIGN", lambda text: len(text) <= n) for n in (16, 10, 5)]
        ['HAND… OWL DESIGN', 'HAND… OWL…', '…OWL…']
        """
        words = _words(name)
        if len(words) < 2 or fits(name):
            return name
        forks = [at for at in range(len(words)) if len(self._words_after.get(tuple(words[:at]), ())) > 1]
        last = max(forks, default=0)
        shared = [at for at in range(last - 1, 0, -1) if at not in forks]
        leading = [at for at in range(last) if at not in shared]
        kept = set(range(len(words)))
        for at in [*shared, *range(len(words) - 1, last, -1), *leading]:
            kept.remove(at)
            text = _joined(words, kept)
            if fits(text):
                break
        return text


def _joined(words: list[str], kept: set[int]) -> str:
    """With one ellipsis for each run of words that is left out."""
    parts: list[str] = []
    for is_kept, run in groupby(range(len(words)), key=kept.__contains__):
        gap = " " if len(parts) > 1 else ""
        parts.append(gap + " ".join(words[at] for at in run) if is_kept else "…")
    return "".join(parts)


def _words(name: str) -> list[str]:
    return name.split(maxsplit=_MOST_WORDS)
