"""Item names: when two spellings are one item, and which item a user means."""

import contextlib
import decimal
import fnmatch
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import SPACES, listed, quoted

TYPOGRAPHY = str.maketrans("\xa0\u202f\u3000‘’“”–—", "   ''\"\"--") | {
    0xFEE0 + k: k for k in range(0x21, 0x7F)
}
#: A number as programs write one. `1e3` is more likely a code, but `1e+03` and `1.0E3` are not.
NUMBER = (
    r"[-+]?(?:[0-9]+(?:\.[0-9]*|,00?)?|\.[0-9]+)(?:[eE][-+][0-9]{1,3})?|[-+]?[0-9]+\.[0-9]+[eE][0-9]{1,3}"
)
_ENDS_IN_NUMBER = re.compile(rf"(.*=)?({NUMBER}|(?<==)-?[0-9]+[eE][0-9]{{1,3}})")
_EXACT = decimal.Context(prec=decimal.MAX_PREC)
#: What UTF-8 gets opened as by mistake.
_CODE_PAGES = ("cp1252", "mac_roman", "cp1250", "cp1251")
#: An ASCII text with none of these bytes, and no zero in front, is already plain.
_IS_TELLING = bytes(byte in b".,+=" for byte in range(256))
_NEAREST, _LEAST_LIKENESS = 3, 60  # The likeness is a percentage.
_FORESEEN = 16


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(SPACES))


@cache
def _misreadings() -> tuple[re.Pattern[str], list[dict[int, int]]]:
    """How a letter of UTF-8 starts once it is misread, and for each code page the byte behind each letter."""
    patterns, tables = [], []
    for page in _CODE_PAGES:
        letters = {byte: bytes([byte]).decode(page, "ignore") or chr(byte) for byte in range(0x80, 0x100)}
        leads = "".join(letters[byte] for byte in range(0xC2, 0xF5))
        patterns.append(f"[{leads}][\x80-\x9f{''.join(letters[byte] for byte in range(0x80, 0xC0))}]")
        tables.append({ord(letter): byte for byte, letter in letters.items()})
    return re.compile("|".join(patterns)), tables


@cache
def garbled_pattern() -> str:
    """A sieve for Arrow: `ungarbled` changes only texts that have the form of UTF-8 in some code page."""

    def letters(table: dict[int, int], first: int, end: int) -> str:
        misread = [letter for letter, byte in table.items() if first <= byte < end]
        return f"[{''.join(map(chr, misread))}{chr(first)}-{chr(end - 1)}]"

    forms = []
    for table in _misreadings()[1]:
        tail = letters(table, 0x80, 0xC0)
        leads = [letters(table, *span) for span in ((0xC2, 0xE0), (0xE0, 0xF0), (0xF0, 0xF5))]
        letter = "|".join(lead + tail * count for count, lead in enumerate(leads, 1))
        forms.append(f"[[:ascii:]]*(?:(?:{letter})[[:ascii:]]*)+")
    return f"^(?:{'|'.join(forms)})$"


def ungarbled(text: str) -> str:
    """The text as it was before its UTF-8 was read as something else, once or more: `Å“ufs` was `œufs`."""
    pattern, tables = _misreadings()
    for table in tables if pattern.search(text) else ():
        with contextlib.suppress(UnicodeError):
            if (earlier := text.translate(table).encode("latin-1").decode()) != text:
                return ungarbled(earlier)
    return text


def plainly(text: str) -> str:
    """The text without what a word processor, a keyboard, a misread encoding or a number format did to it."""
    if not text.isascii():
        text = tidy(ungarbled(text)).translate(TYPOGRAPHY)
    if found := _ENDS_IN_NUMBER.fullmatch(text):
        value = decimal.Decimal(found[2].replace(",", ".")).normalize(_EXACT)
        return f"{found[1] or ''}{value if value else value.copy_abs():f}"
    return text


def fold(text: str) -> str:
    """What all spellings of one item have in common."""
    return plainly(text).casefold()


def fold_all(texts: pa.Array, spelled: list[str]) -> list[str]:
    """`fold` of each of these tidy texts, which `spelled` lists too. Few of them are looked at in Python."""
    folded = list(map(str.casefold, spelled))
    for at in np.flatnonzero(may_differ(texts)).tolist():
        folded[at] = fold(spelled[at])
    return folded


def by_value(texts: pa.Array) -> pa.Array:
    """`7`, `007` and `7.0` are one key to most programs, and may be spelled anew in another month."""
    return pc.replace_substring_regex(texts, r"^\+?0*([0-9]+?)(?:\.0*)?$", r"\1")


