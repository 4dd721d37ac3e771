"""A cover by names and shares, as a project keeps it for later deliveries. It needs no NumPy."""

from collections.abc import Callable
from typing import NamedTuple

from fih_toolbox.model.settings import Items


class Level(NamedTuple):
    items: Items  #: An itemset, or the left side of a rule or a link.
    #: Of the transactions, the most that may hold an itemset. Of its limit, where a rule or a link ends.
    share: float
    kind: str = "itemset"
    right: Items = ()

    @property
    def key(self) -> tuple[str, Items, Items]:
        return self.kind, self.items, self.right

    def renamed(self, new_name: Callable[[str], str]) -> "Level":
        items, right = (tuple(sorted(set(map(new_name, side)))) for side in (self.items, self.right))
        return self._replace(items=items, right=right)


class Crowd(NamedTuple):
    secret: Level
    companions: tuple[Level, ...]  #: Its decoys, and the look-alikes that are held down with it.

    def renamed(self, new_name: Callable[[str], str]) -> "Crowd":
        return Crowd(self.secret.renamed(new_name), tuple(one.renamed(new_name) for one in self.companions))
