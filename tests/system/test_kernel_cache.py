"""A kernel cache that is damaged, or on a full disk, never gives wrong code."""

import errno
import importlib.util
import sys

import pytest
from numba.core.caching import IndexDataCacheFile


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives a kernel that multiplies by the factor, as a new process would find it."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def loaded(factor):
        path = tmp_path / "scaling.py"
        source = (
            f"from fih_toolbox.model.arrays.kernel import kernel\n@kernel\ndef scale(x): return x * {factor}"
        )
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        module = importlib.util.module_from_spec(importlib.util.spec_from_file_location("scaling", path))
        monkeypatch.setitem(sys.modules, "scaling", module)
        module.__spec__.loader.exec_module(module)
        return module.scale

    return loaded


def test_changed_machine_code_is_compiled_again_and_mended(load, tmp_path):
    assert load(0x1234567)(1) == 0x1234567
    (code,) = tmp_path.rglob("*.nbc")
    factor = (0x1234567).to_bytes(4, "little")
    code.write_bytes(code.read_bytes().replace(factor, bytes(4)))
    assert load(0x1234567)(1) == 0x1234567
    mended = load(0x1234567)
    assert mended(1) == 0x1234567 and mended.stats.cache_hits


def test_a_disk_that_fills_up_does_not_bring_back_an_earlier_version(load, monkeypatch):
    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "full")

    assert load(2)(1) == 2
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", fill_disk)
    assert [load(30)(1), load(30)(1)] == [30, 30]
