"""Read new data by a project's recipe, and make sure that the recipe still fits it."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fih_toolbox import files
from fih_toolbox.files.checking.loose_names import is_numeric, loosely
from fih_toolbox.files.groupings.absent import with_absent_items
from fih_toolbox.files.vocabulary import fold
from fih_toolbox.model.errors import AmbiguityError, FihError, InputError, Remedy
from fih_toolbox.model.phrases import listed, quoted
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.settings import Items
from fih_toolbox.projects.history import item_now, watched_names
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Project

# Data is of another kind if less of it than this is of known items, or of another layout if it looks so.
_FAMILIAR, _FAMILIAR_IN_ANY_LAYOUT = 0.2, 0.8
_NEAR, _NEARER = 75, 85  # Percentages of two names' letters that match.
_NOTABLE = 0.05  # Beside an item that still sells, a name with less than this share of its sales is let be.


class Renaming(NamedTuple):
    old: str
    new: str


class Earlier(NamedTuple):
    """What the data was like before. Empty if that is not known."""

    names: frozenset[str] = frozenset()
    columns: Items = ()


def fitted(
    project: Project, path: Path, needed: Sequence[str], not_renamed: Sequence[str], progress: Progress
) -> files.Dataset:
    """The data, with each of the `needed` items in it, if only in no transaction.

    Args:
        project: The recipe.
        path: The new data.
        needed: The items that the secrets name.
        not_renamed: Those of them that the user knows to have no new name.
        progress: Hears of long work.
    """
    source, ledger = project.plan.source, project.ledger
    assert source
    try:
        dataset = _read(path, source.options, progress)
    except InputError as error:
        raise InputError(f"{path.name} cannot be read as the project's data was. {error.cause}") from None
    if dataset.sha256 == source.sha256:
        earlier = Earlier(frozenset(dataset.transactions.names), dataset.columns)
    else:
        earlier = _earlier(source, ledger, progress)
    _check_columns(dataset, earlier, project.plan.settings.columns == ("all",))
    _check_items(dataset, earlier.names, needed, ledger)
    for old, new in ledger.renamed:
        both = {item for name in (old, new) for item in dataset.reading.vocabulary.matches(name)}
        if len(both) > 1:
            raise InputError(
                f"{path.name} has both {quoted(old)} and {quoted(new)}, which are one item. Spell them alike."
            )
    missing = [name for name in dict.fromkeys(needed) if item_now(dataset, name, ledger.renamed) < 0]
    used = (items for name, items in project.plan.settings.families if _is_used(name, project.plan.lines))
    members = [name for items in used for name in items if name in earlier.names]
    _ask_about_renamings(dataset, [*needed, *members], not_renamed, earlier.names, ledger)
    # A member may have bought one of them before, and the rest of a secret now.
    missing += [name for name in watched_names(ledger) if item_now(dataset, name, ledger.renamed) < 0]
    return with_absent_items(dataset, missing)


def _is_used(family: str, lines: Iterable[str]) -> bool:
    return any(f"[{fold(family)}]" in fold(line) for line in lines)


def _read(path: Path, options: files.ReadOptions, progress: Progress) -> files.Dataset:
    """An item that is to be excluded need not be there."""
    try:
        return files.load(path, progress, **options.as_dict())
    except InputError:
        if not options.exclude:
            raise
    whole = files.load(path, progress, **replace(options, exclude=(), max_basket=None).as_dict())
    present = tuple(name for name in options.exclude if whole.reading.vocabulary.matches(name))
    return files.load(path, progress, **replace(options, exclude=present).as_dict())


def _earlier(source: DataFile, ledger: DeliveryLedger, progress: Progress) -> Earlier:
    if ledger.deliveries:
        names = frozenset(name for delivery in ledger.deliveries for name in delivery.names)
        return Earlier(names, ledger.deliveries[-1].data_columns)
    with contextlib.suppress(FihError):
        first = files.load(source.path, progress, **source.options.as_dict())
        if first.sha256 == source.sha256:
            return Earlier(frozenset(first.transactions.names), first.columns)
    return Earlier()


def _check_columns(dataset: files.Dataset, earlier: Earlier, all_leave: bool) -> None:
    """A one-hot file's columns are its items, which come and go."""
    if dataset.layout == "onehot" or not earlier.columns:
        return
    before, now = ({fold(name): name for name in names} for names in (earlier.columns, dataset.columns))
    lacking = [name for key, name in before.items() if key not in now]
    new = [name for key, name in now.items() if key not in before]
    # Baskets are as wide as the largest, and a long file's columns are found by name, unless they have none.
    is_by_place = any(name.isdigit() for name in (*dataset.options.key, dataset.options.item or ""))
    if lacking and (dataset.layout == "table" or (dataset.layout == "long" and is_by_place)):
        raise InputError(
            f"{dataset.source.name} lacks columns that the project's data had: {listed(lacking)}."
        )
    if new and (dataset.layout == "table" or (dataset.layout == "long" and (all_leave or is_by_place))):
        raise InputError(
            f"{dataset.source.name} has columns that the project's data did not have: {listed(new)}. "
            "Take them out of the file, or open it and choose the columns again."
        )


