"""Score a sanitized file from any tool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.keywords import (
    Columns,
    DataLike,
    ReadKeywords,
    SecretsLike,
    as_dataset,
    as_settings,
    as_statements,
    column_names,
)
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.kinds.stating import Limits, problem_of
from fih_toolbox.hiding.secrets import Secret, judge
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Items, Settings
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.model.transactions import Transactions

if TYPE_CHECKING:
    from fih_toolbox.files.families import FamiliesLike


@dataclass(frozen=True)
class Verdict:
    metrics: Metrics
    min_count: int
    items_added: int
    #: Each secret's support in the sanitized data: the highest that any way of counting gave.
    supports: dict[Items, int]
    #: One for each secret that is not hidden, which says where it was found.
    findings: tuple[Finding, ...] = ()

    @property
    def hidden(self) -> bool:
        return not self.metrics.hiding_failures

    def to_json(self) -> dict[str, Any]:
        return {
            **self.metrics.shown(),
            "min_count": self.min_count,
            "items_added": self.items_added,
            "secrets": [{"items": items, "count": count} for items, count in self.supports.items()],
            "findings": [finding.text for finding in self.findings],
        }


def verify(
    original: DataLike,
    sanitized: DataLike,
    sensitive: SecretsLike,
    min_support: ThresholdLike,
    *,
    hide_below: ThresholdLike | None = None,
    also_key: Columns = None,
    min_confidence: ThresholdLike | None = None,
    max_lift: ThresholdLike | None = None,
    families: "FamiliesLike | None" = None,
    family_column: str | None = None,
    margin: int | str = "auto",
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Verdict:
    """Check and score sanitized data from any tool.

    Args:
        original: The data before hiding.
        sanitized: The data to be shared. Every sheet of a workbook is read.
        sensitive: The secrets: as for `prepare`.
        min_support: The threshold. The metrics are taken at the count that it gives in the original, and a
            secret must also be under its share of the transactions that are found.
        hide_below: A lower threshold, which the secrets must be under too.
        also_key: Columns of the sanitized data under which the secrets must be hidden too. One that looks
            like a member's number always is.
        min_confidence, max_lift, families, family_column: As for `prepare`.
        margin: With 0, as in the papers, a rule that is infrequent is hidden whatever its confidence.
        max_itemsets: The most frequent itemsets to mine.
        progress: Is told how far the work is.
        **reading: How to read the original.

    Raises:
        InputError: The sanitized data cannot be matched with the original, so a secret could be missed.
    """
    threshold = Threshold.parse(min_support)
    lowest = threshold if hide_below is None else Threshold.parse(hide_below)
    dataset = as_dataset(original, reading, progress)
    data = dataset.transactions
    limits = {"hide_below": lowest, "min_confidence": min_confidence, "max_lift": max_lift, "margin": margin}
    stated = as_settings(dataset, {**limits, "families": families, "family_column": family_column})
    terms = Limits(data, threshold, replace(stated, allow_infrequent=True))
    given = terms.secrets(as_statements(dataset, sensitive, stated))
    stated = replace(stated, also_key=column_names(also_key), max_itemsets=max_itemsets)
    return check_pair(dataset, sanitized, given, threshold, stated, None, progress)[0]


def check_pair(
    dataset: files.Dataset,
    sanitized: DataLike,
    given: Sequence[Secret],
    threshold: Threshold,
    stated: Settings,
    frequent: Itemsets | None,
    progress: Progress,
) -> tuple[Verdict, Outcome]:
    """Pair the two, judge the secrets under every way to count, and measure what changed.

    The outcome's data has room for the rows and the items that only the sanitized data has.
    """
    data = dataset.transactions
    min_count = threshold.count(len(data))
    below = Threshold.parse(stated.hide_below or threshold).count(len(data))
    judged = _Judged(data, given)
    watched = np.array([item for one in given for item in one.items], np.int32)
    progress.report("Reading the sanitized data")
    before, after = files.load_pair(
        dataset, sanitized, progress, watched=watched, also_key=stated.also_key, check=judged.add
    )
    judged.refuse_if_in_doubt()

    terms = Limits(data, threshold, replace(stated, allow_infrequent=True))
    secrets = terms.secrets([one.statement.renumbered(data, before) for one in given])
    if frequent is None or len(before.names) > len(data.names):
        frequent = mine(before, min_count, max_itemsets=stated.max_itemsets, progress=progress)
    settings = Settings(
        margin="0",
        hide_below=str(below),
        min_confidence=stated.min_confidence,
        max_itemsets=stated.max_itemsets,
    )
    progress.report("Comparing the two files")
    change = Change.between(before.rows, after.rows)
    # New transactions have no say in the count that is frequent.
    scored_at = threshold if change.left_out else Threshold.parse(min_count)
    outcome = Outcome(problem_of(before, frequent, secrets, scored_at, settings, progress), change)
    progress.report("Counting what was lost")
    metrics = replace(outcome.metrics(), hiding_failures=len(judged.leaks))
    added = change.added - change.moved
    leaks = tuple(judged.leaks.values())
    return Verdict(metrics, min_count, added, judged.supports, leaks), outcome


class _Judged:
    """What the secrets say of each way to count the sanitized data."""

    def __init__(self, data: Transactions, secrets: Sequence[Secret]) -> None:
        self._data = data
        self._secrets = secrets
        self._doubt = ""
        self.supports: dict[Items, int] = {}
        self.leaks: dict[Secret, Finding] = {}

    def add(self, found: files.Found) -> None:
        for standing in judge(self._secrets, found.rows, found.transactions):
            items, statement = standing.secret.items, standing.secret.statement
            names, shown = statement.names(self._data), statement.describe(self._data)
            if not found.doubt and not found.is_regrouped:
                self.supports[names] = max(standing.support, self.supports.get(names, 0))
            if standing.is_hidden:
                continue
            fact = standing.fact("basket" if found.is_regrouped else "transaction")
            if found.doubt:
                self._doubt = f"{found.doubt} {shown} could be {fact}, so the file is not passed."
            elif standing.secret not in self.leaks:
                text = f"{shown} is {fact}{found.explain(items)}."
                text += f" It must be {standing.demand()}."
                self.leaks[standing.secret] = Finding(Severity.LEAK, text, names)

    def refuse_if_in_doubt(self) -> None:
        if self._doubt and not self.leaks:
            raise InputError(self._doubt)
