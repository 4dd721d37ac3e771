"""Working out what parts the cells of a text file."""

import re
import statistics

from fih_toolbox.files.options import BASKETS_SUFFIXES, separator_name
from fih_toolbox.model.errors import AmbiguityError, Remedy

MARKS = "\t;,|"
_SAMPLE_BYTES, _SAMPLE_LINES = 65_536, 500
#: A quoted cell. A long one may run to the end of the sample.
_QUOTED = re.compile(r'(?<![^\s,;|])"(?>[^"]|"")*+(?:"(?![^\s,;|])|(?<=.{2000})\Z)', re.DOTALL)
_LIST = re.compile(
    r"(?m)(?:^|(?<=[\t;|]))(?:\{[^{}\n]*\}|\[[^\n]*\]|c?\([^()\n]*,[^()\n]*\))(?= *(?:\r?$|[\t;|]))"
)
_COMMENT = re.compile(r"(?:[#%]+|//+) ")
_LABELLED = re.compile(r"([^:,;|\t]+)(?:: |(?<=\d):)[^:]*")
_NUMBERS = re.compile(r"[\d\s]*")


def find_separator(text: bytes, name: str, suffix: str) -> str:
    if hint := re.match(rb'"?sep=([,;|\t])', text):  # Excel's way to say it.
        return hint[1].decode()
    firsts = [at for mark in MARKS if (at := text.find(mark.encode())) >= 0]
    if not firsts and suffix in BASKETS_SUFFIXES and not text.startswith((b"{", b"[")):
        return " "
    lines = _sample(text, 0)
    if firsts and min(firsts) > sum(map(len, lines)):  # Many single items come first.
        lines += _sample(text, text.rfind(b"\n", 0, min(firsts)) + 1)

    lists = [_LIST.sub("list", line) for line in lines]
    if sum(one != line for one, line in zip(lists, lines, strict=True)) > len(lines) / 2:
        # The marks inside a list separate no cells. A list alone on its line needs a mark that is not there.
        marks = [mark for mark in MARKS if sum(mark in line for line in lists) > len(lines) / 2]
        return next(iter(marks or [mark for mark in MARKS if mark.encode() not in text]), "\t")
    if _are_labelled(lines):
        return ":"

    counts = {mark: [line.count(mark) for line in lines] for mark in MARKS}
    used = {mark: sum(map(bool, each)) for mark, each in counts.items()}
    marks = sorted((mark for mark in MARKS if used[mark]), key=lambda mark: -used[mark])
    if not marks:
        return " " if suffix not in (".csv", ".tsv") or _are_words_items(lines) else ","
    if marks == ["\t"] and _NUMBERS.fullmatch("".join(lines)) and any(" " in line.strip() for line in lines):
        return " "
    if used[marks[0]] < len(lines) / 5 and _are_words_items([x for x in lines if marks[0] not in x]):
        return " "  # The mark is only in a title or a comment.
    rivals = [mark for mark in marks if used[mark] >= used[marks[0]] / 2]
    # Equal rows show the separator. Decimal commas may be as regular, but not in the header.
    steady = [mark for mark in rivals if _is_steady(counts[mark])]
    steady = [mark for mark in steady if counts[mark][0]] or steady
    rivals = steady or rivals
    if len(rivals) > 1 and "\t" not in rivals:
        choices = [separator_name(mark) for mark in rivals]
        raise AmbiguityError(
            f"{name}: the separator could be {' or '.join(choices)}.",
            *(Remedy(f"If the cells are separated by {name}s", {"separator": name}) for name in choices),
            choices=choices,
        )
    return "\t" if "\t" in rivals else rivals[0]


def _sample(text: bytes, start: int) -> list[str]:
    """The first lines that hold anything, with each quoted cell made a plain word."""
    sample = text[start : start + _SAMPLE_BYTES].decode(errors="ignore")
    if '"' in sample:
        sample = _QUOTED.sub(lambda cell: f"q{hash(cell[0])}", sample)
    lines = [line.strip(" ") for line in sample.splitlines()[:_SAMPLE_LINES] if line.strip()]
    return [line for line in lines if not _COMMENT.match(line)] or lines


def _are_labelled(lines: list[str]) -> bool:
    """Whether each line is a basket after a label of its own, as in `T1: tea, jam`."""
    if len(lines) < 3 or not _LABELLED.fullmatch(lines[-1]):
        return False
    if not any(re.search(r"\S[, ]", line.partition(":")[2]) for line in lines):
        return False
    return len({match[1] for line in lines if (match := _LABELLED.fullmatch(line))}) >= 0.9 * len(lines)


def _is_steady(counts: list[int]) -> bool:
    usual = statistics.mode(counts)
    under_title = len(counts) - counts.index(usual)
    return usual > 0 and under_title >= len(counts) / 2 and counts.count(usual) >= 0.9 * under_title


def _are_words_items(lines: list[str]) -> bool:
    """Whether the lines are baskets of words, and not one name each. Words in baskets recombine."""
    distinct = set(lines)
    if not any(" " in line for line in distinct):
        return False
    if sum(bool(_NUMBERS.fullmatch(line)) for line in lines) > 0.8 * len(lines):
        return True
    words = [word for line in distinct for word in line.split()]
    return len(set(words)) <= len(words) / 2
