"""An export differs from its input only where it must, and is whole or absent."""

import csv
import errno
import gzip
import hashlib
import io
import lzma
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fih_toolbox import files
from fih_toolbox.files.export import verified as exporting
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.formulas import guarded
from fih_toolbox.model.errors import HidingError, InputError, OutputError
from fih_toolbox.model.transactions import Transactions


@pytest.mark.parametrize(
    ("name", "before", "deleted", "after"),
    [
        ("a.dat", "1 2 3 \n2 \n\n3 1 \n", [(0, "2"), (1, "2")], "1 3 \n\n\n3 1 \n"),
        ("a.dat", "1 2\r\n2", [(1, "2")], "1 2\r\n\r\n"),
        ("a.csv", "a,b,A,c\nb,a\n", [(0, "a")], "b,c\nb,a\n"),
        ("a.csv", "a,b,c\na,,\nb,c,\n", [(0, "a"), (2, "c")], "b,c,\na,,\nb,,\n"),
        ("a.csv", "a, b, c\nb, a\n", [(0, "a")], "b, c\nb, a\n"),
        ("a.csv", "a, b, c\nb, a, \n", [(0, "a")], "b, c, \nb, a, \n"),
        ("a.csv", '"a","b"\n"b",""\n', [(0, "a")], '"b",""\n"b",""\n'),
        ("a.csv", '=1+1,"x, y",b\nb\n', [(0, "b")], '=1+1,"x, y"\nb\n'),
        ("a.txt", "@ITEM=1=tea\n@ITEM=2=jam\n1 2\n", [(0, "tea")], "@ITEM=1=tea\n@ITEM=2=jam\n2\n"),
        ("a.csv", "order;item\r\n1;a\r\n2;a\r\n1;b\r\n1;A\r\n", [(0, "a")], "order;item\r\n2;a\r\n1;b\r\n"),
        ("a.csv", "a,b\nTRUE,FALSE\nTRUE,TRUE\n", [(1, "a")], "a,b\nTRUE,FALSE\nFALSE,TRUE\n"),
        ("a.csv", "a,b\nYes,Yes\nYes,Yes\n", [(1, "a")], "a,b\nYes,Yes\nNo,Yes\n"),
        ("a.csv", 'a,b\n"y", "n"\n"n", "y"\n', [(1, "b")], 'a,b\n"y", "n"\n"n", "n"\n'),
        ("a.csv", "a,b\n2.0,0.0\n0.0,1.0\n", [(0, "a")], "a,b\n0.0,0.0\n0.0,1.0\n"),
        ("a.csv", "a,b\nx,\nx,x\n", [(1, "b")], "a,b\nx,\nx,\n"),
        ("a.csv", "a,b\np,q\ns,r\np,q\n", [(0, "b=q")], "a,b\np,\ns,r\np,q\n"),
    ],
)
def test_only_the_deleted_cells_change(desk, name, before, deleted, after):
    assert desk.exported(desk.load(before, name), *deleted) == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_is_kept(desk, encoding):
    dataset = desk.load("thé,jam\r\nthé\r\n".encode(encoding))
    assert desk.export(dataset, (0, "jam")).read_bytes() == "thé\r\nthé\r\n".encode(encoding)


def test_compression_follows_the_name_of_the_output(desk):
    dataset = desk.load(lzma.compress(b"1 2\n2\n"), "a.dat.xz")
    assert desk.exported(dataset, (0, "1"), name="b.dat") == "2\n2\n"
    first, second = (desk.export(dataset, name=name).read_bytes() for name in ("b.dat.gz", "c.dat.gz"))
    assert first == second
    assert gzip.decompress(first) == b"1 2\n2\n"


VISITS = 'Title\nMember,Date,item,total\n7,mon,"a, b",9\n7,mon,c,9\n8,mon,c,3\n7,tue,c,3\n'


@pytest.mark.parametrize(
    ("columns", "expected", "behind"),
    [
        (None, "transaction,item\n1,c\n2,c\n3,c\n", ("Member", "Date", "total")),
        (["date"], "transaction,Date,item\n1,mon,c\n2,mon,c\n3,tue,c\n", ("Member", "total")),
        ("Member,Date", "Member,Date,item\n7,mon,c\n8,mon,c\n7,tue,c\n", ("total",)),
        ("all", "Member,Date,item\n7,mon,c\n8,mon,c\n7,tue,c\n", ("total",)),
        ("Member,Date,total", VISITS.replace('7,mon,"a, b",9\n', ""), ()),
    ],
)
def test_other_columns_leave_only_when_asked_for(desk, columns, expected, behind):
    dataset, out = desk.load(VISITS, key="Member,Date"), desk.folder / "out.csv"
    done = files.write_export(
        dataset, desk.deleting(dataset, (0, "a, b")), out, lambda _: None, columns=columns
    )
    assert out.read_text() == expected
    assert (done.columns, done.left_behind) == files.plan_columns(dataset, columns)
    assert done.left_behind == behind
    assert done.sha256 == hashlib.sha256(expected.encode()).hexdigest()
    assert desk.baskets(files.load_pair(dataset, out)[1]) == [["c"]] * 3


