"""The options of every command that reads data."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from fih_toolbox.cli.output import announce_compiling

if TYPE_CHECKING:
    from fih_toolbox.files import Dataset

_NAMES = ("layout", "key", "item", "separator", "encoding", "sheet", "case")


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (each is worked out if not given)")
    group.add_argument("--layout", choices=["baskets", "long", "onehot", "table"])
    group.add_argument("--key", metavar="COL[,COL]", help="the columns that identify a transaction")
    group.add_argument("--item", metavar="COL", help="the column that names the item")
    group.add_argument("--separator", help="what stands between cells")
    group.add_argument("--encoding")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument("--case", choices=["merge", "keep"], help="for names that differ only in letter case")


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """The options that were given, as `load` takes them."""
    return {name: value for name in _NAMES if (value := getattr(arguments, name)) is not None}


def load_data(path: str, arguments: Namespace) -> "Dataset":
    from fih_toolbox.files import load

    announce_compiling()
    return load(path, progress=arguments.progress, **reading_options(arguments))
