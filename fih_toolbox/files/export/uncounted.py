"""The rows of a source that are in no transaction. They leave only if they can give nothing away."""

import re
from typing import NamedTuple

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import is_numbered
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.model.sets import Array, ascending

_WORD = re.compile(r"[^\s,;:|{}\[\]()\"'#%]+")
_LONGEST_NAME_WORDS = 8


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


def withheld_records(dataset: Dataset, edits: GridEdits) -> Withheld:
    """All but the data, the header, declarations, blank lines, and titles and comments that name no item."""
    runs, grid, header = dataset.reading.runs, dataset.source.grid, edits.header
    is_other = np.ones(len(grid), bool)
    is_other[runs.counted_records()] = False
    others = np.flatnonzero(is_other)
    cells = grid.records.take(others)
    is_blank = cells.sums(cells.items != BLANK) == 0
    is_declared, is_header = np.isin(others, runs.declarations), others == header - 1
    if edits.columns is not None:  # Only a row of the table's own width can lose columns.
        stays = is_header | (is_declared & (cells.lengths > max(edits.columns)))
        return Withheld(others[~stays], others[~stays & ~is_blank])

    stays = is_blank | is_declared | is_header
    is_prose = ((others < header - 1) | np.isin(others, runs.remarks)) & ~stays
    for at in np.flatnonzero(is_prose).tolist():
        texts = grid.spell(cells[at])
        stays[at] = not any(names_an_item(dataset, text) for text in (*texts, " ".join(texts)))
    if (
        dataset.layout == "baskets"
        and is_header.any()
        and _is_a_basket(dataset, grid.rows(header - 1, header)[0])
    ):
        stays &= ~is_header
    filled = others[~stays & ~is_blank]
    return Withheld(np.append(others[~stays], _doubled_blanks(others[is_blank], edits.dropped)), filled)


def _is_a_basket(dataset: Dataset, heading: list[str]) -> bool:
    if dataset.reading.runs.other_columns or dataset.options.item or is_numbered(heading, bare=True):
        return False
    return any(dataset.reading.vocabulary.matches(cell) for cell in heading)


def _doubled_blanks(blanks: Array, dropped: Array) -> Array:
    """Where blank lines stand between transactions, two in a row would show that one has gone."""
    gone_before = np.searchsorted(dropped, blanks)
    steps, gone_between = np.diff(blanks, prepend=-1), np.diff(gone_before, prepend=0)
    return ascending(blanks[(gone_between > 0) & (steps == gone_between + 1)])
