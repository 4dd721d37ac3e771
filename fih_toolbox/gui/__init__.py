"""The window.

Its process holds only small values (`state`) and the views of them (`widgets`, `panes`, `dialogs`). All the
work and all the large arrays are in one child process, the `worker`, which the `client` talks to. Importing
this module imports neither Qt nor numba.
"""

import sys


def main() -> int:
    """The windowed launcher. Its one optional argument is a data file or a project."""
    from fih_toolbox.gui.window import launch

    return launch(sys.argv[1] if len(sys.argv) > 1 else "")
