"""The one verdict on a result, and the note for its recipient."""

import json
import random
import re

import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.files.samples import SAMPLES

SHOP = SAMPLES[0]
JOB = [str(SHOP.data), "--sensitive", str(SHOP.secrets), "--min-support", "1%"]


@pytest.fixture(scope="module")
def dense():
    rng = random.Random(1)
    return [[f"i{k}" for k in range(9) if rng.random() < 0.6 - k / 25] or ["i0"] for _ in range(600)]


def test_a_covered_result_is_safe_and_gives_its_worst_hit_product():
    result = fih.hide(SHOP.data, SHOP.secrets, "1%", "wba")
    found = result.conclusion()
    assert found.is_safe and [one.verdict for one in found.secrets] == ["Covered"] * 3
    before, after = result.job.problem.data, result.sanitized()
    shares = {
        name: 1 - sum(name in row for row in after) / count
        for name, count in zip(before.names, before.item_counts.tolist(), strict=True)
    }
    worst = max(shares, key=shares.get)
    assert (found.products[0].label, found.products[0].share) == (worst, pytest.approx(shares[worst]))
    assert shares[worst] > 0.1 and f"{worst} to lose {shares[worst]:.0%}" in found.next_step()
    assert "Send out.csv" in found.next_step("out.csv")


def test_a_secret_that_stands_out_is_not_safe(dense):
    found = fih.hide(dense, [{"i0", "i1"}], 60, "wba", margin=0).conclusion()
    assert not found.is_safe and found.figures[0] == ("1 of 1", "secrets at risk")
    assert found.next_step("out.csv").startswith(
        "Do not send out.csv yet. Run again with the default safety settings"
    )


def test_a_secret_that_can_be_found_is_never_also_called_hidden():
    released = fih.patterns([list("abc")] * 3, [list("ab")], 3, as_published=True)
    scored = fih.score(fih.prepare([list("ab")] * 3, [list("ab")], 3), [list("ab")] * 3)
    for found in (released.conclusion(), scored.conclusion()):
        assert found.sentence() == "Not safe to send. A recipient can still find the secret."
        assert [one.verdict for one in found.secrets] == ["Not hidden"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: fih.hide(SHOP.data, SHOP.secrets, "1%", "wba"),
        lambda: fih.hide(SHOP.data, SHOP.secrets, "1%", "wba", edit="rows"),
        lambda: fih.hide(SHOP.data, SHOP.secrets, "1%", "wba", edit="move"),
        lambda: fih.hide(SHOP.data, ["beer ~ nappies"], "1%"),
        lambda: fih.patterns(SHOP.data, SHOP.secrets, "1%", time_limit=1),
    ],
    ids=["delete", "rows", "move", "link", "release"],
)
def test_the_note_has_no_name_and_no_figure_but_coarse_bounds(make):
    result = make()
    note = " ".join(fih.recipient_note(result).casefold().split())
    assert not [name for name in result.job.problem.data.names if re.search(rf"\b{re.escape(name)}\b", note)]
    assert "at most" in note and not re.search(r"\d", re.sub(r"at most (1|5|10|25|50)%", "", note))


def test_the_bounds_in_the_note_are_true():
    result = fih.hide(SHOP.data, SHOP.secrets, "1%", "wba")
    note, after = " ".join(fih.recipient_note(result).split()), result.sanitized()
    rows, product, patterns = (int(bound) / 100 for bound in re.findall(r"at most (\d+)%", note))
    assert result.metrics.rows_changed / len(after) <= rows
    assert result.conclusion().products[0].share <= product
    assert 1 - len(fih.mine(after, result.min_count)) / len(result.job.problem.frequent) <= patterns


def test_a_secret_and_each_of_its_decoys_get_the_same_note(dense):
    result = fih.hide(dense, [{"i0", "i1"}], 60, "wba")
    notes = [fih.recipient_note(fih.hide(dense, [decoy.items], 60, "wba")) for decoy in result.decoys]
    assert len(notes) >= 4 and set(notes) == {fih.recipient_note(result)}


def test_the_command_line_ends_on_the_verdict_and_writes_the_note(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    hide = ["hide", *JOB, "--algorithm", "wba", "--force"]
    assert main([*hide, "-o", "out.csv"]) == 0
    assert capsys.readouterr().out.splitlines()[-2].startswith("Safe to send. All 3 secrets")
    assert main([*hide, "-o", "out.csv", "--note", "note.txt", "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert said["safe_to_send"] is True and said["sha256"] in (tmp_path / "note.txt").read_text()
    for note, message in (
        ("OUT.txt", "is the export"),
        (str(SHOP.secrets), "is an input"),
        ("n.pdf", ".txt"),
    ):
        assert main([*hide, "-o", "out.txt", "--note", note]) == 2
        assert message in capsys.readouterr().err and not (tmp_path / "out.txt").exists()
