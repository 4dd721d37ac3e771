"""The window's side of the worker process: requests out, replies in, and a new worker when one ends."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from fih_toolbox.files.io.atomic import remove_temporaries
from fih_toolbox.gui.state.failures import CANCELLED, DIED, Failure, Trouble
from fih_toolbox.gui.state.requests import Answered, Interrupt, Progressed, Request, ToWindow, Write
from fih_toolbox.model.system.child import Child, ChildDied

A = TypeVar("A")

WORKING = "Working"


@dataclass(eq=False)
class Call(Generic[A]):
    """A request, and what to do with its replies."""

    request: Request[A]
    done: Callable[[A], object] | None = None
    failed: Callable[[Failure], object] | None = None
    part: Callable[[A], object] | None = None  #: Is given what is sent ahead.
    #: What the status bar says meanwhile, until the worker says more.
    text: str = ""
    subject: str = ""  #: What the text is about.
    is_stopping: bool = field(default=False, init=False)
    fraction: float | None = field(default=None, init=False)
    topic: Hashable = field(default=None, init=False)
    wanted: bool = field(default=True, init=False)

    @property
    def can_stop(self) -> bool:
        return self.request.can_stop and not self.is_stopping


class Link(QObject):
    #: What is being done has changed.
    activity = Signal()
    #: A failure that its request did not handle, or one that concerns all the work.
    failed = Signal(object)
    #: The worker has gone: why, and the requests that it left unanswered. The next request starts another.
    ended = Signal(object, list)
    _arrived = Signal(object, object)

    def __init__(self, greeting: Callable[[], Request[None]], parent: QObject | None = None) -> None:
        """`greeting` gives the first request to each new worker."""
        super().__init__(parent)
        self._greeting = greeting
        self._child: Child | None = None
        self._threads: list[threading.Thread] = []
        self._numbers = itertools.count(1)
        self._open: dict[int, Call] = {}
        self._waiting: dict[Hashable, Call] = {}
        self._closed = False
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    @property
    def idle(self) -> bool:
        return not self._open

    @property
    def job(self) -> Call | None:
        return next((call for call in self._open.values() if call.request.is_job), None)

    @property
    def busiest(self) -> Call | None:
        """The request whose progress is worth showing."""
        return self.job or next((call for call in self._open.values() if call.text), None)

    def send(self, call: Call[A]) -> None:
        if self._closed:
            return
        number = next(self._numbers)
        self.start().send((number, call.request))
        self._open[number] = call
        self.activity.emit()

    def ask(self, topic: Hashable, call: Call[A]) -> None:
        """Send a request that supersedes any earlier one on its topic. A topic has one at work at a time."""
        call.topic = topic
        if self.forget(topic):
            self._waiting[topic] = call
        else:
            self.send(call)

    def forget(self, topic: Hashable) -> bool:
        """Pass over the answer on a topic. Returns whether one is still to come."""
        self._waiting.pop(topic, None)
        earlier = [call for call in self._open.values() if call.topic == topic]
        for call in earlier:
            call.wanted = False
        return bool(earlier)

    def abandon(self, topic: Hashable) -> None:
        """Forget a topic, and have the worker give it up. That suits work that nothing else waits for."""
        self.forget(topic)
        for number, call in self._open.items():
            if call.topic == topic and self._child:
                self._child.send((number, Interrupt.ABANDON))

    def stop(self) -> None:
        for number, call in self._open.items():
            if call.can_stop and self._child:
                self._child.send((number, Interrupt.STOP))
                call.is_stopping = True
        self.activity.emit()

    def cancel(self) -> None:
        self._end(CANCELLED)

    def close(self) -> None:
        self._closed = True
        self._discard_worker()
        for thread in self._threads:
            thread.join()

    def start(self) -> Child:
        child = self._child
        if child is None:
            child = self._child = Child("fih_toolbox.gui.worker.server")
            self._in_background(lambda: self._listen(child))
            self.send(Call(self._greeting()))
        return child

    def _in_background(self, work: Callable[[], None]) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()

    def _listen(self, child: Child) -> None:
        with contextlib.suppress(ChildDied):
            while True:
                self._arrived.emit(child, child.receive())
        self._arrived.emit(child, None)

    def _receive(self, child: Child, message: ToWindow | None) -> None:
        if child is not self._child:
            return
        if message is None:
            self._end(DIED)
            return
        number, reply = message
        call = self._open.get(number)
        if call is None:
            return
        if isinstance(reply, Progressed):
            call.text, call.fraction = reply
        elif isinstance(reply, Answered) and not reply.is_whole:
            if call.part and call.wanted:
                call.part(reply.value)
        else:
            del self._open[number]
            if call.topic in self._waiting:
                self.send(self._waiting.pop(call.topic))
            if call.wanted:
                self._conclude(call, reply)
        self.activity.emit()

    def _conclude(self, call: Call, reply: Answered | Failure) -> None:
        if isinstance(reply, Answered):
            if call.done:
                call.done(reply.value)
            return
        if call.failed:
            call.failed(reply)
        if not call.failed or reply.trouble is Trouble.DATA_CHANGED:
            self.failed.emit(reply)

    def _end(self, why: Failure) -> None:
        calls = [call for call in self._discard_worker() if call.wanted]
        for call in calls:
            if call.failed:
                call.failed(why)
        self.ended.emit(why, calls)
        self.activity.emit()

    def _discard_worker(self) -> list[Call]:
        """Kill it, and give the requests that it leaves unanswered."""
        child, self._child = self._child, None
        calls = [*self._open.values(), *self._waiting.values()]
        self._open.clear()
        self._waiting.clear()

        def bury(child: Child) -> None:
            child.kill()
            for call in calls:
                if isinstance(call.request, Write):
                    remove_temporaries(call.request.to.path, child.pid)

        if child:  # Freeing gigabytes takes longer than the window may stand still.
            self._in_background(lambda: bury(child))
        return calls


class Feed(Generic[A]):
    """Keeps one view supplied: it asks only when the question has changed, and shows only the last answer."""

    def __init__(self, link: Link, show: Callable[[A], None], refuse: Callable[[str], None]) -> None:
        self._link, self._show, self._refuse = link, show, refuse
        self._asked: Request[A] | None = None

    def want(self, request: Request[A]) -> None:
        if request != self._asked:
            self._asked = request
            self._link.ask(self, Call(request, self._show, self._failed, self._show, WORKING))

    def drop(self) -> None:
        self._asked = None
        self._link.forget(self)

    def _failed(self, failure: Failure) -> None:
        self._asked = None
        self._refuse(failure.message)
