"""A file's bytes, through gzip, xz or bzip2 where it uses them."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.model.errors import InputError, LimitError, Remedy

MB = 1 << 20
#: The limit for a file that the toolbox wrote itself.
NO_LIMIT_MB = 1 << 40
_READERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh\d1AY&SY": bz2.open,
}
_WRITERS: dict[str, Callable[..., Any]] = {
    # With no name or time inside, the same data gives the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 4, file, mtime=0),
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
}


def inner_suffix(path: PathLike) -> str:
    """`.dat` for `chess.dat.xz`."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _WRITERS else name).suffix


@contextlib.contextmanager
def opened(path: PathLike) -> Iterator[io.BufferedReader]:
    try:
        with expanded(path).open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        cause = "it is a folder" if Path(path).is_dir() else error.strerror or error
        raise InputError(f"Cannot read {path}: {cause}.") from None


def read_bytes(path: PathLike) -> bytes:
    with opened(path) as file:
        return file.read()


def unpack(
    data: bytes, name: str, limit_mb: int | None = None, report: Callable[[float], None] | None = None
) -> bytes:
    """The content of compressed data. Other data is returned as it is."""
    reader = _reader(data)
    if reader is None:
        return data
    limit, archive, content = unpack_limit(limit_mb), io.BytesIO(data), io.BytesIO()
    with _damage_explained(name), reader(archive) as stream:
        while block := stream.read(4 * MB):
            content.write(block)
            check_unpacked(content.tell(), limit, name)
            if report:
                report(archive.tell() / len(data))
    return content.getvalue()


def read_start(path: PathLike, size: int) -> bytes:
    """The first bytes of a file's content."""
    with opened(path) as file:
        reader = _reader(file.peek(16))
        with _damage_explained(str(path)):
            return (reader(file) if reader else file).read(size)


def unpack_limit(limit_mb: int | None) -> int:
    if limit_mb:
        return limit_mb * MB
    from fih_toolbox.model.system.memory import available_memory

    return available_memory() // 8  # Reading and exporting take several times the text.


def check_unpacked(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise LimitError(
            f"{name} unpacks to more than {limit // MB:,} MB.",
            Remedy("If there is memory for several times that", {"max_unpacked_mb": None}),
        )


@contextlib.contextmanager
def packed(path: Path) -> Iterator[Any]:
    """A binary file to write to, compressed as its name says."""
    with path.open("wb") as file, _WRITERS.get(path.suffix.lower(), contextlib.nullcontext)(file) as stream:
        yield stream


def _reader(start: bytes) -> Callable[..., Any] | None:
    return next((reader for magic, reader in _READERS.items() if re.match(magic, start)), None)


@contextlib.contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise InputError(f"{name} is truncated: the archive ends before its data does.") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is a damaged archive ({error}).") from None


def shared_name(path: Path) -> str:
    """A name for the export of this file, in a format that can be written."""
    inner = path if inner_suffix(path) == path.suffix.lower() else path.with_suffix("")
    if inner.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        return f"{inner.stem}-shared.xlsx"
    return f"{inner.stem}-shared{path.name[len(inner.stem) :]}"
