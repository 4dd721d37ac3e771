"""From a layout's runs to transactions, and back from deletions to the entries that must go."""

from dataclasses import dataclass, field

import numpy as np

from fih_toolbox.files.io.blocks import BLOCK_CELLS, OnFraction, spans, streamed, unreported
from fih_toolbox.files.layouts.item_order import item_ranks
from fih_toolbox.files.layouts.layout import Arrivals, Removal, Runs
from fih_toolbox.files.layouts.spellings import name_items
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid_edits import no_indices
from fih_toolbox.files.vocabulary import Vocabulary
from fih_toolbox.model.arrays.set_ops import renumber, tally
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of, ranks_within
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import counted, listed, quoted
from fih_toolbox.model.transactions import Transactions


@dataclass(eq=False)
class Reading:
    runs: Runs
    transactions: Transactions
    vocabulary: Vocabulary
    item_of: Array  #: Each spelling's item, or -1.
    run_of: Array | None  #: Each transaction's run, or None if they are the same.
    oversized: Array  #: The runs that were excluded for their size.
    notes: list[str] = field(default_factory=list)

    def runs_at(self, rows: Array) -> Array:
        return rows if self.run_of is None else self.run_of[rows]

    def records_at(self, rows: Array) -> Array:
        """These transactions' first records."""
        runs = self.runs_at(rows)
        return runs if self.runs.records is None else self.runs.records[runs]

    def deleted_entries(self, deletions: Deletions) -> Array:
        """Every entry that spells a deleted item in its transaction, ascending."""
        if not len(deletions):
            return no_indices()
        rows, entries = deletions.changed_rows, self.runs.entries
        runs = self.runs_at(rows)
        candidates = entries.positions(runs)
        owners = np.repeat(rows, entries.offsets[runs + 1] - entries.offsets[runs])
        pairs = owners << 32 | self.item_of[entries.items[candidates]]
        deleted = deletions.rows << 32 | deletions.items
        return candidates[deleted[np.searchsorted(deleted, pairs).clip(max=len(deleted) - 1)] == pairs]

    def lost_entries(self, edits: Edits) -> Array:
        """Every entry that the edits take out, ascending."""
        deleted = self.deleted_entries(edits.deletions)
        if not len(edits.left_out):
            return deleted
        return ascending(np.append(deleted, self.runs.entries.positions(self.runs_at(edits.left_out))))

    def removal(self, edits: Edits) -> Removal:
        self.transactions.positions(edits.deletions)  # Refuses deletions that do not fit the data.
        entries, gone = self.runs.entries, self.lost_entries(edits)
        if len(self.runs.excluded) or len(self.oversized):
            is_gone = np.isin(entries.items, self.runs.excluded, kind="table")
            is_gone[gone] = is_gone[entries.positions(self.oversized)] = True
            gone = np.flatnonzero(is_gone)
        runs = ascending(np.append(self.oversized, self.runs_at(edits.left_out)))
        return Removal(gone[entries.items[gone] != 0], runs, self.item_of, self._arrivals(edits))

    def first_entries(self) -> Array:
        """For each item, an entry that spells it."""
        spelled = self.runs.entries.items
        entries = np.full(len(self.transactions.names) + 1, -1)
        entries[self.item_of[spelled]] = np.arange(len(spelled))
        return entries[:-1]

    def _arrivals(self, edits: Edits) -> Arrivals:
        """Every entry of a moved item goes along, so that no unit is lost."""
        moves, entries = edits.moves, self.runs.entries
        if not len(moves):
            return Arrivals(no_indices(), no_indices(), no_indices())
        moved = self.deleted_entries(Deletions(moves.rows, moves.items))
        items = self.item_of[entries.items[moved]]
        sources = entries.owners_at(moved) << 32 | items
        which = (self.runs_at(moves.rows).astype(np.int64) << 32 | moves.items).searchsorted(sources)
        if self.runs.has_fixed_cells:
            firsts = np.unique(which, return_index=True)[1]
            moved, items, which = moved[firsts], items[firsts], which[firsts]
        runs = self.runs_at(moves.targets[which]).astype(np.int64)
        places, turns = self._places(runs, items, which)
        order = np.lexsort((turns, places, runs))
        return Arrivals(moved[order], runs[order], places[order])

    def _places(self, runs: Array, items: Array, moves: Array) -> tuple[Array, Array]:
        """Where each item goes among its run's entries, and its turn among those that go to that place."""
        own, names = self.runs.entries.take(runs), self.transactions.names
        others = self.item_of[own.items]
        spelled = self.runs.written(self.first_entries())
        ranks = item_ranks(self.runs.entries, self.item_of, names, spelled)
        if ranks is None:  # A hash of the original draws them, so that a recipient cannot.
            turns = np.random.default_rng(list(self.transactions.digest)).random(moves.max() + 1)[moves]
            earlier = (turns * (own.sums(others >= 0) + 1)).astype(np.int64)
        else:
            turns = ranks[items]
            earlier = own.sums((others >= 0) & (ranks[others] < turns[own.owners]))
        # It follows the last of the earlier items, or takes the place of the run's first.
        counts, spots = own.sums(others >= 0), np.append(ranks_within(own.lengths)[others >= 0], 0)
        places = spots[offsets_of(counts)[:-1] + (earlier - 1).clip(0)] + (earlier > 0)
        return places * (counts > 0), turns