def _check_items(
    dataset: files.Dataset, known: frozenset[str], needed: Sequence[str], ledger: DeliveryLedger
) -> None:
    """Misread data holds no secret that can be counted, and would go out as it is."""
    data, name = dataset.transactions, dataset.source.name
    found = {item_now(dataset, one, ledger.renamed) for one in known or needed} - {-1}
    share = data.item_counts[sorted(found)].sum() / data.occurrences if found else 0.0
    if known and share >= _FAMILIAR_IN_ANY_LAYOUT:
        return
    assert dataset.path
    seen = files.preview(dataset.path)
    if not seen.error and seen.options.layout != dataset.layout and (known or not found):
        raise InputError(
            f"{name} has the layout {seen.options.layout}, and the project is for {dataset.layout}."
        )
    if share < _FAMILIAR if known else not found:
        strange = listed(one for item, one in enumerate(data.names) if item not in found)
        raise InputError(
            f"{name} does not look like the project's data: its items are {strange}. "
            "Check that it has the same layout, separator and item names."
        )


def _ask_about_renamings(
    dataset: files.Dataset,
    names: Sequence[str],
    not_renamed: Sequence[str],
    known: frozenset[str],
    ledger: DeliveryLedger,
) -> None:
    """Only a name that came later can be an item's new one."""
    data, settled = dataset.transactions, set(map(fold, not_renamed))
    counts = dict(zip(data.names, data.item_counts.tolist(), strict=True))
    new = _by_loose_name(data.names, known)
    # A new name may have come in quietly beside the old one, some deliveries before that went.
    later = _by_loose_name(data.names, ledger.deliveries[0].names) if ledger.deliveries else new
    for name in dict.fromkeys(names):
        if fold(name) in settled:
            continue
        item = item_now(dataset, name, ledger.renamed)
        if item < 0 and (choices := _near_names(name, later, is_gone=True)):
            raise AmbiguityError(
                f"{dataset.source.name} has no item {quoted(name)}, which is in a secret, "
                f"but it has {listed(choices)}.",
                *(
                    Remedy(f"If it is now called {quoted(one)}", {"renamed": Renaming(name, one)})
                    for one in choices
                ),
                Remedy("If it is just not in this file", {"not_renamed": name}),
                choices=choices,
            )
        if item < 0 or (now := data.names[item]) in new.values():
            continue
        # An item that is renamed in mid-month would be hidden only in the lines with its old name.
        sold = {loose: one for loose, one in new.items() if counts[one] >= _NOTABLE * counts[now]}
        if choices := _near_names(now, sold, is_gone=False):
            raise AmbiguityError(
                f"{dataset.source.name} has {quoted(now)}, which is in a secret, and for the first "
                f"time {listed(choices)}. If they are one item, spell them alike in the file.",
                Remedy("If they are different items", {"not_renamed": name}),
                choices=choices,
            )


def _by_loose_name(names: Iterable[str], leaving_out: Iterable[str]) -> dict[str, str]:
    old = set(map(fold, leaving_out))
    return {loosely(one): one for one in names if fold(one) not in old}


def _near_names(name: str, new: dict[str, str], is_gone: bool) -> list[str]:
    """`new` is by loose name. While the old name is still in use, a new one must be nearer to count."""
    from rapidfuzz import fuzz, process  # Late, or the window's worker would load it at every start.

    wanted, is_part = loosely(name), str.__contains__ if is_gone else str.startswith
    near = [wanted] if wanted in new else []
    if not is_numeric(name):  # Codes that are nearly the same are other products.
        least = _NEAR if is_gone else _NEARER
        near += [one for one, *_ in process.extract(wanted, list(new), scorer=fuzz.ratio, score_cutoff=least)]
        for one in new:
            if min(len(one), len(wanted)) > 2 and (is_part(wanted, one) or is_part(one, wanted)):
                near.append(one)
    return [new[one] for one in dict.fromkeys(near)][:3]
