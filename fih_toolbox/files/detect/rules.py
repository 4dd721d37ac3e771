"""Detection: one ordered table of rules, each of which settles an option that is still open.

A rule gives no reading where its sign is absent, one where it is sure, and several, the likeliest first,
where the user must choose. What is read depends only on the options, so settled options skip every rule.
"""

from collections.abc import Callable
from typing import NamedTuple

from fih_toolbox.files.detect import layout_rules as layouts
from fih_toolbox.files.detect import notation, roles, titles
from fih_toolbox.files.detect.basket_columns import beside_baskets
from fih_toolbox.files.detect.lists import basket_in_a_cell
from fih_toolbox.files.detect.look import Look
from fih_toolbox.files.detect.remarks import comment_marks
from fih_toolbox.files.options import NO_KEY, ReadOptions, separator_name
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy


class Rule(NamedTuple):
    readings: Callable[[Look], list[Remedy]]
    #: It applies while this option is open. A check, which has none, applies unless layout and key are given.
    option: str = ""
    layout: str | None = None  #: The only layout that it applies to.


def comment_lines(look: Look) -> list[Remedy]:
    return [Remedy("", {"comment": comment_marks(look.source)})]


RULES = (
    Rule(comment_lines, "comment"),
    Rule(notation.other_job),
    Rule(titles.line_of_sizes, "header"),
    Rule(basket_in_a_cell, "item_separator"),
    # Under a header.
    Rule(layouts.given_item, "layout"),
    Rule(layouts.named_key_and_item, "layout"),
    Rule(layouts.header_alone, "layout"),
    Rule(layouts.padded_with_a_word, "layout"),
    Rule(layouts.numbered_heading, "layout"),
    Rule(layouts.flags_under_names, "layout"),
    Rule(layouts.cells_repeat_names, "layout"),
    Rule(layouts.mostly_flags, "layout"),
    Rule(layouts.given_key, "layout"),
    Rule(layouts.repeating_key, "layout"),
    Rule(layouts.attributes_under_names, "layout"),
    # With none.
    Rule(layouts.flags_without_header, "layout"),
    Rule(layouts.key_without_header, "layout"),
    Rule(layouts.pairs_without_header, "layout"),
    Rule(layouts.repeats_without_header, "layout"),
    Rule(titles.unseen_first_row, "layout"),
    Rule(titles.lone_first_word, "layout"),
    Rule(layouts.rows_of_items, "layout"),
    Rule(layouts.header_of_layout, "header"),
    # The columns, and the signs that their cells are not items.
    Rule(roles.long_key, "key", "long"),
    Rule(roles.long_item, "item", "long"),
    Rule(roles.long_label, "label", "long"),
    Rule(roles.long_quantity, "quantity", "long"),
    Rule(roles.one_line_each, layout="long"),
    Rule(roles.onehot_ids, "key", "onehot"),
    Rule(roles.table_ids, "key", "table"),
    Rule(notation.brackets_in_names, layout="baskets"),
    Rule(notation.marks_in_names, layout="baskets"),
    Rule(beside_baskets, "key", "baskets"),
    Rule(notation.quantities_in_names, "quantity", "baskets"),
    Rule(notation.once_only_names, layout="baskets"),
)
_DOUBTS = {
    "layout": "could be read in more than one way",
    "item_separator": "could be read in more than one way",
    "header": "could be read in more than one way",
    "key": "does not show which columns identify a transaction",
    "item": "does not show which column holds the item",
    "quantity": "has numbers in the names of its items",
}


def apply_rules(look: Look) -> None:
    """Settle every option on which the reading depends."""
    source, given = look.source, look.given
    _check_fits(source, given)
    if source.layout:
        look.settle({"layout": source.layout, "header": 0})
    if given.item_separator:
        look.settle({"layout": "baskets"})
    if source.is_spmf:
        look.settle({"key": NO_KEY, "quantity": ""})
    if source.is_sparse or source.is_lists or not len(source.grid):
        look.settle({"key": NO_KEY, "quantity": "", "comment": "", "item_separator": ""})
        if source.columns is None or source.layout:
            look.settle({"layout": "baskets", "header": 0})
            return
    for rule in RULES:
        if not _applies(rule, look):
            continue
        readings = rule.readings(look)
        if len(readings) > 1:
            raise _question(look, rule, readings)
        if readings:
            look.settle(dict(readings[0].options))
    look.settle({"item_separator": "", "quantity": ""})
    _check_header(look)


def _applies(rule: Rule, look: Look) -> bool:
    options = look.options
    if rule.layout not in (None, options.layout):
        return False
    if rule.option == "item_separator" and options.item_separator:
        return not (options.item and options.key and options.header is not None)
    if rule.option:
        return getattr(options, rule.option) in (None, ())
    return not (look.given.layout and look.given.key)


def _question(look: Look, rule: Rule, readings: list[Remedy]) -> AmbiguityError:
    option = "item" if rule.option == "item_separator" else rule.option
    if len({reading.options.get(option) for reading in readings}) == 1:
        option = "header" if rule.option == "layout" else rule.option
    if any(option not in reading.options for reading in readings):
        option = rule.option
    values = [reading.options[option] for reading in readings]
    choices = [",".join(value) if isinstance(value, tuple) else str(value) for value in values]
    doubt = _DOUBTS[rule.option]
    if rule.option == "key" and rule.layout != "long":
        doubt = "has a column that may hold something other than items"
    settled = {"layout": look.options.layout} if look.options.layout else {}
    remedies = [Remedy(reading.purpose, {**settled, **reading.options}) for reading in readings]
    return AmbiguityError(f"{look.source.name} {doubt}.", *remedies, option=option, choices=choices)


def _check_fits(source: Source, options: ReadOptions) -> None:
    layout = options.layout or source.layout
    if source.layout == "baskets" and (layout != "baskets" or options.label):
        raise InputError(f"{source.name} can only be read as baskets, not as {options.layout or 'long'}.")
    if source.layout == "long" and layout != "long":
        raise InputError(f"{source.name} has a list of lines in each record, so it can only be read as long.")
    if source.missing and layout in ("baskets", "long"):
        raise InputError(f"{source.name} is ARFF, which is read as table or onehot, not as {layout}.")
    if options.item_separator and (source.layout or layout not in (None, "baskets")):
        separator = separator_name(options.item_separator)
        raise InputError(f"{source.name} is read as {layout}, with no {separator} between items in a cell.")
    if (options.header or 0) > len(source.grid) and source.columns is None:
        raise InputError(f"{source.name} has no row {options.header} to be its header.")


def _check_header(look: Look) -> None:
    header = look.given.header
    has_columns = look.options.layout != "baskets" and look.source.columns is None
    if header and has_columns and look.numbered and look.numbered[0][0] != header:
        raise look.source.fault(header - 1, "the header is blank.")
