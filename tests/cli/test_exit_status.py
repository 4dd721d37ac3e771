"""Status 1 only ever means that `verify` has found a secret."""

import os
import subprocess
import sys

import pytest

from fih_toolbox.cli import main

OPTIONS = ["--sensitive", "secrets.txt", "--min-support", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~in.csv").write_text("a,b\na,b\nb\n")
    (tmp_path / "safe.csv").write_text("a\na,b\nb\n")
    (tmp_path / "secrets.txt").write_text("a, b\n")


def test_a_name_may_start_with_a_tilde(tmp_path):
    assert main(["hide", "~in.csv", *OPTIONS, "-o", "~out.csv"]) == 0
    assert (tmp_path / "~out.csv").exists()
    assert [main(["verify", "~in.csv", name, *OPTIONS]) for name in ("~out.csv", "~in.csv", "~no")] == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize(("name", "status"), [("safe.csv", 0), ("~in.csv", 1), ("missing.csv", 2)])
def test_closed_streams_leave_the_status_alone(monkeypatch, name, status):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["verify", "~in.csv", name, *OPTIONS]) == status


@pytest.mark.parametrize("error", [ZeroDivisionError(), SystemExit(1), SystemExit("stop")])
def test_a_fault_of_our_own_has_its_own_status(monkeypatch, capsys, error):
    def fail(_):
        raise error

    monkeypatch.setattr("fih_toolbox.cli.verify.run", fail)
    assert main(["verify", "~in.csv", "safe.csv", *OPTIONS]) == 3
    assert type(error).__name__ in capsys.readouterr().err


def test_a_damaged_kernel_cache_mends_itself(tmp_path):
    (tmp_path / "kernels.py").write_text(
        "from fih_toolbox.model.arrays.kernel import kernel\n"
        "@kernel\ndef one(x):\n    return x + 1\n"
        "@kernel\ndef two(x):\n    return x + 2\n"
        "print(one(1), two(1), sum(one.stats.cache_hits.values()) + sum(two.stats.cache_hits.values()))\n"
    )

    def run():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.run([sys.executable, "kernels.py"], capture_output=True, text=True, env=env).stdout

    assert run() == "2 3 0\n"
    next(tmp_path.rglob("*one*.nbi")).write_bytes(b"")
    next(tmp_path.rglob("*two*.nbc")).write_bytes(b"\x80damaged")
    assert [run(), run()] == ["2 3 0\n", "2 3 2\n"]
