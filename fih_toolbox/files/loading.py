"""Loading a source: open it, work out its shape, and let the layout read it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from fih_toolbox.files.dataset import Dataset, Preview
from fih_toolbox.files.detect.shape import Shape, detect
from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.files.io.blocks import OnFraction, part, step, unreported
from fih_toolbox.files.layouts import baskets, long, onehot, table
from fih_toolbox.files.layouts.reading import gather
from fih_toolbox.files.options import ReadOptions, separator_name
from fih_toolbox.files.sources.opening import open_source, open_start
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.errors import FihError, InputError, LimitError
from fih_toolbox.model.progress import SILENT, Progress

_LAYOUTS = {"baskets": baskets.read, "long": long.read, "onehot": onehot.read, "table": table.read}
_PREVIEW_ROWS = 100
#: About how much of a load goes into opening the source.
OPENING_SHARE = 0.7


def load(source: Any, progress: Progress = SILENT, **options: Any) -> Dataset:
    """Read a path, lists of items, or a pandas or polars DataFrame. The options are `ReadOptions`' fields."""
    given = ReadOptions.of(**options)
    try:
        dataset, sha256 = read(source, given, step(progress, f"Reading {title(source)}"))
    except MemoryError:
        raise LimitError("The data does not fit in the memory at hand.") from None
    if not dataset.transactions.occurrences:
        excluded = given.exclude or given.max_basket or given.positive_only
        raise InputError(
            f"{dataset.source.name} is empty: it has no items{' but excluded ones' if excluded else ''}."
        )
    if not sha256:
        return replace(dataset, sha256=dataset.transactions.digest.hex())
    return replace(dataset, path=expanded(source).absolute(), sha256=sha256)


def read(given: Any, options: ReadOptions, report: OnFraction) -> tuple[Dataset, str]:
    """The data, which may be empty, and the SHA-256 of its bytes if it is a file."""
    source, sha256 = open_source(given, options, part(report, 0, OPENING_SHARE))
    return interpret(source, options, part(report, OPENING_SHARE, 1)), sha256


def title(source: Any) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "the data"


def interpret(source: Source, options: ReadOptions, report: OnFraction = unreported) -> Dataset:
    """The transactions in an open source. There may be none."""
    shape = detect(source, options)
    if shape.layout in ("baskets", "table") and (options.positive_only or options.quantity):
        raise InputError(f"{source.name} is read as {shape.layout}, a layout that has no quantities.")
    runs = _LAYOUTS[shape.layout](source, shape, options, part(report, 0, 0.6))
    case = options.case or ("merge" if shape.layout in ("baskets", "long") else None)
    reading = gather(runs, replace(options, case=case), part(report, 0.6, 1))
    settled: dict[str, Any] = {
        "layout": shape.layout,
        "header": shape.header,
        "case": case if source.partial else case or "keep",
    }
    return Dataset(
        transactions=reading.transactions,
        path=None,
        sha256="",
        layout=shape.layout,
        options=replace(options, **source.settled, **runs.settled, **settled),
        notes=(*_assumed(source, shape, options), *source.notes, *runs.notes, *reading.notes),
        columns=runs.columns,
        reading=reading,
    )


def preview(path: PathLike, **options: Any) -> Preview:
    """Read only the start of a file. A fault is returned, not raised, with whatever was read before it."""
    seen = Preview(ReadOptions())
    try:
        given = ReadOptions.of(**options)
        seen = Preview(given)
        source = open_start(path, given)
        seen = Preview(
            replace(given, **source.settled), source.grid.rows(0, _PREVIEW_ROWS), sheets=source.sheets
        )
        seen = replace(seen, columns=source.columns or ())
        shape = detect(source, given)
        columns = shape.sample.titles if any(shape.sample.names) or shape.layout != "baskets" else ()
        options_so_far = replace(seen.options, layout=shape.layout, header=shape.header)
        seen = replace(seen, options=options_so_far, columns=columns)
        dataset = interpret(source, given)
    except FihError as error:
        sheets = getattr(error, "choices", ()) if getattr(error, "option", "") == "sheet" else seen.sheets
        return replace(seen, sheets=sheets, error=error)
    first = dataset.transactions.rows.between(0, _PREVIEW_ROWS)
    labels = dataset.transactions.labels
    return replace(
        seen,
        options=dataset.options,
        columns=dataset.columns,
        notes=dataset.notes,
        transactions=[tuple(labels[item] for item in row) for row in first],
        error=None if len(first.items) else InputError(f"{source.name} has no items in its first rows."),
    )


def _assumed(source: Source, shape: Shape, options: ReadOptions) -> list[str]:
    """What the options left open, and how it was settled."""
    how = []
    if "separator" in source.settled and not options.separator:
        how.append(f"cells separated by {separator_name(source.settled['separator'])}s")
    if source.settled.get("encoding", "utf-8") not in ("utf-8", None) and not options.encoding:
        how.append(f"the encoding {source.settled['encoding']}")
    notes = []
    if options.header is None and shape.header:
        place = source.place(shape.header - 1)
        titled = source.grid.codes[: source.grid.offsets[shape.header - 1]].any()
        if shape.layout == "baskets":
            notes.append(f"Everything up to {place} is read as a heading, and not as data.")
        else:
            how.append(f"the header at {place}{', under a title' if titled else ''}")
    elif options.header is None and source.columns is None and not source.layout:
        how.append("no header")
    if how:
        last = how.pop()
        notes.insert(0, f"Read as {shape.layout}, with {', '.join(how)}{' and ' if how else ''}{last}.")
    elif not (options.layout or source.layout):
        notes.insert(0, f"Read as {shape.layout}.")
    return notes
