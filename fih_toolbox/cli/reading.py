"""The options of every command that reads data."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from fih_toolbox.cli.output import announce_compiling
from fih_toolbox.files.options import CASES, LAYOUTS, SEPARATORS, ReadOptions

if TYPE_CHECKING:
    from fih_toolbox.files import Dataset


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data (each is worked out if not given)")
    group.add_argument("--layout", choices=LAYOUTS)
    group.add_argument("--key", metavar="COL[,COL]", help="the columns that identify a transaction")
    group.add_argument("--item", metavar="COL", help="the column that names the item")
    group.add_argument("--separator", help=f"{', '.join(SEPARATORS)} or another mark")
    group.add_argument("--item-separator", metavar="MARK", help="between the items of a basket in one cell")
    group.add_argument("--comment", metavar="MARKS", help="what starts a line of comment, such as #")
    group.add_argument("--encoding", help="such as utf-8, utf-16 or cp1250")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument("--with-hidden", action="store_true", help="read a sheet's hidden rows and columns")
    group.add_argument("--case", choices=CASES, help="for names that are one item in several spellings")
    group.add_argument("--header", type=int, metavar="ROW", help="the header's row number, or 0 for none")
    group.add_argument("--label", metavar="COL", help="the column that describes the item")
    group.add_argument("--quantity", metavar="COL", help="the column of quantities; in baskets, their mark")
    group.add_argument("--max-unpacked-mb", type=int, metavar="MB", help="the limit for a compressed file")

    group = parser.add_argument_group("leaving things out of the data and the export")
    group.add_argument("--exclude", action="append", metavar="ITEM", help="an item; may be repeated")
    group.add_argument("--positive-only", action="store_true", help="lines whose quantity is zero or less")
    group.add_argument("--max-basket", type=int, metavar="N", help="transactions with more than N items")


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """The options that were given, as `load` takes them."""
    values = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def load_data(path: str, arguments: Namespace, only_to_check: bool = False) -> "Dataset":
    from fih_toolbox import files

    announce_compiling()
    load = files.load_to_check if only_to_check else files.load
    return load(path, progress=arguments.progress, **reading_options(arguments))
