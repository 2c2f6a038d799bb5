"""The server's end of a named pipe that only its owner can open, with blocking calls."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import _winapi
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pywintypes
import win32event
import win32file
import win32pipe
import winerror

from dinotty_platform.win32.errors import os_errors
from dinotty_platform.win32.security import owner_only

# Instances that wait for a client. An opening fails if it finds none, and so openings that follow
# each other faster than a thread can add an instance need several.
_WAITING_INSTANCES = 4


class PipeInstance:
    """Serves one opening of `path`. Its methods raise OSError once either end is closed."""

    def __init__(self, path: str, capacity: int) -> None:
        self.path = path
        self.connected = False
        # Any thread may close the handle, and Windows then gives its number to the next one that is
        # opened. So this is held to close it, and to begin anything on it.
        self._lock = threading.Lock()
        with os_errors(path):
            self.handle: Any = win32pipe.CreateNamedPipe(
                path,
                win32pipe.PIPE_ACCESS_DUPLEX | win32file.FILE_FLAG_OVERLAPPED,
                win32pipe.PIPE_TYPE_BYTE | win32pipe.PIPE_REJECT_REMOTE_CLIENTS,
                win32pipe.PIPE_UNLIMITED_INSTANCES,
                capacity,
                capacity,
                0,
                owner_only(),
            )

    def connect(self) -> None:
        """Wait until a client has opened it, or it is closed. This raises nothing.

        A client that has come and gone is an error to Windows, though its bytes can still be read.
        """
        with suppress(pywintypes.error):
            overlapped = _overlapped()
            with self._lock:
                result = win32pipe.ConnectNamedPipe(self.handle, overlapped)
            if result == winerror.ERROR_IO_PENDING:
                win32file.GetOverlappedResult(self.handle, overlapped, True)
        self.connected = True

    def read(self, size: int) -> bytes:
        """A read of no bytes waits until there are some, and leaves them in the pipe."""
        buffer = bytearray(size)
        return bytes(buffer[: self._transfer(win32file.ReadFile, buffer)])

    def write(self, data: bytes) -> None:
        self._transfer(win32file.WriteFile, data)

    def available(self) -> int:
        with self._lock, suppress(pywintypes.error):
            return int(win32pipe.PeekNamedPipe(self.handle, 0)[1])
        return 0

    @contextmanager
    def kept_open_by(self, pid: int) -> Iterator[None]:
        """Another process holds a copy of the handle, which stays open if this process dies."""
        own, same_access = _winapi.GetCurrentProcess(), _winapi.DUPLICATE_SAME_ACCESS
        other = _winapi.OpenProcess(_winapi.PROCESS_DUP_HANDLE, False, pid)
        try:
            with self._lock:
                copy = _winapi.DuplicateHandle(own, int(self.handle), other, 0, False, same_access)
            try:
                yield
            finally:
                with suppress(OSError):  # That process has ended.
                    taken_back = _winapi.DUPLICATE_CLOSE_SOURCE | same_access
                    _winapi.CloseHandle(
                        _winapi.DuplicateHandle(other, copy, own, 0, False, taken_back)
                    )
        finally:
            _winapi.CloseHandle(other)

    def close(self) -> None:
        """The client can still read what was written."""
        with self._lock:
            self.handle.Close()

    def _transfer(self, begin: Callable[..., object], buffer: bytes | bytearray) -> int:
        overlapped = _overlapped()
        with os_errors(self.path):
            with self._lock:
                begin(self.handle, buffer, overlapped)
            return win32file.GetOverlappedResult(self.handle, overlapped, True)


class PipeServer:
    """Calls `serve` on a thread for each opening of its path.

    cmd opens a run's outputs anew for each statement. Git Bash opens any path once to look for a
    symbolic link, closes it, and at once opens it for its real use.
    """

    def __init__(self, serve: Callable[[PipeInstance], None], capacity: int) -> None:
        self.path = rf"\\.\pipe\dinotty-{uuid.uuid4().hex}"
        # Those that have been opened come first, in the order of their opening.
        self.instances: tuple[PipeInstance, ...] = ()
        self._serve = serve
        self._capacity = capacity
        self._lock = threading.Lock()
        self._is_stopped = False
        for _ in range(_WAITING_INSTANCES):
            self._add_instance()

    def stop(self) -> None:
        """Take no more openings."""
        with self._lock:
            self._is_stopped = True
            for pipe in self.instances:
                if not pipe.connected:
                    pipe.close()

    def close(self) -> None:
        self.stop()
        for pipe in self.instances:
            pipe.close()

    def _add_instance(self) -> None:
        with self._lock:
            if not self._is_stopped:
                pipe = PipeInstance(self.path, self._capacity)
                self.instances += (pipe,)
                threading.Thread(target=self._accept, args=[pipe], daemon=True).start()

    def _accept(self, pipe: PipeInstance) -> None:
        pipe.connect()
        with self._lock:
            others = [each for each in self.instances if each is not pipe]
            self.instances = tuple(sorted([*others, pipe], key=lambda each: not each.connected))
        with suppress(OSError):
            self._add_instance()
            self._serve(pipe)


def _overlapped() -> Any:
    overlapped = pywintypes.OVERLAPPED()
    overlapped.hEvent = win32event.CreateEvent(None, True, False, None)
    return overlapped
