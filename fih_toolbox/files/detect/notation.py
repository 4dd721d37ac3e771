"""The rules that keep other notations from passing for the names of items."""

import re
from collections import Counter
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.first_rows import MANY_ROWS, NEARLY_ALL, Row, extent
from fih_toolbox.files.detect.headings import are_moments
from fih_toolbox.files.detect.lists import split_cells
from fih_toolbox.files.detect.look import Look
from fih_toolbox.files.io import arrow
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import quoted

_AMOUNT = r"\d+(?:\.\d+)?"
#: By its mark, each way to write a quantity beside an item. Python and Arrow both read these patterns.
QUANTITIES = {
    "=": rf"\s*=\s*{_AMOUNT}$",
    ":": rf"\s*:\s*{_AMOUNT}$",
    "()": rf"\s*\(x?{_AMOUNT}x?\)$",
    "x": rf"^{_AMOUNT}\s*[x×*]\s+|\s+[x×]\s*{_AMOUNT}$|\s*\*\s*{_AMOUNT}$",
}
_NUMBERS = r"-?[\d.]+(?:[ ,]-?[\d.]+)*"
_TIME = re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d:[0-5]\d(?![\d:]| \d+(?: |$))")
_UTILITIES = "items with utilities"
#: Formats for another job than itemsets, by what a line of each looks like.
_OTHER_JOBS = {
    _UTILITIES: re.compile(rf"[^:]+: ?-?[\d.]+ ?: ?{_NUMBERS}(?::.*)?"),
    "sequences": re.compile(r".*\s-1(?:\s+-2.*)?|.*\s-1\s.*-2|<\s*[({].*[)}]\s*>"),
    "items with probabilities": re.compile(r"(?:\S+ ?[(\[](?:0?\.\d+|[01](?:\.0*)?)[)\]][ ,;]*)+"),
    "transactions with timestamps": re.compile(r"\d+(?: \d+)* ?\| ?\d+"),
    "frequent itemsets with their supports": re.compile(
        r".*#(?:SUP|UTIL): ?\d.*|\d+(?: \d+)* \(\d+(\.\d+)?\)"
    ),
    "labelled features, as LIBSVM has them": re.compile(r"[-+]?[\d.,]+(?: \d+:[-+\d.eE]+)+"),
    "items that are each followed by a quantity": re.compile(
        r"(?>[^\W\d][^,;\t]*[,;\t] ?[\d.]++[,;\t ]*+)++"
    ),
    "flags with no separator between them": re.compile(r"[01]{6,}"),
    "rules": re.compile(r".+ (?:==>|=>|<-) .+"),
}
#: In rows of one length, these are only columns.
_LIKE_TABLES = ("transactions with timestamps", "items that are each followed by a quantity")
_LINES_LOOKED_AT, _ROWS_LOOKED_AT, _LONGEST_LINE = 30, 300, 5_000
#: The share of occurrences from which a notation is the file's, and not a few names'.
_MANY_NAMES = 0.1
_BRACKETS = (("[", "]"), ("{", "}"), ("(", ")"))
_MARK = re.compile(r"[^\w\s]|\d ?x | x ?\d")
_EDGE = re.compile(r"""^(?:[\[{(]|c\()|[\]})]$|^'.*'$|^['"].*['"]:""")


def other_job(look: Look) -> list[Remedy]:
    """Refuse SPMF's other formats, and lists of results, by name."""
    separator = look.source.settled.get("separator")
    rows = [row for _, row in look.numbered[:_LINES_LOOKED_AT]]
    if not separator or not rows or (look.is_plain and separator == " " and len(rows[0]) > 1):
        return []
    lines = [separator.join(row).strip() for row in rows]
    is_ragged = len({len(re.findall(r"[^\s,;|]+", line)) for line in lines}) > 1
    # The colons in a column of times are no notation.
    has_times = sum(bool(_TIME.search(line)) for line in lines) >= len(lines) / 2
    for job, pattern in _OTHER_JOBS.items():
        if job == _UTILITIES and has_times:
            continue
        if job in _LIKE_TABLES and not (is_ragged and (separator == "|" or len(set(map(extent, rows))) > 1)):
            continue
        matching = [line for line in lines if len(line) < _LONGEST_LINE and pattern.fullmatch(line)]
        if len(matching) >= NEARLY_ALL * len(lines):
            raise InputError(
                f"{look.source.name} holds {job}, as in {quoted(matching[0])}. That is a format for another "
                "job. Save the transactions with their items alone."
            )
    return []


def baskets_of(look: Look) -> list[Row]:
    """The first baskets, as the options so far read them."""
    sample, options = look.settled.sample, look.options
    rows = sample.rows[:_ROWS_LOOKED_AT]
    if options.item_separator:
        (column,) = look.find(sample, [options.item or "1"]) or [0]
        return split_cells([row[column] for row in rows if column < len(row)], options.item_separator)
    if keys := look.find(sample, options.key):
        return [[cell for k, cell in enumerate(row) if cell and k not in keys] for row in rows]
    return [list(filter(None, row)) for row in rows]


