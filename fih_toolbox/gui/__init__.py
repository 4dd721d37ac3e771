"""The window.

Its process holds only small values (`plan`, `workspace`, `messages`) and the views of them. All the work and
all the large arrays are in one child process (`worker`, with `store`, `answers`, `tables` and `jobs`), which
`link` talks to and `controller` keeps in step. Importing this module imports neither Qt nor numba.
"""

import sys


def main() -> int:
    """The windowed launcher. Its one optional argument is a data file or a project."""
    from fih_toolbox.gui.launch import launch

    return launch(sys.argv[1] if len(sys.argv) > 1 else "")
