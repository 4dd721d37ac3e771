"""Hide secrets: state the job once, then run any algorithms on it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from fih_toolbox import files
from fih_toolbox.api.deliveries.shipment import Shipment
from fih_toolbox.api.keywords import (
    DataLike,
    HideKeywords,
    SecretsLike,
    as_dataset,
    as_settings,
    as_statements,
    paths_among,
    split_keywords,
)
from fih_toolbox.api.mending import mended
from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.price import price_of, with_columns_price
from fih_toolbox.evaluation.summary import Price
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.groupings.running import run_within
from fih_toolbox.hiding.groupings.terms import Count, Terms
from fih_toolbox.hiding.kinds.aims import aims_of
from fih_toolbox.hiding.kinds.posing import demands_of
from fih_toolbox.hiding.kinds.stating import Limits, problem_of
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.registry import AlgorithmLike, find_algorithm
from fih_toolbox.hiding.runner import run_algorithm
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.statements import Statement
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.projects.history import History

_MEMBERS_NAMED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    """Data, secrets and settings. Algorithms run on one job share its mining and its cover."""

    dataset: files.Dataset
    problem: Problem
    inputs: tuple[Path, ...]  #: Files besides the data that an export must not replace.
    shipment: Shipment
    terms: Terms | None  #: What the columns that leave, and the earlier deliveries, call for.
    statements: tuple[Statement, ...]  #: The secrets as they were given, before any lone * was spelled out.

    def price(self, progress: Progress = SILENT) -> Price:
        """The decoys that each secret needs, and the patterns that go with them, before any run."""
        price = price_of(self.problem, progress)
        return with_columns_price(price, self.problem, self.terms, progress) if self.terms else price

    def families(self) -> list[str]:
        """Sentences that name the members of each family in the secrets, and any that the data lacks."""
        data = self.problem.data
        sentences = [text for one in self.statements for text in one.membership(data, _MEMBERS_NAMED)]
        used = {term.written for one in self.statements for term in one.terms}
        for name, absent in files.absent_members(self.dataset, self.problem.settings.families).items():
            if absent and f"[{name}]" in used:
                sentences.append(f"[{name}] also lists {listed(absent)}, which this data lacks.")
        return list(dict.fromkeys(sentences))

    @property
    def has_work(self) -> bool:
        """Whether any secret is still to be hidden, under any grouping."""
        groupings = self.terms.groupings if self.terms else ()
        is_open = any(not standing.is_hidden for standing in self.problem.standings)
        return (
            is_open
            or bool(len(self.problem.targets))
            or any(Count(self.problem, grouping, Edits()).failures for grouping in groupings)
        )

    @property
    def bare(self) -> "Job":
        """The job for a release of patterns, with which no row or column leaves."""
        return replace(self, problem=self.shipment.bare, terms=None) if self.terms else self

    def run(
        self,
        algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
        *,
        time_limit: float | None = None,
        options: Options | None = None,
        progress: Progress = SILENT,
    ) -> Result:
        """Hide the secrets with one algorithm. The parameters are those of `hide`."""
        chosen = find_algorithm(algorithm)
        options = chosen.settings(options, time_limit)
        if self.terms:
            hiding = run_within(self.problem, self.terms, chosen, options, progress)
        else:
            hiding = run_algorithm(self.problem, chosen, options, progress)
        result = mended(Result(self, chosen.name, options, hiding), progress)
        result.refuse_ghosts()
        return result


def prepare(
    data: DataLike,
    sensitive: SecretsLike,
    min_support: ThresholdLike,
    *,
    frequent: Itemsets | None = None,
    history: History | None = None,
    progress: Progress = SILENT,
    **keywords: Unpack[HideKeywords],
) -> Job:
    """Mine the data and plan each secret's cover, for any number of runs.

    Args:
        data: A path, lists of items, a DataFrame, or what `load` gave. The keywords of `load` apply.
        sensitive: A file, or a list of itemsets of names and of lines such as "a -> b", "a ~ b" or "[f], *".
        min_support: A count, a percentage such as "1%", or a fraction.
        frequent: Spares the mining. It is all that `mine` gave for this data, at this threshold or lower.
        history: A project's earlier deliveries. `run` supplies it.
        progress: Hears of long work.
        margin: "auto" ends each secret in a crowd. A number spreads them over that many supports under the
            threshold, with no decoys, and 0 is the papers' settings.
        crowd: How many itemsets a recipient cannot tell each secret from, itself included.
        edit: "delete" takes items out of rows, and "rows" leaves whole rows out. Tables default to that.
            "move" takes items to other rows, which keeps the totals true and not the baskets.
        value: A column of prices or amounts. The result then gives the value lost, and spares it.
        hide_below: The lowest threshold that the recipient might use.
        seed: Settles random choices.
        keep: Itemsets to keep before all others, given as `sensitive` is.
        protect: Items that are never deleted.
        allow_infrequent: Accept a secret that no row holds, and a job with nothing to hide.
        max_itemsets: Refuse to mine more than this many.
        columns: Other columns to export, or "all". The secrets are hidden under each that regroups the lines.
        also_key: Columns to hide under as groupings, though they do not look like a member's number.
        pseudonyms: Columns to export with pseudonyms in place of their values.
        fresh_pseudonyms: Give each delivery its own, so that deliveries cannot be joined by them.
        min_confidence: Each secret rule ends below it, such as "60%". Lost and ghost rules are counted at it.
        max_lift: Each link ends at or below it. By default, the median lift of the commonest items' pairs.
        families: A file with the columns item and family, or each family's items by its name.
        family_column: The column of a long file that names each item's family.
    """
    threshold = Threshold.parse(min_support)
    reading, hiding = split_keywords(keywords)
    dataset = as_dataset(data, reading, progress)
    rows, settings = dataset.transactions, as_settings(dataset, hiding)
    statements = as_statements(dataset, sensitive, settings)
    secrets = Limits(rows, threshold, settings).secrets(statements)
    min_count = threshold.count(len(rows))
    facts = files.row_facts(dataset, settings)
    if frequent is None:
        frequent = mine(rows, min_count, "frequent", settings.max_itemsets, progress)
    frequent.require_all_of(rows)
    problem = problem_of(rows, frequent.at(min_count), secrets, threshold, settings, progress)
    problem = problem.with_facts(facts)
    if problem.stated_secrets:  # One that cannot be met is refused now, and not in each run.
        demands_of(problem, aims_of(problem), rows, reads_rules=True)
    shipment = Shipment(dataset, problem, history)
    problem, terms = shipment.posed((), progress)
    inputs = paths_among(sensitive, hiding.get("keep"), hiding.get("families"))
    job = Job(dataset, problem, inputs, shipment, terms, tuple(statements))
    if not settings.allow_infrequent:
        _refuse_idle_secrets(job)
    return job


def hide(
    data: DataLike,
    sensitive: SecretsLike,
    min_support: ThresholdLike,
    algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
    *,
    time_limit: float | None = None,
    options: Options | None = None,
    frequent: Itemsets | None = None,
    progress: Progress = SILENT,
    **keywords: Unpack[HideKeywords],
) -> Result:
    """Hide the secrets with one algorithm.

    Args:
        algorithm: A name that `algorithms` lists, an `Algorithm`, or a plain function.
        time_limit: Seconds, for an algorithm that has a time limit.
        options: The algorithm's own options, by name.
        data, sensitive, min_support, frequent, progress, keywords: As for `prepare`.

    >>> hide([["a", "b"], ["a", "b"], ["a"], ["b"]], [{"a", "b"}], 2).metrics.items_deleted
    1
    """
    find_algorithm(algorithm).settings(options, time_limit)  # A slip here should not wait for the mining.
    job = prepare(data, sensitive, min_support, frequent=frequent, progress=progress, **keywords)
    return job.run(algorithm, time_limit=time_limit, options=options, progress=progress)


def _refuse_idle_secrets(job: Job) -> None:
    """A secret that hides nothing is more often a slip than a wish, and a slip leaves the real one open."""
    problem = job.problem
    remedy = Remedy("If that is as you meant", {"allow_infrequent": True})
    for standing in problem.standings:
        if not standing.support:
            secret = standing.secret.statement.describe(problem.data)
            raise InputError(f"No transaction holds the secret {secret}.", remedy)
    if not job.has_work and problem.stated_secrets:
        one = problem.standings[-1]
        raise InputError(
            "There is nothing to hide: every secret is hidden already. "
            f"{one.secret.statement.describe(problem.data)} is {one.fact()}, and must be {one.demand()}.",
            remedy,
        )
    if not job.has_work:
        raise InputError(
            f"There is nothing to hide: no secret is in {problem.hide_below:,} transactions or more "
            f"(the most is {problem.secret_supports.max(initial=0):,}).",
            remedy,
        )
