"""Which columns of a `long` file are the key, the item, its description and its quantity."""

from dataclasses import dataclass
from typing import Any

from fih_toolbox.files.detect.headings import to_number, with_role
from fih_toolbox.files.layouts.layout import Body
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import listed, quoted


@dataclass(frozen=True)
class Roles:
    keys: tuple[int, ...]
    item: int
    label: int | None
    quantity: int | None

    def as_options(self, body: Body) -> dict[str, Any]:
        return {
            "key": tuple(map(body.option, self.keys)),
            "item": body.option(self.item),
            "label": "" if self.label is None else body.option(self.label),
            "quantity": "" if self.quantity is None else body.option(self.quantity),
        }

    def describe(self, body: Body) -> str:
        keys = " and ".join(quoted(body.names[key]) for key in self.keys)
        label = "" if self.label is None else f", described by {quoted(body.names[self.label])}"
        quantity = "" if self.quantity is None else f" Quantities are in {quoted(body.names[self.quantity])}."
        return f"The key is {keys}, and the item is {quoted(body.names[self.item])}{label}.{quantity}"


def find_roles(body: Body, options: ReadOptions) -> Roles:
    names, sample, source = body.names, body.shape.sample, body.source
    keys = body.find_all(options.key)
    item, label, quantity = (
        body.find(given) if given else None for given in (options.item, options.label, options.quantity)
    )
    if item in keys:
        raise InputError(f"The column {quoted(names[item or 0])} cannot be both the key and the item.")

    def free(*roles: str) -> list[int]:
        """The columns that have no part yet, of those named like these roles or of all."""
        columns = with_role(names, *roles) if roles else range(len(names))
        used = [k for k in columns if sample.names[k] or sample.columns[k]]
        return [k for k in used if k not in (*keys, item, label, quantity)]

    if len(free()) < (not keys) + (item is None):
        raise InputError(f"{source.name} needs a key column and an item column. It has only {listed(names)}.")
    if not keys and len(free("key")) == 1:
        keys = free("key")
    if item is None:
        found = free("item") or free("label") or free()
        if len(found) == 2 == len(free()) and not keys and not free("item", "label"):
            found = _item_of_two(body, found, free("person"))
        item = _only(body, "item", [body.option(k) for k in found], found)
    if not keys:
        found = free("key") or free("person") or [k for k in free("row") if not sample.is_unique(k)] or free()
        visits = [f"{body.option(who)},{body.option(day)}" for who in free("person") for day in free("day")]
        if len(free()) > 1 and not free("key"):
            found += [k for k in free("day") if k not in found]
        keys = [_only(body, "key", visits + [body.option(k) for k in found], found)]

    if options.label is None:
        label = next(iter(free("label")), None) if item not in with_role(names, "label") else None
    if options.quantity is None:
        numeric = (k for k in free("quantity") if any(to_number(c) is not None for c in sample.columns[k]))
        quantity = next(numeric, None)
    cells = sample.columns[item]
    lists = sum("," in cell or ";" in cell for cell in cells) > len(cells) / 2 > 1
    if lists and sample.is_unique(keys[0]) and not options.item:
        raise InputError(
            f"{source.name} seems to hold a whole basket in each cell of {quoted(names[item])}.",
            Remedy("If each cell is one item", {"item": body.option(item)}),
        )
    return Roles(tuple(keys), item, label, quantity)


def _item_of_two(body: Body, columns: list[int], people: list[int]) -> list[int]:
    """Of two columns, the one that is not the key. A key names people, or comes in runs."""
    keys = people or [k for k in columns if body.shape.sample.is_grouped(k)]
    return [k for k in columns if k not in keys] or columns


def _only(body: Body, option: str, choices: list[str], columns: list[int]) -> int:
    if len(choices) == 1:
        return columns[0]
    what = "a transaction could be identified by" if option == "key" else "the item could be in"
    message = f"{body.source.name}: {what} {listed(choices, 12)}."
    remedies = (Remedy(f"For {quoted(choice)}", {option: choice}) for choice in choices)
    raise AmbiguityError(message, *remedies, choices=choices)
