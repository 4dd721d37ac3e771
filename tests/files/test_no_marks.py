"""An export is the sanitized data written afresh in the input's own style, so no edit shows."""

import random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from styles import CODES, STYLES, WORDS, Style, cents

from fih_toolbox import files
from fih_toolbox.model.edits import Deletions, Edits, Moves

ROWS = 60


def generated(style, seed):
    """Numbered transactions; and the same with items deleted, or with rows left out."""
    draw = random.Random(seed)
    data = [(k, draw.sample(style.names, draw.randint(1, 6))) for k in range(ROWS)]
    if seed % 3 == 2:
        gone = draw.sample(range(1, ROWS), 8)
        return data, [row for row in data if row[0] not in gone]
    kept = [[item for item in items if k == 0 or draw.random() > 0.15] or items[-1:] for k, items in data]
    return data, list(enumerate(kept))


def with_moves(style, seed):
    """Transactions with their items in one order; the same with items moved or deleted; and the moves."""
    draw, names = random.Random(seed), style.names
    before = [set(draw.sample(names, draw.randint(1, 6))) for _ in range(ROWS)]
    after, moves = [set(items) for items in before], []
    for _ in range(ROWS):
        row, target, item = draw.randrange(1, ROWS), draw.randrange(1, ROWS), draw.choice(names)
        if item in before[row] & after[row] and len(after[row]) > 1:
            after[row].remove(item)
            if item not in before[target] | after[target] and len(after[target]) < 6 and len(moves) < 25:
                after[target].add(item)
                moves.append((row, item, target))
    listed = (list(enumerate(sorted(items, key=names.index) for items in rows)) for rows in (before, after))
    return *listed, moves


def versions(style, seed):
    return with_moves(style, seed) if seed > 2 else (*generated(style, seed), [])


def edits_between(dataset, before, after, moves=()):
    kept, find = dict(after), dataset.reading.vocabulary.find
    suffix = "=t" if dataset.layout == "table" else ""
    gone = [
        (k, find(item + suffix)) for k, items in before for item in items if item not in kept.get(k, items)
    ]
    left_out = np.array([k for k, _ in before if k not in kept], np.int64)
    moved = Moves.of(
        *([(row, find(item + suffix), target)[k] for row, item, target in moves] for k in range(3))
    )
    return Edits(Deletions.of([k for k, _ in gone], [item for _, item in gone]), left_out, moved)


@pytest.mark.parametrize("name", STYLES)
def test_an_export_is_the_sanitized_data_written_afresh(desk, name):
    style = STYLES[name]
    for seed in range(5):
        before, after, moves = versions(style, seed)
        dataset = desk.load(style.write(before), "data" + style.suffix, **style.options)
        edits, out = edits_between(dataset, before, after, moves), desk.folder / f"out{style.suffix}"
        counts, everything = [], np.arange(len(dataset.transactions.names))
        files.write_export(
            dataset, edits, out, counts.append, watched=everything, columns=style.columns, force=True
        )
        assert out.read_bytes().decode().splitlines(True) == style.write(after).splitlines(True)
        # The second count finds what the first does, and no more.
        first, *seconds = (sorted(filter(None, found.rows)) for found in counts)
        assert seconds and all(second == first for second in seconds)
        paired = files.load_pair(dataset, out)[1]
        assert sorted(paired.rows) == sorted(dataset.transactions.edited(edits).rows)


def orders(data):
    """As a shop's database holds them. Only an order's first line says when it was placed."""
    rows = [(k, n, item, items) for k, items in data for n, item in enumerate(items, 1)]
    return pd.DataFrame(
        {
            "order": 7000 + 3 * k * k,
            "line": n,
            "item": item,
            "amount": cents([item]) / 100,
            "lines": len(items),
            "total": cents(items) / 100,
            "placed": pd.Timestamp(2020, 1, 2, 3, k) if n == 1 else pd.NaT,
        }
        for k, n, item, items in rows
    )


def flags(data, yes, no):
    return pd.DataFrame({name: yes if name in items else no for name in WORDS} for _, items in data)


def in_columns(data, value):
    return pd.DataFrame({f"Item {n}": value(item) for n, item in enumerate(items, 1)} for _, items in data)


FRAMES = {
    "orders": (orders, WORDS, {"layout": "long", "key": "order", "item": "item"}),
    "booleans": (lambda data: flags(data, True, False), WORDS, {"layout": "onehot"}),
    "ones and blanks": (lambda data: flags(data, 1, np.nan), WORDS, {"layout": "onehot"}),
    "counted": (
        lambda data: flags(data, 1, 0).assign(n=[len(items) for _, items in data]),
        WORDS,
        {"layout": "onehot", "key": "n"},
    ),
    "codes in columns": (lambda data: in_columns(data, int), CODES, {"layout": "baskets"}),
    "words in columns": (lambda data: in_columns(data, str), WORDS, {"layout": "baskets"}),
}


@pytest.mark.parametrize("kind", ["pandas", "parquet", "xlsx"])
@pytest.mark.parametrize("name", FRAMES)
def test_a_typed_export_is_the_sanitized_data_written_afresh(desk, name, kind):
    make, names, options = FRAMES[name]
    save, read = {
        "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "xlsx": (lambda frame, path: frame.to_excel(path, index=False), cells_with_types),
    }.get(kind, (None, None))
    for seed in (1, 2, 3):
        before, after, moves = versions(Style(None, {}, names), seed)
        source, fresh = make(before), make(after).reindex(columns=make(before).columns)
        if kind == "pandas":
            dataset = files.load(source, **options)
            found = files.sanitized(dataset, edits_between(dataset, before, after, moves), "all")
            pd.testing.assert_frame_equal(found, fresh.astype(source.dtypes))
            continue
        paths = [desk.folder / f"{stem}.{kind}" for stem in ("data", "fresh", "out")]
        save(source, paths[0])
        save(fresh.astype(source.dtypes), paths[1])
        dataset = files.load(paths[0], **options)
        edits = edits_between(dataset, before, after, moves)
        files.write_export(dataset, edits, paths[2], lambda _: None, columns="all", force=True)
        pd.testing.assert_frame_equal(read(paths[2]), read(paths[1]), check_exact=True)


def cells_with_types(path):
    return pd.DataFrame([list(map(repr, row)) for row in openpyxl.load_workbook(path).active.values])


def test_a_running_total_stays_behind(desk):
    data, _ = generated(STYLES["ragged"], 0)
    lines = [f"{k},{b[n]},{cents([b[n]])},{cents(b[: n + 1])}\n" for k, b in data for n in range(len(b))]
    dataset = desk.load("order,item,cents,so far\n" + "".join(lines))
    assert files.plan_columns(dataset, "all") == (("order", "item", "cents"), ("so far",))
