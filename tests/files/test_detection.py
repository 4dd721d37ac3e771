"""Each shape that people have is read rightly or asked about, and ordinary baskets are never questioned."""

import json
import random

import pytest

from fih_toolbox import files
from fih_toolbox.files.detect import rules
from fih_toolbox.model.errors import AmbiguityError, InputError

WORDS = ["bread", "beer", "cheese", "figs", "jam", "kale", "milk", "rye", "soap", "tea"]
CODES = [str(code) for code in range(101, 111)]


def drawn(items, rows=60, seed=1):
    draw = random.Random(seed)
    return [draw.sample(items, draw.randint(1, 5)) for _ in range(rows)]


def lines(line, head="", items=WORDS, rows=60):
    """A row for each basket, and the baskets."""
    baskets = drawn(items, rows)
    return head + "".join(line(k, basket) + "\n" for k, basket in enumerate(baskets, 1)), baskets


def bought(line, head="", items=WORDS, rows=60):
    """A row for each item."""
    return lines(lambda k, b: "\n".join(line(k, at, item) for at, item in enumerate(b, 1)), head, items, rows)


def flags(basket, marks="01", between=","):
    return between.join(marks[item in basket] for item in WORDS)


def padded(basket, gap=""):
    return ",".join(basket + [gap] * (5 - len(basket)))


def day(k):
    return f"2024-03-{1 + k % 28:02}"


def scrambled(k):
    return f"{k * 7919 % 9973 + 2000}"


def with_tail(case, tail):
    return case[0] + tail, case[1]


def by_column(case, first):
    return case[0], [[f"column {first + WORDS.index(item)}" for item in basket] for basket in case[1]]


def shuffled(case):
    rows = case[0].splitlines(True)
    random.Random(2).shuffle(rows)
    return "".join(rows), case[1]


NAMES, NUMBERED = ",".join(WORDS), "Item 1,Item 2,Item 3,Item 4,Item 5"
SUMS = ",".join(str(sum(item in basket for basket in drawn(WORDS))) for item in WORDS)
ORANGE = "\t".join(["name", *WORDS]) + "\ns" + "\td" * 10 + "\nmeta" + "\t" * 10 + "\n"
SHOP = "Name,Email,Status,Lineitem quantity,Lineitem name,Lineitem sku,Id,Receipt Number\n"

