import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
from itertools import combinations

import pytest

import fih_toolbox as fih
from fih_toolbox.api.release import release
from fih_toolbox.cli import main
from fih_toolbox.figures.charts.values import Bars
from fih_toolbox.figures.report.build import build_report

ORDERS = "order,item,member\n" + "".join(
    f"{order},{item},m{order % 2}\n"
    for order, items in enumerate([["<b>tea</b>", "jam"]] * 4 + [["<b>tea</b>"], ["jam", "bun"], ["bun"]])
    for item in items
)
HIDE = "hide orders.csv --layout long --key order --item item --sensitive secrets.txt --min-support 3"
HIDE += " --algorithm mm1"


@pytest.fixture
def folder(tmp_path, monkeypatch, qapp):
    (tmp_path / "orders.csv").write_text(ORDERS)
    (tmp_path / "secrets.txt").write_text("<b>tea</b>,jam\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pages_of(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.run(
        ["pdftotext", "-layout", "-enc", "UTF-8", path, "-"], capture_output=True, check=True
    ).stdout
    return [" ".join(page.split()) for page in text.decode().split("\f")[:-1]]


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def orders():
    return fih.load("orders.csv", layout="long", key="order", item="item")


def test_the_command_line_writes_a_report_without_a_display(folder):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [
        sys.executable,
        "-m",
        "fih_toolbox",
        *HIDE.split(),
        "-o",
        "out.csv",
        "--report",
        "r.pdf",
        "--json",
    ]
    environment.pop("QT_QPA_PLATFORM", None)
    done = subprocess.run(command, capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["report"] == "r.pdf"
    first, *rest = pages_of("r.pdf")
    for words in (
        "This report names the secrets. Do not share it",
        "{<b>tea</b>, jam} 4 2",
        "What it cost",
        "Not safe to send",
        "Columns sent: 'order', 'item'.",
        "Columns not sent: 'member'.",
    ):
        assert words in first
    assert all(sha256(folder / name) in " ".join(rest) for name in ("orders.csv", "out.csv"))


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ("-o out.csv --report secrets.txt --force", "is an input"),
        ("-o out.pdf --report ./OUT.pdf --force", "is the export"),
        ("-o out.csv --report r.txt", "must end in .pdf"),
        ("-o out.csv --report missing/r.pdf", "does not exist"),
    ],
)
def test_a_bad_report_name_is_refused_before_any_work(folder, capsys, outputs, message):
    assert main([*HIDE.split(), *outputs.split()]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in folder.iterdir()) == ["orders.csv", "secrets.txt"]


def test_without_qt_the_command_line_says_what_to_install_before_any_work(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtGui", None)
    assert main([*HIDE.split(), "-o", "out.csv", "--report", "r.pdf"]) == 2
    assert "apt install libegl1" in capsys.readouterr().err
    assert not (folder / "out.csv").exists()


def test_a_report_vouches_only_for_an_export_that_was_checked(folder):
    result = fih.hide(orders(), "secrets.txt", 3, "mm1")
    fih.report(result, "r.pdf")
    assert "none was verified" in " ".join(pages_of("r.pdf"))
    with pytest.raises(fih.InputError, match="save"):
        fih.report(result, "other.pdf", "orders.csv")


def test_a_report_tells_of_the_columns_that_really_left(folder):
    result = fih.hide(orders(), "secrets.txt", 3, "mm1")
    export = result.save("out.csv", columns="all")
    expected = build_report(result, export, columns="all")
    assert build_report(result, export) == expected
    assert "Columns sent: 'order', 'item', 'member'." in str(expected.blocks)


def test_a_release_is_checked_again_and_its_leaks_are_on_page_one(folder):
    released = fih.patterns([list("abc")] * 3, [list("ab")], 3, as_published=True)
    released.save("release.json")
    fih.report(released, "r.pdf", "release.json")
    first, *rest = pages_of("r.pdf")
    assert (
        "Not safe to send A recipient can still find the secret." in first and "secrets covered" not in first
    )
    assert sha256(folder / "release.json") in " ".join(rest) and "Items deleted n/a" in rest[0]
    fih.patterns([list("abc")] * 3, [list("ac")], 3, as_published=True).save("release.json", force=True)
    with pytest.raises(fih.InputError, match="not the file"):
        fih.report(released, "r.pdf", "release.json", force=True)


def test_other_runs_are_compared_and_never_averaged_with_this_one(shop, shop_result):
    others = [shop_result, shop_result.to_json(), shop.run("mm1"), release(shop, as_published=True)]
    chart = next(
        block for block in build_report(shop_result, others=others).blocks if isinstance(block, Bars)
    )
    assert [row.label for row in chart.rows] == ["mm1", "mm1 (other)", "rss"]


def test_a_thousand_secrets_with_long_names_keep_the_summary_to_one_page(folder):
    rng, names = random.Random(0), [f"product {k} " + "with a very long name " * 8 + "end" for k in range(46)]
    rows = [rng.sample(names, 12) for _ in range(400)]
    result = fih.hide(rows, list(combinations(names, 2))[:1000], 15, "mm1", margin=0, allow_infrequent=True)
    fih.report(result, "r.pdf")
    pages = pages_of("r.pdf")
    assert "And 994 more" in pages[0] and "What is sent" in pages[0] and pages[1].startswith("Settings")
    assert len(pages) < 50 and all("Do not share it" in page for page in pages)
