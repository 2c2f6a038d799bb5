"""One message between the daemon and a shell, through a pipe, for what must never be on disk.

A thread moves the bytes. The reader knows where the message ends, and waits for no end of file.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

# Bytes that are read at a time.
_PIECE = 64 * 1024
# A longer message from a shell is dropped.
_MAX_MESSAGE = 16 * 1024 * 1024
# Seconds for the thread to read what a shell wrote just before it ended.
_LAST_READ = 0.1

if sys.platform == "win32":
    from queue import SimpleQueue

    from dinotty_platform.win32.named_pipe import PipeInstance, PipeServer

    class _Pipe:
        """Each opening is served, as only the last of Git Bash's is the real one."""

        def __init__(self, folder: Path) -> None:
            self._opened: SimpleQueue[PipeInstance | None] = SimpleQueue()
            self._server = PipeServer(self._opened.put, _PIECE)
            self.path = self._server.path

        def send(self, data: bytes) -> None:
            while opening := self._opened.get():
                with suppress(OSError):
                    opening.write(data)

        def pieces(self) -> Iterator[bytes]:
            while opening := self._opened.get():
                with suppress(OSError):  # The shell has closed this opening.
                    while True:
                        yield opening.read(_PIECE)

        def close(self) -> None:
            self._opened.put(None)
            self._server.close()

else:
    from dinotty_platform.files import make_private_folder

    class _Pipe:
        """The daemon holds both ends of the FIFO, so that nobody's `open` waits.

        A thread uses a copy of one end. Closing the other end is what wakes it.
        """

        def __init__(self, folder: Path) -> None:
            make_private_folder(folder)
            self.path = str(folder / f"handover-{os.urandom(8).hex()}")
            os.mkfifo(self.path, 0o600)
            self._lock = threading.Lock()
            self._ends = [
                os.open(self.path, access | os.O_NONBLOCK | os.O_NOFOLLOW)
                for access in (os.O_RDONLY, os.O_WRONLY)
            ]

        def send(self, data: bytes) -> None:
            with open(self._copy(1), "wb") as pipe:
                pipe.write(data)

        def pieces(self) -> Iterator[bytes]:
            with open(self._copy(0), "rb", buffering=0) as pipe:
                while piece := pipe.read(_PIECE):
                    yield piece

        def close(self) -> None:
            with self._lock:
                while self._ends:
                    os.close(self._ends.pop())
            with suppress(OSError):
                os.unlink(self.path)

        def _copy(self, which: int) -> int:
            with self._lock:
                if not self._ends:
                    raise BrokenPipeError
                os.set_blocking(self._ends[which], True)
                return os.dup(self._ends[which])


class Outgoing:
    """A message that the shell reads from `path`. On POSIX that is in `folder`."""

    def __init__(self, folder: Path, data: bytes) -> None:
        pipe = _Pipe(folder)
        self.path, self.close = pipe.path, pipe.close
        _start_thread(lambda: pipe.send(data))


class Incoming:
    """A message that the shell writes to `path`, and that ends with the bytes `end`."""

    def __init__(self, folder: Path, end: bytes) -> None:
        pipe = _Pipe(folder)
        self.path, self.close = pipe.path, pipe.close
        self._received, self._end = bytearray(), end

        def receive() -> None:
            for piece in pipe.pieces():
                self._received += piece
                if self._received.endswith(end) or len(self._received) > _MAX_MESSAGE:
                    break
            pipe.close()

        self._thread = _start_thread(receive)

    def message(self) -> bytes | None:
        """Without its end. None unless the shell has written all of it."""
        self._thread.join(_LAST_READ)
        received = bytes(self._received)
        return received.removesuffix(self._end) if received.endswith(self._end) else None


def release_abandoned(folder: Path) -> None:
    """Give an end of file to a shell that waits at a FIFO whose daemon has ended."""
    if sys.platform != "win32":
        for path in folder.glob("handover-*"):
            with suppress(OSError):  # Nobody is waiting.
                os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW))
            path.unlink(missing_ok=True)


def _start_thread(work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        with suppress(OSError):  # One end has been closed.
            work()

    thread = threading.Thread(target=run, name="handover", daemon=True)
    thread.start()
    return thread
