"""The rows of a source that are in no transaction. They leave only if they can give nothing away."""

import re
from typing import NamedTuple

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import is_numbered
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.edits import Edits

_WORD = re.compile(r"[^\s,;:|{}\[\]()\"'#%]+")
_LONGEST_NAME_WORDS = 8
_COUNT = re.compile(r"(?<![\d.])\d+(?:[,.']\d{3})*(?!\.?\d)")
#: A smaller number in a title is more likely a day or a till.
_TELLING_COUNT = 32
_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*%[^\r\n]*\r?\n?")
_QUOTES = " \r\n'\""


class Withheld(NamedTuple):
    records: Array
    #: Those among them that are not blank, which the user is told of.
    filled: Array


def names_an_item(dataset: Dataset, text: str, numbers_too: bool = True) -> bool:
    """Whether the text, or some of its words in a row, name an item."""
    words = [word.strip(".!?") for word in _WORD.findall(text)]
    phrases = {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_NAME_WORDS + 1)
    }
    matches = dataset.reading.vocabulary.matches
    return any(matches(phrase) for phrase in {text, *phrases} if numbers_too or not phrase.isdigit())


class Prose:
    """Judges titles and comments, which nobody has counted."""

    def __init__(self, dataset: Dataset, edits: Edits) -> None:
        self._dataset, counts = dataset, []
        if len(edits.changed_rows):
            counts += [
                dataset.transactions.occurrences,
                int(np.count_nonzero(dataset.reading.runs.entries.items)),
            ]
        if len(edits.left_out):
            counts.append(len(dataset))
        self._stale = {str(count) for count in counts if count >= _TELLING_COUNT}

    def tells(self, text: str) -> bool:
        """Whether it names an item, is a row that was put aside, or gives a count that the edits change."""
        numbers = {re.sub(r"\D", "", number) for number in _COUNT.findall(text)}
        return bool(numbers & self._stale) or names_an_item(self._dataset, text) or self._is_a_row(text)

    def _is_a_row(self, text: str) -> bool:
        columns, values = self._dataset.columns, text.lstrip("%# \t").split(",")
        if self._dataset.source.is_sparse or len(values) != len(columns):
            return values[0].startswith("{")
        items = (f"{column}={value.strip(_QUOTES)}" for column, value in zip(columns, values, strict=True))
        return 2 * sum(bool(self._dataset.reading.vocabulary.matches(item)) for item in items) > len(columns)

    def cleaned(self, head: bytes) -> bytes:
        """An ARFF header without the comments that tell."""
        return _COMMENT_LINE.sub(lambda line: b"" if self.tells(line[0].decode()) else line[0], head)


def withheld_records(dataset: Dataset, edits: GridEdits, prose: Prose) -> Withheld:
    """All but the data, the header, declarations, blank lines, and titles and comments that tell nothing."""
    runs, grid, header = dataset.reading.runs, dataset.source.grid, edits.header
    is_other = np.ones(len(grid), bool)
    is_other[runs.counted_records()] = False
    others = np.flatnonzero(is_other)
    cells = grid.records.take(others)
    is_blank = cells.sums(cells.items != BLANK) == 0
    is_declared, is_header = np.isin(others, runs.declarations), others == header - 1
    if edits.columns is not None:  # Only a row of the table's own width can lose columns.
        stays = (is_header | is_declared) & (cells.lengths > max(edits.columns))
        return Withheld(others[~stays], others[~stays & ~is_blank])

    stays = is_blank | is_declared | is_header
    is_prose = ((others < header - 1) | np.isin(others, runs.remarks)) & ~stays
    for at in np.flatnonzero(is_prose).tolist():
        texts = grid.spell(cells[at])
        stays[at] = not any(map(prose.tells, (*texts, " ".join(texts), ",".join(texts))))
    if isinstance(source := dataset.source, TextSource) and source.missing:  # ARFF's comments read as blanks.
        lines = (bytes(line) for _, block in source.lines(others[is_blank]) for line in block)
        tells = np.array([prose.tells(line.decode()) for line in lines], bool)
        stays[is_blank] &= ~tells
        is_blank[is_blank] = ~tells
    if (
        dataset.layout == "baskets"
        and is_header.any()
        and _is_a_basket_or_sizes(dataset, grid.rows(header - 1, header)[0])
    ):
        stays &= ~is_header
    filled = others[~stays & ~is_blank]
    return Withheld(np.append(others[~stays], _doubled_blanks(others[is_blank], edits.dropped)), filled)


def _is_a_basket_or_sizes(dataset: Dataset, heading: list[str]) -> bool:
    """The original's numbers of rows and items would show how many have gone."""
    if dataset.reading.runs.other_columns or dataset.options.item or is_numbered(heading, bare=True):
        return False
    return "".join(heading).isdecimal() or any(map(dataset.reading.vocabulary.matches, heading))


def _doubled_blanks(blanks: Array, dropped: Array) -> Array:
    """Where blank lines stand between transactions, two in a row would show that one has gone."""
    gone_before = np.searchsorted(dropped, blanks)
    steps, gone_between = np.diff(blanks, prepend=-1), np.diff(gone_before, prepend=0)
    return ascending(blanks[(gone_between > 0) & (steps == gone_between + 1)])
