"""Permissions, special files and file systems without hard links."""

import errno
import os
from pathlib import Path

import pytest
from eyecontact.engines.common.atomic_files import write_atomically, write_unique_file
from support.cli import run_cli_expecting_error
from support.commands import TRACK_VIDEO, read_working_directory

pytestmark = pytest.mark.usefixtures("working_directory")


def test_replaced_file_stays_private():
    path = Path("private")
    path.touch(0o600)
    write_atomically(path, b"new")
    assert path.stat().st_mode & 0o777 == 0o600


def test_named_pipe_is_not_replaced(prepare_command):
    os.mkfifo("pipe")
    assert "cannot be written" in run_cli_expecting_error(*prepare_command(f"{TRACK_VIDEO} --out pipe --overwrite"))
    assert Path("pipe").is_fifo()


def test_unique_names_work_without_hard_links(monkeypatch):
    def raise_permission_error(*_):
        raise OSError(errno.EPERM, "no links")

    monkeypatch.setattr(Path, "hardlink_to", raise_permission_error)
    for content in (b"first", b"second"):
        write_unique_file(Path("a.jpg"), content)
    assert read_working_directory() == {Path("a.jpg"): b"first", Path("a-2.jpg"): b"second"}
