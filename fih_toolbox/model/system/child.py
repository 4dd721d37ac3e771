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

from fih_toolbox.model.system.log import failures_logged, log, log_failure

#: With this and a module as its arguments, the self-contained application is a child.
CHILD_FLAG = "--child"


class ChildDied(Exception):
    """The other end of the channel has gone."""


class Channel:
    """Pickled messages over a pair of pipes. Neither sending nor receiving can block on the other end."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], on_close: Callable[[], None]) -> None:
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(reader, on_close), daemon=True).start()
        threading.Thread(target=self._write, args=(writer,), daemon=True).start()

    def send(self, message: object) -> None:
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

    def _read(self, reader: IO[bytes], on_close: Callable[[], None]) -> None:
        try:
            with failures_logged(), reader, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._inbox.put(pickle.load(reader))
        finally:
            self._outbox.put(None)
            on_close()
            self._inbox.put(ChildDied)

    def _write(self, writer: IO[bytes]) -> None:
        with contextlib.suppress(OSError), writer:
            for message in iter(self._outbox.get, None):
                writer.write(message)
                writer.flush()


class Child(Channel):
    """Runs `serve(channel)` of the named module. It ends by itself when this process does."""

    def __init__(self, module: str) -> None:
        command, environment = _launch(module)
        self._module = module
        self._killed = False
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin, self._log_death)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """End the child and its own children."""
        import psutil

        self._killed = True
        with contextlib.suppress(psutil.NoSuchProcess):
            for descendant in psutil.Process(self.pid).children(recursive=True) if self.alive else []:
                with contextlib.suppress(psutil.NoSuchProcess):
                    descendant.kill()
        self._process.kill()
        self._process.wait()

    def _log_death(self) -> None:
        if not self._killed:
            log(f"{self._module} ended unexpectedly, with status {self._process.wait()}")


def _launch(module: str) -> tuple[list[str], dict[str, str]]:
    """The command that starts a child, and what it adds to the environment."""
    if getattr(sys, "frozen", False):
        return [sys.executable, CHILD_FLAG, module], {}
    python = sys.executable
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # A virtual environment's python.exe only launches the real one, which has another process id.
        # This is how `multiprocessing` gets past it.
        python = vars(sys)["_base_executable"]
        environment["__PYVENV_LAUNCHER__"] = sys.executable
    # -P keeps files in the user's working folder from being imported.
    return [python, "-P", "-c", f"import {__name__} as child; child.main({module!r})"], environment


def main(module: str) -> None:
    """The child's side."""
    import importlib

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _detach_standard_streams()
    threading.excepthook = lambda failed: log_failure(failed.exc_value or Exception())
    channel = Channel(reader, writer, on_close=lambda: os._exit(0))
    try:
        with failures_logged():
            importlib.import_module(module).serve(channel)
    finally:
        os._exit(1)  # A normal exit would wait on the pipe that the reading thread holds.


def _detach_standard_streams() -> None:
    """Keep libraries and plugins away from the channel's pipes.

    Their printing would land among the messages. And on Windows, NumPy's Fortran runtime peeks at standard
    input as it loads, which hangs while a thread is reading that pipe (numpy/numpy#24290).
    """
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    if sys.platform == "win32":  # In a program with no console, dup2 does not tell Windows itself.
        import ctypes
        import msvcrt

        for stream in (subprocess.STD_INPUT_HANDLE, subprocess.STD_OUTPUT_HANDLE):
            ctypes.windll.kernel32.SetStdHandle(stream, msvcrt.get_osfhandle(nothing))
