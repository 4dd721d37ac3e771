import json

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.files.listings.from_json import parse_listing, read_json_listing
from fih_toolbox.files.listings.itemsets import json_chunks
from fih_toolbox.model.progress import Progress
from fih_toolbox.releases.synthesis.consistency import check_release

ROWS = brute.lists(brute.WORKED_ROWS)
SINGLES = [{"items": ["a"], "count": 4}, {"items": ["b"], "count": 3}]


def document(*more, **head):
    return {"transactions": 6, "min_count": 2, "itemsets": [*SINGLES, *more], **head}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            document({"items": ["b", "a"], "count": 4}),
            "{a, b} has a count of 4, above the 3 of its subset {b}",
        ),
        (document({"items": ["a", "c"], "count": 2}), "{a, c} is listed without its subset {c}"),
        (document({"items": ["a "], "count": 4}), "{a} is listed twice"),
        (document({"items": ["c"], "count": 7}), "{c} has a count of 7, but there are 6"),
        (document({"items": ["c"], "count": 1}), "{c} has a count of 1, under"),
        (
            document({"items": ["c"], "count": 2.5}),
            'itemset 3, {"items": ["c"], "count": 2.5}, needs a "count"',
        ),
        (document({"items": ["c"], "count": True}), 'needs a "count"'),
        (document({"items": ["c"]}), '["c"]}, needs a "count"'),
        (document({"items": "ab", "count": 2}), 'needs "items"'),
        (document({"items": [], "count": 2}), 'needs "items"'),
        (document({"items": ["a", "a"], "count": 2}), "has an item twice"),
        (document({"items": [" "], "count": 2}), "blank"),
        (document(format_version=2), "format version 2"),
        (document(transactions=-1), '"transactions" is -1'),
        (document(transactions=10**15), "MB is free"),
        (document(itemsets=[]), "lists no itemsets"),
        ({"itemsets": SINGLES, "transactions": 6}, '"min_count" is missing'),
        ([1], "not a listing"),
        ('{"itemsets": [\n{"items": ["tea"], "cou', "tea"),
        ("[" * 100_000, "nested too deeply"),
        ("9" * 5000, "too long"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_releases_are_named(given, message, tmp_path, capsys):
    (tmp_path / "r.json").write_text(given if isinstance(given, str) else json.dumps(given))
    assert main(["synthesize", str(tmp_path / "r.json"), "-o", str(tmp_path / "out.txt")]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_closed_and_maximal_listings_are_refused(kind):
    with pytest.raises(fih.InputError, match="mine all the frequent ones"):
        fih.synthesize(fih.mine(ROWS, 2, kind))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_release_as_editors_and_shells_save_it(encoding, tmp_path):
    text = json.dumps(
        document({"items": ["é"], "count": 2.0}, {"items": [7], "count": 2}), indent=2, ensure_ascii=False
    )
    (tmp_path / "r.json").write_text(text, encoding, newline="\r\n")
    assert list(read_json_listing(tmp_path / "r.json", 9)) == [
        (("a",), 4),
        (("b",), 3),
        (("é",), 2),
        (("7",), 2),
    ]
    with pytest.raises(fih.LimitError, match="--max-itemsets"):
        read_json_listing(tmp_path / "r.json", 3)


def accepted_or_refused(read):
    """What gets through is a family that mining could give. What does not has a printable cause."""
    try:
        release = read()
        check_release(release, "r")
    except fih.FihError as error:
        assert str(error).encode()
        return
    counts = brute.as_dict(release)
    for itemset, count in counts.items():
        assert release.min_count <= count <= release.transactions
        assert all(counts[subset] >= count for subset in brute.subsets(itemset))


scalars = st.none() | st.booleans() | st.integers() | st.integers(0, 7) | st.floats()
scalars |= st.text(st.characters(), max_size=3) | st.sampled_from(["a", "b", "\ud800", 10**400])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["items", "count"]), inner),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.data())
def test_fuzzed_values(data):
    whole = place = json.loads(b"".join(json_chunks(fih.mine(ROWS, 2))))
    key = data.draw(st.sampled_from([*whole, *["itemsets"] * 5]))
    while isinstance(place[key], list | dict) and data.draw(st.integers(0, 5)):
        place = place[key]
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
    if data.draw(st.integers(0, 4)):
        place[key] = data.draw(values)
    else:
        del place[key]
    accepted_or_refused(lambda: parse_listing(whole, "r"))


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 600),
            st.integers(0, 4),
            st.binary(max_size=3) | st.sampled_from([b"9", b"a", b'"', b"\\ud800"]),
        ),
        max_size=3,
    )
)
def test_fuzzed_bytes(tmp_path, edits):
    text = b"".join(json_chunks(fih.mine(ROWS, 2)))
    for at, cut, new in edits:
        text = text[:at] + new + text[at + cut :]
    (tmp_path / "r.json").write_bytes(text)
    accepted_or_refused(lambda: read_json_listing(tmp_path / "r.json", 1000))


def test_a_long_listing_reports_progress_and_names_a_late_fault(tmp_path, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.listings.from_json._BLOCK", 3)
    shares, path = [], tmp_path / "r.json"

    class Listener(Progress):
        def report(self, text, fraction=None):
            shares.append(fraction)

    more = [{"items": ["items", str(k)], "count": k + 1} for k in range(8)]  # A name is not a key.
    path.write_text(json.dumps(document(*more)))
    found = read_json_listing(path, 10, Listener())
    assert [(sorted(items), count) for items, count in found][2:] == [
        ([str(k), "items"], k + 1) for k in range(8)
    ]
    assert shares == sorted(shares) and len(set(shares)) > 4
    with pytest.raises(fih.InputError, match=r"itemset 11, .* has an item twice"):
        parse_listing(document(*more, {"items": [7, "7"], "count": 2}), "r")
