"""The rules that tell the layout, and with it the header. `rules.RULES` gives their order."""

from fih_toolbox.files.detect.first_rows import MANY_ROWS, MANY_RUNS, NEARLY_ALL, FirstRows, counts_up, extent
from fih_toolbox.files.detect.header import is_header, item_columns, named_by
from fih_toolbox.files.detect.headings import are_moments, to_amount, with_role
from fih_toolbox.files.detect.look import WIDEST_LONG, Look
from fih_toolbox.model.errors import Remedy

_READINGS = {
    "baskets": "If each row is a transaction and each cell an item",
    "long": "If each row is one item of a transaction",
    "onehot": "If each column is an item",
    "table": "If each column is an attribute",
}
#: A column with more values than this is more like keys or items than like an attribute.
_MANY_VALUES = 20
_FEWEST_ROWS, _MOST_IDS = 5, 3
_PADDING = ("NA", "nan", "NaN", "None", "NULL", "null", "0", "-1")
#: The least share of a long file's lines that are distinct. The rest are items that were scanned twice.
_FEW_REPEATS = 0.6


def _headed(look: Look, *layouts: str) -> list[Remedy]:
    """Readings with the top row as their header. Baskets have none of that kind."""
    return [
        _reading(layout, look.plain.header if layout == "baskets" else look.top.header) for layout in layouts
    ]


def _headless(look: Look, *layouts: str) -> list[Remedy]:
    return [_reading(layout, look.plain.header) for layout in layouts]


def _reading(layout: str, header: int) -> Remedy:
    return Remedy(_READINGS[layout], {"layout": layout, "header": header})


def _table(look: Look) -> FirstRows | None:
    """The rows under the header, if there is one and they fill its columns."""
    sample = look.top.sample
    if not look.has_header or not sample.rows or not sample.is_rectangular or len(sample.used) == 1:
        return None
    if not look.is_header_known and look.is_spaced and len(sample.rows) < MANY_ROWS:
        return None
    return sample


def _grid(look: Look) -> FirstRows | None:
    """The rows, if they have no heading and are all of one length."""
    sample = look.plain.sample
    if any(sample.names) or len(sample.rows) < _FEWEST_ROWS or len(sample.names) < 2:
        return None
    return sample if len({len(row) for row in sample.rows}) == 1 else None


def named_key_and_item(look: Look) -> list[Remedy]:
    """`order,item`, unless each order has one row that runs on beyond the header."""
    sample = look.top.sample
    names = sample.names
    if not look.has_header:
        return []
    keys, items = with_role(names, "key", "person"), with_role(names, "item", "label")
    keys = keys or [k for k in with_role(names, "row") if names[k] and not sample.is_unique(k)]
    keys = keys or [k for k in look.source.index_columns if not sample.is_unique(k)]
    if not items or not (keys or look.given.key) or sample.holds_flags(items[0]):
        return []
    if item_columns(names) and not sample.is_rectangular and any(k in sample.ids for k in keys):
        return _headed(look, "baskets")
    return [] if len(item_columns(names)) > 1 else _headed(look, "long")


def given_item(look: Look) -> list[Remedy]:
    if not look.given.item and not look.given.label:
        return []
    return [Remedy(_READINGS["long"], {"layout": "long"})]


def header_alone(look: Look) -> list[Remedy]:
    return _headed(look, "table") if look.is_header_known and not look.top.sample.rows else []


def numbered_heading(look: Look) -> list[Remedy]:
    """`Item 1, Item 2` heads baskets, also of numeric codes. Flags and attributes repeat within a row."""
    sample = look.top.sample
    stretch = item_columns(sample.names)
    if not stretch or not sample.rows:
        return []
    cells = FirstRows(sample.names[stretch.start :], [row[stretch.start :] for row in sample.rows])
    are_flags = all(to_amount(cell) in (0, 1) for cell in cells.counts)
    if len(stretch) > 1 and (are_flags or cells.repeats_within_rows):
        return []
    is_full = sample.is_rectangular and all(map(sample.is_filled, stretch))
    if (
        len(stretch) > 1
        and is_full
        and not cells.shares_values
        and not look.is_header_known
        and sample.has_key_runs
    ):
        return []
    return _headed(look, "baskets")


