"""What leaves with the data, and the terms that follow from that and from the earlier deliveries."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fih_toolbox import files
from fih_toolbox.files.export.planning import ExportPlan
from fih_toolbox.files.groupings.columns import Regrouper, grouping_columns, naming_columns, side_columns
from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.files.groupings.marks import hashed
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.numbering import transaction_numbers
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.hiding.cover.levels import Crowd
from fih_toolbox.hiding.groupings.lasting import with_lasting_cover
from fih_toolbox.hiding.groupings.terms import Count, Terms
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.settings import Items
from fih_toolbox.projects.history import History


@dataclass(frozen=True, eq=False)
class Shipment:
    dataset: files.Dataset
    bare: Problem  #: As it would be with no other column, and no earlier delivery.
    history: History | None = None

    @cached_property
    def columns(self) -> Items | None:
        """As an export takes them. A column that gets pseudonyms is one that leaves."""
        dataset, asked = self.dataset, self.bare.settings.columns or None
        if not self._disguised:
            return asked
        leaving = set(ExportPlan(dataset, asked).leaving) - {NUMBERS}
        if leaving.issuperset(self._disguised):
            return asked
        return tuple(dataset.columns[column] for column in sorted(leaving.union(self._disguised)))

    @cached_property
    def _leaving(self) -> tuple[int, ...]:
        return ExportPlan(self.dataset, self.columns).leaving

    @cached_property
    def grouped_by(self) -> list[int]:
        return grouping_columns(self.dataset, self._leaving, self.bare.settings.also_key)

    @cached_property
    def _disguised(self) -> list[int]:
        return side_columns(self.dataset, self.bare.settings.pseudonyms, "pseudonyms")

    @property
    def fresh(self) -> Items:
        """The columns whose pseudonyms are new in each delivery."""
        is_fresh = self.bare.settings.fresh_pseudonyms
        return tuple(self.dataset.columns[column] for column in self._disguised) if is_fresh else ()

    @cached_property
    def _regrouper(self) -> Regrouper:
        return Regrouper(self.dataset, self._leaving, np.unique(self.bare.watched))

    @cached_property
    def by_column(self) -> list[tuple[Grouping, Array]]:
        """Each grouping by a column, with the hashes of its values."""
        found = (self._regrouper.by(column) for column in self.grouped_by)
        return [(grouping, hashed(values)) for grouping, values in found]

    def posed(self, known: tuple[Crowd, ...], progress: Progress) -> tuple[Problem, Terms | None]:
        """The problem to solve, and its terms if it has any. `known` are crowds that are settled already."""
        history = self.history if self.history and self.history.ledger.deliveries else None
        is_named = any(True for _ in naming_columns(self.dataset, self._leaving))
        runs = self.dataset.reading.runs
        is_own_key = isinstance(runs, LongRuns) and runs.roles.keys == tuple(self.grouped_by)
        is_regrouped = self.grouped_by and not (is_own_key and len(self.grouped_by) == 1)
        if not (is_regrouped or is_named or history or known):
            return self.bare, None
        progress.report("Counting per column that is sent")
        groupings = tuple(self._groupings(history))
        if not (history or known or any(grouping.where for grouping in groupings)):
            return self.bare, None
        if not history:
            if known or any(Count(self.bare, one, Edits()).failures for one in groupings if one.column):
                problem, crowds = with_lasting_cover(self.bare, known, None, progress)
                return problem, Terms(groupings, crowds)
            return self.bare, Terms(groupings)
        problem, crowds = with_lasting_cover(
            self.bare, [*known, *history.crowds], history.sent_rows, progress
        )
        findings = tuple(self._unchecked(history))
        return problem, Terms(groupings, crowds, history.frozen, history.fixed, findings)

    def _unchecked(self, history: History) -> Iterator[Finding]:
        data = self.dataset.transactions
        for secret in self.bare.secrets:
            if earlier := history.unrecorded(secret.items):
                text = f"{secret.statement.describe(data)} was not a secret on {earlier[-1].when}, "
                text += "so what was sent then may show it."
                yield Finding(Severity.WARNING, text, secret.statement.names(data))

    def _groupings(self, history: History | None) -> Iterator[Grouping]:
        own = self._regrouper.by_transaction
        yield own
        if history and (joined := history.joined_by_transaction(own)):
            yield joined
        for grouping, values in self.by_column:
            if not grouping.is_same_as(own):
                yield grouping
            if history and (joined := history.joined_by(grouping, values, grouping.column in self.fresh)):
                yield joined

    def stand_ins(self, edits: Edits) -> files.StandIns:
        """Without a project the key is the original's hash, which the recipient lacks too."""
        dataset, history = self.dataset, self.history
        key = bytes.fromhex(history.ledger.key if history else dataset.sha256)
        if self.fresh:
            key = hashlib.blake2b(dataset.sha256.encode(), key=key).digest()
        numbers = None
        if history and NUMBERS in self._leaving:
            is_sent = dataset.transactions.edited(edits).rows.lengths > 0
            numbers = history.numbers(np.argsort(transaction_numbers(dataset)), is_sent)
        return files.StandIns(tuple(self._disguised), key, numbers, history.batches if history else None)
