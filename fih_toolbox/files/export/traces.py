"""What the layout of an export shows to a curious recipient."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from fih_toolbox.files.dataset import Dataset, Giveaways, Recount
from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.export.planning import Columns, ExportPlan
from fih_toolbox.files.layouts.long import LongRuns, pairs_by_use
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.set_ops import tally, transpose
from fih_toolbox.model.sets import Array, Sets, ascending

#: A column names items if at least this share of the lines have their item's usual value in it.
_AGREEMENT = 0.8


def traces(dataset: Dataset, edits: Edits, secrets: Sets, columns: Columns = None) -> Giveaways:
    runs, leaving = dataset.reading.runs, ExportPlan(dataset, columns).leaving
    if isinstance(runs, WideRuns):
        return Giveaways(
            new_blanks=tuple(_new_blanks(runs, dataset.reading.deleted_entries(edits.deletions), leaving))
        )
    if isinstance(runs, LongRuns):
        return Giveaways(recounts=tuple(_recounts(dataset, runs, edits, secrets, leaving)))
    return Giveaways()


def _new_blanks(runs: WideRuns, entries: Array, leaving: tuple[int, ...]) -> Iterator[tuple[str, int]]:
    blanks = runs.source.missing_codes()
    for place, count in zip(*np.unique(runs.places(entries)[1], return_counts=True), strict=True):
        column = runs.item_columns[place]
        if (
            column in leaving
            and runs.absent(place) in ("", runs.source.missing)
            and not np.isin(runs.body.codes(column), blanks).any()
        ):
            yield runs.columns[column], int(count)


def _recounts(
    dataset: Dataset, runs: LongRuns, edits: Edits, secrets: Sets, leaving: tuple[int, ...]
) -> Iterator[Recount]:
    roles = runs.roles
    own = (NUMBERS, roles.item, roles.quantity, *(roles.keys if len(roles.keys) == 1 else ()))
    others = [column for column in leaving if column not in own]
    if not others:
        return
    items = dataset.reading.item_of[runs.entries.items]
    stays = np.ones(len(items), bool)
    stays[dataset.reading.removal(edits).entries] = False
    for column in others:
        name, values = runs.columns[column], runs.codes(column)
        usual = _usual_values(items, values, len(dataset.transactions.names))
        filled, known = stays & (values != BLANK), items >= 0
        agreement = np.mean(usual[items[known]] == values[known])
        if column == roles.label or (agreement >= _AGREEMENT and len(ascending(usual)) > len(usual) / 2):
            role, groups, marks, wanted = "item", runs.entries.owners[filled], values[filled], usual
        elif not has_role(name, "amount", "quantity"):
            role, groups, marks, wanted = "key", values[filled], items[filled], np.arange(len(usual))
        else:
            continue
        total = np.count_nonzero(tally(groups, int(groups.max(initial=0)) + 1))
        if total < 2:
            continue
        needed = np.isin(marks, wanted[secrets.items], kind="table")
        groups, marks = groups[needed], marks[needed]
        places = transpose(Sets.singletons(marks), int(wanted.max()) + 1)
        holders = {item: ascending(groups[places[wanted[item]]]) for item in set(secrets.items.tolist())}
        for index, secret in enumerate(secrets):
            holding = reduce(
                lambda a, b: np.intersect1d(a, b, assume_unique=True), map(holders.__getitem__, secret)
            )
            yield Recount(index, name, role, len(holding), int(total))


def _usual_values(items: Array, values: Array, count: int) -> Array:
    """Each item's most used value."""
    paired_items, paired_values = pairs_by_use(items[items >= 0], values[items >= 0])
    usual = np.full(count, BLANK, np.int64)
    present, firsts = np.unique(paired_items, return_index=True)
    usual[present] = paired_values[firsts]
    return usual
