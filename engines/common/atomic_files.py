"""Atomic writes: after a failure or a crash, a path holds either its old content or the complete new content."""

import errno
import itertools
import os
import shutil
import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .interrupts import defer_interrupts

# On Windows, a file cannot be renamed or replaced while a virus scanner or a sync client has it open.
RENAME_RETRY_DELAYS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def can_create_file(path: Path) -> bool:
    """Return whether `path` can be written, after creating missing directories. A pipe or device is never replaced."""
    directory = next(parent for parent in path.resolve().parents if parent.exists())
    return (path.is_file() or not path.exists()) and directory.is_dir() and os.access(directory, os.W_OK)


def generate_numbered_paths(path: Path) -> Iterator[Path]:
    """Yield `path`, and then `path` with -2, -3 and so on appended to its stem."""
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


@contextmanager
def reserve_temporary_path(path: Path, *, include_name: bool = False) -> Iterator[Path]:
    """Yield an unused hidden path in the directory of `path`, and delete whatever is there on exit.

    The directory is created if necessary. An `OSError` from the block names `path` instead of the temporary path.

    Args:
        path: The final path of the file or directory.
        include_name: Whether the temporary name contains that of `path`, so that `remove_stale_temporary_files` can
            find it after a crash. That lowers the maximum length of the name.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = _generate_temporary_path(path, include_name=include_name)
    try:
        yield temporary_path
    except OSError as error:
        error.filename = str(error.filename or temporary_path).replace(str(temporary_path), str(path))
        raise
    finally:
        _remove_path(temporary_path)


def _generate_temporary_path(path: Path, *, include_name: bool = False) -> Path:
    prefix = f".{path.name}" if include_name else ""
    return path.with_name(f"{prefix}.{uuid.uuid4().hex}.part")


def _remove_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_stale_temporary_files(paths: Collection[Path]) -> None:
    """Delete the named temporary files of `paths`, and their sidecars and locks, that a killed process left behind."""
    for directory in {path.parent for path in paths}:
        for temporary_path in directory.glob(".*.*.part*"):
            temporary_name = temporary_path.name.removesuffix(".json").removesuffix(".lock")
            final_name = temporary_name.removeprefix(".").rsplit(".", 2)[0]
            if directory / final_name in paths:
                temporary_path.unlink(missing_ok=True)


def commit_file(temporary_path: Path, path: Path) -> None:
    """Flush the closed file at `temporary_path` to the disk, and rename it to `path`."""
    _flush_file(temporary_path)
    _replace_file(temporary_path, path)


def commit_file_set(final_paths: Mapping[Path, Path]) -> None:
    """Replace a set of files and directories that belong together. After an error, all are back at their paths.

    The old ones are all moved away before the first new one is renamed, so even a crash cannot mix the two sets.

    Args:
        final_paths: The final path of each staged path. If a staged path does not exist, its final path is deleted.
    """
    for staged_path in filter(Path.is_file, final_paths):
        _flush_file(staged_path)
        with suppress(OSError):
            shutil.copymode(final_paths[staged_path], staged_path)
    backup_paths = {path: _generate_temporary_path(path) for path in final_paths.values() if path.exists()}
    renames = [*backup_paths.items(), *((staged, final) for staged, final in final_paths.items() if staged.exists())]
    with defer_interrupts(), ExitStack() as rollback:
        for source_path, destination_path in renames:
            _rename_with_retries(source_path, destination_path)
            rollback.callback(_rename_with_retries, destination_path, source_path)
        rollback.pop_all()
        for backup_path in backup_paths.values():
            with suppress(OSError):  # the new set is complete, so this is no failure
                _remove_path(backup_path)


def _flush_file(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _replace_file(temporary_path: Path, path: Path) -> None:
    with suppress(OSError):
        shutil.copymode(path, temporary_path)  # a private file stays private
    _rename_with_retries(temporary_path, path)


def _rename_with_retries(source_path: Path, destination_path: Path) -> None:
    for delay_s in RENAME_RETRY_DELAYS_S:
        with suppress(PermissionError):
            source_path.replace(destination_path)
            return
        time.sleep(delay_s)
    source_path.replace(destination_path)


@contextmanager
def _write_temporary_file(path: Path, content: bytes) -> Iterator[Path]:
    with reserve_temporary_path(path) as temporary_path:
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield temporary_path


def write_atomically(path: Path, content: bytes) -> None:
    """Create or replace the file at `path`, keeping its permissions. A symbolic link is followed, not replaced."""
    write_all_atomically({path: content})


def write_all_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write each file as `write_atomically` does, but replace none until all have been written."""
    resolved_contents = {path.resolve(): content for path, content in contents.items()}
    with ExitStack() as stack:
        temporary_paths = {
            path: stack.enter_context(_write_temporary_file(path, content))
            for path, content in resolved_contents.items()
        }
        for path, temporary_path in temporary_paths.items():
            _replace_file(temporary_path, path)


def write_unique_file(path: Path, content: bytes) -> Path:
    """Write `content` to the first unused numbered variant of `path`, and return that. Concurrent writers are safe."""
    with _write_temporary_file(path, content) as temporary_path:
        candidate_paths = generate_numbered_paths(path)
        while True:
            candidate_path = next(candidate_paths)
            with suppress(FileExistsError):
                _link_exclusively(temporary_path, candidate_path)
                return candidate_path


def _link_exclusively(temporary_path: Path, path: Path) -> None:
    """Give the temporary file the name `path`, or raise `FileExistsError` if that is taken."""
    try:
        path.hardlink_to(temporary_path)  # one step, so that a crash cannot leave an empty file
    except OSError:  # FAT file systems, as on memory cards, have no hard links
        path.touch(exist_ok=False)
        _rename_with_retries(temporary_path, path)


@contextmanager
def create_directory_atomically(path: Path) -> Iterator[Path]:
    """Yield an empty temporary directory, which is renamed to `path` if the block succeeds.

    Raises:
        FileExistsError: `path` is a file or a non-empty directory.
    """
    path = path.resolve()
    if path.is_file() or any(path.glob("*")):
        raise FileExistsError(errno.EEXIST, "It exists already, and a new or empty directory is needed", str(path))
    with reserve_temporary_path(path) as temporary_path:
        temporary_path.mkdir()
        yield temporary_path
        with suppress(FileNotFoundError):
            path.rmdir()
        _rename_with_retries(temporary_path, path)