def test_the_check_sees_the_file_under_the_datasets_names(desk):
    dataset, seen = desk.load("tea,jam\ntea,rye\nTea,jam\njam\n"), []
    deletions = desk.deleting(dataset, (0, "tea"), (1, "tea"), (3, "jam"))
    files.write_export(dataset, deletions, desk.folder / "out.csv", seen.append)
    assert list(map(dataset.transactions.named, seen[0].rows)) == [("jam",), ("rye",), ("jam", "tea")]


@pytest.mark.parametrize("change", [lambda path: path.write_text("x,y\n"), lambda path: path.unlink()])
def test_the_input_may_change_after_loading(desk, change):
    dataset = desk.load("a,b\nb\n")
    change(dataset.path)
    assert desk.exported(dataset, (0, "a")) == "b\nb\n"


def test_an_input_is_never_overwritten(desk):
    dataset, secrets = desk.load("a,b\nb\n"), desk.save("a\n", "secrets.txt")
    os.link(dataset.path, desk.folder / "hard.csv")
    names = ["data.csv", "hard.csv", "secrets.txt"]
    if sys.platform != "win32":
        (desk.folder / "soft.csv").symlink_to(dataset.path)
        names.append("soft.csv")
    for name in names:
        with pytest.raises(OutputError, match="is an input"):
            desk.export(dataset, name=name, inputs=[secrets])


@pytest.mark.parametrize(
    ("name", "message"), [("old.csv", "--force"), ("no/out.csv", "does not exist"), (".", "folder")]
)
def test_outputs_are_refused_early(desk, name, message):
    desk.save("old", "old.csv")
    with pytest.raises(OutputError, match=message):
        files.check_output(desk.folder / name)


@pytest.mark.parametrize("name", ["out.dat", "out.xls", "out.arff", "out.zip"])
def test_a_name_that_would_mislead_is_refused(desk, name):
    with pytest.raises(OutputError):
        files.check_format(desk.load("order,item\n1,a\n"), name)


def test_ids_never_become_items_in_parquet(desk):
    with pytest.raises(OutputError, match="column of ids"):
        files.check_format(desk.load("T1,a,b\nT2,a\n", layout="baskets", key="1"), "out.parquet")


def test_a_joined_file_becomes_parquet_without_its_second_header(desk):
    out = desk.export(desk.load("order,item\n1,a\norder,item\n2,b\n"), name="out.parquet")
    assert desk.baskets(files.load(out)) == [["a"], ["b"]]


def test_baskets_have_no_columns_to_choose(desk):
    with pytest.raises(InputError, match="no columns to choose"):
        files.plan_columns(desk.load("a,b\nb\n"), "a")


def fill_disk(*_):
    raise OSError(errno.ENOSPC, "full")


def refuse(_):
    raise HidingError("still frequent")


def interrupt(_):
    raise KeyboardInterrupt


def write_wrongly(dataset, edits, form, path, *_):
    path.write_text("a,b\nb\n")
    return {}


@pytest.mark.parametrize(
    ("patch", "check", "error", "message"),
    [
        ((os, "fsync", fill_disk), id, OutputError, "space"),
        ((exporting, "write", fill_disk), id, OutputError, "space"),
        ((exporting, "write", write_wrongly), id, OutputError, "did not read back"),
        ((os, "access", lambda *_: False), id, OutputError, "read-only"),
        (None, refuse, HidingError, "still frequent"),
        (None, interrupt, KeyboardInterrupt, None),
    ],
)
def test_a_failed_export_leaves_the_old_file_alone(desk, monkeypatch, patch, check, error, message):
    dataset, old = desk.load("a,b\nb\n"), desk.save("old", "out.csv")
    with monkeypatch.context() as patched, pytest.raises(error, match=message):
        if patch:
            patched.setattr(*patch)
        files.write_export(dataset, desk.deleting(dataset, (0, "a")), old, check, force=True)
    assert old.read_text() == "old"
    assert sorted(path.name for path in desk.folder.iterdir()) == ["data.csv", "out.csv"]


