"""The worker process. Jobs take turns on its main thread, and browsing is answered on other threads.

A request names a function of `answers`, `jobs` or `tables`. It is given a `Context`, then the arguments.
"""

import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fih_toolbox.gui import answers, jobs, tables
from fih_toolbox.gui.messages import STOP, Reply, Request
from fih_toolbox.gui.store import Context, Store
from fih_toolbox.gui.wording import failure_of
from fih_toolbox.model.child import Channel
from fih_toolbox.model.kernel import on_compile

_MODULES = {"answers": answers, "jobs": jobs, "tables": tables}
_COMPILING = "Compiling for this machine. Only the first launch waits for this"
_REPORT_SECONDS = 0.05
_QUERY_THREADS = 12


class _Reporter(Context):
    #: The request that each thread is answering.
    here = threading.local()

    def __init__(self, store: Store, channel: Channel, number: int) -> None:
        super().__init__(store)
        self.stopping = False
        self._channel, self._number = channel, number
        self._next = 0.0

    def report(self, text: str, fraction: float | None = None) -> None:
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
        self.here.reporter = self
        module, name = request.name.split(".")
        try:
            function = getattr(_MODULES[module], name)
            self.reply("done", function(self, *request.arguments))
        except Exception as error:
            self.reply("failed", failure_of(error))


def serve(channel: Channel) -> None:
    # A query gives up the GIL at each array operation, and must not wait long to get it back from a job.
    sys.setswitchinterval(0.0002)
    on_compile(_announce_compiling)
    store, turns = Store(), queue.SimpleQueue[tuple[_Reporter, Request]]()

    def dispatch() -> None:
        pool, running = ThreadPoolExecutor(_QUERY_THREADS), None
        greeting = channel.receive()
        _Reporter(store, channel, greeting.number).answer(greeting)  # All else may depend on it.
        while True:
            request = channel.receive()
            if request == STOP:
                if running:
                    running.stopping = True
            elif request.is_job:
                running = _Reporter(store, channel, request.number)
                turns.put((running, request))
            else:
                pool.submit(_Reporter(store, channel, request.number).answer, request)

    threading.Thread(target=dispatch, daemon=True).start()
    while True:  # Jobs have the main thread because Qt, which draws the report, insists on it.
        reporter, request = turns.get()
        reporter.answer(request)


def _announce_compiling() -> None:
    if reporter := getattr(_Reporter.here, "reporter", None):
        reporter.report(_COMPILING)
