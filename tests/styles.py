"""Ways in which people write transactions. Each writes its data afresh, and knows nothing of edits."""

import json
from collections.abc import Callable
from typing import NamedTuple

WORDS = ("beer", "nappies", "milk", "whole milk", "tea", "jam", "rye", "fig")
CODES = ("7", "12", "101", "104", "8", "55", "1002", "63")
PRICES = dict(zip(WORDS, (250, 899, 110, 129, 300, 275, 1950, 45), strict=True))


class Style(NamedTuple):
    #: From each transaction's number and items, to the file's text.
    write: Callable[[list[tuple[int, list[str]]]], str]
    options: dict
    names: tuple[str, ...] = WORDS
    suffix: str = ".csv"
    columns: str | None = None


def lines(row, head="", end="\n"):
    """`row` is given a transaction's place in the file, from 1, and its items."""
    return lambda data: head + "".join(row(place, items) + end for place, (_, items) in enumerate(data, 1))


def padded(cells, pad=""):
    return [*cells, *[pad] * (6 - len(cells))]


def quoted(cells):
    return [f'"{cell}"' for cell in cells]


def flags(items, yes, no):
    return [yes if name in items else no for name in WORDS]


def baskets(row, head="", end="\n", names=WORDS, suffix=".csv", **options):
    options = {"layout": "baskets", "header": head.count("\n"), "key": "none"} | options
    return Style(lines(row, head, end), options, names, suffix)


def spaced(row, **options):
    return baskets(row, names=CODES, suffix=".dat", separator=" ", **options)


def onehot(row, head=None, **options):
    return Style(lines(row, (head or NAMES) + "\n"), {"layout": "onehot"} | options)


def joined(row, head, separator, **options):
    options = {"layout": "baskets", "item": "items", "item_separator": separator} | options
    return Style(lines(row, head + "\n"), options, columns="all")


def long(head, line, **options):
    """`line` is given the order's id, the line's number in it and in the file, its item and all the items."""

    def write(data):
        rows = [(7000 + 3 * k * k, n, one, items) for k, items in data for n, one in enumerate(items, 1)]
        return head + "\n" + "".join(line(o, n, at, i, b) + "\n" for at, (o, n, i, b) in enumerate(rows, 1))

    return Style(write, {"layout": "long", "key": "order", "item": "item"} | options, columns="all")


def units(item):
    return 1 + len(item) % 3


def cents(items):
    return sum(units(item) * PRICES[item] for item in items)


def euros(amount):
    return f"{amount / 100:.2f}".replace(".", ",") + " €"


def numbered(items):
    return " ".join(str(WORDS.index(item) + 1) for item in items)


ITEM_HEADINGS = ",".join(f"Item {k}" for k in range(1, 7))
NAMES = ",".join(WORDS)
ARFF = "@relation shop\n" + "".join(f"@attribute '{name}' {{t}}\n" for name in WORDS) + "@data\n"

