"""Files as people save them read the same as clean ones."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest

from fih_toolbox import files
from fih_toolbox.model.errors import AmbiguityError, InputError

BASKETS = [["café", "jam"], ["rye bread"], ["café", "jam", "rye bread"], ["jam"], ["café", "rye bread"]]
CLEAN = {
    "baskets": "café,jam\nrye bread\njam,rye bread,café\njam\nrye bread,café\n",
    "long": "order,item\n"
    + "".join(f"{k},{item}\n" for k, basket in enumerate(BASKETS, 1) for item in basket),
    "onehot": "café,jam,rye bread\n1,1,0\n0,0,1\n1,1,1\n0,1,0\n1,0,1\n",
    "table": "drink,size\ncafé,big\ntea,small\ncafé,small\ntea,big\ntea,big\n",
}


def quote_all(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "decomposed": lambda text: text.replace("é", "e\u0301"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text[:-1],
    "semicolons": lambda text: text.replace(",", ";"),
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "quoted": quote_all,
    "quoted and spaced": lambda text: quote_all(text).replace(",", " , "),
    "stray spaces": lambda text: text.replace(",", " ,\xa0").replace("\n", " \n"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n", 2),
    "title": lambda text: "Sales in March\n\n" + text,
    "remarks": lambda text: "# Exported: today\n# By: till 3\n" + text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("layout", CLEAN)
def test_a_file_as_saved_reads_like_a_clean_one(desk, layout, way):
    clean = desk.read(CLEAN[layout])
    assert clean == BASKETS or clean[0] == ["drink=café", "size=big"]
    dataset = desk.load(SAVED[way](CLEAN[layout]))
    assert (dataset.layout, desk.baskets(dataset)) == (layout, clean)
    stored = json.loads(json.dumps(dataset.options.as_dict()))
    assert desk.baskets(files.load(dataset.path, **stored)) == clean
    if way not in ("gzip", "xz", "bzip2"):
        assert desk.export(dataset).read_bytes() == dataset.path.read_bytes()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.dat", "1 2 \n2\t3  4 \n", [["1", "2"], ["2", "3", "4"]]),
        ("a.csv", "1 2\n2 3\n", [["1", "2"], ["2", "3"]]),
        ("a.csv", "whole milk\nrye bread\nwhole milk\n", [["whole milk"], ["rye bread"], ["whole milk"]]),
        ("a.csv", "007,NA,1e3\n7,1000\nNA\n", [["007", "1e3", "NA"], ["007", "1000"], ["NA"]]),
        ("a.csv", "b,a,a\nb,b\nb,a\n", [["a", "b"], ["b"], ["a", "b"]]),
        ("a.csv", 'x,"a, b",12" pie\nx\n"say ""hi"""\n', [['12" pie', "a, b", "x"], ["x"], ['say "hi"']]),
        ("a.csv", "Item 1,Item 2\na,b\nb,\n", [["a", "b"], ["b"]]),
        ("a.csv", "0,1,2\na,b,c\nb,,\n", [["a", "b", "c"], ["b"]]),
        ("a.csv", "TID,Items\n1,a,b\n2,b\n3,a,c,b\n", [["a", "b"], ["b"], ["a", "b", "c"]]),
        (
            "a.csv",
            "T1,tea,jam\nT2,tea\nT3,jam\nT4,tea\nT5,tea\n",
            [["jam", "tea"], ["tea"], ["jam"], ["tea"], ["tea"]],
        ),
        (
            "a.txt",
            "@CONVERTED_FROM_TEXT\n@ITEM=1=rye, dark\n1 2\n@ITEM=2=jam\n2 3\n",
            [["jam", "rye, dark"], ["3", "jam"]],
        ),
        ("a.csv", "tea,jam\n2,0\n0,\n1,3\n0,0\n", [["tea"], [], ["jam", "tea"], []]),
        ("a.csv", "id,tea,jam\n7,yes,No\n8,NO,Yes\n", [["tea"], ["jam"]]),
        ("a.csv", "tea,jam,\nx,,0\n,x,1\nx,x,2\n", [["tea"], ["jam"], ["jam", "tea"]]),
        ("a.csv", "tea;jam\n0,5;0,0\n0,0;2,0\n0,0;1,0\n1,0;0,0\n", [["tea"], ["jam"], ["jam"], ["tea"]]),
        ("a.csv", "item,order\na,2\nb,1\nc,2\nitem,order\nd,03\n", [["a", "c"], ["b"], ["d"]]),
        ("a.csv", "id,item\n1,a\n1,b\n2,a\n", [["a", "b"], ["a"]]),
        ("a.csv", "Item(s),Item 1,Item 2\n2,a,b\n1,b,\n", [["a", "b"], ["b"]]),
        ("a.csv", "koszyk,towar\n1,a\n1,b\n2,a\n3,c\n", [["a", "b"], ["a"], ["c"]]),
    ],
)
def test_reads(desk, name, text, expected):
    assert desk.read(text, name) == expected


