"""JSON and JSON Lines: lists of items, or records. A record's fields are columns, and a list is one cell."""

import json
import re
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.io.decoding import Decoded
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import counted, listed

#: In `JsonSource.cells`, a field that its record does not have.
ABSENT = object()
_BARE = ("id", "name", "title", "code")
_AS_TEXT = json.JSONEncoder(ensure_ascii=False).encode
_START_CHARACTERS = 65_536


@dataclass(eq=False, kw_only=True)
class JsonSource(Source):
    cells: list[Any]
    #: The start of the text, which shows how it is laid out.
    start: str
    encoding: str
    mark: bytes
    is_lines: bool
    ends_line: bool
    #: The field of the outer object that holds the transactions, if there is one.
    wrapper: str | None = None
    #: Whether the transactions are an object's values, under their ids.
    is_mapping: bool = False
    #: For each column, its field: `("id",)`, or `("lines", "sku")` in a list of objects. Empty if it is ours.
    paths: tuple[tuple[str, ...], ...] = ()
    #: Where each row is one of a list's objects, the record that it is in.
    owners: Array | None = None

    def places(self, records: Array) -> list[str]:
        numbers = records if self.owners is None else self.owners[records]
        return [f"record {number}" for number in (numbers + 1).tolist()]


def open_json(decoded: Decoded, name: str, is_named_so: bool, report: OnFraction) -> JsonSource | None:
    """None if the text only starts like JSON."""
    text = decoded.utf8.decode()
    try:
        documents = _documents(text)
    except json.JSONDecodeError as error:
        if is_named_so:
            raise InputError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
        return None
    except (RecursionError, ValueError):
        raise InputError(f"{name} is JSON that is nested too deeply, or has too long a number.") from None
    found: dict[str, Any] = {"is_lines": len(documents) > 1 or _is_one_line(documents[0], name)}
    records = documents if found["is_lines"] else _transactions_in(documents[0], name, found)
    kinds = set(map(type, records)) - {type(None)}
    if kinds == {dict}:
        rows = _table([record or {} for record in records], found)
    elif kinds <= {list}:
        rows = [record or [] for record in records]
    else:
        raise InputError(f"{name} is JSON, but its transactions are not all lists or all records.")
    cells = list(chain.from_iterable(rows))
    if kinds != {dict} and not {list, dict}.isdisjoint(map(type, cells)):
        raise InputError(f"{name} has lists or records where items should be, as a file of sequences does.")
    return JsonSource(
        name=name,
        grid=Grid.of_values(rows, list(map(_as_cell, cells)) if kinds == {dict} else cells, report),
        is_rectangular=kinds == {dict},
        cells=cells,
        start=text[:_START_CHARACTERS],
        encoding=decoded.encoding,
        mark=decoded.mark,
        ends_line=text.endswith("\n"),
        settled={"encoding": decoded.encoding},
        **found,
    )


def _documents(text: str) -> list[Any]:
    """One document, or the several of JSON Lines."""
    decoder, spaces, documents = json.JSONDecoder(), re.compile(r"[\s\ufeff]*"), []
    at = len(text) - len(text.lstrip())
    while at < len(text):
        document, end = decoder.raw_decode(text, at)
        documents.append(document)
        at = end + len((spaces.match(text, end) or [""])[0])
    return documents


def _is_one_line(document: Any, name: str) -> bool:
    """Whether a lone document is one transaction, and not a collection of them."""
    if isinstance(document, list):
        return not any(isinstance(one, list | dict) for one in document) and bool(document)
    return bool(re.search(r"(?i)\.(jsonl|ndjson)(\.\w+)?$", name))


def _transactions_in(document: Any, name: str, found: dict[str, Any]) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{name} is JSON, but holds one value and no transactions.")
    if document.get("format") == "fih-toolbox project":
        raise InputError(f"{name} is a project, and not data. Open it in the window.")
    if "itemsets" in document and "min_count" in document:
        raise InputError(
            f"{name} is a release of patterns, and not data. Synthesize transactions from it first."
        )
    lists = {field: value for field, value in document.items() if isinstance(value, list)}
    holders = [field for field, value in lists.items() if any(isinstance(one, list | dict) for one in value)]
    holders = [field for field in holders if _is_of_transactions(field)] or holders
    if len(holders) == 1 and "columns" not in lists:
        found["wrapper"] = holders[0]
        if others := [field for field in document if field != holders[0]]:
            found["export_notes"] = [f"These fields were not exported: {listed(others, 20)}."]
        return lists[holders[0]]
    lengths = set(map(len, lists.values()))
    are_columns = len(lengths) == 1 and (
        max(lengths) > 2 * len(lists) or any(has_role(f, "item") for f in lists)
    )
    if lists and len(lists) == len(document) and not holders and not are_columns:
        found["is_mapping"] = True
        return [{"transaction": key, "items": basket} for key, basket in lists.items()]
    raise InputError(
        f"{name} is a JSON object with {counted(len(document), 'field')}, and no one list of transactions. "
        "Save it as a list of lists, or as a list of records."
    )


def _is_of_transactions(field: str) -> bool:
    return field == "data" or has_role(field.removesuffix("s"), "key")


def _table(records: list[dict[str, Any]], found: dict[str, Any]) -> list[list[Any]]:
    fields = list(dict.fromkeys(chain.from_iterable(records)))
    lists = [field for field in fields if any(isinstance(record.get(field), list) for record in records)]
    of_objects = [field for field in lists if any(_objects(record, field) for record in records)]
    named = [field for field in lists if has_role(field, "list", "item") or "line" in field.lower()]
    lines = next((field for field in named or lists if field in of_objects), None)
    if lines is not None:
        return _lines(records, [field for field in fields if field != lines], lines, found)
    found["paths"], found["columns"] = tuple((field,) for field in fields), tuple(map(tidy, fields))
    found["list_columns"] = tuple(fields.index(field) for field in lists if field not in of_objects)
    return [[record.get(field, ABSENT) for field in fields] for record in records]


def _objects(record: dict[str, Any], field: str) -> list[dict[str, Any]]:
    value = record.get(field)
    if not isinstance(value, list) or dict not in map(type, value):
        return []
    return [one if isinstance(one, dict) else {field: one} for one in value]


def _lines(
    records: list[dict[str, Any]], outer: list[str], field: str, found: dict[str, Any]
) -> list[list[Any]]:
    """An order's list of objects becomes the lines of a long table, after the order's number."""
    lines = [(number, line) for number, record in enumerate(records) for line in _objects(record, field)]
    inner = list(dict.fromkeys(chain.from_iterable(line for _, line in lines)))
    ids = [name for name in outer if has_role(name, "key", "row")]
    ids = [name for name in ids if len({str(record.get(name)) for record in records}) == len(records)]
    outer = sorted(outer, key=lambda name: name not in ids[:1])
    own = [] if ids else ["record"]
    found["paths"] = (*(() for _ in own), *((name,) for name in outer), *((field, name) for name in inner))
    # The names of the inner fields say that they are an item's, so that `name` is found as its name.
    found["columns"] = tuple(
        map(tidy, (*own, *outer, *(f"item {name}" if name in _BARE else name for name in inner)))
    )
    found["owners"], found["index_columns"] = np.array([number for number, _ in lines], np.int64), (0,)
    found["layout"] = "long"
    return [
        [
            *(number + 1 for _ in own),
            *(records[number].get(name, ABSENT) for name in outer),
            *(line.get(name, ABSENT) for name in inner),
        ]
        for number, line in lines
    ]


def _as_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _AS_TEXT(value)
    return None if value is ABSENT else value