STYLES = {
    "ragged": baskets(lambda _, b: ",".join(b)),
    "CRLF and semicolons": baskets(lambda _, b: ";".join(b), end="\r\n"),
    "comma and space": baskets(lambda _, b: ", ".join(b)),
    "spaces around commas": baskets(lambda _, b: " , ".join(b)),
    "closing comma": baskets(lambda _, b: ",".join(b) + ","),
    "all quoted": baskets(lambda _, b: ",".join(quoted(b))),
    "quoted and spaced": baskets(lambda _, b: ", ".join(quoted(b))),
    "padded": baskets(lambda _, b: ",".join(padded(b))),
    "padded but for one line": baskets(lambda k, b: ",".join(b if k == 1 else padded(b))),
    "padded and spaced": baskets(lambda _, b: ", ".join(padded(b))),
    "padded with quotes": baskets(lambda _, b: ",".join(quoted(padded(b)))),
    "quoted, padded without": baskets(lambda _, b: ",".join(padded(quoted(b)))),
    "to the right": baskets(lambda _, b: ",".join(cell.rjust(11) for cell in padded(b))),
    "to the left": baskets(lambda _, b: ", ".join(cell.ljust(11) for cell in padded(b))),
    "to the left, trimmed": baskets(lambda _, b: "|".join(cell.ljust(11) for cell in b).rstrip()),
    "capital first": baskets(lambda _, b: ",".join(b).capitalize()),
    "whole first, then floats": baskets(
        lambda _, b: ",".join(padded([b[0], *(code + ".0" for code in b[1:])])), names=CODES
    ),
    "a column an item": baskets(lambda _, b: ",".join(name if name in b else "" for name in WORDS)),
    "key first": baskets(lambda k, b: ",".join([f"T{k:03}", *b]), key="1"),
    "key last": baskets(lambda k, b: ",".join([*padded(b), f"T{k}"]), key="7"),
    "count first": baskets(
        lambda _, b: ",".join([str(len(b)), *padded(b)]), f"Transaction,{ITEM_HEADINGS}\n", key="1"
    ),
    "row names and count": baskets(lambda k, b: ",".join(quoted([k, f"{len(b):02}", *b])), key="1,2"),
    "FIMI": spaced(lambda _, b: " ".join(b) + " "),
    "double spaces": spaced(lambda _, b: "  ".join(b)),
    "double spaces, indented": spaced(lambda _, b: "".join("  " + code for code in b)),
    "fixed width": spaced(lambda _, b: "".join(code.rjust(6) for code in b)),
    "fixed width, joined": spaced(lambda _, b: " ".join(code.rjust(4) for code in b)),
    "fixed width, to the left": spaced(lambda _, b: "".join(code.ljust(6) for code in b)),
    "to the left with spaces, trimmed": spaced(lambda _, b: "".join(code.ljust(6) for code in b).rstrip()),
    "IBM": spaced(lambda k, b: " ".join(map(str, [k, k, len(b), *b])), key="1,2,3"),
    "IBM, fixed width": spaced(lambda k, b: "".join(f"{n:>6}" for n in [k, k, len(b), *b]), key="1,2,3"),
    "SPMF": Style(
        lines(
            lambda _, b: numbered(b),
            "@CONVERTED_FROM_TEXT\n" + "".join(f"@ITEM={k}={name}\n" for k, name in enumerate(WORDS, 1)),
        ),
        {},
        suffix=".txt",
    ),
    "ones": onehot(lambda _, b: ",".join(flags(b, "1", "0"))),
    "from R": onehot(lambda k, b: ",".join([f'"{k}"', *flags(b, '"yes"', "NA")]), f'"",{NAMES}', key="1"),
    "quoted blanks": onehot(lambda _, b: ",".join(flags(b, '"x"', '""'))),
    "bare blanks": onehot(lambda _, b: ",".join(flags(b, '"x"', ""))),
    "spaced words": onehot(lambda _, b: ", ".join(flags(b, "Yes", "No"))),
    "aligned words": onehot(lambda _, b: ",".join(flags(b, "   TRUE", "  FALSE"))),
    "aligned to the left": onehot(lambda _, b: ",".join(flags(b, "True  ", "False "))),
    "aligned blanks": onehot(lambda _, b: ",".join(flags(b, " x ", "   "))),
    "with a total": onehot(
        lambda k, b: ",".join([str(k), *flags(b, "1", "0"), str(len(b))]), f"id,{NAMES},Total", key="id,Total"
    ),
    "quantities and their sum": onehot(
        lambda _, b: ",".join([*(f"{units(n) * (n in b):.1f}" for n in WORDS), f"{sum(map(units, b)):.1f}"]),
        f"{NAMES},Total",
        key="Total",
    ),
    "ARFF": Style(lines(lambda _, b: ",".join(flags(b, "'t'", "?")), ARFF), {}, suffix=".arff"),
    "lines and counts": long("row,order,line,item,n", lambda o, n, at, i, b: f"{at},{o},{n},{i},{len(b)}"),
    "lines in tens": long("order,pos,item", lambda o, n, at, i, b: f'{o},"{10 * n:04}",{i}'),
    "units and money": long(
        "order,item,qty,price,units,total",
        lambda o, n, at, i, b: f"{o},{i},{units(i)},{PRICES[i] / 100},{sum(map(units, b))},{cents(b) / 100}",
    ),
    "euros": long(
        "order;item;amount;total", lambda o, n, at, i, b: f"{o};{i};{euros(cents([i]))};{euros(cents(b))}"
    ),
    "the first line has the order's cells": long(
        "order,town,item,amount,total",
        lambda o, n, at, i, b: (
            f"{o},{f'Town {o % 7}' if n == 1 else ''},{i},${cents([i]) / 100:.2f},"
            + (f"${cents(b) / 100:.2f}" if n == 1 else "")
        ),
    ),
    "in one cell": joined(lambda k, b: f"{k},{';'.join(b)},{len(b)}", "id,items,n", ";", key="id"),
    "in one cell, quoted where needed": joined(
        lambda k, b: f'{k},"{", ".join(b)}"' if len(b) > 1 else f"{k},{b[0]}", "id,items", ",", key="id"
    ),
    "in one cell, always quoted": joined(lambda k, b: f'{k},"{",".join(b)}"', "id,items", ",", key="id"),
    "Python's lists": joined(
        lambda k, b: f'{k},"{b}"' if len(b) > 1 else f"{k},{b}", "id,items", ",", key="id"
    ),
    "JSON": Style(lambda data: json.dumps([b for _, b in data]), {}, suffix=".json"),
    "JSON of numbers, indented": Style(
        lambda data: json.dumps([list(map(int, b)) for _, b in data], indent=2), {}, CODES, ".json"
    ),
    "JSON Lines with a count": Style(
        lines(lambda k, b: json.dumps({"id": k, "items": b, "n": len(b)}, separators=(",", ":"))),
        {},
        suffix=".jsonl",
        columns="all",
    ),
    "JSON of orders and their lines": Style(
        lambda data: json.dumps(
            [
                {
                    "order": 7000 + 3 * k * k,
                    "total": cents(b),
                    "lines": [{"line": n, "item": i, "amount": cents([i])} for n, i in enumerate(b, 1)],
                }
                for k, b in data
            ]
        ),
        {},
        suffix=".json",
        columns="all",
    ),
    "sparse ARFF": Style(
        lines(
            lambda _, b: "{" + ", ".join(f"{k} t" for k, name in enumerate(WORDS) if name in b) + "}",
            ARFF.replace("{t}", "{f,t}"),
        ),
        {},
        suffix=".arff",
    ),
    "quantities in the names": baskets(lambda _, b: ",".join(f"{i}={units(i)}" for i in b), quantity="="),
    "braces": Style(lines(lambda _, b: "{" + ",".join(b) + "}"), {}),
}