def test_a_separator_that_first_appears_late_is_found(desk):
    assert desk.read("whole milk\n" * 30_000 + "whole milk,rye\n", "a.txt")[-2:] == [
        ["whole milk"],
        ["rye", "whole milk"],
    ]


def test_the_same_value_in_two_columns_is_two_items(desk):
    found = desk.read("hat,coat\nred,red\nred,\n", layout="table")
    assert found == [["coat=red", "hat=red"], ["hat=red"]]


def test_arff(desk):
    text = (
        "% a, 'comment\n@relation r\n@attribute 'top hat' {'a, b', 'it\\'s'} % note\n@attribute\tn numeric\n"
        "@data\n'a, b',1\n% it's, here\n'it\\'s', ?\n"
    )
    dataset = desk.load(text, "a.arff")
    assert desk.baskets(dataset) == [["n=1", "top hat=a, b"], ["top hat=it's"]]
    assert dataset.locate([1]) == ["line 8"]
    assert desk.exported(dataset, (0, "top hat=a, b")) == text.replace("'a, b',1", "?,1")


def test_spellings_merge_in_baskets_and_are_named(desk):
    dataset = desk.load("Rye bread,tea\nrye bread\nrye bread,TEA,tea\nrye\xa0bread\n")
    assert dataset.transactions.names == ("rye bread", "tea")
    assert "'Rye bread' = 'rye bread'" in " ".join(dataset.notes)
    assert len(files.load(dataset.path, case="keep").transactions.names) == 5
    assert desk.read("order,item\na,x\nA,y\n") == [["x"], ["y"]]  # Keys are never merged.


def test_a_name_garbled_by_joining_two_encodings_is_one_item(desk):
    text = "café,baker’s loaf\ntea,café\n"
    dataset = desk.load(text.encode("cp1252") * 2 + text.encode() + "ROMÃ,romã\n".encode("cp1252"))
    assert desk.baskets(dataset)[:6] == [["baker’s loaf", "café"], ["café", "tea"]] * 3
    assert len(dataset.transactions.names) == 4
    assert "'cafÃ©' = 'café'" in " ".join(dataset.notes)


GENES = "gene,sex\nAA,f\nAa,m\nAA,m\nAa,f\n"
VISITS = "Member,Date,item\n1,mon,a\n1,tue,b\n2,mon,a\n1,mon,c\n"


@pytest.mark.parametrize(
    ("text", "option", "choices"),
    [
        (GENES, "case", ("merge", "keep")),
        (VISITS, "key", ("Member,Date", "Member", "Date")),
        ("order,sku,product\n1,a,b\n1,c,d\n", "item", ("sku", "product")),
        ("hat,coat\nred,blue\nblue,red\nred,green\n", "layout", ("table", "baskets")),
        ("1,tea\n1,jam\n2,tea\n3,rye\n3,tea\n", "layout", ("long", "baskets")),
        ("".join(f"{k // 2} x{k % 3}\n" for k in range(40)), "layout", ("long", "baskets")),
        ("a,b\na,\n,b\na,b\n,b\na,\n", "layout", ("table", "baskets")),
        ("a,b;c\nd;e;f,g,h\na;b,c,d,e\n", "separator", ("semicolon", "comma")),
    ],
)
def test_two_readings_are_named_and_each_choice_settles_it(desk, text, option, choices):
    with pytest.raises(AmbiguityError, match=f"--{option}") as caught:
        desk.load(text)
    assert (caught.value.option, caught.value.choices) == (option, choices)
    readings = {str(desk.read(text, **{option: choice})) for choice in choices}
    assert len(readings) == len(choices)


