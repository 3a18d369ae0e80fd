"""The reader's one exception, its limits, and the phrases that its messages share."""

from collections.abc import Iterable
from itertools import islice

MAX_LINE_BYTES = 1 << 20
MAX_COLUMNS = 2_000
MAX_ROWS = 2**31 - 1


class FileError(ValueError):
    """A file cannot be read without a guess or a loss. The message says why, and what to do."""


class EmptyFileError(FileError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} holds no rows of data")


class NoLabelsError(FileError):
    pass


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = "" if value is None else str(value)
    return repr(text if len(text) <= 120 else text[:117] + "...")


def listed(items: Iterable[str], most: int = 8) -> str:
    shown = list(islice(items, most + 1))
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown)
