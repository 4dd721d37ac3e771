"""A local log of failures, safe to send with a bug report.

It holds exception types and frames only. A message, a source line or a path could name an item or a secret.
"""

import contextlib
import os
import sys
import sysconfig
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from fih_toolbox.model.errors import FihError
from fih_toolbox.model.version import VERSION

MOST_BYTES = 250_000  #: Then the log becomes `failures.log.1`, in place of the one before.
_MOST_FRAMES = 60


def log_path() -> Path:
    import platformdirs

    return platformdirs.user_log_path("fih-toolbox", appauthor=False) / "failures.log"


def log(text: str) -> None:
    """Add an entry, if the disk allows. `text` must hold nothing of the user's."""
    import logging.handlers

    system = f"Python {sys.version.split()[0]} on {sysconfig.get_platform()}"
    heading = f"{time.strftime('%Y-%m-%d %H:%M:%S')} FIH Toolbox {VERSION}, {system}, process {os.getpid()}"
    with contextlib.suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        # It is open for one entry only: Windows cannot rotate a file that another process holds.
        handler = logging.handlers.RotatingFileHandler(log_path(), "a", MOST_BYTES, 1, "utf-8")
        with contextlib.closing(handler):
            handler.handle(logging.makeLogRecord({"msg": f"{heading}\n{text}\n"}))


def log_failure(error: BaseException) -> None:
    """Log `error` and what led to it, unless it is only the toolbox refusing some input."""
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) and earlier not in chain:
        chain.append(earlier)
    if not all(isinstance(one, FihError) for one in chain):
        log("\nafter ".join(map(_described, chain)))


@contextlib.contextmanager
def failures_logged() -> Iterator[None]:
    """Log an exception on its way out."""
    try:
        yield
    except Exception as error:
        log_failure(error)
        raise


def _described(error: BaseException) -> str:
    frames = [
        f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    number = f" (errno {error.errno})" if isinstance(error, OSError) and isinstance(error.errno, int) else ""
    return "\n".join([type(error).__qualname__ + number, *frames[-_MOST_FRAMES:]])
