import csv
import gzip
import json
from dataclasses import replace

import brute
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.files.listings import itemsets as listing
from fih_toolbox.files.listings import read_back as listing_echo

NAMES = ["=1+1", "a, b", 'say "hi"', "'quoted", "007", "café", "x=y", "-5", "#SUP: 3", "]}"]


def worked(**more):
    return fih.patterns(brute.lists(brute.WORKED_ROWS), brute.lists(brute.WORKED_SECRETS), 2, **more)


def read_json(text):
    return [(tuple(one["items"]), one["count"]) for one in json.loads(text)["itemsets"]]


def read_csv(text):
    rows = list(csv.DictReader(text.splitlines()))
    assert not any(row["items"].startswith(tuple("=+-@")) for row in rows)
    return [(tuple(*csv.reader([row["items"]], skipinitialspace=True)), int(row["count"])) for row in rows]


def read_spmf(text):
    names = dict(line.split("=", 2)[1:] for line in text.splitlines() if line.startswith("@ITEM"))
    assert list(names) == [str(number + 1) for number in range(len(names))]
    lines = (line.split(" #SUP: ") for line in text.splitlines() if not line.startswith("@"))
    return [(tuple(names.get(item, item) for item in items.split()), int(count)) for items, count in lines]


READERS = {"json": read_json, "csv": read_csv, "txt": read_spmf}


@pytest.mark.parametrize("form", READERS)
def test_awkward_names_survive_and_the_secret_leaves_no_trace(form, tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "_BLOCK", 100)
    monkeypatch.setattr(listing_echo, "_BLOCK_BYTES", 4000)
    release = fih.patterns([[*NAMES, "hush"]] * 2 + [["rare"]], [{"hush"}], 2)
    release.save(tmp_path / f"out.{form}")
    text = (tmp_path / f"out.{form}").read_text("utf-8-sig")
    assert READERS[form](text) == list(release.itemsets) and len(release.itemsets) == 1023
    assert "hush" not in text and "rare" not in text


@pytest.mark.parametrize("form", READERS)
def test_compressed_and_empty_releases(form, tmp_path):
    for k, release in enumerate([worked(), fih.patterns([["é"]], [{"é"}], 1)]):
        release.save(tmp_path / f"{k}.{form}.gz")
        text = gzip.decompress((tmp_path / f"{k}.{form}.gz").read_bytes()).decode("ascii")
        assert READERS[form](text) == list(release.itemsets)


@given(brute.hiding_cases(), st.sampled_from(["rss", "dsa", "naive"]))
def test_the_order_depends_only_on_what_is_released(case, rule):
    found = list(fih.patterns(*case, rule).itemsets)
    assert found == sorted(found, key=lambda one: (-one.count, len(one.items), one.items))


@pytest.mark.parametrize("form", READERS)
@pytest.mark.parametrize("fault", ["secret", "count", "short"])
def test_a_faulty_writer_is_caught_and_the_old_file_stays(form, fault, tmp_path, monkeypatch):
    release, target = worked(), tmp_path / f"out.{form}"
    chunks = listing._WRITERS.get(target.suffix, listing.spmf_chunks)
    wrong = {
        "secret": release.job.problem.frequent,
        "count": replace(release.itemsets, counts=release.itemsets.counts + 1),
        "short": release.itemsets.by_support(3),
    }[fault]
    monkeypatch.setitem(listing._WRITERS, target.suffix, lambda _, progress: chunks(wrong, progress))
    target.write_text("old")
    with pytest.raises(
        fih.HidingError if fault == "secret" else fih.OutputError, match="Nothing was written"
    ):
        release.save(target, force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_name_with_a_line_break_is_refused_only_by_spmf(tmp_path):
    release = fih.patterns([["two\nlines", "b"]], [{"b"}], 1)
    release.save(tmp_path / "out.json")
    release.save(tmp_path / "out.csv")
    with pytest.raises(fih.OutputError, match="two lines"):
        release.save(tmp_path / "out.txt")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text("a b c\n" * 8 + "a\nb\nc\n")
    (tmp_path / "secrets.txt").write_text("a b c\n")
    return ["patterns", "data.txt", "--sensitive", "secrets.txt", "--min-support", "5"]


def test_the_file_has_the_shape_that_mine_writes(command, tmp_path, capsys):
    assert main([*command, "-o", "out.json", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["hiding_failures"], report["items_deleted"], report["provable"]) == (0, None, [])
    assert main(["mine", "data.txt", "--min-support", "5", "-o", "mined.json"]) == 0
    released, mined = (json.loads((tmp_path / name).read_text()) for name in ("out.json", "mined.json"))
    assert {**released, "itemsets": 0} == {**mined, "itemsets": 0}
    assert released["format_version"] == 1 and len(released["itemsets"]) == report["released"]


def test_as_published_shows_the_proof(command, capsys):
    assert main([*command, "-o", "out.csv", "--as-published"]) == 0
    said = capsys.readouterr().out
    assert "{a, b, c} can be proved to be in at least 7 transactions" in said and "n/a" in said


@pytest.mark.parametrize("target", ["data.txt", "secrets.txt", "out.xlsx"])
def test_inputs_and_other_formats_are_refused(command, target, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main([*command, "-o", target, "--force"]) == 2
    with pytest.raises(fih.OutputError):
        fih.patterns("data.txt", "secrets.txt", 5).save(target, force=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
