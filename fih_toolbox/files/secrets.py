"""Secrets and scenarios as people type them. A slip would leave a secret in the open, so none is let by."""

import csv
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NoReturn, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output
from fih_toolbox.files.io.compression import packed
from fih_toolbox.files.io.decoding import read_text
from fih_toolbox.files.options import separator_name
from fih_toolbox.files.sources.grid import spell
from fih_toolbox.files.vocabulary import Vocabulary, tidy
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted
from fih_toolbox.model.transactions import Transactions

_SEPARATORS = ",;\t"
QUOTED = r'(?<![^\s,;{])"(?>[^"]|"")*+"(?![^\s,;}])'
_LINE = re.compile(rf"((?>{QUOTED}|[^\r\n])*+)(?:\r\n?|\n|$)")
_SCENARIO_PART = re.compile(rf"(?>{QUOTED}|[^;])++")
_BETWEEN_NAMES = re.compile(r"[,;\t~→]|[-=]+>")
_MOST_PARTS_OF_A_NAME, _MOST_FAULTS = 8, 10
_VOCABULARIES: WeakKeyDictionary[Transactions, Vocabulary] = WeakKeyDictionary()

Itemset = frozenset[int]
T = TypeVar("T")


def resolve_itemsets(dataset: Dataset, given: PathLike | Iterable[Any]) -> Sets:
    """The distinct itemsets, in order, of a secrets file or of lists of names. A string is a typed line."""
    vocabulary = dataset.reading.vocabulary
    found = read_each(
        vocabulary,
        placed(given, "Itemset"),
        lambda one: parse_line(vocabulary, one) if isinstance(one, str) else named_items(vocabulary, one),
    )
    return Sets.of(dict.fromkeys(found))


def placed(given: PathLike | Iterable[Any], noun: str) -> list[tuple[str, Any]]:
    """A file's lines or a list's entries, each with its place as messages name it."""
    if isinstance(given, str | os.PathLike):
        return _lines(given)
    if not isinstance(given, Iterable):
        raise InputError(f"Give a secrets file or a list of itemsets, not {given!r:.60}.")
    return [(f"{noun} {number}", one) for number, one in enumerate(given, 1)]


def resolve_items(dataset: Dataset, names: Iterable[Any]) -> Array:
    """The ids of some items, in order and without repeats."""
    names = [names] if isinstance(names, str) else names
    found = dict.fromkeys(dataset.reading.vocabulary.find(spell(name)) for name in names)
    return np.array(list(found), np.int32)


def parse_itemset(transactions: Transactions, text: str) -> tuple[int, ...]:
    """The ascending item ids of one typed line."""
    if transactions not in _VOCABULARIES:
        descriptions = [(text, item) for item, text in enumerate(transactions.descriptions or ())]
        _VOCABULARIES[transactions] = Vocabulary(transactions.names, descriptions)
    return tuple(sorted(parse_line(_VOCABULARIES[transactions], text)))


def scenario_parts(line: str) -> list[str]:
    return [part for part in _SCENARIO_PART.findall(line) if not _is_blank(part)]


def write_itemsets(
    path: PathLike,
    transactions: Transactions,
    sets: Sets,
    force: bool = False,
    inputs: Inputs = (),
    more: Iterable[str] = (),
) -> None:
    """Write a secrets file that reads back as these sets. `more` is lines that follow them as they are."""
    lines = []
    for items in sets:
        names = transactions.named(items)
        line = ",".join(names)
        try:
            plain = parse_itemset(transactions, line) == items and not re.search(r'["\r\n]|^sep=', line)
        except InputError:
            plain = False
        lines.append(
            line
            if plain and not _is_blank(line)
            else ",".join('"' + name.replace('"', '""') + '"' for name in names)
        )
    with atomic_output(path, force, inputs) as temporary, packed(temporary) as file:
        file.write("".join(line + "\n" for line in (*lines, *more)).encode())


def _lines(path: PathLike) -> list[tuple[str, str]]:
    """The lines that hold anything, each with its place. A quoted name may run over a line's end."""
    lines, number = [], 1
    for line in _LINE.findall(read_text(path)):
        if not _is_blank(line) and not (number == 1 and re.fullmatch(r"sep=.", line)):
            lines.append((f"{path}, line {number}", line))
        number += 1 + line.count("\n")
    if not lines:
        raise InputError(f"{path} is empty: it names no itemset.")
    return lines


def _is_blank(line: str) -> bool:
    return bool(re.fullmatch(r'[,;\s]*+(?>""(?:[,;\s]++|$))*+', tidy(line)))


