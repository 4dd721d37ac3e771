"""Release the frequent patterns, less the secrets and whatever gives them away."""

import hashlib
import time
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.keywords import DataLike, HideKeywords, ItemsetsLike, PathLike
from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.files.io.atomic import expanded
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.mining.change import Change
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.findings import Finding, Severity, worst_first
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.threshold import ThresholdLike
from fih_toolbox.releases.catalog import DEFAULT_RULE, find_rule
from fih_toolbox.releases.explaining import explain_node, explain_walk
from fih_toolbox.releases.proofs import Proof, Prover
from fih_toolbox.releases.rules import Role, Walk, assign_roles, choose_victims
from fih_toolbox.releases.scoring import ReleaseOutcome
from fih_toolbox.releases.tree import Tree


@dataclass(frozen=True)
class Lowered:
    """How far the released counts are under the true ones."""

    counts: int  #: How many are lower.
    mean: float  #: Their mean drop, in transactions.
    most: int
    most_share: float  #: The largest drop as a share of the true count.


@dataclass(frozen=True, eq=False, repr=False)
class Release(Shareable):
    """What one rule releases. Only `itemsets` and `save` are for the recipient; the rest names the secrets.

    A *node* is an index into `job.problem.frequent`, which is the tree before the rule. The metrics
    `items_deleted` and `rows_changed` are None, since no rows are shared.
    """

    job: Job
    algorithm: str
    options: Options
    hiding: Hiding  #: The witness: the edits to the rows that the counts come from.
    as_published: bool  #: The counts are the true ones, and there are no edits.
    tree: Tree  #: Its `parents` are the primary links, and `subsets(node)` has the secondary ones too.
    walks: tuple[Walk, ...]  #: For each secret that has a victim, the P-nodes weighed on the way to it.
    roles: Array  #: Each node's `Role`.
    counts: Array  #: Each node's released support, or 0 if it is not released.
    _proofs: list[tuple[Proof, ...]] = field(default_factory=list, init=False)

    def __repr__(self) -> str:
        return f"<{self.algorithm}: {self.size:,} itemsets, {self.metrics.side_effects:,} side effects>"

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.counts))

    @cached_property
    def itemsets(self) -> Itemsets:
        """What is released, by count, length and name. The miner's order would tell of the true counts."""
        nodes = self.tree.order[self.counts[self.tree.order] > 0]
        nodes = nodes[np.argsort(-self.counts[nodes], kind="stable")]
        return replace(self.job.problem.frequent, counts=self.counts).take(nodes)

    @cached_property
    def outcome(self) -> ReleaseOutcome:
        problem = self.job.problem
        return ReleaseOutcome.of(problem, self.counts, self.tree.index)

    def supports(self, sets: Sets, before: Array) -> Array:
        counts = self.outcome.supports(sets)
        return np.where(counts > 0, counts, -1)

    @property
    def provable(self) -> tuple[Proof, ...]:
        """The secrets that three released supports prove frequent. With a witness there can be none."""
        return self.find_proofs()[0]

    @property
    def provable_victims(self) -> tuple[Proof, ...]:
        """The victims that they prove frequent. A recipient can tell that those were taken out."""
        return self.find_proofs()[1]

    def find_proofs(self, progress: Progress = SILENT) -> list[tuple[Proof, ...]]:
        """Work out `provable` and `provable_victims`, once."""
        if not self._proofs:
            problem, prover = self.job.problem, Prover(self.job.problem.data, self.tree, self.counts)
            secrets = problem.secret_sets.take(
                (problem.secret_supports >= problem.hide_below) & self.as_published
            )
            victims = self.tree.sets.take(np.flatnonzero(self.roles == Role.VICTIM))
            self._proofs[:] = [
                prover.proofs(sets, problem.hide_below, progress) for sets in (secrets, victims)
            ]
        return self._proofs

    @cached_property
    def lowered(self) -> Lowered:
        true_counts = self.job.problem.frequent.counts
        lower = (self.counts > 0) & (self.counts < true_counts)
        if not lower.any():
            return Lowered(0, 0.0, 0, 0.0)
        drops = (true_counts - self.counts)[lower]
        return Lowered(
            len(drops), float(drops.mean()), int(drops.max()), float(max(drops / true_counts[lower]))
        )

    @property
    def dropped(self) -> int:
        """How many nodes the rule kept and the witness could not."""
        return int(np.count_nonzero(self.roles == Role.DROPPED))

    def role(self, node: int) -> Role:
        return Role(self.roles[node])

    def why(self, node: int) -> str:
        """Why a node stayed or went. For a victim, it names the secret and the P-nodes passed over."""
        problem, count = self.job.problem, int(self.counts[node])
        return explain_node(problem, self.tree, self.algorithm, self.walks, node, self.role(node), count)

    def victim_sentences(self) -> list[str]:
        """Why each victim went, in the order of `walks`."""
        return [explain_walk(self.job.problem, self.tree, self.algorithm, walk) for walk in self.walks]

    def headline(self) -> str:
        return (
            f"{self.algorithm} releases {counted(self.size, 'pattern')} and none of the secrets. "
            f"It loses {self.metrics.side_effects:,} of "
            f"{counted(len(self.job.problem.ideal), 'other pattern')}."
        )

    def summary(self, progress: Progress = SILENT) -> Summary:
        return replace(super().summary(progress), given_away=len(self.find_proofs(progress)[0]))

    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        problem, lowered = self.job.problem, self.lowered
        provable, victims = self.find_proofs(progress)
        if self.as_published:
            summary = (
                "The counts are the true ones. Taken three at a time, they give away "
                f"{len(provable):,} of {counted(len(problem.secrets), 'secret')}. "
                "Longer proofs are not ruled out."
            )
            proofs = [Finding(Severity.LEAK, proof.sentence(), proof.secret) for proof in provable]
            return [Finding(Severity.LEAK if proofs else Severity.WARNING, summary), *proofs]
        notes = [
            f"The counts come from rows in which every secret is below {problem.hide_below:,}, "
            "so nothing deduced from them alone can prove a secret frequent."
        ]
        if self.dropped:
            notes.append(f"That cost {counted(self.dropped, 'pattern')} that the rule had kept.")
        notes.append(
            f"Lower than the truth: {counted(lowered.counts, 'count')}, by {lowered.mean:,.1f} on average, "
            f"and by no more than {lowered.most:,} or {lowered.most_share:.1%}."
            if lowered.counts
            else "Every released count is also the true one."
        )
        found = [Finding(Severity.NOTE, note) for note in notes]
        if self.job.dataset.layout == "table":
            text = (
                "A recipient who knows that a column is never blank can still work out one value's counts "
                "from those of its other values."
            )
            found.append(Finding(Severity.WARNING, text))
        if victims:
            text = (
                f"The counts prove {counted(len(victims), 'missing pair')} frequent, which points towards "
                "the secrets. To prevent that, make each a secret: "
                f"{listed(', '.join(one.secret) for one in victims)}."
            )
            found.append(Finding(Severity.WARNING, text))
        return worst_first(found)

    def plan_columns(self, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if columns:
            raise InputError(
                "A release of patterns has no rows, so no column can go with it.", option="columns"
            )
        return (), ()

    def save(
        self, path: PathLike, *, columns: Columns = None, force: bool = False, progress: Progress = SILENT
    ) -> files.Export:
        """As `.json`, `.csv` or SPMF text."""
        from fih_toolbox.files.listings.itemsets import write_listing

        self.plan_columns(columns)
        checked = []
        write_listing(
            self.itemsets,
            path,
            force=force,
            inputs=(self.job.dataset.path, *self.job.inputs),
            check=lambda temporary: checked.append(self.check_file(temporary, progress)),
            progress=progress,
        )
        return replace(checked[0], path=expanded(path))

    def check_file(self, path: Path, progress: Progress = SILENT) -> files.Export:
        """Prove that a file lists exactly this release."""
        from fih_toolbox.releases.checking import check_listing

        check_listing(self.job.problem, self.itemsets, progress, path)
        with path.open("rb") as file:
            return files.Export(path, hashlib.file_digest(file, "sha256").hexdigest(), (), (), ())

    def figures(self) -> dict[str, Any]:
        problem = self.job.problem

        def named(node: int) -> tuple[str, ...]:
            return problem.data.named(self.tree.sets[node])

        return {
            **super().figures(),
            "as_published": self.as_published,
            "margin": None if self.as_published else problem.margin,
            "released": self.size,
            "dropped": self.dropped,
            "lowered": asdict(self.lowered),
            "victims": [{"secret": named(walk.secret), "items": named(walk.victim)} for walk in self.walks],
        }

    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        provable, victims = self.find_proofs(progress)
        return {
            **self.figures(),
            "provable": [proof.to_json() for proof in provable],
            "provable_victims": [proof.to_json() for proof in victims],
        }


def release(
    job: Job,
    rule: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    progress: Progress = SILENT,
) -> Release:
    """Run one rule on a job from `prepare`. The parameters are those of `patterns`."""
    chosen = find_rule(rule)
    options = chosen.settings(None, time_limit)
    progress.report(f"Running {chosen.name}")
    _ = job.problem.is_ideal  # Shared work is charged to no algorithm.
    began = time.perf_counter()
    found = _with_true_counts(job, chosen.name, options)
    if not as_published:
        found = _with_witness(found, _find_witness(found, options["time_limit"], progress))
    return replace(found, hiding=replace(found.hiding, seconds=time.perf_counter() - began))


def release_from(job: Job, rule: str, hiding: Hiding, as_published: bool) -> Release:
    """The release that had this witness."""
    found = replace(_with_true_counts(job, rule, find_rule(rule).settings()), hiding=hiding)
    return found if as_published else _with_witness(found, hiding)


def patterns(
    data: DataLike,
    sensitive: ItemsetsLike,
    min_support: ThresholdLike,
    algorithm: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    frequent: Itemsets | None = None,
    progress: Progress = SILENT,
    **keywords: Unpack[HideKeywords],
) -> Release:
    """Mine, and release the patterns without the secrets.

    Args:
        algorithm: The rule that removes patterns: rss, dsa or naive.
        as_published: Release the true counts, although they can prove a secret frequent.
        time_limit: Seconds that the search for a witness may take.
        data, sensitive, min_support, frequent, progress, keywords: As for `prepare`.

    >>> rows = [["a", "b"], ["a", "b"], ["a"], ["b"]]
    >>> [one.items for one in patterns(rows, [{"a", "b"}], 2).itemsets if len(one.items) > 1]
    []
    """
    find_rule(algorithm).settings(None, time_limit)  # A slip here should not wait for the mining.
    if as_published and keywords.get("margin", "auto") == "auto":
        keywords["margin"] = 0  # No row is edited, so the search for cover would be wasted.
    job = prepare(data, sensitive, min_support, frequent=frequent, progress=progress, **keywords)
    found = release(job, algorithm, as_published=as_published, time_limit=time_limit, progress=progress)
    found.find_proofs(progress)
    return found


def _with_true_counts(job: Job, rule: str, options: Options) -> Release:
    problem, tree = job.problem, Tree(job.problem.frequent.sets)
    walks = choose_victims(rule, problem, tree)
    roles = assign_roles(problem, tree, walks)
    counts = np.where(roles <= Role.P, problem.frequent.counts, 0)
    return Release(job, rule, options, Hiding(Edits(), DONE, 0.0), True, tree, walks, roles, counts)


def _find_witness(published: Release, time_limit: float | None, progress: Progress) -> Hiding:
    """Hide the secrets in the rows. The algorithm sees only the kept nodes, and so spares no victim."""
    job, kept = published.job, published.counts > 0
    problem = job.problem
    wishes = problem.keep.take(kept[published.tree.index.find(problem.keep)])
    narrowed = replace(problem, frequent=problem.frequent.take(kept), keep=wishes)
    return (
        replace(job, problem=narrowed).run(DEFAULT_ALGORITHM, time_limit=time_limit, progress=progress).hiding
    )


def _with_witness(published: Release, witness: Hiding) -> Release:
    problem, kept = published.job.problem, published.counts > 0
    counts, roles = published.counts.copy(), published.roles.copy()
    after = Change.of(problem.data, witness.edits).supports_after(
        problem.frequent.sets.take(kept), counts[kept]
    )
    counts[kept] = np.where(after < problem.min_count, 0, after)
    roles[kept & (counts == 0)] = Role.DROPPED
    # The rule proves nothing about its own choice, so a release is never optimal.
    hiding = Hiding(witness.edits, DONE if witness.status == OPTIMAL else witness.status, witness.seconds)
    return replace(published, hiding=hiding, as_published=False, roles=roles, counts=counts)
