"""A command's pipes on Linux and macOS: FIFOs, which threads read and write with blocking calls.

The event loop never gets one. On macOS libuv refuses to watch a FIFO, and kqueue and poll report
neither its end nor a large write in time.
"""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import asyncio
import errno
import fcntl
import os
import stat
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from dinotty_platform.files import make_private_folder
from dinotty_platform.pipes.base import OUTPUTS, READ_SIZE, Deliver, Pipes
from dinotty_platform.pty.base import Pty
from dinotty_platform.pty.posix import MasterPty

_PREFIX = "pipe-"
# A reader is woken this often, in seconds, and so many times. Only a shell that takes the bytes
# out of its own output pipe makes a second try go in vain.
_WAKE_INTERVAL = 0.01
_WAKE_TRIES = 200
# The shortest and the longest time, in seconds, for which opening an ended input blocks.
_FIRST_REOPENING = 0.0005
_LAST_REOPENING = 0.05
# Holds a writing end of the input, as its stdout, so that the command sees no end of file when the
# daemon dies. It then presses Ctrl+C on the terminal, its stderr, and stays while the FIFO ($1) and
# the shell ($2) do. The last wait lets a terminal that is being closed end its programs first.
_GUARD = r"""
read -r _ || {
  printf '\003' >&2
  exec 2>/dev/null
  while [ -p "$1" ] && kill -0 "$2"; do sleep 1; done
}
exec sleep 5 2>/dev/null
"""


class Fifos(Pipes):
    def __init__(self, deliver: Deliver, folder: Path, pty: Pty, *, has_input: bool) -> None:
        """They are made in `folder`, which is the shell's alone. `pty` is the shell's terminal."""
        super().__init__(deliver)
        self.paths = {"stdin": os.devnull}
        self._outputs: list[FifoReader] = []
        self._input: _Input | None = None
        self._cleanup = ExitStack()
        make_private_folder(folder)
        for leftover in folder.glob(f"{_PREFIX}*"):  # Of a run that a crash cut off.
            _remove(str(leftover))
        try:
            for stream in OUTPUTS:
                self.paths[stream] = self._make(folder, stream)
                self._outputs.append(FifoReader(self.paths[stream], partial(deliver, stream)))
                self._cleanup.callback(self._outputs[-1].close)
            if has_input:
                self.paths["stdin"] = self._make(folder, "stdin")
                self._input = _Input(self.paths["stdin"], pty)
                self._cleanup.callback(self._input.close)
        except OSError:
            self.close()
            raise

    def _make(self, folder: Path, stream: str) -> str:
        path = str(folder / f"{_PREFIX}{stream}-{os.urandom(8).hex()}")
        os.mkfifo(path, 0o600)
        self._cleanup.callback(_remove, path)
        return path

    async def write(self, data: bytes) -> None:
        if self._input and data:
            await self._input.write(data)

    async def end_input(self) -> None:
        if self._input:
            self._input.end()

    def set_reading(self, reading: bool) -> None:
        for output in self._outputs:
            output.set_reading(reading)

    def close(self) -> None:
        self._cleanup.close()


def discard_outputs(folder: Path) -> None:
    """Put /dev/null in the place of outputs that nobody reads, and wake a shell that opens one."""
    for stream in OUTPUTS:
        for path in folder.glob(f"{_PREFIX}{stream}-*"):
            with suppress(OSError), open(_open(str(path), os.O_RDONLY), "rb"):
                link = folder / f"{_PREFIX}null"
                link.symlink_to(os.devnull)
                link.replace(path)


