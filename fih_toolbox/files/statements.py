"""Rules, links and families as people type them. A line that is a valid itemset is never anything else."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.families import Families
from fih_toolbox.files.io.atomic import PathLike
from fih_toolbox.files.secrets import (
    QUOTED,
    itemset_readings,
    named_items,
    parse_line,
    placed,
    read_each,
    scenario_parts,
)
from fih_toolbox.files.vocabulary import Vocabulary, fold, tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted
from fih_toolbox.model.statements import (
    EACH_OTHER_ITEM,
    SIGNS,
    Kind,
    Pattern,
    Statement,
    Term,
    members_of,
    pattern_of,
)
from fih_toolbox.model.transactions import Transactions

_SIGN = re.compile(r"==>|=>|--?>|→|~")
# A quoted name, which may touch a sign, or a family's name in brackets. Nothing in either is special.
_WHOLE = re.compile(r'(?<![^\s,;{>~→])"(?>[^"]|"")*+"(?![^\s,;}=~→-])|\[[^\[\]]*+\]')
_SPMF_FIGURES = re.compile(r"\s#SUP:\s*\d+(?:\s+#[A-Z]+:\s*\S+)*$")
_MOST_SIGNS = 8


def resolve_secrets(dataset: Dataset, given: PathLike | Iterable[Any], families: Families) -> list[Statement]:
    """The distinct secrets, in order, of a file or of a list of typed lines and itemsets of names."""
    reader, entries = _Reader(dataset.reading.vocabulary, families), placed(given, "Secret")
    found = read_each(dataset.reading.vocabulary, entries, reader.read)
    return list(
        dict.fromkeys(replace(one, place=place) for (place, _), one in zip(entries, found, strict=True))
    )


def parse_secret(dataset: Dataset, line: str, families: Families) -> Statement:
    """One typed line."""
    return replace(_Reader(dataset.reading.vocabulary, families).read(line), place="The secrets")


def read_scenarios(
    dataset: Dataset, path: PathLike, families: Families | None = None
) -> list[list[Statement]]:
    """A run a line, with its secrets separated by semicolons."""
    reader, lines = _Reader(dataset.reading.vocabulary, families or {}), placed(path, "Scenario")
    found = read_each(
        dataset.reading.vocabulary, lines, lambda line: dict.fromkeys(map(reader.read, scenario_parts(line)))
    )
    return [[replace(one, place=place) for one in run] for (place, _), run in zip(lines, found, strict=True)]


def with_items_renamed(line: str, rename: Callable[[str], str]) -> str:
    """`line` is from `write_statement`. `rename` is asked of each item that it names."""
    parts, end = [], 0
    for cell in re.finditer(r"(.+?)(, | -> | ~ |$)", _masked(line), re.DOTALL):
        text, end = line[end : cell.end(1)], cell.end()
        if text.startswith('"'):
            text = _as_typed(rename(text[1:-1].replace('""', '"')))
        elif "*" not in text and not text.startswith("["):
            text = _as_typed(rename(text))
        parts += [text, cell[2]]
    return "".join(parts)


def _as_typed(name: str) -> str:
    is_bare = not re.search(r'[,;\t"*\[\]{}~→>\r\n]|#SUP|^sep=', name)
    return name if is_bare else _in_quotes(name)


def _in_quotes(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def write_statement(data: Transactions, statement: Statement) -> str:
    """A line that reads back as this secret."""

    def written(term: Term) -> str:
        return term.written or _as_typed(term.name(data))

    left, right = (", ".join(map(written, side)) for side in statement.sides)
    line = left if statement.kind == Kind.ITEMSET else f"{left} {SIGNS[statement.kind]} {right}"
    if (
        line in data.names
        and statement.kind != Kind.ITEMSET
        and not any(term.written for term in statement.left)
    ):
        first = written(statement.left[0])  # Or the whole line would read back as that one item.
        return _in_quotes(statement.left[0].name(data)) + line[len(first) :]
    return line


def _masked(text: str) -> str:
    """The same length, with each quoted or bracketed name blotted out."""
    return _WHOLE.sub(lambda found: "_" * len(found[0]), text)


class _Reader:
    def __init__(self, vocabulary: Vocabulary, families: Families) -> None:
        self._vocabulary, self._families = vocabulary, families

    def read(self, entry: Any) -> Statement:
        if isinstance(entry, Statement):
            return entry
        if not isinstance(entry, str):
            return Statement(Kind.ITEMSET, pattern_of(sorted(named_items(self._vocabulary, entry))))
        line = tidy(entry)
        if not _SIGN.search(_masked(line)) or itemset_readings(self._vocabulary, line):
            return _checked(Statement(Kind.ITEMSET, self._side(line)))
        line, readings, faults = _SPMF_FIGURES.sub("", line), set[Statement](), list[InputError]()
        for read in self._ways_to_split(line):
            if isinstance(read, InputError):
                faults.append(read)
            else:
                readings.add(read)
        if len(readings) > 1:
            raise InputError(f"{quoted(line)} has two readings. Put each name in double quotes.")
        if readings:
            return _checked(readings.pop())
        if len(faults) > 2:
            raise InputError(f"{quoted(line)} has several arrows or ~ signs. Write one secret on each line.")
        raise faults[0]

    def _ways_to_split(self, line: str) -> Iterator[Statement | InputError]:
        """At each sign, and then not at all, since a sign may be part of a name."""
        for sign in list(_SIGN.finditer(_masked(line)))[:_MOST_SIGNS]:
            kind = Kind.LINK if sign[0] == "~" else Kind.RULE
            left, right = (tidy(side).strip(",;") for side in (line[: sign.start()], line[sign.end() :]))
            try:
                if not left or not right:
                    raise InputError(f"A {kind} needs an item on each side of {sign[0]}.")
                yield Statement(kind, self._side(left), self._side(right))
            except InputError as error:
                yield error
        if re.search(r"[*\[]|^\{", line):
            try:
                yield Statement(Kind.ITEMSET, self._side(line))
                return
            except InputError:
                pass
        yield InputError(f"{quoted(line)} is not a list of items.")

    def _side(self, text: str) -> Pattern:
        text = tidy(text)
        bare = re.sub(QUOTED, "q", text)
        if ("*" not in bare and "[" not in bare) or itemset_readings(self._vocabulary, text):
            return pattern_of(sorted(parse_line(self._vocabulary, text)))
        if text.startswith("{") and text.endswith("}") and not text.startswith("{{"):
            return self._side(text[1:-1])
        masked = _masked(text)
        marks = {mark for mark in ",;\t" if mark in masked}
        if len(marks) > 1:
            raise InputError(f"{quoted(text)} mixes separators. Use one, or quote the names.")
        cells = re.finditer(f"[^{marks.pop()}]+" if marks else r"\S+", masked)
        parts = [text[cell.start() : cell.end()] for cell in cells if tidy(cell[0])]
        if re.search("[,;\t]", masked) or len(parts) == 1:
            return self._terms(parts)
        # Spaces separate only where the whole is not one wildcard.
        try:
            apart = self._terms(parts)
        except InputError:
            if masked.split() == ["_" * len(part) for part in parts]:
                raise
            return self._terms([text])
        with contextlib.suppress(InputError):
            apart = () if self._terms([text]) else apart
        if not apart:
            raise InputError(f"{quoted(text)} could be one wildcard or a list. Put commas between the items.")
        return apart

    def _terms(self, parts: list[str]) -> Pattern:
        terms = [self._term(tidy(part)) for part in parts]
        if terms.count(EACH_OTHER_ITEM) > 1:
            raise InputError("A secret can have only one lone *.")
        return tuple(sorted({term.members: term for term in terms}.values()))

    def _term(self, text: str) -> Term:
        vocabulary = self._vocabulary
        if re.fullmatch(QUOTED, text):
            return Term((vocabulary.find(text[1:-1].replace('""', '"')),))
        if vocabulary.matches(text):
            return Term((vocabulary.find(text),))
        if text.startswith("[") and text.endswith("]"):
            return self._family(tidy(text[1:-1]))
        if "*" not in text:
            return Term((vocabulary.find(text),))
        if not text.strip("*"):
            return EACH_OTHER_ITEM
        if members := vocabulary.like(text):
            return Term(members, text)
        near = vocabulary.nearest(text.replace("*", ""))
        raise InputError(f"No item matches {quoted(text)}." + (f" Nearest: {listed(near)}." if near else ""))

    def _family(self, wanted: str) -> Term:
        names = [name for name in self._families if name == wanted]
        names = names or [name for name in self._families if fold(name) == fold(wanted)]
        if len(names) != 1:
            known = listed(names or self._families)
            hint = f"Choose from {known}." if known else "No families were given."
            raise InputError(f"There is no family {quoted(wanted)}. {hint}", option="families")
        if not self._families[names[0]]:
            raise InputError(f"No item of the family {quoted(wanted)} is in the data.", option="families")
        return Term(self._families[names[0]], f"[{names[0]}]")


def _checked(statement: Statement) -> Statement:
    if statement.terms.count(EACH_OTHER_ITEM) > 1:
        raise InputError("A secret can have only one lone *.")
    if statement.terms == (EACH_OTHER_ITEM,):
        raise InputError("A lone * needs an item or a family beside it.")
    if set(members_of(statement.left)) & set(members_of(statement.right)):
        raise InputError(f"The sides of a {statement.kind} must not have an item in common.")
    return statement