def read_each(vocabulary: Vocabulary, entries: list[tuple[str, Any]], read: Callable[[Any], T]) -> list[T]:
    """Read every entry. Several slips are told at once, so that a long file takes few rounds to mend."""
    found, faults = list[T](), list[str]()
    for at, (place, entry) in enumerate(entries):
        try:
            found.append(read(entry))
        except InputError as error:
            if len(faults) == _MOST_FAULTS:
                faults.append("There are more mistakes after these.")
                break
            if not faults:
                vocabulary.foresee(_likely_names(entries[at + 1 :]))
            faults.append(f"{place}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    return found


def _likely_names(entries: list[tuple[str, Any]]) -> Iterator[str]:
    for _, entry in entries:
        if isinstance(entry, str):
            yield from _BETWEEN_NAMES.split(entry)
        elif isinstance(entry, Collection):
            yield from (name for name in entry if isinstance(name, str))


def named_items(vocabulary: Vocabulary, names: Any) -> Itemset:
    if not isinstance(names, Iterable):
        raise InputError(f"An itemset is a list of names, not {names!r:.60}.")
    items = frozenset(vocabulary.find(spell(name)) for name in names)
    if not items:
        raise InputError("An itemset needs at least one item.")
    return items


def itemset_readings(vocabulary: Vocabulary, line: str) -> dict[Itemset, list[str]]:
    """Each itemset that a tidy line could mean, with the names that it is read from."""
    bare = re.sub(QUOTED, "q", line)
    marks = [mark for mark in _SEPARATORS if mark in bare]
    readings: dict[Itemset, list[str]] = {}
    is_item = bare == line and bool(vocabulary.matches(line))
    if is_item or (not marks and vocabulary.matches(line) and not line.startswith('"')):
        readings[frozenset([vocabulary.find(line)])] = [line]
    for mark in marks or ([] if readings else [" "]):
        names = _cells(line, mark)
        if not names or any(len(vocabulary.matches(name)) != 1 for name in names):
            continue
        readings[named_items(vocabulary, names)] = names
        if bare == line:  # Quotes say where each name ends.
            readings |= _with_longer_name(vocabulary, names, mark)
    if not readings and _is_in_braces(line):
        return itemset_readings(vocabulary, tidy(line[1:-1]))
    return readings


def _is_in_braces(line: str) -> bool:
    """As messages show an itemset."""
    return line.startswith("{") and line.endswith("}") and not line.startswith("{{")


def parse_line(vocabulary: Vocabulary, line: str) -> Itemset:
    line = tidy(line)
    readings = itemset_readings(vocabulary, line)
    if len(readings) == 1:
        return next(iter(readings))
    if readings:
        first, second, *_ = readings.values()
        raise InputError(
            f"{quoted(line)} has two readings: {{{listed(first)}}} or {{{listed(second)}}}. "
            "Put each name in double quotes."
        )
    if _is_in_braces(line):
        return parse_line(vocabulary, line[1:-1])
    _refuse(vocabulary, line, [mark for mark in _SEPARATORS if mark in re.sub(QUOTED, "q", line)])


def _cells(line: str, mark: str) -> list[str] | None:
    """None if a quote is not closed."""
    if '"' not in line:
        cells = line.split(mark if mark != " " else None)
    else:
        tight = line if mark == " " else re.sub(f"({QUOTED}) +(?={mark})", r"\1", line)
        try:
            cells = next(csv.reader([tight], delimiter=mark, skipinitialspace=True, strict=True))
        except csv.Error:
            return None
    return [cell for cell in cells if tidy(cell)]


def _with_longer_name(vocabulary: Vocabulary, names: list[str], mark: str) -> dict[Itemset, list[str]]:
    """Another reading, if some neighbours together are one item's name, as `ice` and `cream` may be."""
    for start in range(len(names)):
        for stop in range(start + 2, min(len(names), start + _MOST_PARTS_OF_A_NAME) + 1):
            if len(vocabulary.matches(joined := mark.join(names[start:stop]))) == 1:
                other = [*names[:start], joined, *names[stop:]]
                return {named_items(vocabulary, other): other}
    return {}


def _refuse(vocabulary: Vocabulary, line: str, marks: list[str]) -> NoReturn:
    """Say why a line has no reading. Only now are the nearest names sought, which is slow."""
    if len(marks) > 1:
        used = " and ".join(f"{separator_name(mark)}s" for mark in marks)
        raise InputError(f"{quoted(line)} mixes separators: {used}. Use one, or quote the names.")
    if (names := _cells(line, marks[0] if marks else " ")) is None:
        raise InputError(f"A quote is not closed in {quoted(line)}.")
    spellings = chain(vocabulary.names, (text for text, _ in vocabulary.aliases))
    if marks or " " not in line or '"' in line or not any(" " in name for name in spellings):
        named_items(vocabulary, names)  # Raises, at the first name that is no item's.
    hint = f"Nearest: {listed(near)}. " if (near := vocabulary.nearest(line)) else ""
    raise InputError(
        f"{quoted(line)} is neither an item nor a list of items. {hint}"
        "Put commas between names that have spaces."
    )