def _marked_names(look: Look) -> Counter[str]:
    """How often each name occurs in the first baskets, or nothing if none has a mark."""
    has_marks = not look.is_plain and _MARK.search("\n".join(look.counts))
    return Counter(chain.from_iterable(baskets_of(look))) if has_marks else Counter()


def quantities_in_names(look: Look) -> list[Remedy]:
    """`jam=2` and `jam=3` would be two items, and a secret would survive under each."""
    counts, texts = _marked_names(look), look.source.grid.texts
    if (
        b"=" in arrow.joined_bytes(texts).to_pybytes()
    ):  # Orange leaves out a quantity of 1, so others may be rare.
        marked_texts = texts.filter(pc.match_substring_regex(texts, "." + QUANTITIES["="]))
        stems_found = pc.replace_substring_regex(marked_texts, QUANTITIES["="], "").to_pylist()
        if not (counts or look.counts).keys().isdisjoint(stems_found):
            return [Remedy("", {"quantity": "="})]
    plain = Remedy("If each such name is an item of its own", {"quantity": ""})
    for mark, pattern in QUANTITIES.items():
        stem_of = {name: re.sub(pattern, "", name) for name in counts}
        marked = [name for name, stem in stem_of.items() if stem != name]
        spellings = Counter(stem_of.values())
        varied = [name for name in marked if spellings[stem_of[name]] > 1]
        # One or two stems with many numbers are the prefixes of codes, as in GO:0008150.
        stems = {stem_of[name] for name in varied}
        if len(stems) < 2 or (len(spellings) < 3 and len(marked) > MANY_ROWS):
            continue
        if sum(counts[name] for name in marked) < _MANY_NAMES * counts.total() / 2:
            continue
        read = Remedy(f"If the number in {quoted(varied[0])} is a quantity", {"quantity": mark})
        return [read] if mark == "=" and any(stem in counts for stem in stems) else [read, plain]
    return [plain]


def brackets_in_names(look: Look) -> list[Remedy]:
    """Separators have cut through lists, or through some other notation."""
    counts = _marked_names(look)
    cut = [
        name
        for name in counts
        if not name.isalnum()
        and _EDGE.search(name)
        and (name[0] in "'\"{" or any(name.count(left) != name.count(right) for left, right in _BRACKETS))
    ]
    if len(cut) > 1 and sum(counts[name] for name in cut) > _MANY_NAMES * counts.total():
        raise InputError(
            f"{look.source.name} has brackets or quotes in many names, such as {quoted(cut[0])}. If each row "
            "holds a list, save the file with the list as one cell, in double quotes."
        )
    return []


def marks_in_names(look: Look) -> list[Remedy]:
    """Many names hold a mark, and the parts on its sides are names too or recur far more than the wholes."""
    counts = _marked_names(look)
    if look.options.quantity:
        return []
    for mark in ":=;|,":
        joined = {
            name: [part.strip() for part in name.split(mark)]
            for name in counts
            if mark in name and not are_moments([name])
        }
        suspects = [
            name
            for name, parts in joined.items()
            if (mark in ":=" and counts[name] == 1 and parts[-1] in counts and not parts[-1].isdigit())
            or all(p in counts for p in parts)
        ]
        if len(suspects) > 2 and sum(counts[name] for name in suspects) > _MANY_NAMES * counts.total():
            raise InputError(
                f"{look.source.name} has names that seem to be several cells, such as {quoted(suspects[0])}. "
                "Save it with one separator throughout."
            )
    return []


def once_only_names(look: Look) -> list[Remedy]:
    """Where most names occur once, they are sentences, records or baskets that were not split."""
    # Short codes and words from a large catalogue are often rare, so those must be nearly all single.
    share, fewest = (NEARLY_ALL, _ROWS_LOOKED_AT) if look.is_plain else (0.5, MANY_ROWS)
    if look.options.item_separator or len(look.counts) <= share * look.counts.total() / 2:
        return []
    baskets, grid = baskets_of(look), look.source.grid
    counts = Counter(chain.from_iterable(baskets))
    once = [name for name, count in counts.items() if count == 1]
    if len(grid) < fewest or not once or len(once) <= share * counts.total():
        return []
    # A large catalogue has rare items in any few rows, so the whole file is asked.
    uses, keys = tally(grid.codes, len(grid.texts))[1:], len(look.find(look.settled.sample, look.options.key))
    if np.count_nonzero(uses == 1) - keys * len(grid) <= share * (uses.sum() - keys * len(grid)):
        return []
    remedies = [Remedy("If each is an item all the same", {"layout": "baskets", "key": look.options.key})]
    words = [word for name in once for word in name.split()]
    if look.source.settled.get("separator", " ") != " " and len(set(words)) <= len(words) / 2:
        remedies.insert(0, Remedy("If spaces separate the items", {"separator": "space"}))
    raise AmbiguityError(
        f"{look.source.name} does not look like baskets: most of its cells occur only once, "
        f"such as {quoted(once[0])}.",
        *remedies,
    )
