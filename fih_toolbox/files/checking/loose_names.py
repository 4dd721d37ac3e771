"""Which texts a recipient could take for an item's name, whatever the reader made of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import in_blocks, streamed
from fih_toolbox.files.vocabulary import fold, tidy
from fih_toolbox.model.arrays.sets import Array, Sets

# Marks that change a meaning stay, as in `C++`, `A*`, `-1`, `<5` and `.5`.
_OPENING, _CLOSING = " \"'`{[(,;|\\", " \"'`}]),;|\\.!"
_ENCLOSED = re.compile(r"<(.+)>|\*+([^*]+)\*+")
_JOINER = re.compile(r"(?<=\w)(?:[^\w+#&%$*]|_)+(?=[^\W\d])|(?<=[^\W\d])[\s._/=-](?=\d)")
_NUMBER = re.compile(r"\+?(-?)0*([0-9]+?)(?:\.0*|(\.[0-9]*?[1-9])0*)?")
_AMOUNT = r"[0-9]+(?:[.,][0-9]+)?"
_QUANTITY = re.compile(
    rf"(?:\s*[=:*×]|\sx)\s*{_AMOUNT}$|\s*\({_AMOUNT}\)$|^{_AMOUNT}\s*[x×*]\s+", re.IGNORECASE
)
_RENAMED = re.compile(r"^X(?=[^A-Za-z=])|(?<=[^0-9])\.[0-9]+$")
_REMARK = re.compile(r"\s+%.*")
_LIST_MARK = re.compile(r"[,;|\t]|:(?=.*:)|(?<=[0-9]) +(?=[-0-9. ]+$)")
#: Names in one pattern. Arrow refuses a pattern that is too large.
_AT_ONCE = 400


def loosely(text: str) -> str:
    """A name without its letter case, wrapping, inner punctuation or number format."""
    text = fold(tidy(text))
    if enclosed := _ENCLOSED.fullmatch(text):
        text = enclosed[1] or enclosed[2]
    heading, equals, value = (_bare(text) or text).rpartition("=")
    value = _bare(value) or value
    if number := _NUMBER.fullmatch(value):
        value = "".join(number.groups(""))
    return _JOINER.sub(" ", heading + equals + value)


def without_renaming(heading: str) -> str:
    """R puts an X before a heading that is a number, and pandas puts `.1` after one that repeats."""
    return _RENAMED.sub("", heading)


def _bare(text: str) -> str:
    return text.lstrip(_OPENING).rstrip(_CLOSING)


def is_numeric(loose: str) -> bool:
    return bool(_NUMBER.fullmatch(loose))


class LooseNames:
    """Finds some of an original's items in texts."""

    def __init__(self, original: Dataset, names: Iterable[tuple[str, int]]) -> None:
        self._original = original
        self._items: defaultdict[str, set[int]] = defaultdict(set)
        for name, item in names:
            self._items[loosely(name)].add(item)
        self._is_item = cache(self._names_any_item)
        #: The texts that were found as an item that the reader does not take them for.
        self.surprises: defaultdict[int, set[str]] = defaultdict(set)

    def find(self, texts: pa.Array, among: Array, words_only: bool = False) -> Sets:
        """The items that each text names, if it is `among` these. Beside ids, a lone number is none."""
        wanted = [name for name in self._items if not (words_only and is_numeric(name))]

        def sieved(some: Array) -> Array:
            return some[_may_hold(arrow.take(texts, some), wanted)]

        places = np.concatenate(list(streamed(sieved, in_blocks(among)))) if wanted else among[:0]
        found = [self.items_in(text, words_only) for text in arrow.take(texts, places).to_pylist()]
        offsets = np.zeros(len(texts) + 1, np.int64)
        if any(found):  # Zeros that are never written take no memory.
            offsets[1:][places] = list(map(len, found))
            np.cumsum(offsets, out=offsets)
        return Sets(offsets, Sets.of(found).items)

    def items_in(self, text: str, words_only: bool = False) -> set[int]:
        readings = {loosely(text), loosely(_REMARK.sub("", text))}
        if self._original.layout != "table":
            parts = [part for part in _LIST_MARK.split(text) if _bare(part)]
            is_list = len(parts) > 1 and all(map(self._is_item, parts))
            for part in [text, *parts] if is_list else [text]:
                readings.update(map(loosely, (part, _QUANTITY.sub("", _bare(part)), _QUANTITY.sub("", part))))
        items = {
            item
            for reading in readings
            if reading in self._items and not (words_only and is_numeric(reading))
            for item in self._items[reading]
        }
        known = self._original.reading.vocabulary.matches(text) if items else []
        if known and self._original.options.case == "keep":  # Every spelling is an item of its own.
            return items.intersection(known)
        for item in items.difference(known):
            if known and _are_namesakes(text, self._original.transactions.names[item]):
                items.remove(item)
            else:
                self.surprises[item].add(text)
        return items

    def _names_any_item(self, part: str) -> bool:
        bare, matches = _bare(part), self._original.reading.vocabulary.matches
        return loosely(part) in self._items or bool(matches(bare) or matches(_QUANTITY.sub("", bare)))


def namesakes(dataset: Dataset, watched: Array) -> Iterator[tuple[str, str]]:
    """Each watched item's name with that of another item that differs from it only in hyphens."""
    names = dataset.transactions.names
    spelled = {_unhyphenated(names[item]): names[item] for item in watched.tolist()}
    for name in names if any(" " in name for name in spelled) else ():
        if (" " in name or "-" in name) and _are_namesakes(
            name, own := spelled.get(_unhyphenated(name), name)
        ):
            yield own, name


def _are_namesakes(one: str, other: str) -> bool:
    """A shop may sell both `Chili-Corn` and `Chili Corn`, and no recipient's program would merge them."""
    return fold(one) != fold(other) and _unhyphenated(one) == _unhyphenated(other)


def _unhyphenated(name: str) -> str:
    return name.casefold().replace("-", " ")


def _may_hold(texts: pa.Array, names: list[str]) -> Array:
    """A quick sieve, so that few texts are looked at in Python: each name's longest word must be there."""
    passes = pc.invert(pc.string_is_ascii(texts))
    words = sorted(
        {max(re.findall("[a-z0-9]+", name), key=len, default="") for name in names if name.isascii()}
    )
    for start in range(0, len(words), _AT_ONCE):
        pattern = f"(?:^|[^a-z0-9])0*(?:{'|'.join(words[start : start + _AT_ONCE])})0*(?:[^a-z0-9]|$)"
        passes = pc.or_(passes, pc.match_substring_regex(texts, pattern, ignore_case=True))
    return arrow.to_numpy(passes, bool)
