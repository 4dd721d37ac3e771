"""Writing a file completely or not at all, and never over an input."""

import contextlib
import os
import platform
import shutil
import stat
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from fih_toolbox.model.errors import OutputError, Remedy

PathLike = str | os.PathLike[str]
Inputs = Iterable[PathLike | None]

#: In a shared folder, another machine's process ids mean nothing here.
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def expanded(path: PathLike) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise for a name such as `~in.csv`."""
    if sys.platform == "win32" and Path(path).parts[:1] != ("~",):  # There any name is taken for a user's.
        return Path(path)
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_same_name(path: PathLike, other: PathLike) -> bool:
    """For files that are still to be written. Letter case is ignored, as Windows and macOS ignore it."""
    return len({str(expanded(one).resolve()).casefold() for one in (path, other)}) == 1


def check_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> None:
    """Refuse now what `atomic_output` would refuse after the work is done."""
    with _explained(path):
        target = _target(path)
        if target.exists():
            if _is_among(target, inputs):
                raise OutputError(f"{path} is an input, and is never overwritten. Choose another name.")
            if not target.is_file():
                raise OutputError(f"{path} is a folder or a device. Give the name of a file.")
            if not force:
                raise OutputError(
                    f"{path} exists. Choose another name.", Remedy("To replace it", {"force": True})
                )
            if sys.platform == "win32":  # There a file cannot be replaced while a program has it open.
                target.open("rb+").close()
        if not target.parent.is_dir():
            raise OutputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
        if not os.access(target.parent, os.W_OK):
            raise OutputError(f"Cannot write {path}: the folder {target.parent} is read-only.")


@contextlib.contextmanager
def atomic_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield an empty file of the same suffix in a hidden folder. It becomes `path` if the block succeeds."""
    inputs = tuple(inputs)
    check_output(path, force, inputs)
    target = _target(path)
    _remove_stale(path, inputs)
    folder = target.with_name(f".partial-{os.getpid()}-{_MACHINE}{uuid.uuid4().hex[:8]}")
    temporary = folder / _tail(path)
    try:
        with _explained(path):
            _make_hidden(folder)
            temporary.touch(0o600 if target.exists() else 0o666)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            check_output(path, force, inputs)  # The name may have been taken meanwhile.
            with contextlib.suppress(OSError):  # The file may be new, and SMB and WSL drives have no modes.
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_temporaries(path: PathLike, pid: int) -> None:
    """Remove what a killed process left while it was writing `path`."""
    for folder in _temporaries(path, str(pid)):
        shutil.rmtree(folder, ignore_errors=True)


def _remove_stale(path: PathLike, inputs: Inputs) -> None:
    """Remove what earlier writers left beside `path`, if they ran on this machine and have ended."""
    for folder in _temporaries(path, "*"):
        import psutil

        with contextlib.suppress(OSError, ValueError, OverflowError):
            is_input = any(_is_among(left, inputs) for left in folder.iterdir())
            if not is_input and not psutil.pid_exists(int(folder.name.split("-")[1])):
                shutil.rmtree(folder)


def _make_hidden(folder: Path) -> None:
    """Windows hides by an attribute and not by a dot, and a file that has it cannot be opened to write."""
    folder.mkdir()
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetFileAttributesW(str(folder), stat.FILE_ATTRIBUTE_HIDDEN)


def _temporaries(path: PathLike, pid: str) -> list[Path]:
    return list(_target(path).parent.glob(f".partial-{pid}-{_MACHINE}{'?' * 8}"))


def _is_among(path: Path, inputs: Inputs) -> bool:
    return any(one and Path(one).exists() and _is_same(path, Path(one)) for one in inputs)


def _is_same(first: Path, second: Path) -> bool:
    """`samefile` will not do: some network drives give all files one number, or a new one each time."""
    one, other = first.stat(), second.stat()
    alike = (one.st_size, one.st_mtime_ns) == (other.st_size, other.st_mtime_ns)
    return _target(first) == _target(second) or (alike and os.path.samestat(one, other))


def _target(path: PathLike) -> Path:
    if "\0" in str(path):
        raise OutputError(f"{str(path)!r} is not a file name.")
    return Path(os.path.realpath(expanded(path)))


def _tail(path: PathLike) -> str:
    """The end of the name, short enough to leave room for the folder's."""
    return Path(path).name[-50:]


@contextlib.contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        if sys.platform == "win32" and isinstance(error, PermissionError) and _target(path).is_file():
            cause = "it is read-only, or open in a program such as Excel. Close it, or choose another name"
        raise OutputError(f"Cannot write {path}: {cause}. Nothing was changed.") from error
