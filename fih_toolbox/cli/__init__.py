"""The `fih` command. Each command's module has `configure(parser)` and `run(arguments)`.

Those modules import the API inside `run`, so that `--help` does not wait for numba.
"""

import argparse
import errno
import importlib
import os
import sys
import traceback
from collections.abc import Sequence

from fih_toolbox.cli.output import TerminalProgress, complain, prepare_streams
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.system.log import failures_logged
from fih_toolbox.model.version import VERSION

_COMMANDS = (
    "gui",
    "info",
    "mine",
    "rules",
    "border",
    "hide",
    "run",
    "compare",
    "algorithms",
    "verify",
    "patterns",
    "synthesize",
)

#: 1 is kept for a secret that `verify` has found, so nothing else may end with it, as Python's tracebacks do.
BAD_INPUT, OWN_FAULT, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fih", description="Hide secret patterns in transaction data. With no command, open the window."
    )
    parser.add_argument("--version", action="version", version=f"FIH Toolbox {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or "").split("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    progress = TerminalProgress()
    try:
        arguments = build_parser().parse_args(list(sys.argv[1:] if argv is None else argv) or ["gui"])
        arguments.progress = progress
        with failures_logged():
            status = arguments.run(arguments)
        sys.stdout.flush()
        return status or 0
    except FihError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this. A higher threshold needs less.")
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED
    except OSError as error:
        # Whatever is still buffered must not fail a second time at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if isinstance(error, BrokenPipeError) or closed_on_windows:
            return PIPE_CLOSED
        complain(str(error))
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and error.code in (None, 0, BAD_INPUT):  # From argparse.
            raise
        complain(f"This is a fault in the toolbox or a plugin, not in your input.\n{traceback.format_exc()}")
        return OWN_FAULT
    return BAD_INPUT
