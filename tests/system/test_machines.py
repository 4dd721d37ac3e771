"""Drives, containers and desktops that are unlike the developer's."""

import errno
import itertools
import os
import stat
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fih_toolbox as fih
from fih_toolbox import cli, gui
from fih_toolbox.files.io.atomic import atomic_output, check_output
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.system import memory, qt_libraries

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows does this")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux does this")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def test_a_drive_without_modes_can_be_overwritten(old, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "chmod", refuse)
    with atomic_output(old, force=True) as temporary:
        temporary.write_text("new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["new"]


@pytest.mark.parametrize("numbers", [itertools.repeat(0), itertools.count(1)])
def test_inputs_are_told_apart_on_a_drive_with_no_true_file_numbers(old, monkeypatch, numbers):
    def renumbered(path, **options):
        mode, _, *rest = found = os.stat(path, **options)  # noqa: PTH116
        return os.stat_result((mode, next(numbers), *rest), {"st_mtime_ns": found.st_mtime_ns})

    data = old.with_name("data.csv")
    data.write_text("a,b\n")
    monkeypatch.setattr(Path, "stat", renumbered)
    check_output(old, True, [data])
    with pytest.raises(OutputError, match="is an input"):
        check_output(data, True, [data])


@on_windows
def test_the_unverified_file_is_hidden_and_the_export_is_not(old):
    with atomic_output(old, force=True) as temporary:
        assert temporary.parent.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
    assert not old.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN


@on_windows
def test_an_output_that_is_open_in_excel_is_refused_before_the_work(old):
    import _winapi

    others_may_read = 1
    held = _winapi.CreateFile(
        str(old), _winapi.GENERIC_WRITE, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    with pytest.raises(OutputError, match="open in a program such as Excel"):
        check_output(old, force=True)
    _winapi.CloseHandle(held)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"memory.max": "900", "memory.current": "500", "memory.stat": "anon 1\ninactive_file 30"}, 430),
        (
            {
                "memory/memory.limit_in_bytes": "900",
                "memory/memory.usage_in_bytes": "500",
                "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 30",
            },
            430,
        ),
        ({"memory.max": "max", "memory.current": "500", "memory.stat": "inactive_file 30"}, None),
        ({}, None),
    ],
)
def test_a_containers_limit_is_the_memory_at_hand(tmp_path, monkeypatch, contents, expected):
    (tmp_path / "memory").mkdir()
    for name, text in contents.items():
        (tmp_path / name).write_text(text + "\n")
    host = memory.psutil.virtual_memory()
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: host)
    monkeypatch.setattr(memory, "_CGROUP", tmp_path)
    assert memory.available_memory() == (expected or host.available)


@on_linux
def test_both_launchers_name_the_package_that_is_missing(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(qt_libraries, "_loads", lambda library: "icccm" not in library)
    assert cli.main(["gui"]) == 2
    assert capsys.readouterr().err.endswith("sudo apt-get install libxcb-icccm4\n")
    with pytest.raises(SystemExit, match=r"install libxcb-icccm4$"):
        gui.main()
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    assert not qt_libraries.missing_packages(window=True)


def test_a_parquet_file_with_a_time_zone_is_read_and_exported(tmp_path):
    times = pa.array([0, 0, 10**9, 10**9, 2 * 10**9], pa.timestamp("ms", "Europe/Athens"))
    pq.write_table(pa.table({"when": times, "item": list("ababa")}), tmp_path / "in.parquet")
    data = fih.load(tmp_path / "in.parquet", layout="long", key="when", item="item")
    fih.hide(data, [["a", "b"]], 2, "mm1").save(tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet")
    assert (len(written), written["when"].type) == (4, times.type)
