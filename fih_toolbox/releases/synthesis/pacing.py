"""The time that inverse mining may take."""

import time

from fih_toolbox.hiding.solution import DONE, STOPPED, TIME_LIMIT
from fih_toolbox.model.progress import Progress


class Pace:
    """Reports progress, and remembers why the work was cut short if it was."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._progress, self.status = seconds, progress, DONE
        self.start()

    def start(self) -> None:
        self._began = time.monotonic()

    def allows(self, doing: str, share: float = 1.0) -> bool:
        """Whether work that may use this share of the time should go on."""
        used = (time.monotonic() - self._began) / self._seconds
        self._progress.report(doing, min(1.0, used))
        if self.status == STOPPED or self._progress.should_stop():
            self.status = STOPPED
        elif used < share:
            return True
        else:
            self.status = TIME_LIMIT
        return False
