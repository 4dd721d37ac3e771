"""The cells of a source, whatever held them."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.vocabulary import SPACES, tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.sets import Array, Sets, offsets_of

BLANK = 0


@dataclass(frozen=True, eq=False)
class Grid:
    """Record `r` is the cells `offsets[r]:offsets[r + 1]`, and cell `c` reads `texts[codes[c]]`.

    The texts are tidy and distinct, and the first is empty.
    """

    offsets: Array
    codes: Array
    texts: pa.Array

    @staticmethod
    def of_values(lengths: Sequence[int], values: Sequence[Any]) -> "Grid":
        """From Python values, laid end to end."""
        codes, spellings = spell_all(values)
        (new_codes,), texts = unify([spellings])
        return Grid(offsets_of(np.array(lengths, np.int64)), new_codes[codes], texts)

    @staticmethod
    def of_columns(columns: Sequence[tuple[Array, pa.Array]]) -> "Grid":
        """From each column's codes and spellings."""
        new_codes, texts = unify([spellings for _, spellings in columns])
        cells = np.stack([new[codes] for new, (codes, _) in zip(new_codes, columns, strict=True)], axis=1)
        return Grid(np.arange(len(cells) + 1, dtype=np.int64) * len(columns), cells.ravel(), texts)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def records(self) -> Sets:
        """A view for arithmetic over records. Unlike true sets, they are unsorted and have repeats."""
        return Sets(self.offsets, self.codes)

    @cached_property
    def filled(self) -> Array:
        """How many cells of each record are not blank."""
        blanks = self.record_of(np.flatnonzero(self.codes == BLANK))
        return (np.diff(self.offsets) - np.bincount(blanks, minlength=len(self))).astype(np.int32)

    def record_of(self, cells: Array) -> Array:
        return np.searchsorted(self.offsets, cells, "right") - 1

    def column(self, records: Array, column: int) -> Array:
        return self.codes[self.offsets[records] + column]

    def spell(self, codes: Array) -> list[str]:
        return arrow.take(self.texts, codes).to_pylist()

    def rows(self, start: int, stop: int) -> list[list[str]]:
        bounds = self.offsets[start : stop + 1].tolist()
        if len(bounds) < 2:
            return []
        cells = self.spell(self.codes[bounds[0] : bounds[-1]])
        return [cells[a - bounds[0] : b - bounds[0]] for a, b in pairwise(bounds)]


def unify(parts: Sequence[pa.Array]) -> tuple[list[Array], pa.Array]:
    """Tidy several lists of spellings and merge them. Returns each list's new codes, and the texts."""
    spellings = pc.utf8_trim(pa.concat_arrays([arrow.strings([""]), *parts]), SPACES)
    codes, texts = arrow.encode(spellings)
    foreign = pc.invert(pc.string_is_ascii(texts))
    if foreign.true_count:  # Arrow's own normalization does not compose in every supported version.
        composed = arrow.strings(map(tidy, texts.filter(foreign).to_pylist()))
        merged, texts = arrow.encode(pc.replace_with_mask(texts, foreign, composed))
        codes = merged[codes]
    return np.split(codes[1:], np.cumsum([len(part) for part in parts[:-1]], dtype=np.int64)), texts


def spell_all(values: Sequence[Any]) -> tuple[Array, pa.Array]:
    """Each Python value's number, and the text for each number."""
    # True equals 1, but is spelled differently.
    keys = values if set(map(type, values)) <= {str, int, float} else [spell(value) for value in values]
    numbers = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    codes = np.fromiter(map(numbers.__getitem__, keys), np.int32, len(keys))
    return codes, arrow.strings(map(spell, numbers))


def spell(value: Any) -> str:
    """A typed cell as text. Spreadsheets and DataFrames hold the code 42 as 42.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | tuple | set | frozenset | dict | np.ndarray):
        raise InputError(f"An item must be text or a number, not the {type(value).__name__} {value!r:.60}.")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