def kill_writer(path):
    code = (
        "import os, sys\nfrom fih_toolbox.files import atomic_output\n"
        "with atomic_output(sys.argv[1], force=True) as path:\n"
        "    path.write_text('half'); print(os.getpid(), flush=True); os._exit(9)"
    )
    return int(subprocess.run([sys.executable, "-c", code, path], capture_output=True).stdout)


def test_the_next_write_clears_only_what_a_dead_writer_left_here(desk):
    target = desk.folder / "out.csv"
    pid = kill_writer(target)
    (stale,) = desk.folder.glob(".partial-*/out.csv")
    elsewhere = desk.folder / f".partial-{pid}-{'0' * 16}"
    elsewhere.mkdir()
    with files.atomic_output(target, True, [stale]) as live:
        assert stale.exists()
        files.write_table(target, ["a"], [])
        assert set(desk.folder.iterdir()) == {target, live.parent, elsewhere}


def test_a_killed_writer_leaves_the_old_file_and_a_removable_temporary(desk):
    old = desk.save("old", "out [1].csv")
    pid = kill_writer(old)
    files.remove_temporaries(old, pid + 1)
    assert len(list(desk.folder.iterdir())) == 2
    files.remove_temporaries(old, pid)
    assert [path.read_text() for path in desk.folder.iterdir()] == ["old"]


def test_a_name_taken_meanwhile_is_not_replaced(desk):
    with pytest.raises(OutputError, match="exists"), files.atomic_output(desk.folder / "out.csv"):
        other = desk.save("other", "out.csv")
    assert other.read_text() == "other"


def test_our_tables_keep_formulas_as_text(desk):
    path = desk.folder / "table.csv"
    files.write_table(path, ["items", "n"], [["=1+1", -2], ["@é, x", "-0.5"], ["-1+A1", None]])
    assert list(csv.reader(io.StringIO(files.read_text(path)))) == [
        *(["items", "n"], ["'=1+1", "-2"], ["'@é, x", "-0.5"], ["'-1+A1", ""])
    ]


NAMES = st.text("aAb1 ,;\t\"'@#=|é", min_size=1, max_size=4).map(str.strip).filter(bool)


@given(
    st.lists(st.sets(NAMES, min_size=1, max_size=4), min_size=1, max_size=8),
    st.sampled_from([".csv", ".dat", ".txt.gz"]),
)
def test_fresh_baskets_read_back_whatever_the_names(desk, baskets, suffix):
    transactions, path = Transactions.of(baskets), desk.folder / f"fresh{suffix}"
    options = files.write_baskets(path, transactions, force=True)
    assert files.load(path, **options.as_dict()).transactions.digest == transactions.digest


@given(
    st.lists(st.lists(NAMES, min_size=1, max_size=4), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.randoms(),
)
def test_reading_and_editing_agree_with_the_csv_module(desk, baskets, separator, quoting, random):
    def saved(rows):
        out = io.StringIO()
        csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
        return out.getvalue()

    dataset = desk.load(
        saved(baskets),
        layout="baskets",
        separator=separator,
        header=0,
        case="keep",
        key="none",
        comment="",
        item_separator="",
        quantity="",
    )
    assert desk.baskets(dataset) == [sorted(set(basket)) for basket in baskets]
    gone = [(row, name) for row, basket in enumerate(baskets) for name in basket if random.random() < 0.3]
    kept = [[name for name in basket if (row, name) not in gone] for row, basket in enumerate(baskets)]
    assert desk.exported(dataset, *gone) == saved(kept)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_emptied_last_line_ends_as_the_others_do(desk, end):
    assert desk.exported(desk.load(f"a,b{end}b"), (1, "b")) == f"a,b{end}{end}"


@given(st.lists(st.text("=+-@1.a \t\r\n\xa0\u0661", max_size=4)))
def test_a_column_is_guarded_as_its_cells_are(cells):
    cells += ["\xa0=1", "-1\n", "-1.5"]
    column = arrow.guarded_column(arrow.strings(cells)).to_pylist()
    assert column == list(map(guarded, cells))
    assert column[-3:] == ["'\xa0=1", "'-1\n", "-1.5"]


def test_spaces_inside_a_quoted_cell_stay(desk):
    dataset = desk.load('"a, "",b", "c"\nd, "c"\n', layout="baskets", header=0)
    assert desk.baskets(dataset) == [['a, ",b', "c"], ["c", "d"]]


@pytest.mark.parametrize(
    ("before", "after"), [("a,b\rb\nc,a\n", "a,b\r\r\nc,a\n"), ("c,a\na,b\rb", "c,a\na,b\r\r")]
)
def test_an_emptied_line_stays_a_line_among_mixed_line_ends(desk, before, after):
    dataset = desk.load(before)
    assert desk.exported(dataset, (desk.baskets(dataset).index(["b"]), "b")) == after
