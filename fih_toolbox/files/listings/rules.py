"""Association rules as JSON and as tables."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.listings.tables import NamedSets, Table, check_table_output, save_table
from fih_toolbox.model.progress import SILENT, Progress

if TYPE_CHECKING:
    from fih_toolbox.mining.rules import Rules

_BLOCK = 50_000


def rules_json(rules: "Rules", more: Mapping[str, object]) -> Iterator[bytes]:
    """One JSON object, a block of rules at a time."""
    frequent = rules.frequent
    head = {"transactions": frequent.transactions, "min_count": frequent.min_count, **more}
    yield json.dumps(head)[:-1].encode() + b', "rules": ['
    for start in range(0, len(rules), _BLOCK):
        block = json.dumps([rule._asdict() for rule in rules.take(slice(start, start + _BLOCK))])
        yield (b", " if start else b"") + block[1:-1].encode()
    yield b"]}\n"


def check_rules_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> None:
    check = check_output if inner_suffix(path) == ".json" else check_table_output
    check(path, force, inputs)


def write_rules(
    rules: "Rules", path: PathLike, force: bool = False, inputs: Inputs = (), progress: Progress = SILENT
) -> None:
    """As JSON if the name ends in .json, and otherwise as `save_table` does."""
    if inner_suffix(path) == ".json":
        with atomic_output(path, force, inputs) as temporary, packed(temporary) as file:
            file.writelines(rules_json(rules, {}))
        return
    frequent, names = rules.frequent, arrow.strings(rules.frequent.names)
    sides = [NamedSets(frequent.sets.take(side), names) for side in (rules.left, rules.right)]
    figures = (rules.counts, rules.counts / max(1, frequent.transactions), rules.confidences, rules.lifts)
    header = ("antecedent", "consequent", "count", "support", "confidence", "lift")
    table = Table(header, [*sides, *(values.__getitem__ for values in figures)], np.arange(len(rules)))
    save_table(path, table, force, inputs, progress)
