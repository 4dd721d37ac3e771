"""What the layout of an export shows to a curious recipient."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from fih_toolbox.files.checking.naming_columns import usual_names
from fih_toolbox.files.dataset import Dataset, Giveaways, Recount
from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.export.planning import Columns, ExportPlan
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.set_ops import tally, transpose
from fih_toolbox.model.sets import Array, Sets, ascending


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
        usual, filled = usual_names(dataset, runs, column), stays & (values != BLANK)
        if usual is not None:
            role, groups, marks, wanted = "item", runs.entries.owners[filled], values[filled], usual
        elif not has_role(name, "amount", "quantity"):
            role, groups, marks, wanted = (
                "key",
                values[filled],
                items[filled],
                np.arange(len(dataset.transactions.names)),
            )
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
