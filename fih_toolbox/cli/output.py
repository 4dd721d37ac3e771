"""What the commands print: text for people, JSON for programs, and progress on a terminal."""

import contextlib
import functools
import io
import json
import shutil
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fih_toolbox.evaluation.scores import TITLES, Metrics, show_metric
from fih_toolbox.model.progress import Progress

if TYPE_CHECKING:
    from fih_toolbox.evaluation.products import ProductLosses

# An item's name must not be able to drive the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\n")}
_MOST_VALUES = 10


class TerminalProgress(Progress):
    """One line on standard error that is rewritten in place, on a terminal only."""

    shown = 0  # The width of the line on the screen. There is one terminal, whoever printed to it.

    def __init__(self) -> None:
        self._next = time.monotonic() + 0.3

    def report(self, text: str, fraction: float | None = None) -> None:
        now = time.monotonic()
        if sys.stderr.isatty() and (now >= self._next or (fraction is None and TerminalProgress.shown)):
            self._next = now + 0.1
            line = text if fraction is None else f"{text} {fraction:.0%}"
            line = line.translate(_CONTROLS)[: shutil.get_terminal_size().columns - 1]
            print("\r" + line.ljust(TerminalProgress.shown), end="", file=sys.stderr, flush=True)
            TerminalProgress.shown = len(line)


def clear_progress() -> None:
    if TerminalProgress.shown:
        print("\r" + " " * TerminalProgress.shown + "\r", end="", file=sys.stderr, flush=True)
        TerminalProgress.shown = 0


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The caller closed it, and wants only the exit status.
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack the data's characters.


@functools.cache
def announce_compiling() -> None:
    """Have the first compilation, if there is one, explain the wait."""
    from fih_toolbox.model.arrays.kernel import on_compile

    on_compile(
        functools.cache(lambda: complain("Compiling for this machine. Only the first run waits for this."))
    )


def say(*lines: str) -> None:
    clear_progress()
    for line in lines:
        print(line.translate(_CONTROLS))


def complain(message: str) -> None:
    with contextlib.suppress(OSError):  # The exit status must still say what happened.
        clear_progress()
        print(f"fih: {message}".translate(_CONTROLS), file=sys.stderr, flush=True)


def say_json(value: Mapping[str, Any]) -> None:
    clear_progress()
    print(json.dumps(value))


def say_table(rows: Iterable[tuple[str, str]]) -> None:
    """Names on the left, and their figures aligned to the right."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say(*(f"  {name:<{widths[0]}}  {figure:>{widths[1]}}" for name, figure in rows))


def say_metrics(metrics: Metrics, skip: Sequence[str] = ()) -> None:
    skip = [*skip, *([] if metrics.items_moved else ["items_moved"])]
    say_table(
        (TITLES[key], show_metric(key, value)) for key, value in metrics.shown().items() if key not in skip
    )


def say_values_lost(losses: "ProductLosses") -> None:
    if losses.values is None or not len(losses.items):
        return
    dearest = (-losses.values).argsort(kind="stable")[:_MOST_VALUES]
    some = f", for the first {_MOST_VALUES}" if len(losses.items) > _MOST_VALUES else ""
    say(f"Value lost by product{some}:")
    say_table((losses.data.labels[losses.items[k]], f"{losses.values[k]:,.2f}") for k in dearest)
