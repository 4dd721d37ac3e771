"""Working out the header and the layout from the first rows."""

from dataclasses import dataclass

from fih_toolbox.files.detect.first_rows import FirstRows, extent, first_rows
from fih_toolbox.files.detect.header import (
    baskets_header,
    header_at,
    is_header,
    is_heading,
    named_by,
    starts_with_units,
)
from fih_toolbox.files.detect.headings import to_amount, with_role
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy

_READINGS = {
    "baskets": "a transaction a row (baskets)",
    "long": "an item bought a row (long)",
    "onehot": "an item a column (onehot)",
    "table": "an attribute a column (table)",
}


@dataclass(frozen=True)
class Shape:
    layout: str
    header: int
    sample: FirstRows
    #: The record under the header that gives units, if one does.
    units: int | None = None


def detect(source: Source, options: ReadOptions) -> Shape:
    layout = options.layout or source.layout or ("long" if options.item or options.label else None)
    only_baskets = source.layout == "baskets" and (source.is_spmf or "separator" not in source.settled)
    if only_baskets and layout != "baskets":
        raise InputError(f"{source.name} can only be read as baskets, not as {layout}.")
    if source.missing and layout in ("baskets", "long"):
        raise InputError(f"{source.name} is ARFF, which is read as table or onehot, not as {layout}.")
    if only_baskets or (layout == source.layout == "baskets" and _starts_with_numbers(source)):
        return Shape("baskets", options.header or 0, FirstRows([], []))
    numbered = first_rows(source, max((options.header or 0) - 1, 0))
    rows = [row for _, row in numbered]
    if source.columns is not None:
        sample = FirstRows(source.columns, rows)
        return Shape(layout or _headed_layout(sample, source, options, sure=True) or "baskets", 0, sample)
    if not rows:
        if (options.header or 0) > len(source.grid):
            raise InputError(f"{source.name} has no row {options.header} to be its header.")
        return Shape("baskets", options.header or 0, FirstRows([], []))
    if options.header and numbered[0][0] != options.header and layout != "baskets":
        raise source.fault(options.header - 1, "the header is blank.")

    if options.header != 0 and layout != "baskets":
        at = 0 if options.header else header_at(rows, options)
        sample, sure = FirstRows(rows[at], rows[at + 1 :]), bool(options.header)
        if units := numbered[at + 1][0] - 1 if starts_with_units(sample) else None:
            sample = FirstRows(rows[at], rows[at + 2 :])
        if layout and (sure or is_header(sample, options)):
            return Shape(layout, numbered[at][0], sample, units)
        titles_recur = any(cell in sample.counts for row in rows[:at] for cell in row if not cell.isdigit())
        if not layout and not titles_recur and (found := _headed_layout(sample, source, options, sure)):
            return Shape(found, numbered[at][0], sample, units)
    header = options.header
    if header is None:
        header = baskets_header(numbered) if layout in (None, "baskets") else 0
    body = [row for number, row in numbered if number > header]
    names = next((row for number, row in numbered if number == header and is_heading(row)), None)
    sample = FirstRows(names or [""] * max(map(len, body), default=0), body)
    return Shape(layout or _headless_layout(sample, source), header, sample)


def _starts_with_numbers(source: Source) -> bool:
    """A FIMI file needs no closer look."""
    first = [cell for row in source.grid.rows(0, 1) for cell in row if cell]
    return bool(first) and all(map(str.isdigit, first))


def _headed_layout(sample: FirstRows, source: Source, options: ReadOptions, sure: bool) -> str | None:
    """The layout if `sample.names` is the header, or None for baskets. `sure` says that it is a header."""
    names = sample.names
    keys, items = with_role(names, "key", "person"), with_role(names, "item", "label")
    keys = keys or [k for k in with_role(names, "row") if names[k] and not sample.is_unique(k)]
    named = sure or not sample.names_recur
    if named and items and (keys or options.key) and not sample.holds_flags(items[0]):
        a_basket_a_row = len(names) == 2 and keys and sample.is_unique(keys[0]) and not sample.is_rectangular
        return None if a_basket_a_row else "long"
    if not sample.rows:
        return "table" if sure else None
    if sample.is_onehot:
        return "onehot"
    if sample.cells_repeat_names:
        raise _ambiguous(source, "table", "baskets")
    if is_heading(names) and not sample.repeats_within_rows:
        return None
    if not named or not sample.is_rectangular or len(sample.used) == 1:
        return None
    if not sure and source.settled.get("separator") == " " and len(sample.rows) < 20:
        return None
    if sum(map(sample.holds_flags, sample.used)) >= max(3, 0.8 * len(sample.used)):
        if options.key:
            return "onehot"
        raise _ambiguous(source, "onehot", "table")
    return _long_or_table(sample, source, options, sure)


def _long_or_table(sample: FirstRows, source: Source, options: ReadOptions, sure: bool) -> str | None:
    """For equal rows under a header whose names do not settle it."""
    names, used = sample.names, sample.used
    if given := [k for k in used if named_by(options, [names[k]]) or str(k + 1) in options.key]:
        return "table" if len(given) == 1 and sample.is_unique(given[0]) and len(used) > 2 else "long"
    repeating = [k for k in with_role(names, "key", "person") if not sample.is_unique(k)]
    named_so = repeating or with_role(names, "item", "label")
    if len(used) == 2 and (named_so or (sample.is_grouped(used[0]) and not sample.shares_values)):
        if named_so or all(any(map(str.isdigit, key)) for key in sample.columns[used[0]]):
            return "long"
        raise _ambiguous(source, "long", "table")
    variety = {k: len(set(sample.columns[k])) for k in used}
    if named_so or sample.has_key_runs:
        raise _ambiguous(source, "long", "table")
    if not sure and (len(sample.rows) < 3 or max(sample.counts.values(), default=1) == 1):
        return None  # Too little to show that the first row is unlike the others.
    if sample.shares_values and not sample.repeats_within_rows:
        extents = [extent(row) for row in sample.rows]
        is_padded = all(all(row[:end]) for row, end in zip(sample.rows, extents, strict=True))
        if is_padded and len(set(extents)) > 1:
            return None
        raise _ambiguous(source, "table", "baskets", *(["long"] if max(variety.values()) > 20 else []))
    if len(used) == 2 and max(variety.values()) > 20:
        raise _ambiguous(source, "long", "table")
    return "table"


def _headless_layout(sample: FirstRows, source: Source) -> str:
    if any(sample.names) or len(sample.rows) < 5 or len(sample.names) < 2:
        return "baskets"
    if len({len(row) for row in sample.rows}) > 1:
        return "baskets"
    if (
        sample.has_key_runs or (len(sample.names) == 2 and sample.is_grouped(0))
    ) and not sample.shares_values:
        raise _ambiguous(source, "long", "baskets")
    if sample.repeats_within_rows and len(sample.rows) >= 20 and source.settled.get("separator") != " ":
        flags = all(to_amount(cell) in (0, 1) for cell in sample.counts)
        raise _ambiguous(source, "onehot" if flags else "table", "baskets")
    return "baskets"


def _ambiguous(source: Source, *layouts: str) -> AmbiguityError:
    readings = " or ".join(_READINGS[layout] for layout in layouts)
    return AmbiguityError(
        f"{source.name} could hold {readings}.",
        *(Remedy(f"For {_READINGS[layout]}", {"layout": layout}) for layout in layouts),
        choices=layouts,
    )