def gather(runs: Runs, options: ReadOptions, report: OnFraction) -> Reading:
    """Name the items, leave out what is excluded, and make each run a set."""
    notes: list[str] = []
    counts = tally(runs.entries.items, len(runs.spellings))
    counts[0] = 0
    names, item_of = name_items(runs, counts, options, notes)
    spellings, texts = runs.aliases()
    aliases = [
        (text, item) for text, item in zip(texts, item_of[spellings].tolist(), strict=True) if item >= 0
    ]

    unwanted = _find_excluded(runs, Vocabulary(names, aliases), options)
    runs.excluded = excluded = np.flatnonzero(np.isin(item_of, unwanted)) if unwanted else no_indices()
    excluded_names = [names[item] for item in unwanted]
    if unwanted:
        item_of[excluded] = -1
        notes.append(
            f"Excluded {listed(excluded_names, 20)}: {counted(counts[excluded].sum(), 'occurrence')}."
        )
    rows = as_sets(runs.entries, item_of, report)
    stays = np.ones(len(rows), bool) if runs.keeps_empty else rows.offsets[1:] > rows.offsets[:-1]
    oversized = np.flatnonzero(rows.lengths > options.max_basket) if options.max_basket else no_indices()
    if len(oversized):
        stays[oversized] = False
        rows = rows.take(stays)
        notes.append(
            f"Excluded {counted(len(oversized), 'transaction')} of over {options.max_basket:,} items."
        )
    elif not stays.all():
        rows = Sets(rows.offsets[np.append(stays, True)], rows.items)

    if unwanted or len(oversized):  # Some names are now unused.
        used = tally(rows.items, len(names)) > 0
        new_ids = np.append(np.where(used, np.cumsum(used) - 1, -1), -1).astype(np.int32)
        rows, item_of = Sets(rows.offsets, new_ids[rows.items]), new_ids[item_of]
        names = [name for name, is_used in zip(names, used.tolist(), strict=True) if is_used]
        aliases = [(text, int(new_ids[item])) for text, item in aliases if used[item]]
    descriptions = _descriptions(names, aliases) if options.layout == "long" and options.label else None
    transactions = Transactions(rows, tuple(names), descriptions)
    aliases += [(text, item) for item, text in enumerate(descriptions or ())]
    vocabulary = Vocabulary(transactions.names, aliases, excluded_names)
    run_of = None if stays.all() else np.flatnonzero(stays).astype(np.int32)
    return Reading(runs, transactions, vocabulary, item_of, run_of, oversized, notes)


def as_sets(entries: Sets, item_of: Array, report: OnFraction = unreported) -> Sets:
    """Renumber on all cores, a block at a time so that a large file is not held twice."""
    if len(entries.items) <= 8 * BLOCK_CELLS:
        return renumber(entries.offsets, entries.items, item_of)

    def block(span: tuple[int, int]) -> Sets:
        runs = entries.between(*span)
        return renumber(runs.offsets, runs.items, item_of)

    stretches = spans(entries.offsets)
    offsets, items = np.zeros(len(entries) + 1, np.int64), np.empty(len(entries.items), np.int32)
    for (start, _), part in zip(stretches, streamed(block, stretches, report), strict=True):
        items[offsets[start] :][: len(part.items)] = part.items
        offsets[start:][: len(part.offsets)] = offsets[start] + part.offsets
    return Sets(offsets, items[: offsets[-1]])


def _find_excluded(runs: Runs, vocabulary: Vocabulary, options: ReadOptions) -> list[int]:
    found: set[int] = set()
    for name in options.exclude:
        try:
            found.update(vocabulary.matches(name) or [vocabulary.find(name)])
        except InputError as error:
            if not runs.source.partial:
                raise InputError(f"Cannot exclude {quoted(name)} from {runs.source.name}. {error}") from None
    return sorted(found)


def _descriptions(names: list[str], aliases: list[tuple[str, int]]) -> tuple[str, ...]:
    """Each item's most used description, with its code where that alone would not tell it from another."""
    usual = {item: text for text, item in reversed(aliases)}
    vocabulary = Vocabulary(names, aliases)
    descriptions = list(names)
    for item, text in usual.items():
        descriptions[item] = text if vocabulary.matches(text) == [item] else f"{text} ({names[item]})"
    return tuple(descriptions)
