"""Product families: from a file that lists them, or from a column of the data."""

import csv
import os
from collections.abc import Iterable, Mapping

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.loading import load
from fih_toolbox.files.sources.grid import BLANK, spell
from fih_toolbox.files.vocabulary import fold, tidy
from fih_toolbox.model.arrays.sets import ascending
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted
from fih_toolbox.model.settings import FamilyLists
from fih_toolbox.model.statements import Ids

#: Each family's members in the data, by its name.
Families = Mapping[str, Ids]
#: A file with the columns item and family, or each family's items by its name.
FamiliesLike = PathLike | Mapping[str, Iterable[str]] | FamilyLists


def read_families(given: FamiliesLike) -> FamilyLists:
    """The items stay as they are written, so that those that are not sold today count when they are."""
    if isinstance(given, str | os.PathLike):
        try:
            listing = load(given, layout="long", key="family", item="item", case="keep")
        except InputError as error:
            cause = f"The families file must have the columns item and family. {error.cause}"
            raise InputError(cause, option="families") from None
        named = listing.transactions.named
        given = {name: named(members) for name, members in _in_column(listing, "family").items()}
    lists = dict(given)
    for name, items in lists.items():
        if isinstance(items, str) or not isinstance(items, Iterable):
            raise InputError(f"The family {quoted(str(name))} must be a list of items.", option="families")
    return tuple((tidy(spell(name)), tuple(sorted(set(map(spell, items))))) for name, items in lists.items())


def write_families(path: PathLike, lists: FamilyLists, force: bool = False, inputs: Inputs = ()) -> None:
    """A file that reads back as these lists, so each name is written exactly as it is."""
    with (
        atomic_output(path, force, inputs) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file).writerows(
            [("item", "family"), *((item, name) for name, items in lists for item in items)]
        )


def families_of(dataset: Dataset, lists: FamilyLists, column: str | None = None) -> Families:
    """Those of the lists and of the column together."""
    found = dict(_in_column(dataset, column)) if column else {}
    matches = dataset.reading.vocabulary.matches
    for name, items in lists:
        found[name] = tuple(sorted({*found.get(name, ()), *(one for item in items for one in matches(item))}))
    return found


def absent_members(dataset: Dataset, lists: FamilyLists) -> dict[str, list[str]]:
    """For each family, the listed items that the data lacks. One of them may be a slip."""
    matches = dataset.reading.vocabulary.matches
    return {name: [item for item in items if not matches(item)] for name, items in lists}


def _in_column(dataset: Dataset, name: str) -> Families:
    """An item is in each family that any of its lines names."""
    runs = dataset.reading.runs
    if not isinstance(runs, LongRuns):
        cause = "Only a file with a line for each item has a column of families. Use a families file."
        raise InputError(cause, option="family_column")
    columns = [k for k, title in enumerate(runs.columns) if fold(title) == fold(tidy(name))]
    if not columns:
        cause = f"There is no column {quoted(name)}. Choose from {listed(runs.columns, 20)}."
        raise InputError(cause, option="family_column")
    codes, items = runs.codes(columns[0]), dataset.reading.item_of[runs.entries.items]
    is_named = (codes != BLANK) & (items >= 0)
    pairs = ascending(codes[is_named].astype(np.int64) << 32 | items[is_named])
    spellings, found = dict[str, str](), dict[str, set[int]]()
    for text, item in zip(runs.source.grid.spell(pairs >> 32), pairs.astype(np.int32).tolist(), strict=True):
        found.setdefault(spellings.setdefault(fold(tidy(text)), tidy(text)), set()).add(item)
    return {family: tuple(sorted(members)) for family, members in found.items()}
