"""Writing a file completely or not at all, and never over an input."""

import contextlib
import glob
import os
import platform
import shutil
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
    return Path(os.path.expanduser(path))  # noqa: PTH111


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
        if not target.parent.is_dir():
            raise OutputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
        if not os.access(target.parent, os.W_OK):
            raise OutputError(f"Cannot write {path}: the folder {target.parent} is read-only.")


@contextlib.contextmanager
def atomic_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield an empty temporary file with the same suffix, which becomes `path` if the block succeeds."""
    inputs = tuple(inputs)
    check_output(path, force, inputs)
    target = _target(path)
    _remove_stale(path, inputs)
    temporary = target.with_name(f".partial-{os.getpid()}-{_MACHINE}{uuid.uuid4().hex[:8]}-{_tail(path)}")
    try:
        with _explained(path):
            temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            check_output(path, force, inputs)  # The name may have been taken meanwhile.
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def remove_temporaries(path: PathLike, pid: int) -> None:
    """Remove what a killed process left while it was writing `path`."""
    for left in _temporaries(path, str(pid)):
        with contextlib.suppress(OSError):
            left.unlink()


def _remove_stale(path: PathLike, inputs: Inputs) -> None:
    """Remove what earlier writers of `path` left, if they ran on this machine and have ended."""
    for left in _temporaries(path, "*"):
        import psutil

        with contextlib.suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(left.name.split("-")[1])) and not _is_among(left, inputs):
                left.unlink()


def _temporaries(path: PathLike, pid: str) -> list[Path]:
    return list(_target(path).parent.glob(f".partial-{pid}-{_MACHINE}{'?' * 8}-{glob.escape(_tail(path))}"))


def _is_among(path: Path, inputs: Inputs) -> bool:
    return any(one and Path(one).exists() and path.samefile(one) for one in inputs)


def _target(path: PathLike) -> Path:
    if "\0" in str(path):
        raise OutputError(f"{str(path)!r} is not a file name.")
    return Path(os.path.realpath(expanded(path)))


def _tail(path: PathLike) -> str:
    """The end of the name, short enough to leave room for the prefix."""
    return Path(path).name[-50:]


@contextlib.contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise OutputError(f"Cannot write {path}: {cause}. Nothing was changed.") from error
