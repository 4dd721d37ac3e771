"""The worker process. Jobs take turns on its main thread, and browsing is answered on other threads.

A request names a function of `answers`, `jobs` or `tables`. It is given a `Context`, then the arguments.
"""

import gc
import os
import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

from fih_toolbox.gui.state.messages import Abandon, Reply, Request, Stop
from fih_toolbox.gui.state.wording import failure_of
from fih_toolbox.gui.worker import answers, jobs, tables
from fih_toolbox.gui.worker.store import Context, Store
from fih_toolbox.model.child import Channel
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.kernel import on_compile
from fih_toolbox.model.transactions import Transactions

_MODULES = {"answers": answers, "jobs": jobs, "tables": tables}
_COMPILING = "Compiling for this machine. Only the first launch waits for this"
_REPORT_SECONDS = 0.05
_QUERY_THREADS = 12
_JOB_NICENESS = 8


class _Reporter(Context):
    #: The requests that are not yet answered, by number.
    open: ClassVar[dict[int, "_Reporter"]] = {}

    def __init__(self, store: Store, channel: Channel, number: int) -> None:
        super().__init__(store)
        self.stopping = self.abandoned = False
        self._channel, self._number = channel, number
        self._next = 0.0
        self.open[number] = self

    def report(self, text: str, fraction: float | None = None) -> None:
        if self.abandoned:
            raise FihError("This was no longer wanted.")
        if fraction is None or time.monotonic() >= self._next:
            self._next = time.monotonic() + _REPORT_SECONDS
            self.reply("progress", (text, None if fraction is None else float(fraction)))

    def should_stop(self) -> bool:
        return self.stopping

    def part(self, value: Any) -> None:
        self.reply("part", value)

    def reply(self, kind: str, value: Any) -> None:
        self._channel.send(Reply(self._number, kind, value))

    def answer(self, request: Request) -> None:
        module, name = request.name.split(".")
        try:
            function = getattr(_MODULES[module], name)
            self.reply("done", function(self, *request.arguments))
        except Exception as error:
            self.reply("failed", failure_of(error))
        finally:
            del self.open[self._number]


def serve(channel: Channel) -> None:
    # A query gives up the GIL at each array operation, and must not wait long to get it back from a job.
    sys.setswitchinterval(0.0002)
    # Collecting garbage among numba's own objects takes 60 ms, so they are loaded and then exempted.
    _ = Transactions.of([["item"]]).item_counts
    gc.freeze()
    on_compile(_announce_compiling)
    store, turns = Store(), queue.SimpleQueue[tuple[_Reporter, Request]]()

    def dispatch() -> None:
        pool = ThreadPoolExecutor(_QUERY_THREADS)
        greeting = channel.receive()
        _Reporter(store, channel, greeting.number).answer(greeting)  # All else may depend on it.
        while True:
            request = channel.receive()
            if isinstance(request, Stop | Abandon):
                if running := _Reporter.open.get(request.number):
                    running.stopping |= isinstance(request, Stop)
                    running.abandoned |= isinstance(request, Abandon)
            elif request.is_job:
                turns.put((_Reporter(store, channel, request.number), request))
            else:
                pool.submit(_Reporter(store, channel, request.number).answer, request)

    threading.Thread(target=dispatch, daemon=True).start()
    if sys.platform == "linux":  # There a thread has its own priority, so browsing can go before a job.
        os.nice(_JOB_NICENESS)
    while True:  # Jobs have the main thread because Qt, which draws the report, insists on it.
        reporter, request = turns.get()
        reporter.answer(request)


def _announce_compiling() -> None:
    for reporter in list(_Reporter.open.values()):
        reporter.reply("progress", (_COMPILING, None))
