import errno
import os
import sys
from contextlib import nullcontext

import pytest
from eyecontact.engines.common.atomic_files import (
    commit_file,
    create_directory_atomically,
    remove_stale_temporary_files,
    reserve_temporary_path,
    write_all_atomically,
    write_atomically,
    write_unique_file,
)


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and symbolic links")
def test_write_atomically_keeps_link_and_permissions(tmp_path):
    target_path = tmp_path / "target"
    target_path.touch(0o600)
    (tmp_path / "link").symlink_to(target_path)
    write_atomically(tmp_path / "link", b"new")
    assert target_path.read_bytes() == b"new"
    assert target_path.stat().st_mode & 0o777 == 0o600


def test_write_all_atomically_replaces_nothing_if_one_write_fails(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    with pytest.raises(OSError):
        write_all_atomically({path: b"new", path / "b": b"new"})
    assert read_directory(tmp_path) == {"a": b"old"}


def test_write_unique_file_numbers_existing_name(tmp_path):
    for content in (b"1", b"2"):
        write_unique_file(tmp_path / "a.jpg", content)
    assert read_directory(tmp_path) == {"a.jpg": b"1", "a-2.jpg": b"2"}


def test_reserve_temporary_path_reports_final_path_and_cleans_up(tmp_path):
    with pytest.raises(OSError) as raised, reserve_temporary_path(tmp_path / "a") as temporary_path:
        temporary_path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(tmp_path / "a")
    assert read_directory(tmp_path) == {}


def test_commit_file_publishes_streamed_content(tmp_path):
    with reserve_temporary_path(tmp_path / "a") as temporary_path:
        temporary_path.write_bytes(b"new")
        commit_file(temporary_path, tmp_path / "a")
    assert read_directory(tmp_path) == {"a": b"new"}


def test_remove_stale_temporary_files_keeps_those_of_other_paths(tmp_path):
    with (
        reserve_temporary_path(tmp_path / "a.csv", include_name=True) as stale_path,
        reserve_temporary_path(tmp_path / "b.csv", include_name=True) as other_path,
    ):
        for path in (stale_path, stale_path.with_name(f"{stale_path.name}.json"), other_path):
            path.touch()
        remove_stale_temporary_files({tmp_path / "a.csv"})
        assert list(tmp_path.iterdir()) == [other_path]


def test_create_directory_atomically_publishes_on_exit(tmp_path):
    with create_directory_atomically(tmp_path / "output") as directory:
        (directory / "a").write_bytes(b"new")
        assert not (tmp_path / "output").exists()
    assert read_directory(tmp_path / "output") == {"a": b"new"}


def test_create_directory_atomically_rejects_non_empty_directory(tmp_path):
    (tmp_path / "a").touch()
    with pytest.raises(FileExistsError), create_directory_atomically(tmp_path):
        pass


@pytest.mark.parametrize(("failure_count", "expected_content"), [(3, b"new"), (99, b"old")])
def test_write_atomically_retries_blocked_rename(tmp_path, monkeypatch, failure_count, expected_content):
    errors = [PermissionError(errno.EACCES, "The file is being used by another process")] * failure_count
    replace = os.replace

    def replace_after_errors(*paths):
        if errors:
            raise errors.pop()
        replace(*paths)

    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "replace", replace_after_errors)
    monkeypatch.setattr("time.sleep", lambda _: None)
    with pytest.raises(PermissionError) if expected_content == b"old" else nullcontext():
        write_atomically(tmp_path / "a", b"new")
    assert read_directory(tmp_path) == {"a": expected_content}
