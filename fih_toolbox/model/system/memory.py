"""How much more memory this process may take, and giving back what it no longer needs."""

import contextlib
import ctypes
import gc
import sys
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")
# For cgroups 2 and 1: the folder, its files for the limit and the use, and the cache that can be given back.
_VERSIONS = (
    (".", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def available_memory() -> int:
    """In bytes. In a container psutil reports the host's memory, so the container's own limit counts too."""
    available = psutil.virtual_memory().available
    for name, limit, use, cache in _VERSIONS:
        folder = _CGROUP / name
        with contextlib.suppress(OSError, ValueError):  # There is no such file, or the limit is "max".
            room = int((folder / limit).read_text()) - int((folder / use).read_text())
            counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            available = min(available, max(0, room + int(counts.get(cache, 0))))
    return available


def release_memory() -> None:
    """Free what only cycles hold. On Linux, also return the freed memory that glibc keeps for each thread."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
