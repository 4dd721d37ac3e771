"""What a hiding and a release of patterns have in common: an outcome, and the figures drawn from it."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fih_toolbox.evaluation.metrics import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.model.itemsets import Itemsets

if TYPE_CHECKING:
    from fih_toolbox.api.hide import Job


class Scored(ABC):
    job: "Job"
    algorithm: str
    seconds: float

    @property
    @abstractmethod
    def status(self) -> str: ...

    @cached_property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @property
    def min_count(self) -> int:
        return self.job.problem.min_count

    @cached_property
    def metrics(self) -> Metrics:
        return self.outcome.metrics(self.seconds)

    @property
    def lost(self) -> Itemsets:
        """The side effects, with their original supports, most frequent first."""
        return self.job.problem.ideal.take(self.outcome.is_lost).by_support()

    @property
    def lost_keeps(self) -> list[tuple[str, ...]]:
        """The itemsets that were asked to be kept, and were lost all the same."""
        return [self.job.problem.data.named(itemset) for itemset in self.outcome.lost_keeps]

    def figures(self) -> dict[str, Any]:
        """The metrics and the settings that they were measured under."""
        problem = self.job.problem
        return {
            **asdict(self.metrics),
            "algorithm": self.algorithm,
            "status": self.status,
            "transactions": len(problem.data),
            "min_count": problem.min_count,
            "hide_below": problem.hide_below,
            "margin": problem.margin,
            "seed": problem.seed,
            "frequent": len(problem.frequent),
            "ideal": len(problem.ideal),
            "lost_keeps": self.lost_keeps,
        }
