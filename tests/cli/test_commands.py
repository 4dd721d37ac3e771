import json
import subprocess
import sys

import pytest

from fih_toolbox.cli import main

JOB = ["data.txt", "--sensitive", "secrets.txt", "--min-support", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text("a b c d\na b c\na b d\na c d\nc d\na c\n")
    (tmp_path / "secrets.txt").write_text("a c\nb d\na b c\na c d\n")
    return tmp_path


@pytest.fixture
def fih(capsys):
    def run(*arguments, status=0):
        assert main(arguments) == status
        out, err = capsys.readouterr()
        return err if status == 2 else json.loads(out) if "--json" in arguments else out

    return run


def test_info(fih):
    found = fih("info", "data.txt", "--json")
    assert [found[key] for key in ("transactions", "items", "occurrences", "layout")] == [6, 4, 17, "baskets"]


def test_mine(fih):
    found = fih("mine", "data.txt", "--min-support", "1/3", "--json")
    assert (found["transactions"], found["min_count"], len(found["itemsets"])) == (6, 2, 13)
    assert found["itemsets"][0] == {"items": ["a"], "count": 5}
    assert "3 maximal itemsets in at least 2 of 6" in fih(
        "mine", "data.txt", "--min-support", "2", "--kind", "maximal"
    )


def test_nothing_frequent_is_a_result(fih):
    assert fih("mine", "data.txt", "--min-support", "100%", "--json")["itemsets"] == []
    assert "0 frequent itemsets" in fih("mine", "data.txt", "--min-support", "7")


def test_hide_then_verify(fih):
    hidden = fih("hide", *JOB, "-o", "out.txt", "--json")
    assert (hidden["algorithm"], hidden["side_effects"], hidden["items_deleted"]) == ("least-loss", 0, 4)
    assert [one["reappears_at"] for one in hidden["exposure"]["secrets"]][:2] == [1, 1]
    verified = fih("verify", "data.txt", "out.txt", *JOB[1:], "--json")
    assert (verified["hiding_failures"], verified["side_effects"], verified["items_deleted"]) == (0, 0, 4)
    assert "NOT HIDDEN: {a, c} is in 4" in fih("verify", "data.txt", *JOB, status=1)


@pytest.mark.parametrize(("command", "output"), [("hide", "out.txt"), ("patterns", "out.json")])
def test_a_report_is_written_on_request(qapp, fih, folder, command, output):
    assert "names the secrets" in fih(command, *JOB, "-o", output, "--report", "report.pdf")
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")


def test_keep_and_protect(fih, folder):
    (folder / "keep.txt").write_text("a b\n")
    assert "Could not keep" not in fih(
        "hide", *JOB, "-o", "out.txt", "--keep", "keep.txt", "--protect", "a,b"
    )
    text = (folder / "out.txt").read_text()
    assert (text.count("a"), text.count("b")) == (5, 3)


def test_an_existing_file_is_replaced_only_when_told(fih, folder):
    (folder / "out.txt").write_text("mine")
    assert "--force" in fih("hide", *JOB, "-o", "out.txt", status=2)
    assert (folder / "out.txt").read_text() == "mine"
    assert "verified" in fih("hide", *JOB, "-o", "out.txt", "--force")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data.txt": None}, "data.txt"),
        ({"data.txt": b""}, "empty"),
        ({"data.txt": bytes(range(256)) * 4}, "binary"),
        ({"data.txt": (" ".join(["a b c d", *map(str, range(56))]) + "\n").encode() * 5}, "20,000,000"),
        ({"secrets.txt": b"a c\nb e\n"}, "line 2"),
        ({"--min-support": "150%"}, "150%"),
        ({"-o": "data.txt"}, "input"),
        ({"-o": "secrets.txt"}, "input"),
        ({"-o": "nowhere/out.txt"}, "nowhere"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(fih, folder, change, cause):
    ((name, value),) = change.items()
    if not name.startswith("-"):
        (folder / name).unlink() if value is None else (folder / name).write_bytes(value)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    extra = [name, value] if name.startswith("-") else []
    assert cause in fih("hide", *JOB, "-o", "out.txt", "--force", *extra, status=2)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_item_cannot_drive_the_terminal(fih, folder):
    (folder / "data.txt").write_text("tea,jam\n" * 200 + "tea,\x1b[2Jx\n")
    assert "\\x1b[2Jx" in fih("mine", "data.txt", "--min-support", "1")


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from fih_toolbox.cli import build_parser; build_parser().format_help()", "numba pyarrow PySide6"),
        ("import fih_toolbox as fih; fih.hide([['a', 'b']], [['a']], 1).exposure", "PySide6 pyqtgraph"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not set(loaded.split()) & set(absent.split())