TILL = (
    "Invoice,StockCode,Description,Quantity\n"
    "1,A1,Mug,2\n1,B2,Bowl,1\n1,POST,Postage,1\n1,A1,Mug,3\n"
    "2,A1,Mug,-2\n"
    "3,A1,Mug,1\n3,B2,Bowl,1\n3,C3,Bowl,1\n"
    "4,POST,Postage,1\n4,,,1\n"
    "5,B2,,4\n"
)


def test_descriptions_quantities_and_places(desk):
    dataset = desk.load(TILL)
    assert dataset.transactions.labels == ("Mug", "Bowl (B2)", "Bowl (C3)", "Postage")
    assert dataset.units_lost(desk.deleting(dataset, (0, "A1"), (4, "B2"))).tolist() == [5, 4, 0, 0]
    assert dataset.locate([4]) == ["Invoice 5"]
    assert "Skipped 1 row with no item, from line 11." in dataset.notes
    plain = desk.load('a\n\n"b\nc"\nd\n')
    assert plain.locate([2]) == ["line 5"]
    assert plain.units_lost(desk.deleting(plain, (0, "a"))) is None


def test_what_is_excluded_stays_out_of_data_and_export(desk):
    dataset = desk.load(TILL, exclude="postage", positive_only=True, max_basket=2)
    assert desk.baskets(dataset) == [["A1", "B2"], ["B2"]]
    assert dataset.transactions.names == ("A1", "B2")
    assert desk.exported(dataset, (0, "A1")) == "Invoice,StockCode\n1,B2\n5,B2\n"
    assert desk.exported(dataset, columns="all").splitlines()[1:] == [
        *("1,A1,Mug,2", "1,B2,Bowl,1", "1,A1,Mug,3", "5,B2,,4")
    ]
    baskets = desk.load("a,NONE\nNONE\na,b,c\nb\n", exclude=["NONE"], max_basket=2)
    assert desk.exported(baskets) == "a\n\nb\n"
    onehot = desk.load("a,bag,c,d\n1,1,0,0\n1,0,1,1\n0,1,1,0\n", exclude=["bag"], max_basket=2)
    assert desk.exported(onehot) == "a,c,d\n1,0,0\n0,1,0\n"
    assert files.plan_columns(onehot) == (("a", "c", "d"), ("bag",))
    spmf = desk.load("@ITEM=1=bag\n@ITEM=2=jam\n1 2\n", "a.txt", exclude=["bag"])
    assert desk.exported(spmf) == "@ITEM=2=jam\n2\n"


def test_many_distinct_and_long_cells(desk):
    baskets = [sorted([str(k), f"a long name that ends in {k % 999}"]) for k in range(40_000)]
    assert desk.read("\r\n".join(map(",".join, baskets)), layout="baskets", key="none") == baskets


