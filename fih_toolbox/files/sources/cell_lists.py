"""A whole basket in one cell: `a, b`, `a|b`, `{a,b}`, `['a', 'b']` or R's `c("a", "b")`."""

import ast
import json
import re
import warnings
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.decoding import UNUSED
from fih_toolbox.files.vocabulary import tidy

# Python and Arrow both read these patterns.
#: Text in either kind of quotes, with backslashes as escapes.
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_OPENING = r"frozenset\(\{|c?\(|\[|\{"
#: A list in brackets. Those of `[new] tea, jam [large]` belong to the names.
BRACKETED = rf"(?s)^({_OPENING})((?:{QUOTED}|[^()\[\]{{}}]|\([^()]*\)|\[[^\[\]]*\])*)(\}}\)|[)\]}}])$"
_EMPTY = ("character(0)", "set()", "frozenset()")
_EMPTIED = {"c(": "character(0)", "frozenset({": "frozenset()"}


def pieces(cells: pa.Array, separator: str) -> pa.Array:
    """Each cell's pieces as they are written, with their spaces and quotes."""
    is_bracketed = arrow.starts_with_any(cells, "[{(cfs")
    if is_bracketed.any():
        cells = pc.if_else(pc.is_in(cells, arrow.strings(_EMPTY)), arrow.scalar(""), cells)
        cells = _where(arrow.from_mask(is_bracketed), cells, BRACKETED, r"\2")
    has_quotes = pc.or_(pc.match_substring(cells, "'"), pc.match_substring(cells, '"'))
    if not has_quotes.true_count:
        return pc.split_pattern(cells, separator)
    # Separators inside quotes are set apart from the others.
    end, mark = UNUSED.decode(), re.escape(separator)
    ended = pc.binary_join_element_wise(cells, arrow.scalar(separator), arrow.scalar(""))
    # In sparse ARFF, a number stands before each value.
    before, spaces = ("", "") if separator == " " else (r"\s*(?:\d+\s+)?", r"\s*")
    marked = pc.replace_substring_regex(
        ended, rf"({before}(?:{QUOTED}){spaces}|[^{mark}]*){mark}", rf"\1{end}"
    )
    return pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), end)


def _where(mask: pa.Array, texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_with_mask(
        texts, mask, pc.replace_substring_regex(texts.filter(mask), pattern, replacement)
    )


def name_in(piece: str) -> str:
    """The item that a piece spells. Python's, JSON's and R's words for a gap spell none."""
    text = piece.strip()
    if text[:1] in ("'", '"') and re.fullmatch(QUOTED, text):
        for read in (json.loads, ast.literal_eval) if "\\" in text else ():
            with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
                return tidy(read(text))
        return tidy(text[1:-1])
    return "" if text in ("None", "null", "nan") else tidy(text)


def with_pieces(cell: str, old: list[str], stays: list[bool], separator: str) -> str:
    """The cell with only some of its `old` pieces, as its writer would have written those."""
    bracketed = re.match(BRACKETED, cell)
    left, right = (bracketed[1], bracketed[3]) if bracketed else ("", "")
    kept = [piece for piece, is_kept in zip(old, stays, strict=True) if is_kept]
    if kept:  # The spaces at the two ends belong to the list, and not to the pieces that stood there.
        kept[0] = old[0][: len(old[0]) - len(old[0].lstrip())] + kept[0].lstrip()
        kept[-1] = kept[-1].rstrip() + old[-1][len(old[-1].rstrip()) :]
    is_quoted = any(piece.lstrip().startswith(("'", '"')) for piece in old)
    if is_quoted and len(kept) == 1 and left == "(":
        kept.append("")  # Python's tuple of one.
    if is_quoted and len(kept) == 1 and left == "c(":
        return name_in(kept[0])
    if is_quoted and not kept and left in _EMPTIED:
        return _EMPTIED[left]
    return left + separator.join(kept) + right


def with_more_pieces(
    cell: str, old: list[str], stays: list[bool], new: list[tuple[int, str]], model: str, separator: str
) -> tuple[str, list[str], list[bool]]:
    """The arguments of `with_pieces`, with each new piece before some old one, and written as in `model`."""
    usual = pieces(arrow.strings([model]), separator)[0].as_py()
    first, later, last = usual[0], usual[min(1, len(usual) - 1)], usual[-1]
    marked = [(place, 1, piece) for place, piece in enumerate(old) if stays[place] and piece.strip()]
    merged = sorted([*marked, *((place, 0, piece) for place, piece in new)], key=lambda one: one[:2])
    cores = [piece.strip() for _, _, piece in merged]
    if model.startswith("c("):  # R writes a vector of one with neither brackets nor quotes.
        cores = [
            core if re.fullmatch(QUOTED, core) else json.dumps(core, ensure_ascii=False) for core in cores
        ]
    lead, trail = later[: len(later) - len(later.lstrip())], first[len(first.rstrip()) :]
    spaced = [lead + core + trail for core in cores]
    spaced[0] = first[: len(first) - len(first.lstrip())] + spaced[0].lstrip()
    spaced[-1] = spaced[-1].rstrip() + last[len(last.rstrip()) :]
    if not last.strip() and len(usual) > 1:  # Each list ends in a separator.
        spaced.append("")
    return cell if re.match(BRACKETED, cell) else model, spaced, [True] * len(spaced)
