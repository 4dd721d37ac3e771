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
from fih_toolbox.api.keywords import DataLike, HideKeywords, ItemsetsLike, PathLike, refuse_columns
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.api.witness import find_witness, witness_from
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.evaluation.verdicts import STANDS_OUT, Exposure, SecretExposure
from fih_toolbox.files.io.atomic import expanded
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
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
    hiding: Hiding
    witness: Result | None  #: The hiding in the rows that the counts come from, unless they are true.
    tree: Tree  #: Its `parents` are the primary links, and `subsets(node)` has the secondary ones too.
    walks: tuple[Walk, ...]  #: For each secret that has a victim, the P-nodes weighed on the way to it.
    roles: Array  #: Each node's `Role`.
    counts: Array  #: Each node's released support, or 0 if it is not released.
    _proofs: list[tuple[Proof, ...]] = field(default_factory=list, init=False)

    def __repr__(self) -> str:
        return f"<{self.algorithm}: {self.size:,} itemsets, {self.metrics.side_effects:,} side effects>"

    @property
    def as_published(self) -> bool:
        return self.witness is None

    @property
    def victims(self) -> Sets:
        """The pairs that the rule removed to cover longer secrets."""
        return self.tree.sets.take(np.flatnonzero(self.roles == Role.VICTIM))

    @property
    def decoys(self) -> Itemsets:
        return (self.witness or self).outcome.decoys

    @cached_property
    def cover_cost(self) -> int:
        return min(self.dropped, self.witness.cover_cost) if self.witness else 0

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.counts))

    @cached_property
    def itemsets(self) -> Itemsets:
        """What is released, by count, length and name. The miner's order would tell of the true counts."""
        nodes = self.tree.order[self.counts[self.tree.order] > 0]
        nodes = nodes[np.argsort(-self.counts[nodes], kind="stable")]
        found = replace(self.job.problem.frequent, counts=self.counts).take(nodes)
        if self.witness is None:
            return found
        return replace(
            found, transactions=self.witness.outcome.transactions, min_count=self.witness.outcome.min_count
        )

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
            problem, outcome = self.job.problem, self.witness.outcome if self.witness else self.outcome
            prover = Prover(problem.data, self.tree, self.counts, outcome.transactions)
            secrets = problem.secret_sets.take(
                (problem.secret_supports >= problem.hide_below) & self.as_published
            )
            self._proofs[:] = [
                prover.proofs(sets, outcome.hidden_below, progress) for sets in (secrets, self.victims)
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
        released = counted(self.size, "pattern")
        return f"{self.algorithm} releases {released} and none of the secrets. It {self._losses()}."

    def exposure_with(self, columns: Columns, progress: Progress = SILENT) -> Exposure:
        """That of the witness's rows, which show more than the release does."""
        problem, data = self.job.problem, self.job.problem.data
        if self.witness is None:
            reason = "the true counts can show that it is missing"
            advice = "Release it again with the default safety settings, which lower some counts."
            secrets = [
                SecretExposure(
                    data.named(items), data.describe(items), count, 0, STANDS_OUT, 1, reason, advice
                )
                for items, count in zip(problem.secret_sets, problem.secret_supports.tolist(), strict=True)
            ]
            return Exposure(problem.hide_below, tuple(secrets), 0)
        exposure = self.witness.exposure_of_rows(progress, rows_leave=False)
        secrets = list(exposure.secrets[: len(problem.secrets)])  # The victims come after them.
        for k, secret in enumerate(secrets):
            if self.job.dataset.default_edit == "rows" and len(self.hiding.edits.deletions):
                reason = "in a column that is never blank, one value's counts follow from the others'"
                secrets[k] = secret.standing_out(reason, "Leave rows out instead of deleting items.")
            elif any({*proof.secret} <= {*secret.items} for proof in self.find_proofs(progress)[1]):
                reason = "the counts prove that a missing pair in it is frequent"
                secrets[k] = secret.standing_out(reason, "Release it again with the default safety settings.")
        return replace(exposure, secrets=tuple(secrets), short_rows=0)

    def summary(self, progress: Progress = SILENT) -> Summary:
        return replace(super().summary(progress), given_away=len(self.find_proofs(progress)[0]))

    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        problem, lowered = self.job.problem, self.lowered
        if self.witness is None:
            provable = self.find_proofs(progress)[0]
            summary = (
                "The counts are the true ones. Taken three at a time, they give away "
                f"{len(provable):,} of {counted(len(problem.secrets), 'secret')}. "
                "Longer proofs are not ruled out."
            )
            proofs = [Finding(Severity.LEAK, proof.sentence(), proof.secret) for proof in provable]
            return [Finding(Severity.LEAK if proofs else Severity.WARNING, summary), *proofs]
        below = self.witness.outcome.hidden_below
        notes = [
            f"The counts come from rows in which every secret is below {below:,}, "
            "so nothing deduced from them alone can prove a secret frequent."
        ]
        if self.dropped:
            notes.append(f"That lost {counted(self.dropped, 'more pattern')}.")
        notes.append(
            f"Lower than the truth: {counted(lowered.counts, 'count')}, by {lowered.mean:,.1f} on average, "
            f"and by no more than {lowered.most:,} or {lowered.most_share:.1%}."
            if lowered.counts
            else "Every released count is also the true one."
        )
        return [
            *self.exposure_with(None, progress).findings(),
            *(Finding(Severity.NOTE, note) for note in notes),
        ]

    def plan_columns(self, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if columns:
            raise InputError(
                "A release of patterns has no rows, so no column can go with it.", option="columns"
            )
        return (), ()

    def save(
        self, path: PathLike, *, columns: Columns = None, force: bool = False, progress: Progress = SILENT
    ) -> files.Export:
        """As `.json`, `.csv` or SPMF text. The parameters are as for a result, but take no `columns`."""
        from fih_toolbox.files.listings.itemsets import write_listing

        self.plan_columns(columns)
        checked = []
        write_listing(
            self.itemsets,
            path,
            force=force,
            inputs=self.inputs,
            check=lambda temporary: checked.append(self._check_file(temporary, progress)),
            progress=progress,
        )
        return replace(checked[0], path=expanded(path))

    def export_at(self, path: Path, progress: Progress = SILENT) -> files.Export:
        try:
            return self._check_file(path, progress)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (FihError, ValueError, LookupError):
            raise InputError(f"{path} is not the file that this release wrote.") from None

    def _check_file(self, path: Path, progress: Progress) -> files.Export:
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
            "margin": self.witness.job.problem.margin if self.witness else None,
            "released": self.size,
            "dropped": self.dropped,
            "lowered": asdict(self.lowered),
            "victims": [{"secret": named(walk.secret), "items": named(walk.victim)} for walk in self.walks],
        }

    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        provable, victims = self.find_proofs(progress)
        return {
            **self.figures(),
            **self.conclusion(progress).to_json(),
            "verdict": self.verdict,
            "exposure": self.exposure_with(None, progress).to_json(),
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
    job = job.bare
    _ = job.problem.is_ideal  # Shared work is charged to no algorithm.
    began = time.perf_counter()
    found = _with_true_counts(job, chosen.name, options)
    if not as_published:
        found = _with_witness(found, find_witness(job, found.victims, options["time_limit"], progress))
    return replace(found, hiding=replace(found.hiding, seconds=time.perf_counter() - began))


def release_from(job: Job, rule: str, hiding: Hiding, as_published: bool) -> Release:
    """The release that had this witness."""
    job = job.bare
    found = replace(_with_true_counts(job, rule, find_rule(rule).settings()), hiding=hiding)
    return found if as_published else _with_witness(found, witness_from(job, found.victims, hiding))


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
        time_limit: Seconds that the search for safe counts may take.
        data, sensitive, min_support, frequent, progress, keywords: As for `prepare`.

    >>> rows = [["a", "b"], ["a", "b"], ["a"], ["b"]]
    >>> [one.items for one in patterns(rows, [{"a", "b"}], 2).itemsets if len(one.items) > 1]
    []
    """
    find_rule(algorithm).settings(None, time_limit)  # A slip here should not wait for the mining.
    if as_published and keywords.get("margin", "auto") == "auto":
        keywords["margin"] = 0  # No row is edited, so the search for cover would be wasted.
    refuse_columns(keywords)
    job = prepare(data, sensitive, min_support, frequent=frequent, progress=progress, **keywords)
    found = release(job, algorithm, as_published=as_published, time_limit=time_limit, progress=progress)
    found.find_proofs(progress)
    return found


def _with_true_counts(job: Job, rule: str, options: Options) -> Release:
    if stated := job.problem.stated_secrets:
        raise InputError(
            f"A release of patterns cannot hide {stated[0].statement.describe(job.problem.data)}: it can "
            "only leave out itemsets. Hide rules, links and families in the transactions instead."
        )
    problem = job.problem
    tree = Tree(job.problem.frequent.sets)
    walks = choose_victims(rule, problem, tree)
    roles = assign_roles(problem, tree, walks)
    counts = np.where(roles <= Role.P, problem.frequent.counts, 0)
    return Release(job, rule, options, Hiding(Edits(), DONE, 0.0), None, tree, walks, roles, counts)


def _with_witness(published: Release, witness: Result) -> Release:
    frequent = published.job.problem.frequent
    kept = published.counts > 0
    outcome = witness.outcome
    counts, roles = published.counts.copy(), published.roles.copy()
    after = outcome.change.supports_after(frequent.sets.take(kept), counts[kept])
    counts[kept] = np.where(after < outcome.min_count, 0, after)
    roles[kept & (counts == 0)] = Role.DROPPED
    # The rule proves nothing about its own choice, so a release is never optimal.
    hiding = Hiding(witness.edits, DONE if witness.status == OPTIMAL else witness.status, witness.seconds)
    return replace(published, hiding=hiding, witness=witness, roles=roles, counts=counts)
