"""Large data is worked on in blocks, and no result may depend on where they are cut."""

import gzip
import random
import sys

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fih_toolbox import files
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.grouping import group_by
from fih_toolbox.files.sources.plain_cells import number_cells
from fih_toolbox.files.sources.text_pool import TextPool
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.progress import Progress

ROWS = 150
TINY = {
    "BLOCK_CELLS": 37,
    "_FEWEST_COLUMN_CELLS": 11,
    "LARGEST_BLOCK": 90,
    "LARGE_TEXT": 0,
    "_MANY_ENTRIES": 0,
}


def shrink(monkeypatch, **sizes):
    for module in [module for name, module in sys.modules.items() if name.startswith("fih_toolbox.files.")]:
        for name in sizes.keys() & vars(module):
            monkeypatch.setattr(module, name, sizes[name])


def column(*values):
    return lambda draw: draw.choices(values, k=ROWS)


WORDS = [f"item {k}" for k in range(400)]
TABLES = {
    "baskets": {"Item 1": column(*WORDS), "Item 2": column(*WORDS), "Item 3": column("x, y", None)},
    "long": {"member": column(*range(9)), "date": column(*"mtw"), "item": column(*WORDS[:30], "x, y")},
    "onehot": {"a": column(0, 1), "b": column(0, 2), "c": column(0, 1, 1)},
    "table": {"a": column(*WORDS), "b": column(1, 2), "c": column("p", "q", None)},
}


def results(desk, layout, kind):
    """What is read, and what each format of export pairs as."""
    draw = random.Random(1)
    frame = pl.DataFrame({name: make(draw) for name, make in TABLES[layout].items()})
    frame.write_parquet(desk.folder / "data.parquet")
    sources = {"parquet": desk.folder / "data.parquet", "csv": desk.save(frame.write_csv())}
    source = sources.get(kind, frame.to_pandas())
    dataset = files.load(source, layout=layout, key="member,date" if layout == "long" else "none")
    baskets = desk.baskets(dataset)
    gone = [(row, name) for row, basket in enumerate(baskets) for name in basket if draw.random() < 0.2]
    expected = desk.baskets(dataset.transactions.edited(desk.deleting(dataset, *gone)))
    text, table = (desk.export(dataset, *gone, name=name) for name in ("out.csv", "out.parquet"))
    assert desk.baskets(files.load_pair(dataset, table)[1]) == expected
    return baskets, text.read_bytes(), pl.read_parquet(table).to_dicts()


@pytest.mark.parametrize("kind", ["csv", "parquet", "pandas"])
@pytest.mark.parametrize("layout", TABLES)
def test_tiny_blocks_give_the_same_results(desk, monkeypatch, layout, kind):
    whole = results(desk, layout, kind)
    shrink(monkeypatch, **TINY)
    assert results(desk, layout, kind) == whole
    stored = pq.read_metadata(desk.folder / "out.parquet")
    sizes = [stored.row_group(k).num_rows for k in range(stored.num_row_groups)]
    assert len(set(sizes[:-1])) == 1  # Uneven groups would show where rows were deleted.


@given(
    st.lists(
        st.lists(st.text("abé", max_size=3).map(lambda text: text.replace("a", "a" * 7)), max_size=30),
        max_size=5,
    )
)
def test_the_pool_numbers_texts_as_a_dict_does(blocks):
    pool, codes = TextPool(), {}
    for block in blocks:
        expected = [codes.setdefault(text, len(codes)) for text in block]
        assert pool.add(arrow.strings(["skipped", *block])[1:]).tolist() == expected
    assert pool.finish().to_pylist() == list(codes)


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), max_size=30))
def test_lines_are_grouped_as_a_dict_groups_them(keys):
    groups = {}
    for place, key in enumerate(keys):
        groups.setdefault(key, []).append(place)
    offsets, places = group_by(np.array(keys, np.uint8).reshape(-1, 3).T, 3)
    places = np.arange(len(keys)) if places is None else places
    assert [part.tolist() for part in np.split(places, offsets)[1:-1]] == list(groups.values())


