"""The one measure of every algorithm's output."""

from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.effect import Effect


class Outcome(Effect):
    """An effect that can be scored. Algorithms see only the effect."""

    def metrics(self, seconds: float = 0.0, ghosts: int = 0) -> Metrics:
        """`ghosts` needs the output mined again, which is only worth doing where items were added."""
        problem, lost = self.problem, self.is_lost
        before = int(problem.ideal.counts.sum())
        return Metrics(
            hiding_failures=sum(not standing.is_hidden for standing in self.standings),
            side_effects=int(lost.sum()),
            ghosts=ghosts,
            information_loss=1 - int(self.ideal_supports[~lost].sum()) / before if before else 0.0,
            border_loss=float(lost[problem.on_border].mean()) if before else 0.0,
            items_deleted=self.change.deleted,
            rows_changed=len(self.change.rows),
            dissimilarity=self.change.deleted / max(1, problem.data.occurrences),
            seconds=seconds,
        )
