"""One item or key, however it is spelled. Only distinct texts are looked at, and few of them in Python."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.detect.notation import QUANTITIES
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Runs
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.vocabulary import (
    NUMBER,
    fold,
    fold_all,
    garbled_pattern,
    may_differ,
    plainly,
    ungarbled,
)
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import AmbiguityError, Remedy
from fih_toolbox.model.phrases import quoted

_MOST_NAMED, _FEW_KEYS = 10, 1_000


def name_items(runs: Runs, counts: Array, options: ReadOptions, notes: list[str]) -> tuple[list[str], Array]:
    """The names in code-point order, and each spelling's place among them.

    With no `case`, spellings that differ in letter case are a question, and the others are merged.
    """
    used = np.flatnonzero(counts)
    texts = arrow.take(runs.spellings, used)
    if options.layout == "baskets" and options.quantity:
        bare = pc.replace_substring_regex(texts, QUANTITIES[options.quantity], "")
        texts = pc.if_else(pc.equal(bare, arrow.scalar("")), texts, bare)
    order = arrow.sort_order(texts)
    used, texts = used[order], arrow.take(texts, order)
    spelled = texts.to_pylist()
    item_of = np.full(len(counts), -1, np.int32)
    folded = spelled if options.case == "keep" else _folded(texts, spelled)
    if runs.source.missing and options.case == "keep":  # ARFF's numbers are values, and never codes.
        folded = [plainly(name) if name.isascii() else name for name in folded]
    if len(set(folded)) == len(folded):
        item_of[used] = np.arange(len(used))
        return spelled, item_of

    uses: dict[str, dict[str, int]] = {}
    for key, name, count in zip(folded, spelled, counts[used].tolist(), strict=True):
        each = uses.setdefault(key, {})
        each[name] = each.get(name, 0) + count
    usual = {key: _usual(each) for key, each in uses.items()}
    groups = [list(each) for each in uses.values() if len(each) > 1]
    if options.case is None:
        _ask_about_case(runs.source.name, groups)
    if groups:
        merged = "; ".join(" = ".join(map(quoted, group)) for group in groups[:_MOST_NAMED])
        more = f"; and {len(groups) - _MOST_NAMED:,} more" if len(groups) > _MOST_NAMED else ""
        notes.append(f"Merged the spellings of one name or number: {merged}{more}.")
    names = sorted(usual.values())
    ids = {name: item for item, name in enumerate(names)}
    item_of[used] = [ids[usual[key]] for key in folded]
    return names, item_of


def _usual(uses: dict[str, int]) -> str:
    """The most used spelling, but not one that a program garbled or gave a `.0`, if there is another."""
    if len(uses) == 1:
        return next(iter(uses))
    return max(uses, key=lambda name: (ungarbled(name) == name and not name.endswith(".0"), uses[name]))


def _ask_about_case(source: str, groups: list[list[str]]) -> None:
    doubtful = [group for group in groups if len(set(map(plainly, group))) > 1]
    if doubtful:
        example = " and ".join(map(quoted, doubtful[0]))
        raise AmbiguityError(
            f"{source} has items that differ only in letter case, such as {example}.",
            Remedy("If they are one item", {"case": "merge"}),
            Remedy("If every spelling is an item of its own", {"case": "keep"}),
            choices=("merge", "keep"),
        )


def _folded(texts: pa.Array, spelled: list[str]) -> list[str]:
    """`fold` of each text, with the garbled ones that lost their end mended."""
    folded = fold_all(texts, spelled)
    if pc.string_is_ascii(texts).true_count == len(texts):
        return folded
    # A garbled `à` ends in what passes for a space, and is trimmed. Only its twin can show that.
    wholes = pc.binary_join_element_wise(texts, arrow.scalar("\xa0"), arrow.scalar(""))
    odd = np.flatnonzero(arrow.matching(wholes, garbled_pattern())).tolist()
    cut = [
        at for at in odd if spelled[at][-1] > "\xc1" and (whole := spelled[at] + "\xa0") != ungarbled(whole)
    ]
    known = set(folded) if cut else set()
    for at in cut:
        if (mended := fold(spelled[at] + "\xa0")) in known:
            folded[at] = mended
    return folded


def key_twins(texts: pa.Array, codes: Array) -> dict[int, int]:
    """Of the keys that have several spellings, each rarer spelling's code with the usual one's.

    Keys that differ in letter case are different keys to any program.
    """
    if not (is_odd := may_differ(texts)).any():
        return {}
    uses = tally(codes, len(texts))
    odd = np.flatnonzero(is_odd & (uses > 0))
    if len(odd) <= _FEW_KEYS and all(plainly(key) == key for key in arrow.take(texts, odd).to_pylist()):
        return {}
    used = np.flatnonzero(uses)
    keys = arrow.take(texts, used)
    suspects = arrow.take(texts, odd)
    foreign = suspects.filter(pc.invert(pc.string_is_ascii(suspects))).to_pylist()
    if all(plainly(key) == key for key in foreign):  # Only numbers of the same value are suspects, then.
        is_number = pc.match_substring_regex(keys, f"^(?:{NUMBER})$")
        values, distinct = arrow.encode(
            pc.replace_substring(keys.filter(is_number), ",", ".").cast(pa.float64())
        )
        used = used[arrow.to_numpy(is_number, bool)][tally(values, len(distinct))[values] > 1]
    used = used[np.argsort(-uses[used], kind="stable")]
    usual, twins = dict[str, int](), dict[int, int]()
    for code, key in zip(used.tolist(), arrow.take(texts, used).to_pylist(), strict=True):
        if (first := usual.setdefault(plainly(key), code)) != code:
            twins[code] = first
    return twins
