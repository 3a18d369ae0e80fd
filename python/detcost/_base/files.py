"""Write a file so that it is either whole or untouched."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replace_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an exception.

    Otherwise `path` stays as it was and nothing is left behind. In other ways this acts like
    ``open(path, "wb")``: it writes through a symbolic link, keeps a file's permissions, refuses a
    read-only file, and writes straight to a pipe or a device.
    """
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    if not os.path.basename(path) or (old and not stat.S_ISREG(old.st_mode)):
        with open(path, "wb") as file:
            yield file
        return
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))

    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".detcost-{os.urandom(8).hex()}.tmp")
    # The draft of a private file is never open to others, not even for a moment.
    mode = 0o600 if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old:
                _copy_access(old, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and (error.filename == draft or error.errno in _OUT_OF_ROOM):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _copy_access(old: os.stat_result, descriptor: int) -> None:
    mode = stat.S_IMODE(old.st_mode)
    try:
        os.fchown(descriptor, -1, old.st_gid)
        with suppress(OSError):  # only root may give a file away
            os.fchown(descriptor, old.st_uid, -1)
    except OSError:
        # The new file has another group, which gets no more than everyone does.
        mode = mode & ~0o070 | (mode & 0o007) << 3
    with suppress(PermissionError):  # some file systems have no permissions
        os.fchmod(descriptor, mode)
