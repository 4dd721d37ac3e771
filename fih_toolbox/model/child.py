"""A child Python process that can always be killed, and the messages that pass to and from it.

It is a plain subprocess: `multiprocessing` would run a user's unguarded script again on Windows and macOS.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any


class ChildDied(Exception):
    """The other end of the channel has gone."""


class Channel:
    """Pickled messages over a pair of pipes. Neither sending nor receiving can block on the other end."""

    def __init__(
        self, reader: IO[bytes], writer: IO[bytes], on_close: Callable[[], None] | None = None
    ) -> None:
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(reader, on_close), daemon=True).start()
        threading.Thread(target=self._write, args=(writer,), daemon=True).start()

    def send(self, message: Any) -> None:
        self._outbox.put(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self, timeout: float | None = None) -> Any:
        """The next message, or None after `timeout` seconds. Raises ChildDied once none can come."""
        try:
            message = self._inbox.get(timeout=timeout)
        except queue.Empty:
            return None
        if message is ChildDied:
            self._inbox.put(ChildDied)
            raise ChildDied
        return message

    def _read(self, reader: IO[bytes], on_close: Callable[[], None] | None) -> None:
        try:
            with reader, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._inbox.put(pickle.load(reader))
        finally:
            self._inbox.put(ChildDied)
            self._outbox.put(None)
            if on_close:
                on_close()

    def _write(self, writer: IO[bytes]) -> None:
        with contextlib.suppress(OSError), writer:
            for message in iter(self._outbox.get, None):
                writer.write(message)
                writer.flush()


class Child(Channel):
    """Runs `serve(channel)` of the named module. It ends by itself when this process does."""

    def __init__(self, module: str) -> None:
        self._process = subprocess.Popen(
            # -P keeps files in the user's working folder from being imported.
            [sys.executable, "-P", "-c", f"import {__name__} as child; child.main({module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """End the child and its own children."""
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            for descendant in psutil.Process(self.pid).children(recursive=True) if self.alive else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    descendant.kill()
        self._process.kill()
        self._process.wait()


def main(module: str) -> None:
    """The child's side."""
    import importlib

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's or a plugin's printing must not land among the messages.
    channel = Channel(reader, writer, on_close=lambda: os._exit(0))
    try:
        importlib.import_module(module).serve(channel)
    finally:
        os._exit(1)  # A normal exit would wait on the pipe that the reading thread holds.
