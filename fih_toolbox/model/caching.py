"""Keep what was worked out from a value for as long as that value lives."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
V = TypeVar("V")


def kept_with_its_argument(make: Callable[[K], V]) -> Callable[[K], V]:
    """A cache that keeps nothing alive. What is made must not refer to what it is made from."""
    made, lock = WeakKeyDictionary[Any, V](), threading.Lock()

    def get(argument: K) -> V:
        with lock:  # Two threads that ask at once wait for one making.
            if argument not in made:
                made[argument] = make(argument)
            return made[argument]

    return get