def padded_with_a_word(look: Look) -> list[Remedy]:
    """R and others fill short baskets up with `NA` or 0, which is then no item."""
    word = next((word for word in _PADDING if look.counts[word] >= len(look.numbered) / 2), None)
    sample = look.plain.sample
    if word is None or len(sample.rows) < _FEWEST_ROWS or len({extent(row) for row in sample.rows}) > 1:
        return []
    baskets = [row[: row.index(word)] if word in row else row for row in sample.rows]
    if any(set(row[len(basket) :]) - {word, ""} for row, basket in zip(sample.rows, baskets, strict=True)):
        return []
    bare = FirstRows(sample.names, baskets)
    if len(set(map(len, baskets))) < 3 or bare.repeats_within_rows or not bare.shares_values:
        return []
    if look.has_header and not look.plain.header:
        return []
    return [Remedy("", {**_headless(look, "baskets")[0].options, "exclude": (word,)})]


def flags_under_names(look: Look) -> list[Remedy]:
    sample = look.top.sample
    above = [row for number, row in look.numbered if number < look.top.header]
    if any(cell in sample.counts for row in above for cell in row if not cell.isdigit()):
        return []
    return _headed(look, "onehot") if any(sample.names) and sample.rows and sample.is_onehot else []


def cells_repeat_names(look: Look) -> list[Remedy]:
    sample = look.top.sample
    is_so = len(look.counts) <= len(sample.names) and sample.cells_repeat_names
    return _headed(look, "table", "baskets") if is_so else []


def mostly_flags(look: Look) -> list[Remedy]:
    sample = _table(look)
    if not sample or sum(map(sample.holds_flags, sample.used)) < max(
        3, 0.8 * (len(sample.used) - len(sample.ids))
    ):
        return []
    return _headed(look, "onehot") if look.given.key else _headed(look, "onehot", "table")


def given_key(look: Look) -> list[Remedy]:
    if not (sample := _table(look)):
        return []
    given = [
        k for k in sample.used if named_by(look.given, [sample.names[k]]) or str(k + 1) in look.given.key
    ]
    if not given:
        return []
    is_id = len(given) == 1 and sample.is_unique(given[0]) and len(sample.used) > 2
    if is_id and sample.is_ragged and sample.shares_values:
        return [_reading("baskets", look.top.header)]
    return _headed(look, "table" if is_id else "long")


def repeating_key(look: Look) -> list[Remedy]:
    """A column is named like a key or an item, or comes in runs."""
    if not (sample := _table(look)):
        return []
    names, first = sample.names, sample.used[0]
    repeating = [k for k in with_role(names, "key", "person") if not sample.is_unique(k)]
    is_named = bool(repeating or with_role(names, "item", "label"))
    if len(sample.used) == 2 and (is_named or (sample.is_grouped(first) and not sample.shares_values)):
        if is_named or all(any(map(str.isdigit, key)) for key in sample.columns[first]):
            return _headed(look, "long")
        return _headed(look, "long", "table")
    return _headed(look, "long", "table") if is_named or sample.has_key_runs else []


def attributes_under_names(look: Look) -> list[Remedy]:
    """Equal rows under a header, whose columns each have values of their own."""
    if not (sample := _table(look)):
        return []
    if not look.is_header_known and (len(sample.rows) < 3 or max(sample.counts.values(), default=1) == 1):
        return []  # Too little to show that the first row is unlike the others.
    has_many_values = max(map(sample.variety, sample.used)) > _MANY_VALUES
    if sample.shares_values and not sample.repeats_within_rows:
        if sample.is_ragged:
            return []
        return _headed(look, "table", "baskets", *(["long"] if has_many_values else []))
    if len(sample.used) == 2 and has_many_values:
        return _headed(look, "long", "table")
    return _headed(look, "table")


