"""The rules that tell the columns apart: key, item, description and quantity, and ids beside items."""

import re
from collections.abc import Sequence

from fih_toolbox.files.detect.first_rows import MANY_ROWS, NEARLY_ALL, FirstRows, counts_up
from fih_toolbox.files.detect.headings import are_moments, are_prices, has_role, to_number, with_role
from fih_toolbox.files.detect.look import Look
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import listed, quoted

#: An item is seldom on two lines of one transaction, but a quantity or a price often is.
_MOST_REPEATS = 0.15
#: Among columns of yes and no, one with more values than this is more like an age or a price than an item.
_MOST_QUANTITIES = 15


def _free(look: Look, *roles: str) -> list[int]:
    """The columns that have no part yet, of those named like these roles or of all. An empty one has none."""
    sample, options = look.settled.sample, look.options
    named = [[name] for name in (options.item, options.label, options.quantity) if name]
    taken = {column for given in (options.key, *named) for column in look.find(sample, given)}
    columns = with_role(sample.names, *roles) if roles else sample.used
    free = [k for k in columns if k in sample.used and k not in taken]
    if not sample.rows or (not roles and not any(sample.columns[k] for k in free)):
        return free
    return [k for k in free if sample.columns[k]]


def _lacking(look: Look) -> InputError:
    names = [look.settled.sample.titles[k] for k in look.settled.sample.used]
    return InputError(
        f"{look.source.name} needs a key column and an item column. It has only {listed(names)}."
    )


