"""Bad input names the file, the line and the cause."""

import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fih_toolbox import files
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import FihError, InputError, LimitError

LONG = "order,item,qty\n1,a,1\n1,b,1\n2,a,1\n"
ARFF = "@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@data\n"


def zipped(name):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(name, "a,b\n")
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b"\xef\xbb\xbf", {}, "is empty"),
        ("\n , \n", {}, "is empty"),
        ("order,item\n", {}, "is empty"),
        (bytes(range(256)), {}, "binary"),
        ("a,b\n".encode("utf-16-le"), {}, "--encoding"),
        ("é,b\n".encode("cp1252"), {"encoding": "utf-8"}, "not utf-8"),
        (LONG + "2,b\n", {}, "line 5: the row has 2 cells"),
        (LONG + "2,b, c,1\n", {}, "line 5: the row has 4 cells"),
        (LONG + ",b,1\n", {}, "line 5: the item has no 'order'"),
        (LONG + '2,"b,1\n3,a,1\n', {}, "line 5: a quote"),
        (LONG + '2,"b,1\n3,"a",1\n', {}, "line 5: a quote"),
        (LONG + '2,"b,1\n3,pie 12",1\n', {}, "line 5: a quote"),
        ('a,b\n"a,c\nb,pie 12"\n', {}, "line 2: a quote"),
        ("```csv\na,b\nb\n```\n", {}, "line 1: this is a code fence"),
        (LONG + "２,b,1\n", {}, "line 5: the key '２' is spelled '2' elsewhere"),
        (b"", {"key": "order"}, "is empty"),
        (LONG, {"key": "basket"}, "no column 'basket'. Its columns are 'order', 'item', 'qty'"),
        ("order,item,item\n1,a,b\n", {"item": "item"}, "Give its number: 2 or 3"),
        (LONG + "2,b,some\n", {"positive_only": True}, "line 5: the quantity 'some'"),
        (LONG, {"exclude": ["aa"]}, "Cannot exclude 'aa'.*Nearest: 'a'"),
        (LONG, {"header": 9}, "no row 9"),
        ("a,b\nb\n", {"positive_only": True}, "no quantities"),
        ("a,b\n1,0\n0,maybe\n", {"layout": "onehot"}, "line 3: 'maybe' under 'b'"),
        (ARFF + "x,y\nx,z\n", {}, "line 6: 'z' is not a declared value of 'b'"),
        (ARFF + "x,y\nx\n", {}, "line 6: the row has 1 cell"),
        ("@relation r\n@attribute a\n@data\n", {}, "faulty ARFF header"),
        (gzip.compress(b"a,b\n" * 999)[:-9], {}, "truncated"),
        (lzma.compress(b"a,b\n" * 999)[:-20], {}, "truncated"),
        (b"\x1f\x8b" + b"junk" * 9, {}, "damaged"),
        (zipped("data.csv"), {}, "zip archive"),
        (zipped("xl/workbook.xml")[:-30], {}, "damaged workbook"),
        (zipped("xl/workbook.xml"), {}, "damaged workbook"),
        (b"PAR1\x15\x00 and no more", {}, "damaged Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_message(desk, content, options, message):
    with pytest.raises(InputError, match=message) as caught:
        desk.load(content, **options)
    assert "data.csv" in str(caught.value)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        files.load(tmp_path / "nothing.csv")
    with pytest.raises(InputError, match="folder"):
        files.load(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"layout": "wide"},
        {"separator": "ab"},
        {"encoding": "hex"},
        {"header": -1},
        {"max_basket": 0},
        {"sep": ","},
    ],
)
def test_senseless_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        files.load([["a"]], **options)


@pytest.mark.parametrize("source", [3, {"a": 1}, ["a b"], [[["a"]]], [], [[]], np.eye(2, dtype=bool)])
def test_senseless_sources(source):
    with pytest.raises(InputError):
        files.load(source)


def test_the_unpack_limit_can_be_raised(desk):
    content = gzip.compress(b"a,b\nb\n" * 400_000)
    with pytest.raises(LimitError, match="more than 1 MB"):
        desk.load(content, max_unpacked_mb=1)
    assert len(desk.load(content, max_unpacked_mb=3)) == 800_000


PIECES = [*"ab10,,,;\t \n\n\r\"'%?\\é", "order", "item", "x,y\n", "T1"]
STARTS = ["", "", "", "order,item\n", ARFF, "@ITEM=1=", "sep=;\n"]


@settings(max_examples=400)
@given(
    st.builds(
        str.__add__, st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
    ),
    st.sampled_from([None, *files.LAYOUTS]),
    st.sampled_from([None, None, 0, 1, 2]),
    st.randoms(),
)
def test_any_text_is_refused_clearly_or_exports(desk, text, layout, header, random):
    path = desk.save(text)
    files.preview(path, layout=layout, header=header)
    try:
        dataset = files.load(path, layout=layout, header=header)
    except FihError:
        return
    rows = dataset.transactions.rows
    gone = [k for k in range(len(rows.items)) if random.random() < 0.4]
    deletions, seen = Edits(Deletions.of(rows.owners[gone], rows.items[gone])), []
    name = "out.arff" if dataset.source.missing else "out.csv"
    files.write_export(dataset, deletions, desk.folder / name, seen.append, force=True, columns="all")
    assert len(seen[0].rows.items) == len(rows.items) - len(gone)


@pytest.mark.parametrize("content", [b"", b"a\x81\x8d,b"])
def test_a_refusal_to_decode_is_the_only_message(desk, content):
    command = [sys.executable, "-m", "fih_toolbox", "info", str(desk.save(content))]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    assert len(said) == 1 and "data.csv is" in said[0]
