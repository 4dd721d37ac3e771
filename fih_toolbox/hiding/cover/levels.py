"""A cover by names and shares, as a project keeps it for later deliveries. It needs no NumPy."""

from collections.abc import Callable
from typing import NamedTuple

from fih_toolbox.model.settings import Items


class Level(NamedTuple):
    items: Items
    share: float  #: Of the transactions, the most that may hold it.


class Crowd(NamedTuple):
    secret: Level
    companions: tuple[Level, ...]  #: Its decoys, and the look-alikes that are held down with it.

    def renamed(self, new_name: Callable[[str], str]) -> "Crowd":
        secret, *companions = (
            Level(tuple(sorted(set(map(new_name, level.items)))), level.share)
            for level in (self.secret, *self.companions)
        )
        return Crowd(secret, tuple(companions))