READ = {
    "long with a time at the end": bought(
        lambda k, at, item: f"{k},{item},{day(k)} 12:{k % 60:02}:07", "order,item,time\n"
    ),
    "long with a time and a price": bought(
        lambda k, at, item: f"{k},{item},{day(k)}T09:{k % 60:02}:30,{at}.25", "order,item,time,price\n"
    ),
    "receipt numbers": lines(lambda k, b: ", ".join([str(k), *b]), items=CODES),
    "ids in no order": lines(lambda k, b: " ".join([scrambled(k), *b]), items=CODES),
    "ids with gaps": lines(lambda k, b: ",".join([str(100 + 3 * k + k % 2), *b]), items=CODES),
    "lettered ids": lines(lambda k, b: ",".join([f"R-{scrambled(k)}", *b])),
    "lengths": lines(lambda k, b: " ".join([str(len(b)), *b]), items=CODES),
    "two ids and a length": lines(lambda k, b: " ".join([str(k // 3), str(k), str(len(b)), *b]), items=CODES),
    "aligned ids": lines(lambda k, b: f"{k:>5}{len(b):>4}  " + "  ".join(b), items=CODES),
    "an id and a date": lines(lambda k, b: ",".join([str(k), day(k), *b])),
    "an id last": lines(lambda k, b: f"{padded(b)},T{k}"),
    "a count last": lines(lambda k, b: f"{padded(b)},{len(b)}"),
    "row names": lines(lambda k, b: ",".join([f'"{k}"', *b]), '"","items"\n'),
    "an unknown heading over ids": lines(lambda k, b: ";".join([str(k), *b]), "paragon;towary\n"),
    "codes under a heading": lines(lambda k, b: padded(b), NUMBERED + "\n", CODES),
    "columns beside a heading": lines(
        lambda k, b: f"{k},{day(k)},{padded(b)},{len(b) * 1.25}", f"Receipt,Day,{NUMBERED},Paid\n", CODES
    ),
    "codes from pandas": lines(lambda k, b: f"{k - 1},{padded(b)}", ",0,1,2,3,4\n", CODES),
    "floats from pandas": lines(
        lambda k, b: padded([b[0], *(f"{i}.0" for i in b[1:])]), "0,1,2,3,4\n", CODES
    ),
    "padded by R": lines(lambda k, b: f'"{k}",{padded(b, "NA")}', '"","V1","V2","V3","V4","V5"\n'),
    "padded with zeros": lines(lambda k, b: padded(b, "0"), items=CODES),
    "comments anywhere": lines(
        lambda k, b: " ".join(b) + ("\n# week 2, 101\n%so it goes\n@note here" if k == 9 else ""),
        "#top\n",
        CODES,
    ),
    "slashes before comments": lines(
        lambda k, b: " ".join(b) + ("\n//week 2" if k == 9 else ""), "// 101 is tea, 102 is jam\n", CODES
    ),
    "slashes above paths": lines(lambda k, b: ",".join(b), "// Visits; by day\n", [f"/{w}" for w in WORDS]),
    "rows and items": lines(lambda k, b: " ".join(b), "60 10\n", CODES),
    "the highest item and the rows": lines(lambda k, b: " ".join(b), "# Sales\n110 60\n", CODES),
    "a comment with a comma": lines(lambda k, b: "   ".join(b), "# Sales, by till\n\n"),
    "totals under baskets": with_tail(lines(lambda k, b: ",".join(b)), "Total,170\n"),
    "quantities": lines(lambda k, b: ", ".join(f"{i}={1 + k % 3}" if k % 2 else i for i in b)),
    "commas in a cell": lines(lambda k, b: f'{k},"{", ".join(b)}"', "order,items\n"),
    "semicolons in a cell": lines(lambda k, b: f"{k},{day(k)},{';'.join(b)}", "bon,datum,waren\n"),
    "pipes in a cell": lines(lambda k, b: f"C{k % 9},{'|'.join(b)}", "customer,product\n"),
    "codes in a cell": lines(lambda k, b: f"T{k};{','.join(b)}", items=CODES),
    "spaces in a cell": lines(lambda k, b: f"{k}\t{' '.join(b)}", "tid\titems\n"),
    "spaces after a tab": lines(lambda k, b: f"T{k}\t{' '.join(b)}", items=CODES),
    "a label and a colon": lines(lambda k, b: f"T{k}: {', '.join(b)}"),
    "a number and a colon": lines(lambda k, b: f"{k}:{' '.join(b)}", items=CODES),
    "a large catalogue": lines(lambda k, b: f"{k},{'|'.join(b)}", items=[f"p{k}" for k in range(5_000)]),
    "quoted lines": lines(lambda k, b: f'"{",".join(b)}"'),
    "Python lists": lines(lambda k, b: f'{k - 1},"{b}"', ",bought\n"),
    "Python lists alone": lines(lambda k, b: str(b)),
    "tuples": lines(lambda k, b: f"{k}\t{tuple(b)}", "id\tx\n"),
    "NumPy arrays": lines(lambda k, b: f"{k},{str(b).replace(',', '')}", "order,x\n"),
    "R vectors": lines(lambda k, b: f"{k}\t" + (f"c({json.dumps(b)[1:-1]})" if b[1:] else b[0]), "id\tx\n"),
    "braces alone": lines(lambda k, b: "{" + ",".join(b) + "}"),
    "braces under titles": lines(lambda k, b: "{" + "\t".join(b) + "}", "Our sales\nMarch\n"),
    "long under a title": bought(lambda k, at, item: f"{k},{item},{at}.25", "sep=,\n"),
    "braces beside an id": lines(lambda k, b: f'"{{{",".join(b)}}}",{k}', "items,transactionID\n"),
    "long with no header": bought(lambda k, at, item: f"visit_{k:x};{item}"),
    "long with quantities first": bought(
        lambda k, at, item: f"{k},{1 + (k + at // 2) % 2},{item}", items=CODES
    ),
    "long under numbers": bought(lambda k, at, item: f"{k},{item}", "0,1\n"),
    "long under R's names": bought(lambda k, at, item: f"{k},{item}", "V1,V2\n"),
    "long and aligned": bought(lambda k, at, item: f"{k:>9}{k:>9}{item:>9}", items=CODES),
    "long from R": bought(lambda k, at, item: f'"{k}.{at}" {k} "{item}"', '"order" "item"\n'),
    "long with totals": with_tail(
        bought(lambda k, at, item: f"{k},{item},1", "order,item,qty\n"), ",Total,170\n"
    ),
    "long with tags": bought(lambda k, at, item: f'{k},{item},"[{WORDS[at]}, hot]"', "order,item,extras\n"),
    "flags with no header": by_column(lines(lambda k, b: flags(b)), 1),
    "flags after an id": by_column(lines(lambda k, b: f"{k} {flags(b, between=' ')}"), 2),
    "flags after a date": by_column(lines(lambda k, b: f"{k},{day(k)},{flags(b)}"), 3),
    "flags under totals": lines(lambda k, b: f"{k},{flags(b)}", f"id,{NAMES}\nTotal,{SUMS}\n"),
    "flags from R": lines(lambda k, b: f'"{k}",{flags(b)}', NAMES + "\n"),
    "flags with a count": lines(lambda k, b: f"{flags(b)},{len(b)}", NAMES + ",n\n"),
    "flags with totals": with_tail(lines(lambda k, b: f"{k},{flags(b)}", f"id,{NAMES}\n"), f"Sum,{SUMS}\n"),
    "flags with bare sums": with_tail(lines(lambda k, b: flags(b), NAMES + "\n"), SUMS + "\n"),
    "Orange": lines(lambda k, b: f"n{k % 5}\t" + flags(b, ["", "1"], "\t"), ORANGE),
}
ASKED = {
    "few receipts": lines(lambda k, b: ", ".join([str(k), *b]), items=list("12345"), rows=8),
    "customers in runs": lines(lambda k, b: " ".join([str(k // 3), *b]), items=CODES),
    "customers in no order": lines(lambda k, b: ",".join([f"c{scrambled(k % 12)}", *b])),
    "an unknown heading": lines(lambda k, b: ",".join(b), "what we sold,in March\n"),
    "a title of one word": lines(lambda k, b: " ".join(b), "groceries\n"),
    "a title above few rows": lines(lambda k, b: ",".join(b), "Groceries\n", rows=6),
    "few rows and items": ("4 5\n1 2\n2 3 4\n1 5\n2 5\n", list(map(list, ["12", "234", "15", "25"]))),
    "all with quantities": lines(lambda k, b: ",".join(f"{item}:{1 + k % 3}" for item in b)),
    "quantities in a cell": lines(
        lambda k, b: f"{k}," + ";".join(f"{1 + k % 3}x {i}" for i in b), "id,items\n"
    ),
    "slashes in a cell": lines(lambda k, b: f"{k},{' / '.join(b)}", "order,item\n"),
    "short and long": bought(lambda k, at, item: f"{k},{item}", rows=8),
    "long as floats": bought(lambda k, at, item: f"{99 + k + k // 2}.0,{item}", items=CODES, rows=12),
    "long in no order": shuffled(bought(lambda k, at, item: f"u{k},{item}")),
    "long in Polish": bought(lambda k, at, item: f"{k},{at},{item},{at}.25", "paragon,poz,towar,cena\n"),
    "a shop's export": bought(
        lambda k, at, item: (
            f"#{k},c{k % 40}@example.com,{'paid' if at == 1 else ''},1,{item},,{7000 + k if at == 1 else ''},"
        ),
        SHOP,
    ),
    "flags with an age": lines(lambda k, b: f"{flags(b)},{20 + k * 7 % 50}", NAMES + ",age\n"),
}
REFUSED = {
    "utilities": lines(lambda k, b: f"{' '.join(b)}:{len(b)}:{' '.join('1' * len(b))}", items=CODES),
    "items with utilities": lines(
        lambda k, b: f"{' '.join(b)}:{10 * len(b)}:{' '.join(['10'] * len(b))}", items=list("123456789")
    ),
    "sequences": lines(lambda k, b: " -1 ".join(b) + " -1 -2", items=CODES),
    "probabilities": lines(lambda k, b: " ".join(f"{item}(0.{k % 9})" for item in b), items=CODES),
    "timestamps": lines(lambda k, b: f"{' '.join(b)}|{k}", items=CODES),
    "frequent itemsets": lines(lambda k, b: f"{' '.join(b)} #SUP: {k}", items=CODES),
    "LIBSVM": lines(lambda k, b: " ".join([str(k % 2), *(f"{item}:1" for item in b)]), items=CODES),
    "followed by a quantity": lines(lambda k, b: ",".join(f"{item},{1 + k % 3}" for item in b)),
    "no separator": lines(lambda k, b: flags(b, between="")),
    "the item has no": bought(lambda k, at, item: f"{k if at == 1 else ''},{item}"),
    "brackets": lines(lambda k, b: f"{k},{{{','.join(b)}}}"),
    "end each row with an id": lines(lambda k, b: " ".join([*b, str(1_700_000_000 + 97 * k)]), items=CODES),
    "several cells": lines(lambda k, b: ",".join([f"{k * 37}={b[0]}", *b[1:]])),
    "only once": lines(lambda k, b: "_".join([*b, str(k)])),
    "several in one": lines(lambda k, b: f"{k},{'~'.join(b)}", "order,item\n"),
}


def check(desk, dataset, baskets):
    """It reads as these baskets, its options need no rule, and an edit comes back as made."""
    assert sorted(desk.baskets(dataset)) == sorted(map(sorted, baskets))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rules, "RULES", [rule._replace(readings=pytest.fail) for rule in rules.RULES])
        again = files.load(dataset.path, **json.loads(json.dumps(dataset.options.as_dict())))
    assert (again.transactions.digest, again.options) == (dataset.transactions.digest, dataset.options)
    gone = [(row, basket[0]) for row, basket in enumerate(desk.baskets(dataset)) if row % 3 == 0]
    expected = dataset.transactions.edited(desk.deleting(dataset, *gone))
    assert desk.baskets(files.load_pair(dataset, desk.export(dataset, *gone))[1]) == desk.baskets(expected)


@pytest.mark.parametrize("name", READ)
def test_it_is_read_with_no_question(desk, name):
    text, baskets = READ[name]
    check(desk, desk.load(text, "data.txt"), baskets)


@pytest.mark.parametrize("name", ASKED)
def test_the_first_remedy_settles_it_and_the_preview_offers_the_same(desk, name):
    text, baskets = ASKED[name]
    with pytest.raises(AmbiguityError) as caught:
        desk.load(text)
    remedies = caught.value.remedies
    assert "--" not in caught.value.cause
    assert files.preview(desk.save(text)).error.remedies == remedies
    check(desk, desk.load(text, **remedies[0].options), baskets)
    for other in (one for one in remedies[1:] if None not in one.options.values()):
        assert desk.read(text, **other.options) != desk.read(text, **remedies[0].options)


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_by_name_unless_the_layout_and_key_insist(desk, name):
    text, baskets = REFUSED[name]
    with pytest.raises(InputError, match=name):
        desk.load(text, "data.txt")
    assert len(desk.load(text, "data.txt", layout="baskets", key="none", quantity="")) >= len(baskets)


@pytest.mark.parametrize("rows", [3, 6, 12, 40, 400])
@pytest.mark.parametrize("items", [WORDS, list("12345678"), [str(k) for k in range(300)], list("abcdef")])
def test_ordinary_baskets_are_never_questioned(desk, rows, items):
    for seed in range(6):
        baskets = drawn(items, rows, seed)
        if seed % 2:
            baskets = sorted(map(sorted, baskets))
        for name, mark in (("a.dat", " "), ("a.csv", ",")):
            text = "".join(mark.join(basket) + "\n" for basket in baskets)
            assert desk.read(text, name) == list(map(sorted, baskets)), text


@pytest.mark.parametrize(
    "items",
    [
        ["#1 pencil", "#2 pencil", "@home", "%milk", "tea", "jam"],
        ["size=big", "size=small", "hat=red", "hat=blue", "age=25", "age=30"],
        [f"GO:00{k}" for k in range(10, 40)],
        ["milk (1l)", "milk (2l)", "tea [loose]", "jam", "baker's loaf", "7up"],
        ["//cdn.example.com/a", "//cdn.example.com/b", "/home", "/cart", "tea", "jam"],
        ["total", "sum", "all", "1", "2", "tea"],
    ],
)
def test_marks_in_ordinary_names(desk, items):
    baskets = list(map(sorted, drawn(items)))
    assert desk.read("".join(",".join(basket) + "\n" for basket in baskets)) == baskets


def test_a_first_basket_with_a_rare_item_is_no_title(desk):
    text, baskets = lines(lambda k, b: ",".join(b), "101,102,POST\n", CODES)
    assert desk.read(text) == [["101", "102", "POST"], *map(sorted, baskets)]


@pytest.mark.parametrize("first", ["60 12", "59 10"])
def test_two_numbers_that_do_not_match_the_file_are_a_basket(desk, first):
    text, baskets = lines(lambda k, b: " ".join(b), first + "\n", CODES)
    assert desk.read(text) == [sorted(first.split()), *map(sorted, baskets)]


def test_a_lone_first_word_is_a_basket_where_it_recurs_or_many_rows_are_like_it(desk):
    text, _ = lines(lambda k, b: ",".join(b), "saffron\n", rows=2_000)
    assert desk.read(text + "saffron,tea\n")[0] == ["saffron"]
    text, _ = lines(lambda k, b: ",".join(b) if k % 9 else f"rare{'r' * k}", "saffron\n")
    assert desk.read(text)[0] == ["saffron"]


def test_a_line_of_sizes_that_no_longer_holds_stays_behind(desk):
    dataset = desk.load("30 3\n" + "7\n8 9\n" * 15, "data.dat")
    assert desk.exported(dataset, (0, "7")).split() == ("8 9\n" + "7\n8 9\n" * 14).split()


def test_one_question_settles_the_separator_and_what_follows(desk):
    with pytest.raises(AmbiguityError) as caught:
        desk.load("Member,Date,sku,product\n1,mon,a,x\n1,tue,b,y\n2,mon,a,x\n1,mon,c,z\n")
    assert dict(caught.value.remedies[0].options) == {
        "layout": "long",
        "key": ("Member", "Date"),
        "item": "sku",
    }
    assert "--layout long --key Member,Date --item sku" in str(caught.value)


@pytest.mark.parametrize(
    ("before", "gone", "after"),
    [
        ('"tea, jam, rye"', "tea", '"jam, rye"'),
        ('"tea, jam"', "jam", "tea"),
        ('"[\'tea\', ""it\'s"", \'a, b\']"', "it's", "\"['tea', 'a, b']\""),
        ('"[ ""tea"", ""jam"" ]"', "jam", '"[ ""tea"" ]"'),
        ("\"('tea', 'jam')\"", "tea", "\"('jam',)\""),
        ("{tea}", "tea", "{}"),
    ],
)
def test_a_list_in_a_cell_is_written_as_its_writer_would(desk, before, gone, after):
    dataset = desk.load(f'order,who,items\n7,ann,{before}\n9,bo,"tea, jam"\n8,bo,rye\n')
    assert desk.exported(dataset, (0, gone)) == f'order,items\n7,{after}\n9,"tea, jam"\n8,rye\n'
    assert desk.exported(dataset, (0, gone), columns="all").splitlines()[1] == f"7,ann,{after}"


def test_a_given_layout_and_key_do_not_hide_the_lists(desk):
    text, baskets = READ["commas in a cell"]
    assert desk.read(text, layout="baskets", key="order") == list(map(sorted, baskets))


def test_a_very_long_cell_is_no_unclosed_quote(desk, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.sources.text.LARGEST_BLOCK", 100_000)
    note = "a line of text\n" * 100_000
    assert desk.read(f'order,item,note\n1,tea,"{note}"\n1,jam,\n2,tea,\n') == [["jam", "tea"], ["tea"]]
