"""Read a JSON listing of itemsets that may have come from anywhere."""

import json
import re
import sys
from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from fih_toolbox.files.io.atomic import PathLike
from fih_toolbox.files.io.blocks import OnFraction, part, reported, step, unreported
from fih_toolbox.files.io.decoding import read_text
from fih_toolbox.files.listings.itemsets import FORMAT_VERSION
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, ascending, offsets_of
from fih_toolbox.model.errors import InputError, LimitError, Remedy
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.progress import SILENT, Progress

_SHAPE = "It should be what `fih patterns` or `fih mine` writes under a name that ends in .json."
_LARGEST = 2**53
_NOT_TEXT = re.compile("[\0\x1e\x1f\ud800-\udfff]")
_ITEMS_KEY = re.compile(r'"items"\s*:')
_SHOWN = 200
_BLOCK = 5_000


def read_json_listing(path: PathLike, max_itemsets: int, progress: Progress = SILENT) -> Itemsets:
    report = step(progress, "Reading the release")
    document = _document(path, max_itemsets, part(report, 0, 0.6))
    return parse_listing(document, str(path), part(report, 0.6, 1))


def _document(path: PathLike, max_itemsets: int, report: OnFraction) -> Any:
    text, done = read_text(path), 0
    # Counted before parsing, which takes several times the text's memory.
    expected = sum(1 for _ in islice(_ITEMS_KEY.finditer(text), max_itemsets + 1))
    if expected > max_itemsets:
        raise LimitError(
            f"{path} lists over {max_itemsets:,} itemsets.",
            Remedy("To raise the limit", {"max_itemsets": None}),
        )

    def compact(entry: dict[str, Any]) -> dict[str, Any]:
        """Hold each name once, in tuples, which the garbage collector stops looking at."""
        nonlocal done
        if type(items := entry.get("items")) is list:
            try:
                entry["items"] = tuple(map(sys.intern, items))
            except TypeError:
                entry["items"] = tuple(items)
            if not (done := done + 1) % _BLOCK:
                report(done / max(done, expected))
        return entry

    try:
        return json.loads(text, object_hook=compact)
    except json.JSONDecodeError as error:
        near = quoted(text[max(text.rfind("\n", 0, error.pos) + 1, error.pos - 60) : error.pos + 15])
        raise InputError(
            f"{path} is not JSON: line {error.lineno:,} breaks off or has a mistake, near {near}. {_SHAPE}"
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} has a number that is too long, or is nested too deeply. {_SHAPE}") from None


def parse_listing(document: Any, source: str, report: OnFraction = unreported) -> Itemsets:
    """Check each itemset's own form. Whether they agree with one another is for the caller to judge."""
    if not isinstance(document, Mapping):
        raise InputError(f"{source} is not a listing of itemsets. {_SHAPE}")
    if (version := document.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(
            f"{source} has format version {_shown(version)}, and this toolbox reads version {FORMAT_VERSION}."
        )
    if not isinstance(entries := document.get("itemsets"), list):
        raise InputError(f'{source} has no list of "itemsets". {_SHAPE}')
    for key in ("transactions", "min_count"):
        if not _are_counts([document.get(key)]):
            found = f"is {_shown(document[key])}" if key in document else "is missing"
            raise InputError(f'{source}: "{key}" {found}. It must be a whole number from 1.')

    ids: dict[str, int] = {}
    spellings, blocks = _Spellings(ids), []
    for start in reported(range(0, max(1, len(entries)), _BLOCK), report):
        some = entries[start : start + _BLOCK]
        try:
            blocks.append(_arrays(some, spellings))
        except InputError:
            for number, entry in enumerate(some, start + 1):
                try:
                    _arrays([entry], spellings)
                except InputError as fault:
                    raise InputError(f"{source}: itemset {number:,}, {_shown(entry)}, {fault}.") from None
            raise
    lengths, items, counts = map(np.concatenate, zip(*blocks, strict=True))
    names = sorted(ids)
    sets = renumber(offsets_of(lengths), items, np.argsort([ids[name] for name in names]))
    totals = int(document["transactions"]), int(document["min_count"])
    return Itemsets(sets, counts, tuple(names), *totals)


class _Spellings(dict[str | int, int]):
    """Each item's id, by any way that the listing writes it. A name is checked when it is first met."""

    def __init__(self, ids: dict[str, int]) -> None:
        self._ids = ids

    def __missing__(self, spelling: str | int) -> int:
        name = tidy(str(spelling))
        if not name or _NOT_TEXT.search(name):
            raise InputError("has an item whose name is blank or is not text")
        self[spelling] = self._ids.setdefault(name, len(self._ids))
        return self[spelling]


def _arrays(entries: list[Any], spellings: _Spellings) -> tuple[Array, Array, Array]:
    """Some itemsets' lengths, items and counts. An error says what is wrong with one, but not with which."""
    lists: list[Any] = [entry.get("items") for entry in entries] if _are_all(entries, Mapping) else [None]
    are_lists = _are_all(lists, list | tuple) and all(lists)
    members: list[Any] = list(chain.from_iterable(lists)) if are_lists else [None]
    if not {str, int}.issuperset(map(type, members)):
        raise InputError('needs "items", a list of one or more names')
    if not _are_counts(counts := [entry.get("count") for entry in entries]):
        raise InputError('needs a "count" that is a whole number from 1')
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    items = np.fromiter(map(spellings.__getitem__, members), np.int32, len(members))
    if len(ascending(np.repeat(np.arange(len(lists)) << 32, lengths) | items)) < len(items):
        raise InputError("has an item twice")
    return lengths, items, np.array(counts, np.int64)


def _are_all(values: list[Any], kind: Any) -> bool:
    return all(issubclass(one, kind) for one in set(map(type, values)))


def _are_counts(values: list[Any]) -> bool:
    are_numbers = {int, float}.issuperset(map(type, values))
    return are_numbers and all(1 <= value <= _LARGEST and value == int(value) for value in set(values))


def _shown(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, default=str)
    except RecursionError:
        return "..."
    return _NOT_TEXT.sub("?", text if len(text) <= _SHOWN else text[:_SHOWN] + "...")
