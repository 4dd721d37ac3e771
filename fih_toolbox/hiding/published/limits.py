"""How the published algorithms keep to their limits on time and on size."""

import time

from fih_toolbox.hiding.solution import DONE, STOPPED, TIME_LIMIT
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.progress import Progress

# Of the time limit. The rest is for choosing rows, which has to be done even if the preparation is given up.
_PREPARING_SHARE = 0.6


class Deadline:
    """A time limit that runs from now, and the user's Stop."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self.progress = progress
        self._seconds = seconds
        self._began = time.monotonic()

    @property
    def seconds_left(self) -> float:
        return self._began + self._seconds - time.monotonic()

    def status(self, share: float = 1.0) -> str:
        """Why work that may take this share of the time must end, or `DONE` if it need not."""
        if self.progress.should_stop():
            return STOPPED
        return TIME_LIMIT if time.monotonic() - self._began > share * self._seconds else DONE


class CutShort(Exception):
    def __init__(self, status: str) -> None:
        self.status = status


class Preparing(Progress):
    """Hears of the work that comes before the solver, and ends it with `CutShort` once its time is up."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline

    def report(self, text: str, fraction: float | None = None) -> None:
        self._deadline.progress.report(text, fraction)
        if (status := self._deadline.status(_PREPARING_SHARE)) != DONE:
            raise CutShort(status)


def holdings(rows: Sets, itemsets: Sets) -> int:
    """How often the rows hold the itemsets. Dense data has too many such holdings to list."""
    return int(supports(rows, itemsets).sum())


def check_holdings(rows: Sets, itemsets: Sets, most: int) -> None:
    if (total := holdings(rows, itemsets)) > most:
        raise LimitError(
            f"The secrets' rows hold border itemsets {total:,} times. This algorithm's limit is {most:,}. "
            "Use a higher threshold, or an algorithm such as hcba."
        )
