"""The keywords that the API's functions share, and how they become data and settings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fih_toolbox import files
from fih_toolbox.files.io.atomic import PathLike as PathLike
from fih_toolbox.files.options import ReadKeywords as ReadKeywords
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Items, Settings
from fih_toolbox.model.statements import Statement, read_confidence, read_lift, statements_of
from fih_toolbox.model.threshold import Threshold, ThresholdLike

if TYPE_CHECKING:
    from fih_toolbox.files.families import FamiliesLike

#: What `load` gave, a path, lists of items, or a pandas or polars DataFrame.
DataLike = files.Dataset | PathLike | Iterable[Any]
#: A file with an itemset a line, or itemsets as collections of names or as typed lines.
ItemsetsLike = PathLike | Iterable[Iterable[str | int]] | Sets
#: Columns of the data: their names, as a list or separated by commas. Those that leave can be "all".
Columns = str | Sequence[str] | None
#: Those, and typed rules, links and families too.
SecretsLike = PathLike | Iterable[Iterable[str | int] | Statement] | Sets


class HideKeywords(ReadKeywords, total=False):
    """How to hide. `prepare` says what each means."""

    margin: int | str
    crowd: int
    edit: str | None
    hide_below: ThresholdLike | None
    value: str | None
    seed: int
    keep: ItemsetsLike | None
    protect: str | Iterable[str]
    allow_infrequent: bool
    max_itemsets: int
    columns: Columns
    also_key: Columns
    pseudonyms: Columns
    fresh_pseudonyms: bool
    min_confidence: ThresholdLike | None
    max_lift: ThresholdLike | None
    families: "FamiliesLike | None"
    family_column: str | None


_SETTINGS = [field.name for field in fields(Settings)]


def as_dataset(data: DataLike, reading: Mapping[str, Any], progress: Progress = SILENT) -> files.Dataset:
    """Load the data, unless that is done."""
    if not isinstance(data, files.Dataset):
        return files.load(data, progress=progress, **reading)
    if files.ReadOptions.of(**reading) != files.ReadOptions():
        option = next(iter(reading))
        raise InputError(f"The data is loaded already. Give {option} to load() instead.", option=option)
    return data


def split_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that say how to read, and those that say how to hide."""
    if unknown := sorted(keywords.keys() - HideKeywords.__optional_keys__):
        known = ", ".join(sorted(HideKeywords.__optional_keys__))
        raise InputError(f"There is no option {unknown[0]!r}. Choose from {known}.", option=unknown[0])
    reading = {name: value for name, value in keywords.items() if name not in _SETTINGS}
    return reading, {name: value for name, value in keywords.items() if name in _SETTINGS}


def as_settings(dataset: files.Dataset, keywords: Mapping[str, Any]) -> Settings:
    """With the items under the data's own names."""
    given = {name: value for name, value in keywords.items() if value is not None}
    given["margin"] = str(given.get("margin", "")).strip().lower() or "auto"
    # The papers delete items in every layout.
    given.setdefault("edit", "delete" if given["margin"] == "0" else dataset.default_edit)
    if "hide_below" in given:
        given["hide_below"] = str(Threshold.parse(given["hide_below"]))
    if "keep" in given:
        given["keep"] = tuple(map(dataset.transactions.named, as_itemsets(dataset, given["keep"])))
    if "protect" in given:
        given["protect"] = _item_names(dataset, given["protect"])
    for name in given.keys() & {"columns", "also_key", "pseudonyms"}:
        given[name] = column_names(given[name])
    given["fresh_pseudonyms"] = bool(given.get("fresh_pseudonyms"))
    if given["fresh_pseudonyms"] and not given.get("pseudonyms"):
        raise InputError("No column gets pseudonyms.", Remedy("To name one", {"pseudonyms": None}))
    if "min_confidence" in given:
        given["min_confidence"] = str(given["min_confidence"]).strip()
        read_confidence(given["min_confidence"])
    if "max_lift" in given:
        given["max_lift"] = str(given["max_lift"]).strip()
        read_lift(given["max_lift"])
    if "families" in given:
        given["families"] = files.read_families(given["families"])
    return Settings(**given)


def refuse_columns(keywords: Mapping[str, Any]) -> None:
    """For work that exports no rows."""
    for name in ("columns", "also_key", "pseudonyms"):
        if keywords.get(name):
            raise InputError("No rows are exported here, so no column can go with them.", option=name)


def column_names(given: Columns) -> Items:
    names = given.split(",") if isinstance(given, str) else given or ()
    return tuple(dict.fromkeys(filter(None, (str(name).strip() for name in names))))


def as_statements(dataset: files.Dataset, given: SecretsLike, settings: Settings) -> list[Statement]:
    """Secrets of any kind. `Sets` are itemsets of this data's item ids."""
    if isinstance(given, Sets):
        return statements_of(given)
    families = files.families_of(dataset, settings.families, settings.family_column)
    return files.resolve_secrets(dataset, given, families)


def as_itemsets(dataset: files.Dataset, given: ItemsetsLike) -> Sets:
    """Itemsets from names or a file. `Sets` of this data's item ids pass as they are."""
    return given if isinstance(given, Sets) else files.resolve_itemsets(dataset, given)


def paths_among(*given: object) -> tuple[Path, ...]:
    """The arguments that name files. No output may replace one of those."""
    return tuple(Path(one).absolute() for one in given if isinstance(one, str | os.PathLike))


def _item_names(dataset: files.Dataset, given: str | Iterable[str]) -> Items:
    """Each entry is an item's name or, failing that, a typed list of names."""
    items: set[int] = set()
    for entry in [given] if isinstance(given, str) else given:
        try:
            items.update(files.resolve_items(dataset, [entry]))
        except InputError:
            items.update(files.resolve_itemsets(dataset, [str(entry)]).items)
    return dataset.transactions.named(sorted(items))