def test_progress_only_rises_in_each_step(desk, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.sources.text.LARGEST_BLOCK", 20)
    steps = {}

    class Listener(Progress):
        def report(self, text, fraction=None):
            steps.setdefault(text, []).append(fraction)

    path = desk.save(gzip.compress(b"order,item\n" + b"1,tea\n2,jam\n" * 200), "data.csv.gz")
    dataset, out = files.load(path, Listener()), desk.folder / "out.csv"
    files.write_export(dataset, desk.deleting(dataset), out, id, progress=Listener())
    files.load_pair(dataset, out, Listener())
    assert list(steps) == ["Reading data.csv.gz", "Writing out.csv", "Checking out.csv", "Reading out.csv"]
    for shares in steps.values():
        rounded = [round(share, 9) for share in shares]
        assert rounded == sorted(rounded) and len(set(rounded)) > 2 and 0 <= rounded[0] < rounded[-1] <= 1


CELLS = st.text('ab, "\n\r', max_size=5).map(lambda text: f"<{text}>")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.data(),
)
def test_cuts_inside_quoted_cells_change_nothing(desk, monkeypatch, rows, line_end, data):
    size, large = data.draw(st.integers(1, 30)), data.draw(st.sampled_from([0, 10**6]))
    shrink(monkeypatch, LARGEST_BLOCK=size, LARGE_TEXT=large)
    monkeypatch.setattr("fih_toolbox.files.sources.delimited.TextSource.check_quotes", lambda *_: None)
    lines = [f"a,order,item,b{line_end}"]
    for k, cells in enumerate(rows):
        first, last = ('"' + cell.replace('"', '""') + '"' for cell in cells)
        lines.append(f"{first},{k},item {k},{last}{line_end}")
    dataset = desk.load("".join(lines), key="order", item="item", separator=",", header=1)
    assert desk.baskets(dataset) == [[f"item {k}"] for k in range(len(rows))]
    gone = data.draw(st.integers(0, len(rows) - 1))
    del lines[gone + 1]
    assert desk.exported(dataset, (gone, f"item {gone}"), columns="all") == "".join(lines)


def test_blocks_stay_small_when_every_cut_falls_inside_quotes(desk, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.sources.text.LARGEST_BLOCK", 50)
    dataset = desk.load("order,item,note\n" + "".join(f'{k:03},tea,"call first\n"\n' for k in range(300)))
    assert len(dataset) == 300
    assert max(len(block.read()) for block in dataset.source.parts.blocks) < 100


def test_a_quoted_cell_may_hold_hundreds_of_separators_and_lines(desk):
    lines = ["order,item,note\n", f'1,tea,"{"a," * 200 + "b" + chr(10) * 200}"\n', "1,jam,c\n", "2,tea,d\n"]
    dataset = desk.load("".join(lines), key="order", item="item")
    assert desk.exported(dataset, (0, "jam"), columns="all") == "".join(lines).replace(lines[2], "")
    assert dataset.source.place(3) == "line 204"


def outcome(path, **options):
    try:
        dataset = files.load(path, **options)
    except InputError as error:
        return str(error)
    return dataset.options, dataset.sha256, dataset.notes, dataset.transactions.digest


LINES = "".join(f"{k % 7} {k % 5 + 7} {k % 3 + 20}\n" for k in range(60))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LINES, {}),
        (LINES.replace("\n", "\r\n"), {}),
        (LINES.replace("\n", "\r").strip(), {}),
        ("\ufeff" + LINES + "é 1\n", {}),
        (LINES + "@ITEM=1=tea\n", {}),
        ("tea\njam\n" * 50 + "tea;jam\nrye;tea;jam\n" * 150, {}),
        ((LINES + "é 1\n").encode("cp1252"), {}),
        (LINES + "é 1\n", {"encoding": "cp1252"}),
        (LINES.encode("utf-16"), {}),
        (gzip.compress(LINES.encode()), {}),
        (LINES + "\0", {}),
        ('["tea", "jam"]\n' * 30, {}),
        ("% A remark\n" * 30 + "@relation r\n@attribute a {p,q}\n@data\np\nq\n", {}),
        ("", {}),
    ],
)
def test_a_large_file_is_read_as_a_small_one_is(desk, monkeypatch, content, options):
    path = desk.save(content, "data.txt")
    whole = outcome(path, **options)
    shrink(monkeypatch, LARGEST_BLOCK=50, LARGE_TEXT=0, _PEEK_BYTES=3)
    assert outcome(path, **options) == whole


def test_a_large_file_is_exported_from_memory(desk, monkeypatch):
    shrink(monkeypatch, **TINY)
    dataset = desk.load("\ufeff" + LINES, "data.txt")
    desk.save("9 9\n", "data.txt")
    assert desk.exported(dataset) == "\ufeff" + LINES


@given(st.lists(st.lists(st.text("ab", max_size=2).map(lambda text: text.replace("a", "a" * 9)), min_size=1)))
def test_plain_cells_are_numbered_as_a_dict_numbers_them(rows):
    lengths, codes, texts = number_cells("".join(",".join(row) + "\r\n" for row in rows).encode(), b",")
    cells = [cell for row in rows for cell in row]
    assert texts.to_pylist() == list(dict.fromkeys(cells))
    assert (lengths.tolist(), arrow.take(texts, codes).to_pylist()) == (list(map(len, rows)), cells)