def test_a_quoted_cell_may_cross_a_block(desk, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.sources.text.LARGEST_BLOCK", 7)
    text = "order,item,note\n" + "".join(f'{k},tea,"one\r\ntwo\nthree, four"\n{k},jam,\n' for k in range(9))
    dataset = desk.load(text)
    assert desk.baskets(dataset) == [["jam", "tea"]] * 9
    assert desk.exported(dataset, (4, "jam"), columns="all") == text.replace("4,jam,\n", "")


def test_preview_reads_only_the_start_and_keeps_cells_on_error(desk):
    path = desk.save(("order,item\n" + "1,tea\n" * 200_000).encode() + b'2,"never closed\n')
    seen = files.preview(path)
    assert (seen.error, seen.columns, seen.transactions) == (None, ("order", "item"), [("tea",)])
    assert (seen.options.key, seen.options.encoding) == (("order",), None)
    seen = files.preview(desk.save(VISITS))
    assert seen.error.option == "key"
    assert (seen.cells[1], seen.columns) == (["1", "mon", "a"], ("Member", "Date", "item"))
    assert "does not exist" in str(files.preview(desk.folder / "nothing.csv").error)
    wide = files.preview(desk.save(("thé,jam\nthé\n" * 40_000).encode("utf-16")))
    assert wide.transactions[:2] == [("jam", "thé"), ("thé",)]


def test_samples_load_with_their_secrets():
    for sample in files.SAMPLES:
        assert len(files.resolve_itemsets(files.load(sample.data), sample.secrets)) >= 3


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from fih_toolbox.files import SAMPLES, Dataset, atomic_output, read_text",
            {"numba", "pyarrow"},
        ),
        ("from fih_toolbox.files import SAMPLES, load; load(SAMPLES[0].data)", {"pandas"}),
    ],
)
def test_imports_stay_light(code, unwanted):
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True, check=True
    )
    assert not unwanted & set(done.stdout.decode().split())


@pytest.mark.parametrize(
    ("header", "units", "row"),
    [
        ("order,item,qty", "no.,name,pcs", lambda k: f"{k // 2},item {k % 3},1"),
        ("id,flour,milk", "-,kg,l", lambda k: f"{k},{k % 2},{k % 3}"),
        (",flour,milk", "-,,", lambda k: f"{k},{k % 2},{k % 3 // 2}"),
        ("size,colour", "(cm),", lambda k: f"{'SML'[k % 3]},{'red' if k % 2 else 'blue'}"),
    ],
)
def test_a_row_of_units_is_skipped_and_stays_in_the_export(desk, header, units, row):
    rows = "".join(row(k) + "\n" for k in range(18))
    text = f"{header}\n{units}\n{rows}"
    dataset = desk.load(text)
    assert "Skipped line 2, which gives units." in dataset.notes
    assert desk.baskets(dataset) == desk.read(f"{header}\n{rows}", "clean.csv")
    assert desk.exported(dataset, columns="all") == text


def test_keys_that_are_all_full_width_are_keys(desk):
    assert desk.read("order,item\n１,a\n１,b\n２,1\n") == [["a", "b"], ["1"]]


def test_joined_files_with_marks_and_quotes(desk):
    assert desk.read('\ufeff"tea","jam"\r\n' * 2, layout="baskets") == [["jam", "tea"]] * 2
    parts = (f'\ufeff"order","item"\r\n"{k}","tea"\r\n"{k}","jam"\r\n' for k in (1, 2))
    assert desk.read("".join(parts)) == [["jam", "tea"]] * 2


def test_an_address_that_looks_like_rows_by_chance(desk):
    addresses = ["Flat 1\nLeeds", "Flat 2\n3 High St, Ely, UK", "Flat 3\nYork"]
    lines = [f'{k},tea,"{address}"\n' for k, address in enumerate(addresses)]
    dataset = desk.load("order,item,address\n" + "".join(lines))
    assert desk.baskets(dataset) == [["tea"]] * 3
    assert any("1 quoted cell of several lines as text, from line 4" in note for note in dataset.notes)
    with pytest.raises(InputError, match="line 8: a quote is not closed"):  # No other item has several lines.
        desk.load("order,item,address\n" + "".join(lines) + '4,"jam,x\n5,tea",y\n')


def test_many_rows_are_located_at_once(desk):
    baskets = desk.load('a,"b\nc"\n\nd\n"e\r\n\r\nf"\ng\n', layout="baskets", separator=",", header=0)
    assert baskets.locate([3, 0, 1, 2]) == ["line 8", "line 1", "line 4", "line 5"]
    visits = desk.load("who,day,item\n7,mon,tea\n8,tue,jam\n", key="who,day")
    assert visits.locate([1, 0]) == ["who 8, day tue", "who 7, day mon"]
    assert baskets.locate([]) == visits.locate([]) == []