def flags_without_header(look: Look) -> list[Remedy]:
    """Rows of 0 and 1, perhaps after an id. As baskets they would all hold the same two items."""
    if not (sample := _grid(look)):
        return []
    if len(set(sample.rows[0])) > _MOST_IDS + 3:
        return []
    start = 1 if sample.is_unique(0) else 0
    while start < min(_MOST_IDS, len(sample.names)) and are_moments(sample.columns[start]):
        start += 1
    cells = FirstRows(sample.names[start:], [row[start:] for row in sample.rows])
    if len(cells.names) < 2 or not all(to_amount(cell) in (0, 1) for cell in cells.counts):
        return []
    if len(cells.names) > 2 and cells.repeats_within_rows:
        return _headless(look, "onehot")
    return _headless(look, "onehot", "baskets") if len(sample.rows) >= MANY_ROWS else []


def key_without_header(look: Look) -> list[Remedy]:
    """Equal rows with a column in runs. In sorted baskets its values would turn up in other columns."""
    sample = _grid(look)
    if not sample or (look.is_spaced and len(sample.names) > WIDEST_LONG):
        return []
    if sum(sample.variety(k) > 1 for k in sample.used) < 2:
        return []
    if len(set(map(tuple, sample.rows))) < _FEW_REPEATS * len(sample.rows) and sample.is_filled(0):
        return []
    if not sample.is_filled(0) and counts_up(sample.columns[0]) and sample.is_filled(1):
        # The key is only on each transaction's first line, and the layout says so.
        return [Remedy("", {**_headless(look, "long")[0].options, "key": (sample.option(0),)})]
    for column in sample.used:
        if not sample.is_grouped(column) or sample.variety(column) > NEARLY_ALL * len(sample.rows):
            continue
        keys = list(dict.fromkeys(sample.columns[column]))
        elsewhere = set().union(*(cells for cells in sample.columns if cells != sample.columns[column]))
        are_apart = len(elsewhere.intersection(keys)) < len(keys) / 2
        if are_apart and len(keys) > 2 * MANY_RUNS and len(sample.names) <= 3:
            return _headless(look, "long")
        if len(keys) >= MANY_RUNS:
            is_likely = are_apart or counts_up(keys) or len(sample.names) <= 3
        else:
            is_first_of_few = column == 0 and len(sample.names) <= 3
            is_likely = is_first_of_few and (counts_up(keys) or (are_apart and not sample.shares_values))
        if is_likely:
            return _headless(look, "long", "baskets")
    return []


def pairs_without_header(look: Look) -> list[Remedy]:
    """Many rows of two or three cells, from as many sets of values, are lines of a long file in no order."""
    sample = _grid(look)
    if not sample or len(sample.names) > 3 or not all(map(sample.is_filled, sample.used)):
        return []
    repeating = [k for k in sample.used if _MANY_VALUES < sample.variety(k) <= NEARLY_ALL * len(sample.rows)]
    if not repeating or sample.is_unique(0):
        return []
    varieties = sorted(map(sample.variety, sample.used))
    is_lopsided = len(sample.names) == 2 and varieties[-1] > 2 * varieties[0]
    return _headless(look, "long", "baskets") if is_lopsided or not sample.shares_values else []


def repeats_without_header(look: Look) -> list[Remedy]:
    """Equal rows that hold a value twice, as attributes and quantities do."""
    sample = _grid(look)
    if not sample or len(sample.rows) < MANY_ROWS or not sample.repeats_within_rows or sample.is_ragged:
        return []
    if sample.counts["0"] > sample.counts.total() / 3 and None not in map(to_amount, sample.counts):
        return _headless(look, "onehot", "table", "baskets")
    return _headless(look, "table", "baskets")


def rows_of_items(look: Look) -> list[Remedy]:
    """No other layout fits. The rules on baskets then check that the cells are items."""
    return _headless(look, "baskets")


def header_of_layout(look: Look) -> list[Remedy]:
    """Where the layout is given, only the header is left to find."""
    if look.options.layout == "baskets":
        return [Remedy("", {"header": look.plain.header})]
    sample = look.top.sample
    return [Remedy("", {"header": look.top.header if sample.names and is_header(sample, look.given) else 0})]
