"""Read a JSON listing of itemsets that may have come from anywhere."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from fih_toolbox.files.atomic import PathLike
from fih_toolbox.files.decoding import read_text
from fih_toolbox.files.listing import FORMAT_VERSION
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.set_ops import renumber
from fih_toolbox.model.sets import offsets_of

_SHAPE = "It should be what `fih patterns` or `fih mine` writes under a name that ends in .json."
_LARGEST = 2**53
_NOT_TEXT = re.compile("[\0\x1e\x1f\ud800-\udfff]")
_SHOWN = 200


def read_json_listing(path: PathLike, max_itemsets: int) -> Itemsets:
    text = read_text(path)
    if text.count('"items"') > max_itemsets:  # Before parsing, which takes many times the text's memory.
        raise LimitError(f"{path} lists over {max_itemsets:,} itemsets. --max-itemsets raises the limit.")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        near = quoted(text[max(text.rfind("\n", 0, error.pos) + 1, error.pos - 60) : error.pos + 15])
        raise InputError(
            f"{path} is not JSON: line {error.lineno:,} breaks off or has a slip, near {near}. {_SHAPE}"
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} has a number that is too long, or is nested too deeply. {_SHAPE}") from None
    return parse_listing(document, str(path))


def parse_listing(document: Any, source: str) -> Itemsets:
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
        if not _is_count(document.get(key)):
            found = f"is {_shown(document[key])}" if key in document else "is missing"
            raise InputError(f'{source}: "{key}" {found}. It must be a whole number from 1.')

    ids: dict[str, int] = {}
    spellings, items, lengths, counts = _Spellings(ids), [], [], []
    for number, entry in enumerate(entries, 1):
        try:
            members = _members(entry, spellings)
        except InputError as fault:
            raise InputError(f"{source}: itemset {number:,}, {_shown(entry)}, {fault}.") from None
        items += members
        lengths.append(len(members))
        counts.append(entry["count"])
    names = sorted(ids)
    new_ids = np.argsort([ids[name] for name in names])
    sets = renumber(offsets_of(np.array(lengths, np.int64)), np.array(items, np.int32), new_ids)
    totals = int(document["transactions"]), int(document["min_count"])
    return Itemsets(sets, np.array(counts, np.int64), tuple(names), *totals)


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


def _members(entry: Any, spellings: _Spellings) -> list[int]:
    items = entry.get("items") if isinstance(entry, Mapping) else None
    if not isinstance(items, list | tuple) or not items or not {str, int}.issuperset(map(type, items)):
        raise InputError('needs "items", a list of one or more names')
    if not _is_count(entry.get("count")):
        raise InputError('needs a "count" that is a whole number from 1')
    members = list(map(spellings.__getitem__, items))
    if len(set(members)) < len(members):
        raise InputError("has an item twice")
    return members


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and 1 <= value <= _LARGEST and value == int(value)


def _shown(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, default=str)
    except RecursionError:
        return "..."
    return _NOT_TEXT.sub("?", text if len(text) <= _SHOWN else text[:_SHOWN] + "...")
