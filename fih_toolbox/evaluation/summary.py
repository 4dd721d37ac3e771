"""What there is to say of a result, as a small value. Holding one needs neither the data nor numba."""

from dataclasses import asdict, dataclass
from typing import Any

from fih_toolbox.evaluation.scores import Metrics


@dataclass(frozen=True)
class Summary:
    headline: str
    metrics: Metrics
    status: str
    gap: float | None
    lower_bound: int | None  #: No hiding has fewer side effects.
    lost_keeps: tuple[str, ...]  #: As messages show them.
    given_away: int = 0  #: How many secrets can be proved frequent from what is shared.

    def record(self) -> dict[str, Any]:
        """Its figures, under the keys that a run of a comparison has."""
        figures = {"status": self.status, "gap": self.gap, "lower_bound": self.lower_bound}
        return {**asdict(self.metrics), **figures}
