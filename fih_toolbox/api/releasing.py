"""Release the frequent patterns, less the secrets and whatever gives them away."""

import os
import time
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fih_toolbox.api.hiding import Job, prepare
from fih_toolbox.api.result import Result
from fih_toolbox.api.scored import Scored
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array
from fih_toolbox.model.threshold import ThresholdLike
from fih_toolbox.releases.catalog import DEFAULT_RULE, find_rule
from fih_toolbox.releases.explaining import explain_node, explain_walk
from fih_toolbox.releases.proofs import Proof, find_proofs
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
class Release(Scored):
    """What one rule releases. Only `itemsets` and `save` are for the recipient; the rest names the secrets.

    A *node* is an index into `job.problem.frequent`, which is the tree before the rule. The metrics
    `items_deleted` and `rows_changed` are None, since no rows are shared.
    """

    job: Job
    algorithm: str
    options: Options
    tree: Tree  #: Its `parents` are the primary links, and `subsets(node)` has the secondary ones too.
    walks: tuple[Walk, ...]  #: For each secret that has a victim, the P-nodes weighed on the way to it.
    roles: Array  #: Each node's `Role`.
    counts: Array  #: Each node's released support, or 0 if it is not released.
    witness: Result | None  #: The hiding in the rows that the counts come from. None as published.
    seconds: float

    def __repr__(self) -> str:
        return (
            f"<{self.algorithm}: {len(self.itemsets):,} itemsets, {self.metrics.side_effects:,} side effects>"
        )

    @property
    def as_published(self) -> bool:
        return self.witness is None

    @property
    def status(self) -> str:
        """The witness's, but never `optimal`: the rule proves nothing about its own choice."""
        return DONE if self.witness is None or self.witness.status == OPTIMAL else self.witness.status

    @cached_property
    def itemsets(self) -> Itemsets:
        """What is released, by count, length and name. The miner's order would tell of the true counts."""
        nodes = self.tree.order[self.counts[self.tree.order] > 0]
        nodes = nodes[np.argsort(-self.counts[nodes], kind="stable")]
        return replace(self.job.problem.frequent, counts=self.counts).take(nodes)

    @cached_property
    def outcome(self) -> ReleaseOutcome:
        problem = self.job.problem
        return ReleaseOutcome.of(problem, self.counts, self.tree.index.find(problem.secrets))

    @cached_property
    def provable(self) -> tuple[Proof, ...]:
        """The secrets that three released supports prove frequent. With a witness there can be none."""
        return find_proofs(self.job.problem, self.itemsets) if self.as_published else ()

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

    def sentences(self) -> list[str]:
        """A summary line, what the counts are worth, and each secret that they give away."""
        problem, lowered = self.job.problem, self.lowered
        lines = [
            f"{self.algorithm} releases {counted(len(self.itemsets), 'pattern')} and none of the secrets. "
            f"It loses {self.metrics.side_effects:,} of {counted(len(problem.ideal), 'other pattern')}."
        ]
        if self.as_published:
            given_away = f"{len(self.provable):,} of {counted(len(problem.secrets), 'secret')}"
            return [
                *lines,
                f"The counts are the true ones. Taken three at a time, they give away {given_away}. "
                "Longer proofs are not ruled out.",
                *(proof.sentence() for proof in self.provable),
            ]
        lines.append(
            f"The counts come from rows in which every secret is below {problem.hide_below:,}, "
            "so nothing deduced from them alone can prove a secret frequent."
        )
        if self.job.dataset.layout == "table":
            lines.append(
                "A recipient who knows that a column is never blank can still work out one value's counts "
                "from those of its other values."
            )
        if self.dropped:
            lines.append(f"That cost {counted(self.dropped, 'pattern')} that the rule had kept.")
        lines.append(
            f"Lower than the truth: {counted(lowered.counts, 'count')}, by {lowered.mean:,.1f} on average, "
            f"and by no more than {lowered.most:,} or {lowered.most_share:.1%}."
            if lowered.counts
            else "Every released count is also the true one."
        )
        return lines

    def save(self, path: str | os.PathLike[str], *, force: bool = False, progress: Progress = SILENT) -> None:
        """Write `.json`, `.csv` or SPMF text. The file takes its name once it is read back and checked."""
        from fih_toolbox.files.listing import write_listing
        from fih_toolbox.releases.checking import check_listing

        progress.report("Writing the release")
        check = partial(check_listing, self.job.problem, self.itemsets, progress)
        inputs = (self.job.dataset.path, *self.job.inputs)
        write_listing(self.itemsets, path, force=force, inputs=inputs, check=check)

    def to_json(self) -> dict[str, Any]:
        """What `fih patterns --json` prints. It names the secrets."""
        problem = self.job.problem

        def named(node: int) -> tuple[str, ...]:
            return problem.data.named(self.tree.sets[node])

        return {
            **self.figures(),
            "as_published": self.as_published,
            "margin": None if self.as_published else problem.margin,
            "released": len(self.itemsets),
            "dropped": self.dropped,
            "lowered": asdict(self.lowered),
            "victims": [{"secret": named(walk.secret), "items": named(walk.victim)} for walk in self.walks],
            "provable": [proof.to_json() for proof in self.provable],
        }


def release(
    job: Job,
    rule: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    progress: Progress = SILENT,
) -> Release:
    """Run one rule on a prepared job. `as_published` keeps the true counts, which can prove a secret."""
    chosen, problem = find_rule(rule), job.problem
    options = chosen.settings({"as_published": as_published}, time_limit)
    progress.report(f"Running {chosen.name}")
    _ = problem.is_ideal  # Shared work is charged to no algorithm.
    began, tree = time.perf_counter(), Tree(problem.frequent.sets)
    walks = choose_victims(chosen.name, problem, tree)
    roles = assign_roles(problem, tree, walks)
    kept, witness = roles <= Role.P, None
    counts = np.where(kept, problem.frequent.counts, 0)
    if not options["as_published"]:
        witness = _witness(job, tree, kept, options["time_limit"], progress)
        counts[kept] = np.where(witness.outcome.is_lost, 0, witness.outcome.ideal_supports)
        roles[kept & (counts == 0)] = Role.DROPPED
    return Release(
        job, chosen.name, options, tree, walks, roles, counts, witness, time.perf_counter() - began
    )


def patterns(
    data: Any,
    sensitive: Any,
    min_support: ThresholdLike,
    algorithm: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Release:
    """Mine, and release the patterns without the secrets. `settings` are those of `prepare`.

    >>> rows = [["a", "b"], ["a", "b"], ["a"], ["b"]]
    >>> [one.items for one in patterns(rows, [{"a", "b"}], 2).itemsets if len(one.items) > 1]
    []
    """
    # A slip here should not wait for the mining.
    options = find_rule(algorithm).settings({"as_published": as_published}, time_limit)
    if options["as_published"] and settings.get("margin", "auto") == "auto":
        settings["margin"] = 0  # No row is edited, so the search for a band would be wasted.
    job = prepare(data, sensitive, min_support, progress=progress, **settings)
    return release(job, algorithm, as_published=as_published, time_limit=time_limit, progress=progress)


def _witness(job: Job, tree: Tree, kept: Array, time_limit: float | None, progress: Progress) -> Result:
    """Hide the secrets in the rows. The algorithm sees only the kept nodes, and so spares no victim."""
    problem = job.problem
    wishes = problem.keep.take(kept[tree.index.find(problem.keep)])
    narrowed = replace(problem, frequent=problem.frequent.take(kept), keep=wishes)
    return replace(job, problem=narrowed).run(DEFAULT_ALGORITHM, time_limit=time_limit, progress=progress)
