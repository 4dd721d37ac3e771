"""Keep what was worked out, for threads that may ask for it at once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
V = TypeVar("V")


class Memo(Generic[V]):
    """The most recently used values. Threads that want the same one wait for a single making of it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._entries: dict[Hashable, tuple[threading.Lock, list[V]]] = {}

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        with self._lock:
            lock, made = self._entries[key] = self._entries.pop(key, (threading.Lock(), []))
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
        with lock:
            if not made:
                made.append(make())
        return made[0]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


def kept_with_its_argument(make: Callable[[K], V]) -> Callable[[K], V]:
    """A cache that keeps nothing alive. What is made must not refer to what it is made from."""
    made, lock = WeakKeyDictionary[Any, V](), threading.Lock()

    def get(argument: K) -> V:
        with lock:  # Two threads that ask at once wait for one making.
            if argument not in made:
                made[argument] = make(argument)
            return made[argument]

    return get
