"""Files and folders that only their owner can open."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":
    from dinotty_platform.files import windows as system

    _DISTRUSTING = os.O_BINARY
else:
    from dinotty_platform.files import posix as system

    _DISTRUSTING = os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY

FOLDER_LOCK = "daemon.lock"
# More than the files that a shell makes in its pane's folder as it starts.
_REMOVAL_TRIES = 10
_MAX_READ = 16 * 1024 * 1024


def make_private_folder(path: Path) -> None:
    """Create the folder and any missing parent, or close an existing one to other users."""
    for parent in reversed(path.parents):
        if not parent.exists():
            system.make_folder(parent)
    try:
        system.make_folder(path)
    except FileExistsError:
        raise NotADirectoryError(errno.ENOTDIR, "This is not a folder", str(path)) from None


def remove_folder(path: Path) -> None:
    """Remove it as far as the system allows, though a program may still be adding files."""
    for _ in range(_REMOVAL_TRIES):
        shutil.rmtree(path, ignore_errors=True)
        if not path.exists():
            return


def write_private(path: Path, data: bytes) -> None:
    """Replace the file, or the file that it links to. A crash leaves the old or the new, whole."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(system.create_new(draft), "wb") as file:
            file.write(data)
            file.flush()
            system.sync(file.fileno())
        system.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def open_regular(path: str | Path, flags: int) -> int:
    """Open a file in a folder that a sandboxed shell can change, and so has to be distrusted.

    Raises OSError for a symbolic link, a hard link, a FIFO or anything else but a plain file.
    """
    descriptor = os.open(path, flags & ~os.O_TRUNC | _DISTRUSTING, 0o600)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise OSError(errno.EPERM, "Not a plain file", str(path))
        if flags & os.O_TRUNC and status.st_size:
            os.ftruncate(descriptor, 0)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def read_regular(path: str | Path) -> bytes:
    """The content of a file that `open_regular` accepts, cut off at 16 MiB."""
    with open(open_regular(path, os.O_RDONLY), "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, _MAX_READ))


def open_private_log(path: Path) -> int:
    """A descriptor whose every write goes to the end of the file."""
    return system.open_appending(path)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Hold the file's lock, which ends with this process. Raises BlockingIOError if it is held."""
    try:
        fd = system.open_locked(path)
    except BlockingIOError:
        raise BlockingIOError(errno.EAGAIN, "Locked by another process", str(path)) from None
    try:
        yield
    finally:
        os.close(fd)


@contextmanager
def lock_folder(path: Path) -> Iterator[None]:
    """As `lock` on the folder's FOLDER_LOCK, but nobody gets in by deleting that file."""
    with system.locked_folder(path), lock(path / FOLDER_LOCK):
        yield
