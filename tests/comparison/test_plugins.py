import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import brute
import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.hiding.plugins import GROUP, RELEASE_RULES, plugins
from fih_toolbox.hiding.registry import broken_plugins
from fih_toolbox.releases.catalog import RULES

DOC = (Path(__file__).resolve().parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
MODULE, PROJECT, COMMANDS, SCRIPT = re.findall(r"```\w+\n(.*?)```", DOC, re.DOTALL)
HIDE = ["hide", "data.dat", "--sensitive", "secrets.txt", "--min-support", "2", "-o", "out.dat", "--json"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages. The worked example is in the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.dat").write_text("\n".join(map(" ".join, brute.WORKED_ROWS)))
    (tmp_path / "secrets.txt").write_text("a c\nb d\n")
    (folder := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(folder)
    plugins.cache_clear()
    yield folder
    plugins.cache_clear()
    for module in folder.glob("*.py"):
        sys.modules.pop(module.stem, None)


def install_package(site, name, source, entry_points):
    """Lay a one-module package out as pip does. Building it with pip would need the network."""
    (site / f"{name}.py").write_text(source)
    (info := site / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    for group, entries in entry_points.items():
        lines = [f"[{group}]", *(f"{key} = {value}" for key, value in entries.items())]
        (info / "entry_points.txt").write_text("\n".join(lines))


def install(site, name, source):
    install_package(site, f"plugin_{name}", source, {GROUP: {name: f"plugin_{name}:hide"}})


def test_the_documented_plugin_installs_and_competes(site, capsys):
    install_package(site, "fih_shortest", MODULE, tomllib.loads(PROJECT)["project"]["entry-points"])
    assert main([*shlex.split(COMMANDS.splitlines()[1])[1:], "--json"]) == 0
    run = json.loads(capsys.readouterr().out)["runs"][0]
    assert (run["algorithm"], run["options"], run["hiding_failures"]) == ("shortest", {"rarest": True}, 0)
    assert main([*HIDE, "--algorithm", "shortest"]) == 0
    assert json.loads(capsys.readouterr().out)["items_deleted"] == 4
    assert main(["algorithms"]) == 0
    assert re.search(
        r"shortest +Shortest rows \(plugin\)\n.*fewest.*\n +Option rarest", capsys.readouterr().out
    )
    exec(SCRIPT, {})
    assert re.search(r"shortest .* done", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("missing", "import no_such_module", "ModuleNotFoundError"),
        ("garbled", "def (", "SyntaxError"),
        ("quits", "raise SystemExit(1)", "SystemExit"),
        ("empty", "", "AttributeError"),
        ("number", "hide = 3", "must be an Algorithm"),
        ("unary", "def hide(problem): pass", "problem, options, progress"),
        ("odd", "import fih_toolbox as f; hide = f.Algorithm('odd', lambda *a: 0, options=('x',))", "Option"),
        ("rss", "def hide(*given): pass", "has that name"),
        ("wba", "def hide(*given): pass", "has that name"),
    ],
)
def test_a_broken_plugin_is_reported_and_skipped(site, name, source, cause, capsys):
    install(site, name, source)
    install(site, "sound", "def hide(*given): pass")
    assert main(["algorithms", "--json"]) == 0
    printed = capsys.readouterr()
    assert f"Skipped the plugin {name}" in printed.err and cause in printed.err
    assert [one["name"] for one in json.loads(printed.out)["algorithms"] if one["plugin"]] == ["sound"]
    assert len(broken_plugins()) == 1
    assert main([*HIDE, "--algorithm", "wba"]) == 0


def test_asking_for_a_broken_plugin_says_why(site, capsys):
    install(site, "missing", "import no_such_module")
    assert main([*HIDE, "--algorithm", "missing"]) == 2
    assert "no_such_module" in capsys.readouterr().err


def test_a_plugin_that_hides_nothing_is_caught_and_its_printing_kept_apart(site, capsys):
    install(
        site, "lazy", "print('hello')\ndef hide(p, *rest):\n    print('done')\n    return p.deletions([], [])"
    )
    assert main([*HIDE, "--algorithm", "lazy"]) == 2
    printed = capsys.readouterr()
    assert not printed.out and "above its ceiling" in printed.err
    assert not Path("out.dat").exists()


def test_the_release_rules_names_are_reserved():
    assert set(RELEASE_RULES) == set(RULES)
    with pytest.raises(fih.InputError, match="fih patterns"):
        fih.hide([["a"]], [["a"]], 1, "rss")
