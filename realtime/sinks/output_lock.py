"""Locks that keep two runs from writing the same output. The operating system releases those of a killed process."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...engines.common.hashing import compute_digest
from ..errors import OutputError

_MAX_NAME_BYTES = 240  # leaves room for the prefix and the suffix in a file name of 255 bytes
# Network file systems without locking report these. filelock has a fallback only for ENOSYS.
_UNSUPPORTED_LOCK_ERRNOS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def get_lock_path(path: Path) -> Path:
    """Return the path of the hidden lock file of the output `path`, after resolving symbolic links."""
    path = path.resolve()
    name = path.name.removeprefix(".")
    if len(os.fsencode(name)) > _MAX_NAME_BYTES:
        name = compute_digest(os.fsencode(name))
    return path.with_name(f".{name}.lock")


@contextmanager
def lock_output(path: Path) -> Iterator[None]:
    """Hold the lock of the output `path`, and delete the lock file on exit. Another thread may exit the context.

    On a file system without locking, the block runs without a lock.

    Raises:
        OutputError: Another run holds the lock, or the lock file cannot be created.
    """
    from filelock import FileLock, Timeout  # takes 20 ms, which a run without an output file saves

    lock_path = get_lock_path(path)
    lock = FileLock(lock_path, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise OutputError(
            f"{path} is being written by another run. Wait until that ends, or choose another path."
        ) from None
    except OSError as error:
        if error.errno not in _UNSUPPORTED_LOCK_ERRNOS:
            raise OutputError(f"{path} cannot be written ({error.strerror}). Choose another path.") from error
    try:
        yield
    finally:
        # On Windows, `release` deletes the file. Elsewhere it must be deleted first: filelock detects that it has
        # locked a deleted file, but not that a file is deleted after it was locked.
        if sys.platform != "win32":
            with suppress(OSError):
                lock_path.unlink()
        lock.release()


def check_output_unlocked(path: Path) -> None:
    """Raise OutputError if another run is writing the output `path`. No file or directory is created."""
    if get_lock_path(path).exists():
        with lock_output(path):
            pass
