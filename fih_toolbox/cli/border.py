"""Show the ideal borders and the secrets' formula, with the method's time and peak memory."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fih_toolbox.borders.catalog import DEFAULT_METHOD, METHODS
from fih_toolbox.cli.arguments import add_data, add_secrets, add_support
from fih_toolbox.cli.output import clear_progress, say
from fih_toolbox.cli.reading import load_data
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.threshold import Threshold

if TYPE_CHECKING:
    from fih_toolbox.model.itemsets import Itemsets
    from fih_toolbox.model.transactions import Transactions

_SHOWN = 50
_BLOCK = 100_000


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    add_secrets(parser)
    add_support(parser)
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD, help=f"default {DEFAULT_METHOD}")
    negative = "also the negative border, which on sparse data has millions of pairs"
    parser.add_argument("--negative", action="store_true", help=negative)
    parser.add_argument("--original", action="store_true", help="also the borders before hiding")


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.border import border
    from fih_toolbox.experiments.results import show_figure

    threshold = Threshold.parse(arguments.min_support)
    dataset = load_data(arguments.data, arguments)
    found = border(
        dataset,
        arguments.sensitive,
        threshold,
        arguments.method,
        max_itemsets=arguments.max_itemsets,
        progress=arguments.progress,
    )
    families = {"positive": found.positive}  # All are worked out now: a refusal must come before any output.
    if arguments.negative:
        families["negative"] = found.negative
    if arguments.original:
        families["original_positive"] = found.original_positive
    if arguments.original and arguments.negative:
        families["original_negative"] = found.original_negative
    if arguments.json:
        clear_progress()
        out = sys.stdout.buffer
        out.write(json.dumps({**found.summary(), "notes": dataset.notes})[:-1].encode())
        for key, family in families.items():
            out.write(f',\n"{key}": '.encode())
            out.writelines(_json_lists(family))
        out.write(b"}\n")
        return
    data = dataset.transactions
    peak = show_figure("peak_bytes", found.peak_bytes)
    say(
        *dataset.notes,
        f"Frequent means in at least {found.min_count:,} of {counted(len(data), 'transaction')}.",
        f"The secrets' formula: {found.formula}",
        f"{found.method} took {found.seconds:.3f} s, and {peak} at its peak.",
    )
    for key, family in families.items():
        _show(key.replace("_", " ") if "_" in key else f"ideal {key}", family, data)


def _json_lists(family: "Itemsets") -> Iterator[bytes]:
    """A JSON list of lists of names, in pieces, since there may be millions."""
    import numpy as np

    names = [json.dumps(name).encode() for name in family.names]
    words = np.array([before + name for before in (b", ", b"],\n[") for name in names], object)
    for first in range(0, len(family), _BLOCK):
        block = family.sets.between(first, first + _BLOCK)
        picks = block.items.copy()
        picks[block.offsets[:-1]] += len(names)  # An itemset's first name closes the itemset before.
        text = b"".join(words[picks].tolist())
        yield text if first else b"[" + text.removeprefix(b"],")
    yield b"]]" if len(family) else b"[]"


def _show(title: str, family: "Itemsets", data: "Transactions") -> None:
    top = family.by_support(_SHOWN)
    width = len(f"{top.counts.max(initial=0):,}")
    say(f"The {title} border has {counted(len(family), 'itemset')}.")
    for items, count in zip(top.sets, top.counts, strict=True):
        say(f"  {count:>{width},}  {data.describe(items)}")
    if len(family) > len(top):
        say(f"  These are the {len(top)} with the most support. Use --json for all.")
