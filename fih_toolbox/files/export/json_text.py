"""Writing JSON back. Every record is written afresh in the source's style, so none shows an edit."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from fih_toolbox.files.export.values import edited_values
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits
from fih_toolbox.files.sources.json_data import ABSENT, JsonSource

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def json_bytes(source: JsonSource, edits: GridEdits, as_lines: bool, report: OnFraction) -> bytes:
    bare = _STRING.sub('""', source.start)
    indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", bare)
    style: dict[str, Any] = {
        "ensure_ascii": source.start.isascii() and (source.encoding == "utf-8" or "\\u" in source.start),
        "separators": (", " if ", " in bare else ",", ": " if '": ' in bare else ":"),
    }
    records: Any = list(_records(source, edits, report))
    if as_lines:
        text = "\n".join(map(json.JSONEncoder(**style).encode, records))
    elif (
        indent
        and not source.wrapper
        and not source.is_mapping
        and re.match(r"\s*\[\s*[\[{].*[\]}],?\r?\n", bare)
    ):
        text = "[\n" + ",\n".join(indent[1] + json.dumps(record, **style) for record in records) + "\n]"
    else:
        if source.is_mapping:
            records = {record["transaction"]: record["items"] for record in records}
        if indent and not source.is_lines:
            style |= {"indent": indent[1], "separators": (",", style["separators"][1])}
        text = json.dumps({source.wrapper: records} if source.wrapper else records, **style)
    text += "\n" if source.ends_line else ""
    text = text.replace("\n", "\r\n") if "\r\n" in source.start else text
    return source.mark + text.encode(source.encoding, "backslashreplace")


def _records(source: JsonSource, edits: GridEdits, report: OnFraction) -> Iterator[Any]:
    rows = edited_values(source.grid, edits, source.cells, report)
    if source.columns is None:
        yield from rows
        return
    kept = edits.kept_columns(len(source.columns))
    paths = [(edits.numbers_heading,) if column == NUMBERS else source.paths[column] for column in kept]
    if source.owners is None:
        lists = [kept.index(one.column) for one in edits.rewrites if one.column in source.list_columns]
        for row in rows:
            for place in lists:  # An edited list comes as its text.
                if isinstance(row[place], str) and row[place].startswith("["):
                    row[place] = json.loads(row[place])
            yield _fields(paths, row, 1)
        return
    field = source.paths[-1][0]
    records = np.arange(len(source.grid)) if edits.order is None else edits.order
    records = records[edits.kept(0, len(source.grid))[records]]
    owners = source.owners[records if edits.hosts is None else edits.hosts[records]].tolist()
    for _, group in groupby(zip(owners, rows, strict=True), key=lambda pair: pair[0]):
        lines = [row for _, row in group]
        yield {**_fields(paths, lines[0], 1), field: [_fields(paths, line, 2) for line in lines]}


def _fields(paths: list[tuple[str, ...]], row: list[Any], depth: int) -> dict[str, Any]:
    pairs = zip(paths, row, strict=True)
    return {path[-1]: value for path, value in pairs if len(path) == depth and value is not ABSENT}