class FifoReader:
    """Delivers what is written to a FIFO, on the event loop. `close` first delivers the rest."""

    def __init__(self, path: str, deliver: Callable[[bytes], None], size: int = READ_SIZE) -> None:
        """`size` is the pipe's capacity, and that of one read."""
        self._size = size
        # Our writing end keeps an end of file from coming early, and is how `close` wakes a read.
        self._reading_end, self._writing_end = _open_both_ends(path, size)
        os.set_blocking(self._reading_end, True)
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._end_marker = os.urandom(16)
        self._changed = threading.Condition()
        self._undelivered = b""
        self._is_reading = True
        self._is_closing = False
        self._has_read_all = threading.Event()
        _start_thread(self._read)

    def set_reading(self, reading: bool) -> None:
        with self._changed:
            self._is_reading = reading
            self._changed.notify()

    def close(self) -> None:
        """Waits for the thread's last read, which has the marker to return and so cannot block."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        for _ in range(_WAKE_TRIES):
            with suppress(BlockingIOError):
                os.write(self._writing_end, self._end_marker)
            if self._has_read_all.wait(_WAKE_INTERVAL):
                break
        os.close(self._writing_end)
        self._flush()
        self._deliver = lambda _: None

    def _flush(self) -> None:
        with self._changed:
            data, self._undelivered = self._undelivered, b""
            self._changed.notify()
        if data:
            self._deliver(data)

    def _may_read(self) -> bool:
        return self._is_closing or (self._is_reading and not self._undelivered)

    def _read(self) -> None:
        is_last = False
        while not is_last:
            with self._changed:
                self._changed.wait_for(self._may_read)
                # One read empties the pipe, so none is needed after one that begins now.
                is_last = self._is_closing
            data, marker, _ = os.read(self._reading_end, self._size).partition(self._end_marker)
            is_last = is_last or bool(marker)
            with self._changed:
                self._undelivered += data
            _call_soon(self._loop, self._flush)
        self._has_read_all.set()
        while os.read(self._reading_end, self._size):  # What background jobs go on to write.
            pass
        os.close(self._reading_end)


class _Input:
    def __init__(self, path: str, pty: Pty) -> None:
        assert isinstance(pty, MasterPty)
        self._path = path
        # Our reading end keeps what is written before the shell opens its own.
        self._reading_end, self._writing_end = _open_both_ends(path)
        os.set_blocking(self._writing_end, True)
        self._has_ended = False
        self._closed = threading.Event()
        self._written = asyncio.Event()
        try:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "dinotty-input-guard", path, str(pty.pid)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=self._writing_end,
                stderr=pty.fd,
                cwd="/",
                env={"PATH": os.environ.get("PATH", os.defpath)},
                start_new_session=True,
            )
        except OSError:
            os.close(self._reading_end)
            os.close(self._writing_end)
            raise

    async def write(self, data: bytes) -> None:
        if self._has_ended:
            return
        loop, descriptor = asyncio.get_running_loop(), os.dup(self._writing_end)

        def write_all() -> None:
            with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
                pipe.write(data)
            _call_soon(loop, self._written.set)

        self._written.clear()
        _start_thread(write_all)
        await self._written.wait()

    def end(self) -> None:
        if not self._has_ended:
            self._guard.kill()
            self._let_go()
            _start_thread(self._keep_openable)

    def close(self) -> None:
        if not self._has_ended:
            self._let_go()
        self._closed.set()
        self._written.set()
        os.close(self._reading_end)

    def _let_go(self) -> None:
        self._has_ended = True
        os.close(self._writing_end)
        _start_thread(partial(self._guard.communicate, b"\n"))

    def _keep_openable(self) -> None:
        """Opening a FIFO to read waits for a writer, so be one for a moment, again and again.

        The shell may not have opened its input yet, and on Linux /dev/stdin opens it anew.
        """
        delay = _FIRST_REOPENING
        while not self._closed.wait(delay):
            delay = min(delay * 1.5, _LAST_REOPENING)
            with suppress(OSError):
                os.close(_open(self._path, os.O_WRONLY))


def _open(path: str, access: int) -> int:
    """A sandboxed shell may have put anything in the FIFO's place."""
    descriptor = os.open(path, access | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)
    if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EPERM, "Not a FIFO", path)
    return descriptor


def _open_both_ends(path: str, size: int = READ_SIZE) -> tuple[int, int]:
    reading = _open(path, os.O_RDONLY)
    try:
        writing = _open(path, os.O_WRONLY)
    except OSError:
        os.close(reading)
        raise
    if sys.platform == "linux":
        # The default 64 KiB would take a turn of the event loop, and a message, for each.
        with suppress(PermissionError):  # The user's pipes have used up their share of memory.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, size)
    return reading, writing


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _start_thread(work: Callable[[], object]) -> None:
    threading.Thread(target=work, name="pipe", daemon=True).start()


def _call_soon(loop: asyncio.AbstractEventLoop, callback: Callable[[], None]) -> None:
    with suppress(RuntimeError):  # The loop has closed.
        loop.call_soon_threadsafe(callback)
