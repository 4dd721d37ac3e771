"""What one rule releases: its itemsets, what their counts give away, and its file."""

import os
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fih_toolbox.api.hide import Job
from fih_toolbox.api.result import Result
from fih_toolbox.api.scored import Scored
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array
from fih_toolbox.releases.explaining import explain_node, explain_walk
from fih_toolbox.releases.proofs import Proof, Prover
from fih_toolbox.releases.rules import Role, Walk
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
    _proofs: list[tuple[Proof, ...]] = field(default_factory=list, init=False)

    def __repr__(self) -> str:
        return f"<{self.algorithm}: {self.size:,} itemsets, {self.metrics.side_effects:,} side effects>"

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.counts))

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
            secrets = problem.secrets.take(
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

    def sentences(self) -> list[str]:
        """A summary line, what the counts are worth, and each secret that they give away."""
        problem, lowered = self.job.problem, self.lowered
        lines = [
            f"{self.algorithm} releases {counted(self.size, 'pattern')} and none of the secrets. "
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
        if victims := [", ".join(proof.secret) for proof in self.provable_victims]:
            lines.append(
                f"The counts prove {counted(len(victims), 'missing pair')} frequent, which points towards "
                f"the secrets. To prevent that, make each a secret: {listed(victims)}."
            )
        return lines

    def save(self, path: str | os.PathLike[str], *, force: bool = False, progress: Progress = SILENT) -> None:
        """Write `.json`, `.csv` or SPMF text. The file takes its name once it is read back and checked."""
        from fih_toolbox.files.listings.itemsets import write_listing
        from fih_toolbox.releases.checking import check_listing

        check = partial(check_listing, self.job.problem, self.itemsets, progress)
        inputs = (self.job.dataset.path, *self.job.inputs)
        write_listing(self.itemsets, path, force=force, inputs=inputs, check=check, progress=progress)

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

    def to_json(self) -> dict[str, Any]:
        """What `fih patterns --json` prints. It names the secrets."""
        return {
            **self.figures(),
            "provable": [proof.to_json() for proof in self.provable],
            "provable_victims": [proof.to_json() for proof in self.provable_victims],
        }
