"""The worker process. Jobs take turns on its main thread, and browsing is answered on other threads."""

import gc
import os
import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

from fih_toolbox.gui.state.failures import Failure, failure_of
from fih_toolbox.gui.state.requests import Answered, Interrupt, Progressed, Remember, Request, ToWorker
from fih_toolbox.gui.worker import jobs, questions, relations, tables  # noqa: F401  # They register their answers.
from fih_toolbox.gui.worker.store import Context, Store
from fih_toolbox.model.arrays.kernel import on_compile
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.system.child import Channel
from fih_toolbox.model.system.log import log_failure
from fih_toolbox.model.transactions import Transactions

_COMPILING = Progressed("Compiling for this machine. Only the first launch waits for this", None)
_REPORT_SECONDS = 0.05
_QUERY_THREADS = 12
_JOB_NICENESS = 8


class _Reporter(Context):
    #: The requests that are not yet answered, by number.
    open: ClassVar[dict[int, "_Reporter"]] = {}

    def __init__(self, store: Store, channel: Channel, number: int, request: Request[Any]) -> None:
        super().__init__(store)
        self.interrupts: set[Interrupt] = set()
        self._channel, self._number, self._request = channel, number, request
        self._next = 0.0
        self.open[number] = self

    def report(self, text: str, fraction: float | None = None) -> None:
        if Interrupt.ABANDON in self.interrupts:
            raise FihError("This was no longer needed.")
        if fraction is None or time.monotonic() >= self._next:
            self._next = time.monotonic() + _REPORT_SECONDS
            self.reply(Progressed(text, None if fraction is None else float(fraction)))

    def should_stop(self) -> bool:
        return Interrupt.STOP in self.interrupts

    def send_ahead(self, part: object) -> None:
        self.reply(Answered(part, is_whole=False))

    def reply(self, reply: Progressed | Answered | Failure) -> None:
        self._channel.send((self._number, reply))

    def work(self) -> None:
        try:
            self.reply(Answered(self.answer(self._request)))
        except Exception as error:
            log_failure(error)
            self.reply(failure_of(error))
        finally:
            del self.open[self._number]


def serve(channel: Channel) -> None:
    # A query gives up the GIL at each array operation, and must not wait long to get it back from a job.
    sys.setswitchinterval(0.0002)
    # Collecting garbage among numba's own objects takes 60 ms, so they are loaded and then exempted.
    _ = Transactions.of([["item"]]).item_counts
    gc.freeze()
    on_compile(_announce_compiling)
    store = Store()
    turns = queue.SimpleQueue[_Reporter]()

    def dispatch() -> None:
        pool = ThreadPoolExecutor(_QUERY_THREADS)
        while True:
            message: ToWorker = channel.receive()
            number, request = message
            if isinstance(request, Interrupt):
                if running := _Reporter.open.get(number):
                    running.interrupts.add(request)
            elif isinstance(request, Remember):  # Whatever follows it may depend on it.
                _Reporter(store, channel, number, request).work()
            elif request.is_job:
                turns.put(_Reporter(store, channel, number, request))
            else:
                pool.submit(_Reporter(store, channel, number, request).work)

    threading.Thread(target=dispatch, daemon=True).start()
    if sys.platform == "linux":  # There a thread has its own priority, so browsing can go before a job.
        os.nice(_JOB_NICENESS)
    while True:  # Jobs have the main thread because Qt, which draws the report, insists on it.
        turns.get().work()


def _announce_compiling() -> None:
    for reporter in list(_Reporter.open.values()):
        reporter.reply(_COMPILING)