def long_key(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    if index := [k for k in look.source.index_columns if not has_role(sample.names[k], "item", "label")]:
        named_key = [k for k in _free(look, "key") if k not in index]
        if look.source.layout or not (named_key or sample.is_unique(index[0])):
            return _keys(sample, [index])
    items = [] if look.options.item else _free(look, "item") or _free(look, "label")
    free = [k for k in _free(look) if k not in items or len(items) == len(_free(look))]
    if not free or len(_free(look)) < 1 + (not look.options.item):
        raise _lacking(look)
    filled = [k for k in free if sample.is_filled(k)]
    named = [k for k in _free(look, "key") if k in filled]
    if named:
        return _keys(sample, [[k] for k in sorted(named, key=sample.is_unique)])
    people, days = ([k for k in _free(look, role) if k in filled] for role in ("person", "day"))
    ids = [k for k in _free(look, "row") if k in filled and sample.names[k] and not sample.is_unique(k)]
    possible = [
        k
        for k in filled
        if not has_role(sample.names[k], "quantity", "amount", "label") and not are_prices(sample.columns[k])
    ]
    # Runs that are coarser than a named column's are those of a store or a status.
    finest = max(map(sample.variety, people or ids), default=0)
    runs = [k for k in possible if sample.is_grouped(k) and sample.variety(k) >= finest and k not in days]
    if runs and not people and not any(re.search(r"\d", sample.columns[k][0]) for k in runs):
        # Runs of words may be those of a file that is sorted by its items.
        runs += [k for k in possible if k not in days and re.search(r"\d", sample.columns[k][0])]
    likely = sorted({*(people or ids), *runs}, key=lambda k: (-sample.variety(k), k))
    likely = likely or _free(look, "key") or sorted(possible or free, key=lambda k: -sample.variety(k))
    likely = [k for k in likely if all(sample.columns[k] != sample.columns[j] for j in likely if j < k)]
    visits = [[who, day] for who in people for day in days]
    return _keys(sample, visits + [[k] for k in dict.fromkeys(likely + days)])


def _keys(sample: FirstRows, choices: list[list[int]]) -> list[Remedy]:
    return [
        Remedy(f"If the key is {_named(sample, columns)}", {"key": sample.as_key(columns)})
        for columns in choices
    ]


def _named(sample: FirstRows, columns: Sequence[int]) -> str:
    return " with ".join(quoted(sample.names[k]) if sample.names[k] else sample.titles[k] for k in columns)


def long_item(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    named = (_free(look, "item"), _free(look, "label"))
    mostly_filled = ([k for k in some if len(sample.columns[k]) >= len(sample.rows) / 2] for some in named)
    found = next(filter(None, (*mostly_filled, *named)), None) or _like_items(look)
    if not found:
        raise _lacking(look)
    return [Remedy(f"If the item is {_named(sample, [k])}", {"item": sample.option(k)}) for k in found]


def _like_items(look: Look) -> list[int]:
    """The columns whose cells behave as items do, the most varied first."""
    sample, found = look.settled.sample, _free(look)
    keys = look.find(sample, look.options.key)
    rows = [row for row in sample.rows if len(row) > max(found + keys, default=0)]
    baskets = [tuple(row[k] for k in keys) for row in rows]

    def repeats(column: int) -> float:
        return 1 - len({(key, row[column]) for key, row in zip(baskets, rows, strict=True)}) / max(
            1, len(rows)
        )

    def numbers_lines(column: int) -> bool:
        lines: dict[tuple[str, ...], int] = {}
        for key, row in zip(baskets, rows, strict=True):
            lines[key] = lines.get(key, 0) + 1
            if row[column] != str(lines[key]):
                return False
        return True

    def is_other(column: int) -> bool:
        cells = sample.columns[column]
        if has_role(sample.names[column], "quantity", "amount", "day", "person", "key"):
            return True
        return are_moments(cells) or are_prices(cells) or counts_up(cells) or numbers_lines(column)

    found = [k for k in found if not is_other(k)] or found
    if len(rows) >= MANY_ROWS:
        found = [k for k in found if sample.variety(k) < NEARLY_ALL * len(rows)] or found
        least = min(map(repeats, found), default=0)
        found = [k for k in found if repeats(k) <= max(_MOST_REPEATS, 2 * least)]
    return sorted(found, key=lambda k: -sample.variety(k))


def long_label(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    (item,) = look.find(sample, [look.options.item or ""])
    labels = [] if has_role(sample.names[item], "label") else _free(look, "label")
    return [Remedy("", {"label": sample.option(labels[0]) if labels else ""})]


def long_quantity(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    found = [k for k in _free(look, "quantity") if any(to_number(c) is not None for c in sample.columns[k])]
    return [Remedy("", {"quantity": sample.option(found[0]) if found else ""})]


def one_line_each(look: Look) -> list[Remedy]:
    """Where neither the key nor the item ever repeats, the cells are baskets that no rule could split."""
    sample, options = look.settled.sample, look.options
    keys, (item,) = look.find(sample, options.key), look.find(sample, [options.item or ""])
    cells = sample.columns[item]
    if len(cells) < MANY_ROWS or not any(map(sample.is_unique, keys)) or look.is_plain:
        return []
    if (
        sample.variety(item) > len(cells) / 2
        and len(set(words := re.findall(r"\w+", " ".join(cells)))) < len(words) / 4
    ):
        raise AmbiguityError(
            f"{look.source.name} has one row for each transaction, and its items seem to be several in one, "
            f"such as {quoted(max(cells[:MANY_ROWS], key=len))}.",
            Remedy(
                "If some mark separates them",
                {"layout": "baskets", "item": options.item, "item_separator": None},
            ),
            Remedy("If each cell is one item", {"layout": "long", "key": options.key, "item": options.item}),
        )
    return []


def onehot_ids(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    ids = sample.onehot_ids
    if not any(sample.names):
        unlike = [k for k in sample.used if sample.columns[k] and not sample.holds_flags(k)]
        ids = [k for k in unlike if (k == 0 and k in ids) or are_moments(sample.columns[k])]
    others = [k for k in sample.used if k not in ids and sample.columns[k] and not sample.holds_flags(k)]
    odd = [
        k
        for k in others
        if sample.variety(k) > _MOST_QUANTITIES or None in map(to_number, set(sample.columns[k]) - {"", "NA"})
    ]
    if not odd or len(others) > len(sample.used) / 4 or len(odd) < len(others):
        return [Remedy("", {"key": sample.as_key(ids)})]
    names = listed(sample.titles[k] for k in odd)
    return [
        Remedy(f"If there is no item in {names}", {"key": sample.as_key(sorted(ids + odd))}),
        Remedy(f"If there are quantities of an item in {names}", {"key": sample.as_key(ids)}),
    ]


def table_ids(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    ids = {*sample.aside, *(sample.ids if any(sample.names) else ())}
    if len(sample.rows) >= MANY_ROWS and sample.is_unique(0) and counts_up(sample.columns[0]):
        ids.add(0)
    return [Remedy("", {"key": sample.as_key(sorted(ids))})]
