"""How to read a file. Whatever is left at its default is worked out from the file."""

import codecs
import string
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, TypedDict

from fih_toolbox.model.errors import InputError

LAYOUTS = ("baskets", "long", "onehot", "table")
CASES = ("merge", "keep")
#: As a key, says that every column holds items.
NO_KEY = ("none",)
#: A file with such a name usually holds baskets, separated by spaces.
BASKETS_SUFFIXES = (".dat", ".ssv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """Every value can be stored as JSON. A column is given by its name, or by its number from 1."""

    layout: str | None = None
    #: The columns that identify a transaction. Outside the `long` layout, the columns that are not items.
    key: tuple[str, ...] = ()
    item: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    case: str | None = None
    #: The number of the header's row, or 0 if there is none. Rows above it are a title.
    header: int | None = None
    #: The column that describes the item, or "" for none.
    label: str | None = None
    #: What separates the items where the `item` column holds whole baskets, or "" if a cell is one item.
    item_separator: str | None = None
    #: The marks that start a line of comment, such as "#" or "//", or "" for none.
    comment: str | None = None
    #: Read a sheet's hidden rows and columns too.
    with_hidden: bool = False
    #: Items to leave out of the data and of the export.
    exclude: tuple[str, ...] = ()
    #: The column of quantities, or "" for none. In baskets, their mark: "=" for `jam=2`.
    quantity: str | None = None
    #: Leave out lines whose quantity is zero or less.
    positive_only: bool = False
    #: Leave out transactions with more items than this.
    max_basket: int | None = None
    #: The most that a compressed file may unpack to. By default, an eighth of the free memory.
    max_unpacked_mb: int | None = None

    def __post_init__(self) -> None:
        key: Any = self.key
        tidy = {
            "layout": _choice("layout", self.layout, LAYOUTS),
            "case": _choice("case", self.case, CASES),
            "key": _names(key.split(",") if isinstance(key, str) else key),
            "exclude": _names(self.exclude),
            "separator": _separator(self.separator),
            "item_separator": "" if self.item_separator == "" else _separator(self.item_separator),
            "with_hidden": bool(self.with_hidden),
            "encoding": _encoding(self.encoding),
            "header": _whole("header", self.header, 0),
            "max_basket": _whole("max_basket", self.max_basket, 1),
            "max_unpacked_mb": _whole("max_unpacked_mb", self.max_unpacked_mb, 1),
            "positive_only": bool(self.positive_only),
        }
        for name in ("item", "sheet", "label", "quantity", "comment"):
            tidy[name] = None if getattr(self, name) is None else str(getattr(self, name))
        if self.comment and not set(str(self.comment)) <= set(string.punctuation):
            raise InputError(f"{self.comment!r} cannot start a comment. Give punctuation marks, such as #.")
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @staticmethod
    def of(**options: Any) -> "ReadOptions":
        """Like the constructor, but an unknown option is the user's slip and not a TypeError."""
        known = [field.name for field in fields(ReadOptions)]
        if unknown := sorted(options.keys() - known):
            raise InputError(f"There is no reading option {unknown[0]!r}. Choose from {', '.join(known)}.")
        return ReadOptions(**options)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class ReadKeywords(TypedDict, total=False):
    """How to read the data. `ReadOptions` says what each means."""

    layout: str | None
    key: str | Sequence[str]
    item: str | None
    separator: str | None
    encoding: str | None
    sheet: str | None
    case: str | None
    header: int | None
    label: str | None
    item_separator: str | None
    comment: str | None
    with_hidden: bool
    exclude: Sequence[str]
    quantity: str | None
    positive_only: bool
    max_basket: int | None
    max_unpacked_mb: int | None


def separator_name(separator: str) -> str:
    return next((name for name, mark in SEPARATORS.items() if mark == separator), separator)


def _choice(option: str, value: Any, choices: tuple[str, ...]) -> str | None:
    if value is not None and value not in choices:
        raise InputError(f"{value!r} is not a {option}. Choose from {', '.join(choices)}.")
    return value


def _names(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    many = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(name for name in (str(one).strip() for one in many) if name)


def _whole(option: str, value: Any, least: int) -> int | None:
    if value is None:
        return None
    if not hasattr(value, "__index__") or value < least:
        raise InputError(f"{option} must be a whole number from {least}, not {value!r}.")
    return int(value)


def _separator(given: Any) -> str | None:
    if given is None:
        return None
    mark = "\t" if given == "\\t" else SEPARATORS.get(str(given).lower(), str(given))
    if len(mark) != 1 or not (mark == "\t" or " " <= mark <= "~") or mark == '"' or mark.isalnum():
        raise InputError(f"{given!r} is not a separator. Give {', '.join(SEPARATORS)} or a punctuation mark.")
    return mark


def _encoding(given: Any) -> str | None:
    if given is None:
        return None
    try:
        "a".encode(given)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{given!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(given).name
