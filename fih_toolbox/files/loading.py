"""Loading a source: open it, work out its shape, and let the layout read it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Unpack

from fih_toolbox.files.dataset import Dataset, Preview
from fih_toolbox.files.detect.look import Look
from fih_toolbox.files.detect.notation import QUANTITIES
from fih_toolbox.files.detect.rules import apply_rules
from fih_toolbox.files.detect.shape import Shape, detect
from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.files.io.blocks import OnFraction, part, step, unreported
from fih_toolbox.files.layouts import baskets, joined, long, onehot, sparse, table
from fih_toolbox.files.layouts.layout import Runs, skipped_notes
from fih_toolbox.files.layouts.reading import gather
from fih_toolbox.files.options import ReadKeywords, ReadOptions, separator_name
from fih_toolbox.files.questions import completed
from fih_toolbox.files.sources.opening import open_source, open_start
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.errors import AmbiguityError, FihError, InputError, LimitError
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.progress import SILENT, Progress

#: A path, lists of items, or a pandas or polars DataFrame.
Loadable = PathLike | Iterable[Any]

_LAYOUTS = {"baskets": baskets.read, "long": long.read, "onehot": onehot.read, "table": table.read}
_PREVIEW_ROWS, _TRIAL_ROWS = 100, 2_000
#: About how much of a load goes into opening the source.
OPENING_SHARE = 0.7

#: Each layout in words, and by the name that chooses it.
_LAYOUT_WORDS = {
    "baskets": "a row for each basket (baskets)",
    "long": "a line for each purchase (long)",
    "onehot": "a column for each item (onehot)",
    "table": "a column for each attribute (table)",
}


def load(source: Loadable, progress: Progress = SILENT, **options: Unpack[ReadKeywords]) -> Dataset:
    """Read transactions, and work out whatever the options leave open.

    Args:
        source: A file's path, lists of items, or a pandas or polars DataFrame.
        progress: Is told how far the reading has come.
        **options: The fields of `ReadOptions`.

    Raises:
        AmbiguityError: There are several likely readings. Each of its remedies settles the file.
        InputError: The data cannot be read as it is.
    """
    return _load(source, ReadOptions.of(**options), progress, keep=True)


def load_to_check(source: Loadable, progress: Progress = SILENT, **options: Unpack[ReadKeywords]) -> Dataset:
    """`load` for data that will not be exported, so that a large file's text need not be held."""
    return _load(source, ReadOptions.of(**options), progress, keep=False)


def _load(source: Loadable, given: ReadOptions, progress: Progress, keep: bool) -> Dataset:
    try:
        dataset, sha256 = read(source, given, step(progress, f"Reading {title(source)}"), keep)
    except AmbiguityError as question:
        raise _completed(question, source, given) from None
    except MemoryError:
        raise LimitError("The data does not fit in the memory at hand.") from None
    if not dataset.transactions.occurrences:
        excluded = given.exclude or given.max_basket or given.positive_only
        cause = f"{dataset.source.name} is empty: it has no items{' but excluded ones' if excluded else ''}."
        raise InputError(" ".join([cause, *dataset.source.notes]))
    if not isinstance(source, str | os.PathLike):
        return replace(dataset, sha256=dataset.transactions.digest.hex())
    return replace(dataset, path=expanded(source).absolute(), sha256=sha256)


def _completed(question: AmbiguityError, source: Loadable, given: ReadOptions) -> AmbiguityError:
    """Try the answers on the start of the data."""

    @cache
    def opened(options: ReadOptions) -> Source:
        if isinstance(source, str | os.PathLike):
            return open_start(source, options)
        return open_source(
            source.head(_TRIAL_ROWS) if hasattr(source, "head") else source, options, unreported
        )[0]

    def try_reading(options: ReadOptions) -> None:
        # A workbook or an archive is opened once for all the answers that do not change how.
        interpret(
            opened(
                replace(
                    given,
                    separator=options.separator,
                    sheet=options.sheet,
                    item=options.item if question.option == "item" else given.item,
                )
            ),
            options,
        )

    return completed(question, given, try_reading)


def read(given: Loadable, options: ReadOptions, report: OnFraction, keep: bool = True) -> tuple[Dataset, str]:
    """The data, which may be empty, and its SHA-256 if it is a file. `keep` is as for `open_source`."""
    source, sha256 = open_source(given, options, part(report, 0, OPENING_SHARE), keep)
    return interpret(source, options, part(report, OPENING_SHARE, 1)), sha256


def title(source: object) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "the data"


