import os
import subprocess
import sys

import pytest

from dinotty_platform.files import (
    lock,
    make_private_folder,
    open_private_log,
    remove_folder,
    write_private,
)
from tests.harness.acl import is_owner_only
from tests.harness.daemon import until
from tests.harness.systems import posix_only

HOLDER = """
import pathlib, subprocess, sys
from dinotty_platform.files import lock
with lock(pathlib.Path(sys.argv[1])):
    subprocess.run([sys.executable, "-c", "print('held', flush=True); input()"], close_fds=False)
"""


def test_a_new_folder_is_private(tmp_path):
    make_private_folder(folder := tmp_path / "a" / "b é")
    assert folder.is_dir()
    assert is_owner_only(folder.parent)
    assert is_owner_only(folder)


def test_an_open_folder_is_closed_and_keeps_its_files(tmp_path):
    (folder := tmp_path / "open").mkdir(0o755)
    (folder / "file").write_text("kept")
    make_private_folder(folder)
    assert is_owner_only(folder)
    assert (folder / "file").read_text() == "kept"


def test_a_file_is_not_taken_for_a_folder(tmp_path):
    (path := tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError, match="not a folder"):
        make_private_folder(path)


@posix_only
def test_a_shared_folder_is_refused_and_left_as_it_is(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(PermissionError, match="shared"):
        make_private_folder(tmp_path)
    assert tmp_path.stat().st_mode & 0o7777 == 0o1777


@posix_only
def test_another_users_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(PermissionError, match="another user"):
        make_private_folder(tmp_path)


def test_a_write_replaces_the_file_with_a_private_one(tmp_path):
    (path := tmp_path / "file é").write_text("a longer, public text")
    write_private(path, b"a\nb\r\n\x1a\0")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"a\nb\r\n\x1a\0", [path])
    assert is_owner_only(path)


@posix_only
def test_a_write_goes_through_a_link(tmp_path):
    (link := tmp_path / "link").symlink_to(target := tmp_path / "target")
    write_private(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")


def test_a_failed_write_names_the_file_and_changes_nothing(tmp_path, monkeypatch):
    def fail(fd):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space") as failure:
        write_private(path, b"new")
    assert failure.value.filename == str(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_write_to_a_missing_folder_says_so(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_private(tmp_path / "missing" / "file", b"")


@pytest.mark.parametrize("earlier", [None, b"earlier\n"])
def test_a_log_is_private_and_only_grows(tmp_path, earlier):
    path = tmp_path / "log"
    if earlier:
        path.write_bytes(earlier)
    fd = open_private_log(path)
    os.write(fd, b"one\n")
    os.lseek(fd, 0, os.SEEK_SET)
    os.write(fd, b"two\n")
    os.fsync(fd)
    assert path.read_bytes() == (earlier or b"") + b"one\ntwo\n"
    os.close(fd)
    assert is_owner_only(path)


def is_free(path):
    try:
        with lock(path):
            return True
    except BlockingIOError:
        return False


def test_a_lock_has_one_holder(tmp_path):
    with lock(path := tmp_path / "lock"):
        assert not is_free(path)
    assert is_free(path)


def test_a_lock_ends_with_its_process_though_a_child_lives_on(tmp_path):
    command = [sys.executable, "-c", HOLDER, path := tmp_path / "lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        assert not is_free(path)
        holder.kill()
        until(lambda: is_free(path))
        holder.stdin.write(b"\n")


def test_a_folder_goes_though_a_file_appears_as_it_is_removed(tmp_path, monkeypatch):
    folder, late = tmp_path / "pane", ["evaluate", "traps"]
    folder.mkdir()

    def rmdir(path, real=os.rmdir, **options):
        if late:
            (folder / late.pop()).touch()
        real(path, **options)

    monkeypatch.setattr(os, "rmdir", rmdir)
    remove_folder(folder)
    assert (late, folder.exists()) == ([], False)