def may_differ(texts: pa.Array) -> Array:
    """Which of these tidy texts may not be in their plain form."""
    mask = arrow.starts_with_any(texts, "0-")
    if not len(texts):
        return mask
    edges, joined = arrow.bounds(texts), arrow.joined_bytes(texts).to_pybytes()
    if not joined.isascii():
        mask |= ~arrow.to_numpy(pc.string_is_ascii(texts), bool)
    telling = np.flatnonzero(np.frombuffer(joined.translate(_IS_TELLING), bool))
    mask[np.searchsorted(edges, telling + edges[0], "right") - 1] = True
    if len(odd := np.flatnonzero(mask)):
        marks = "".join(map(chr, TYPOGRAPHY))
        changes = f"{garbled_pattern()}|[{marks}]|(?:^|=)[-+.,0-9eE]+$"  # All that `plainly` acts on.
        mask[odd] = arrow.matching(arrow.take(texts, odd), changes)
    return mask


class _Index:
    """The items that each text stands for. Sorted hashes are built several times as fast as a dict."""

    def __init__(self, texts: list[str], items: Array) -> None:
        self._texts, self._items = texts, items
        hashes = np.fromiter(map(hash, texts), np.int64, len(texts))
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]

    def __reduce__(self) -> tuple[type, tuple[list[str], Array]]:
        return _Index, (self._texts, self._items)  # Another process has other hashes.

    def __getitem__(self, text: str) -> list[int]:
        start, end = self._hashes.searchsorted(hash(text)), self._hashes.searchsorted(hash(text), "right")
        return sorted({int(self._items[at]) for at in self._order[start:end] if self._texts[at] == text})


class Vocabulary:
    """Finds an item by its name, or else by its description or code, or else in another spelling.

    The names are in code-point order.
    """

    def __init__(
        self, names: Sequence[str], aliases: Iterable[tuple[str, int]] = (), excluded: Sequence[str] = ()
    ) -> None:
        self.names, self.aliases, self.excluded = names, list(aliases), excluded
        self._foreseen: dict[str, list[int]] = {}

    @cached_property
    def _by_alias(self) -> _Index:
        return _Index(self._spellings[len(self.names) :], self._items[len(self.names) :])

    @cached_property
    def _spellings(self) -> list[str]:
        return [*self.names, *(text for text, _ in self.aliases)]

    @cached_property
    def _items(self) -> Array:
        """The item of each of `_spellings`."""
        return np.append(np.arange(len(self.names)), np.array([item for _, item in self.aliases], np.int64))

    @cached_property
    def _folded(self) -> list[str]:
        return fold_all(arrow.strings(self._spellings), self._spellings)

    @cached_property
    def _caseless(self) -> _Index:
        return _Index(self._folded, self._items)

    def matches(self, text: str) -> list[int]:
        """Every item that the text could mean."""
        for spelling in (text, tidy(text)):
            item = bisect_left(self.names, spelling)
            if item < len(self.names) and self.names[item] == spelling:
                return [item]
        return self._by_alias[spelling] or self._caseless[fold(spelling)]

    def find(self, text: str) -> int:
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        text = tidy(text)
        if found:
            choices = listed(self.names[item] for item in found)
            raise InputError(f"{quoted(text)} could be any of the items {choices}. Write the one you mean.")
        if fold(text) in map(fold, self.excluded):
            raise InputError(f"{quoted(text)} is excluded from the data, so it is not an item.")
        near = self.nearest(text)
        raise InputError(f"There is no item {quoted(text)}." + (f" Nearest: {listed(near)}." if near else ""))

    def like(self, wildcard: str) -> tuple[int, ...]:
        """The items with a name or a description that fits, in any case. Only * is special."""
        fits = re.compile(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", fold(wildcard)))).match
        return tuple(sorted({item for text in self._folded if fits(text) for item in self._caseless[text]}))

    def nearest(self, text: str) -> list[str]:
        """The few names most like the text or, failing those, the shortest that hold it."""
        wanted, folded = _comparable(text), self._folded
        places = self._foreseen.get(wanted)
        places = self._most_alike([wanted])[wanted] if places is None else list(places)
        if len(places) < _NEAREST:
            holding = [place for place, name in enumerate(folded) if wanted in name]
            places += sorted(holding, key=lambda place: len(folded[place]))[:_NEAREST]
        return list(dict.fromkeys(self._spellings[place] for place in places))[:_NEAREST]

    def foresee(self, texts: Iterable[str]) -> None:
        """Get ready for `nearest` of some of these. One pass over many names serves several texts as well."""
        unknown = (_comparable(text) for text in texts if tidy(text) and not self.matches(text))
        self._foreseen = self._most_alike(list(islice(unknown, _FORESEEN)))

    def _most_alike(self, texts: list[str]) -> dict[str, list[int]]:
        """For each text, some places among the spellings, the best first."""
        from rapidfuzz import fuzz, process  # Late, since only a slip needs it.

        scores, found = (
            process.cdist(texts, self._folded, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS),
            {},
        )
        for text, likeness in zip(texts, scores, strict=True):
            places = np.flatnonzero(likeness)
            found[text] = places[np.argsort(-likeness[places], kind="stable")[:_NEAREST]].tolist()
        return found


def _comparable(text: str) -> str:
    return fold(tidy(text))[:100]
