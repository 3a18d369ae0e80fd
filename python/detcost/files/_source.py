"""The bytes of a file, a pipe or a compressed file, which can be read any number of times."""

import bz2
import gzip
import lzma
import os
import stat
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, TypeAlias

from ._errors import MAX_LINE_BYTES, FileError

FilePath: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[str, float], object]

BLOCK_BYTES = 4 << 20
NPY = b"\x93NUMPY"
PARQUET = (b"PAR1\x15", b"PAR1\x19")  # with the byte that follows, since an id may start with PAR1
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Source:
    """A path, or ``-`` for standard input. What can be read only once goes to a temporary file."""

    def __init__(self, path: FilePath, progress: Progress | None = None) -> None:
        self.path = os.fspath(path)
        self.name = "standard input" if self.path == "-" else self.path
        self._progress = progress
        with self._explaining_errors():
            if self.path == "-":
                self._spool(self._pieces(sys.stdin.buffer))
            elif not stat.S_ISREG(os.stat(self.path).st_mode):
                with open(self.path, "rb") as pipe:
                    self._spool(self._pieces(pipe))
            with open(self.path, "rb") as raw:
                magic = raw.read(8)
        self._unpack = next((f for m, f in _COMPRESSIONS.items() if magic.startswith(m)), None)
        self.start = self._read_start()
        if b"\r" in self.start and b"\n" not in self.start and b"\0" not in self.start:
            with self.open() as file:  # lines end as on a classic Mac
                self._spool(piece.replace(b"\r", b"\n") for piece in self._pieces(file))
            self._unpack = None
            self.start = self._read_start()
        self._version = self._stamp()

    def has_changed(self) -> bool:
        return self._stamp() != self._version

    def _stamp(self) -> tuple[int, int]:
        status = os.stat(self.path)
        return status.st_size, status.st_mtime_ns

    @property
    def is_large(self) -> bool:
        return self._version[0] > 2 * BLOCK_BYTES

    @property
    def is_compressed(self) -> bool:
        return self._unpack is not None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._explaining_errors(), open(self.path, "rb") as self._raw:
            yield self._unpack(self._raw) if self._unpack else self._raw

    def blocks(self, offset: int = 0) -> Iterator[bytes]:
        """The bytes from `offset` on, in runs of whole lines."""
        if self.is_large:
            # Once glibc has freed this much at a time, it keeps blocks' pages for the next blocks.
            bytes(7 * BLOCK_BYTES)
        with self.open() as file:
            raw, size = self._raw, os.path.getsize(self.path)
            file.seek(offset)
            while block := self._read_lines(file):
                self._check_line_lengths(block)
                yield block
                if self._progress:
                    self._progress(self.name, raw.tell() / size)

    def refuse_long_line(self) -> FileError:
        return FileError(f"{self.name} has a line of over {MAX_LINE_BYTES:,} bytes, the limit")

    def _read_lines(self, file: IO[bytes]) -> bytes:
        if self._unpack:
            return file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES + 1)
        start = file.tell()  # finding the end first saves a copy
        file.seek(start + BLOCK_BYTES)
        size = BLOCK_BYTES + len(file.readline(MAX_LINE_BYTES + 1))
        file.seek(start)
        return file.read(size)

    def _check_line_lengths(self, block: bytes) -> None:
        start = 0
        while len(block) - start > MAX_LINE_BYTES:
            if not (start := block.rfind(b"\n", start, start + MAX_LINE_BYTES + 1) + 1):
                raise self.refuse_long_line()

    def _read_start(self) -> bytes:
        with self.open() as file:
            return file.read(MAX_LINE_BYTES + 1)

    def _pieces(self, file: IO[bytes]) -> Iterator[bytes]:
        is_text = None
        for piece in iter(partial(file.read, MAX_LINE_BYTES + 1), b""):
            if is_text is None:
                is_text = not piece.startswith((NPY, *PARQUET, *_COMPRESSIONS))
            if is_text and len(piece) > MAX_LINE_BYTES and not (b"\n" in piece or b"\r" in piece):
                raise self.refuse_long_line()
            yield piece

    def _spool(self, pieces: Iterable[bytes]) -> None:
        descriptor, path = tempfile.mkstemp(prefix="detcost-")
        weakref.finalize(self, os.unlink, path)
        with open(descriptor, "wb") as copy:
            copy.writelines(pieces)
        self.path = path

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            reason = getattr(error, "strerror", None) or error
            raise FileError(f"cannot read {self.name}: {reason}") from error