def interpret(source: Source, options: ReadOptions, report: OnFraction = unreported) -> Dataset:
    """The transactions in an open source. There may be none."""
    shape = detect(source, options)
    settled = shape.options
    _check_quantities(source, settled)
    has_columns = shape.layout != "baskets" or bool(settled.item_separator)
    if shape.is_short or has_columns:
        source = source.squared(shape.header - 1 if shape.is_short else None, len(shape.sample.names))
    runs = _layout(source, settled)(source, shape, settled, part(report, 0, 0.6))
    case = options.case or ("merge" if shape.layout in ("baskets", "long") else None)
    reading = gather(runs, replace(settled, case=case), part(report, 0.6, 1))
    runs.settled = {"key": settled.key, **runs.settled}
    # Where no case was given or asked for, all that merging does has been done.
    rest: dict[str, Any] = {"header": shape.header, "case": case if source.partial else case or "merge"}
    assumed = _assumed(source, shape, options)
    return Dataset(
        transactions=reading.transactions,
        path=None,
        sha256="",
        layout=shape.layout,
        options=replace(settled, **source.settled | runs.settled | rest),
        notes=(*assumed, *source.notes, *runs.notes, *skipped_notes(source, shape), *reading.notes),
        columns=runs.columns,
        reading=reading,
    )


def _layout(source: Source, options: ReadOptions) -> Callable[[Source, Shape, ReadOptions, OnFraction], Runs]:
    if source.is_sparse:
        return sparse.read
    return joined.read if options.item_separator else _LAYOUTS[options.layout or "baskets"]


def _check_quantities(source: Source, options: ReadOptions) -> None:
    is_mark = options.layout == "baskets" and options.quantity in QUANTITIES
    if options.layout in ("baskets", "table") and (
        options.positive_only or (options.quantity and not is_mark)
    ):
        raise InputError(
            f"{source.name} is read as {options.layout}, a layout that has no quantities in a column."
        )


def preview(path: PathLike, **options: Unpack[ReadKeywords]) -> Preview:
    """Read only the start of a file. A fault is returned, not raised, with whatever was read before it.

    Args:
        path: The file.
        **options: The fields of `ReadOptions`.
    """
    seen = Preview(ReadOptions())
    try:
        given = ReadOptions.of(**options)
        seen = Preview(given)
        source = open_start(path, given)
        cells = source.grid.rows(0, _PREVIEW_ROWS)
        seen = Preview(replace(given, **source.settled), cells, source.columns or (), source.sheets)
        look = Look(source, given, given)
        try:
            apply_rules(look)
        finally:  # What was settled before a question is shown with it.
            if look.options.layout and look.options.header is not None:
                so_far = replace(seen.options, layout=look.options.layout, header=look.options.header)
                sample = look.settled.sample
                has_columns = any(sample.names) or so_far.layout != "baskets"
                seen = replace(seen, options=so_far, columns=sample.titles if has_columns else ())
        dataset = interpret(source, given)
    except AmbiguityError as question:
        sheets = question.choices if question.option == "sheet" else seen.sheets
        return replace(seen, sheets=sheets, error=_completed(question, path, given))
    except FihError as error:
        return replace(seen, error=error)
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
    if "separator" in source.settled and not options.separator and shape.sample.names[1:]:
        how.append(f"cells separated by {separator_name(source.settled['separator'])}s")
    if source.settled.get("encoding", "utf-8") not in ("utf-8", None) and not options.encoding:
        how.append(f"the encoding {source.settled['encoding']}")
    if shape.options.quantity and shape.layout == "baskets" and not options.quantity:
        how.append(f"quantities after {quoted(shape.options.quantity)}")
    notes = []
    if options.header is None and shape.header:
        place = source.place(shape.header - 1)
        titled = source.grid.codes[: source.grid.offsets[shape.header - 1]].any()
        if shape.layout == "baskets" and not shape.options.item_separator:
            notes.append(f"Everything up to {place} is read as a heading, and not as data.")
        else:
            how.append(f"the header at {place}{', under a title' if titled else ''}")
    elif options.header is None and source.columns is None and not source.layout:
        how.append("no header")
    if how:
        last = how.pop()
        notes.insert(
            0, f"Read as {_LAYOUT_WORDS[shape.layout]}, with {', '.join(how)}{' and ' if how else ''}{last}."
        )
    elif not (options.layout or source.layout):
        notes.insert(0, f"Read as {_LAYOUT_WORDS[shape.layout]}.")
    return notes
