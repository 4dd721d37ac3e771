"""Comparing a sanitized file with its original, and what its layout gives away."""

import pytest

from fih_toolbox import files
from fih_toolbox.model.errors import InputError

BASKETS = "a,b\n\nc\na,b,c\nb,c\n"
LONG = "order,sku,description\n7,a,Ale\n8,c,Cod\n7,b,Bun\n9,a,Ale\n"


@pytest.mark.parametrize(
    ("original", "sanitized", "expected"),
    [
        (BASKETS, "a\n\n\na,b,c\nb\n", ["a", "", "abc", "b"]),
        (BASKETS, "a\n\na,b,c\nb\n", ["a", "", "abc", "b"]),
        (BASKETS, "a,b\nc\n", ["ab", "c", "", ""]),
        (BASKETS, "a b\nc\na b\nb c\n", ["ab", "c", "ab", "bc"]),
        (BASKETS, "A;B\nc\nA;b\nb;c\n".encode("utf-16"), ["ab", "c", "ab", "bc"]),
        (BASKETS, "\n\n\n", ["", "", "", ""]),
        (BASKETS, "a,b,0\nc\na\nb\nc\n", ["0ab", "c", "a", "b", "c"]),
        (BASKETS, "a,b,c\n1,1,0\n0,0,1\n1,1,0\n0,1,1\n", ["ab", "c", "ab", "bc"]),
        ("Item 1,Item 2\na,b\nb,\n", "a,b\nb,\n", ["ab", "b"]),
        ("@ITEM=1=a\n@ITEM=2=b\n1 2\n2\n", "1 2\n\n", ["ab", ""]),
        (LONG, "order,sku\n9,a\n7,b\n5,c\n", ["b", "", "a", "c"]),
        (LONG, "Description;ORDER\nAle;7\nBun;7\n", ["ab", "", ""]),
        (LONG, "order,sku\n1,a\n1,b\n2,c\n", ["ab", "c", ""]),
        (LONG, "a,b\nc\n", ["ab", "c", ""]),
        ("id,a,b\n5,1,1\n6,0,1\n7,1,0\n", "id,b,a\n7,0,1\n5,1,0\n", ["b", "", "a"]),
    ],
)
def test_pairs(desk, original, sanitized, expected):
    dataset = desk.load(original)
    before, after = files.load_pair(dataset, desk.save(sanitized, "other.csv"))
    assert ["".join(row) for row in desk.baskets(after)] == expected
    assert before.names == after.names == tuple(sorted(after.names))
    assert desk.baskets(before) == desk.baskets(dataset) + [[]] * (len(expected) - len(dataset))


@pytest.mark.parametrize(
    ("original", "sanitized"),
    [
        (BASKETS, ""),
        (BASKETS, "x,y\nz\n"),
        (BASKETS, "a,b\nc\na;b\nb,c\na,c\n"),
        (LONG, "line,sku\n1,a\n2,c\n3,b\n4,a\n"),
    ],
)
def test_a_file_in_which_a_secret_could_be_missed_is_refused(desk, original, sanitized):
    with pytest.raises(InputError, match=r"other\.csv"):
        files.load_pair(desk.load(original), desk.save(sanitized, "other.csv"))


def test_exclusions_never_hide_a_secret_in_the_sanitized_file(desk):
    dataset = desk.load("a,bag\na,b,c\nb\n", exclude=["bag"], max_basket=2)
    before, after = files.load_pair(dataset, dataset.path)
    assert desk.baskets(before) == [["a"], ["b"], []]
    assert desk.baskets(after) == [["a"], ["b"], ["a", "b", "c"]]


def test_new_blanks(desk):
    dataset = desk.load("a,b\np,q\np,\ns,q\n", layout="table")
    deletions = desk.deleting(dataset, (0, "a=p"), (1, "a=p"), (0, "b=q"))
    assert files.new_blanks(dataset, deletions) == (("a", 2),)


@pytest.mark.parametrize(
    ("original", "options", "sanitized"),
    [
        ("T1,a,b\nT2,a,b\n", {"key": "1", "layout": "baskets"}, "T1:a:b\nT2:a:b\n"),
        ("size,colour\nS,red\nM,red\n".encode("utf-16"), {"layout": "table"}, "Form,Ton1\nS,red\nM,red\n"),
        ("id,a,b\n5,1,1\n6,0,1\n7,1,0\n", {}, "id:a:b:5:1:1\n"),
    ],
)
def test_a_misread_file_does_not_pass_for_an_emptied_one(desk, original, options, sanitized):
    with pytest.raises(InputError, match=r"other\.csv"):
        files.load_pair(desk.load(original, **options), desk.save(sanitized, "other.csv"))


@pytest.mark.parametrize(
    ("original", "options"),
    [
        ("T1,a,b\nT2,a\n", {"key": "1", "layout": "baskets"}),
        ("who,day,item\n1,mon,a\n1,tue,b\n", {"key": "who,day"}),
        ("a,b\nTrue,True\nTrue,True\n", {"layout": "onehot"}),
        ("id,size\n1,S\n2,M\n", {"layout": "table"}),
    ],
)
def test_an_emptied_export_pairs_as_empty(desk, original, options):
    dataset = desk.load(original, **options)
    everything = [(row, name) for row, basket in enumerate(desk.baskets(dataset)) for name in basket]
    assert desk.baskets(files.load_pair(dataset, desk.export(dataset, *everything))[1]) == [[], []]


def test_a_table_with_its_columns_in_another_order(desk):
    dataset = desk.load("a,b\na,a\nb,b\n", layout="table", header=1)
    after = files.load_pair(dataset, desk.save("b,a\na,a\nb,\n", "other.csv"))[1]
    assert desk.baskets(after) == [["a=a", "b=a"], ["b=b"]]
