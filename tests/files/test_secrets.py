"""Secrets and scenarios: one reading, or an error that names the line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fih_toolbox import files
from fih_toolbox.files.io import arrow
from fih_toolbox.files.vocabulary import Vocabulary, fold, fold_all, tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.statements import only_itemsets

ITEMS = [
    "whole milk",
    "tea",
    "jam",
    "café",
    "nuts, salted",
    "ice",
    "cream",
    "ice cream",
    "tea,jam",
    '12" pie',
]


@pytest.fixture
def shop():
    return files.load([ITEMS, ["bag"]], exclude=["bag"])


def named(dataset, sets):
    return [set(dataset.transactions.named(items)) for items in sets]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("whole milk", {"whole milk"}),
        ("tea jam", {"tea", "jam"}),
        (" Whole Milk , cafe\u0301 ,, ", {"whole milk", "café"}),
        ("whole\xa0milk;tea", {"whole milk", "tea"}),
        ("tea\twhole milk", {"whole milk", "tea"}),
        ("nuts, salted", {"nuts, salted"}),
        ("nuts, salted; tea", {"nuts, salted", "tea"}),
        ('"nuts, salted" , tea', {"nuts, salted", "tea"}),
        ('"whole milk" tea', {"whole milk", "tea"}),
        ('"tea","jam"', {"tea", "jam"}),
        ('12" pie, tea', {'12" pie', "tea"}),
        ("ice cream", {"ice cream"}),
        ("{tea, whole milk}", {"whole milk", "tea"}),
    ],
)
def test_a_line(shop, line, expected):
    assert named(shop, [files.parse_itemset(shop.transactions, line)]) == [expected]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tea, whole mlik", "no item 'whole mlik'. Nearest: 'whole milk'"),
        ("whole milk tea", "commas between names"),
        ("tea, ice; jam", "mixes separators: commas and semicolons"),
        ("tea,jam", "two readings"),
        ("ice cream tea", "two readings"),
        ('"tea, jam', "quote is not closed"),
        ("bag, tea", "excluded"),
    ],
)
def test_a_slip_names_its_line(desk, shop, line, message):
    with pytest.raises(InputError, match=f"secrets.txt, line 3: .*{message}"):
        files.resolve_itemsets(shop, desk.save(f"tea\r\n\r\n{line}\r\n", "secrets.txt"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_gives_distinct_itemsets_in_order(desk, shop, encoding):
    path = desk.save("tea;café\r\n;;\r\njam;\rcafé;tea".encode(encoding), "secrets.csv")
    assert named(shop, files.resolve_itemsets(shop, path)) == [{"tea", "café"}, {"jam"}]


def test_lists_and_typed_lines(shop):
    assert named(shop, files.resolve_itemsets(shop, [("tea", "JAM"), "ice; tea"])) == [
        {"tea", "jam"},
        {"ice", "tea"},
    ]
    assert shop.transactions.named(files.resolve_items(shop, ["tea", "ice", "tea"])) == ("tea", "ice")
    numbers = files.load([[1, 2]])
    assert list(files.resolve_itemsets(numbers, [{1, 2.0}])) == [(0, 1)]
    for senseless in ([[]], [""], [3], 3):
        with pytest.raises(InputError):
            files.resolve_itemsets(shop, senseless)


def test_a_file_with_no_secret_is_refused(desk, shop):
    with pytest.raises(InputError, match="names no itemset"):
        files.resolve_itemsets(shop, desk.save("\n \n"))


def test_codes_and_descriptions_both_name_an_item(desk):
    till = desk.load("order,sku,description\n1,A,Mug\n1,B,Bowl\n2,C,Bowl\n2,A,Big mug\n")
    found = files.resolve_itemsets(till, ["mug, B", "Big mug, Bowl (C)"])
    assert named(till, found) == [{"A", "B"}, {"A", "C"}]
    with pytest.raises(InputError, match="any of the items 'B', 'C'"):
        files.resolve_itemsets(till, ["A, Bowl"])
    spmf = desk.load("@ITEM=1=tea\n@ITEM=2=jam\n1 2\n", "a.txt")
    assert named(spmf, files.resolve_itemsets(spmf, ["1 jam"])) == [{"tea", "jam"}]


def test_letter_case_is_not_guessed_between_two_items():
    genes = files.load([["AA", "Aa"]], case="keep")
    assert list(files.resolve_itemsets(genes, ["Aa"])) == [(1,)]
    with pytest.raises(InputError, match="any of the items"):
        files.resolve_itemsets(genes, ["aa"])


def test_scenarios(desk, shop):
    path = desk.save('tea jam; ice;\n\n"nuts, salted", tea\n')
    assert [
        named(shop, only_itemsets(shop.transactions, run)) for run in files.read_scenarios(shop, path)
    ] == [
        [{"tea", "jam"}, {"ice"}],
        [{"nuts, salted", "tea"}],
    ]
    with pytest.raises(InputError, match="line 2: There is no item 'tee'"):
        files.read_scenarios(shop, desk.save("tea\njam;tee\n"))


NAMES = st.text('aA ,;\t\n"{}', min_size=1, max_size=4).map(str.strip).filter(bool)


@settings(max_examples=300)
@given(st.lists(st.frozensets(NAMES, min_size=1, max_size=3), min_size=1, max_size=5, unique=True))
def test_written_secrets_read_back(desk, itemsets):
    dataset, path = files.load(itemsets, case="keep"), desk.folder / "secrets.txt"
    files.write_itemsets(path, dataset.transactions, dataset.transactions.rows, force=True)
    assert named(dataset, files.resolve_itemsets(dataset, path)) == itemsets


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*ITEMS, *',;\t \n\r"{}\0\ufeff\u2028']), max_size=12).map("".join) | st.binary()
)
def test_fuzzed_files_give_itemsets_or_a_clear_error(desk, shop, content):
    path = desk.save(content, "secrets.txt")
    for read in (
        files.resolve_itemsets,
        lambda *given: only_itemsets(
            given[0].transactions, [one for run in files.read_scenarios(*given) for one in run]
        ),
    ):
        try:
            found = read(shop, path)
        except InputError as error:
            assert "secrets.txt" in str(error)
        else:
            assert len(found) and found.lengths.min() > 0


def test_several_slips_are_told_at_once(desk, shop):
    with pytest.raises(InputError) as caught:
        files.resolve_itemsets(shop, desk.save("tea\ntee\njam\n" + "jim\n" * 20, "secrets.txt"))
    first, second, *_, last = lines = str(caught.value).splitlines()
    assert "line 2: There is no item 'tee'" in first
    assert "line 4: There is no item 'jim'" in second
    assert (len(lines), last) == (11, "There are more mistakes after these.")


def test_good_lines_never_wait_for_suggestions(shop, monkeypatch):
    monkeypatch.setattr(type(shop.reading.vocabulary), "nearest", pytest.fail)
    assert shop.transactions.named(files.resolve_itemsets(shop, ["nuts, salted"])[0]) == ("nuts, salted",)


@given(st.lists(st.text("aÉßİ 019.,+-eE=’１Ã©Å“Рµ\xa0", max_size=6).map(tidy)))
def test_folding_many_names_at_once_is_folding_each(names):
    assert fold_all(arrow.strings(names), names) == list(map(fold, names))


def test_the_nearest_names_are_the_most_alike_and_then_those_that_hold_the_text():
    vocabulary = Vocabulary(["Green tea in bags", "Tea", "Teal", "jam"], [("Marmalade", 3)])
    assert vocabulary.nearest("tea ") == ["Tea", "Teal", "Green tea in bags"]
    assert vocabulary.nearest("marmelade") == ["Marmalade"]
    assert vocabulary.nearest("zzz") == []


def test_foreseeing_some_slips_changes_no_suggestion():
    vocabulary = Vocabulary(["Green tea in bags", "Tea", "Teal", "jam", "Чай"], [("Marmalade", 3)])
    slips = ["teaa", " marmelade", "zzz", "чаи", "bags"]
    alone = list(map(vocabulary.nearest, slips))
    vocabulary.foresee(["jam", "", *slips[1:]])
    assert [vocabulary.nearest(slip) for slip in slips * 2] == alone * 2
