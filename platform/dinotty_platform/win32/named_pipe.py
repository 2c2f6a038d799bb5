"""The server's end of a named pipe that only its owner can open, with blocking calls."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import uuid
from contextlib import suppress
from typing import Any

import pywintypes
import win32event
import win32file
import win32pipe
import winerror

from dinotty_platform.win32.errors import os_errors
from dinotty_platform.win32.security import owner_only


def new_path() -> str:
    return rf"\\.\pipe\dinotty-{uuid.uuid4().hex}"


class PipeInstance:
    """Serves one opening of `path`. Its methods raise OSError once either end is closed."""

    def __init__(self, path: str, capacity: int) -> None:
        self.path = path
        self.connected = False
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
            if win32pipe.ConnectNamedPipe(self.handle, overlapped) == winerror.ERROR_IO_PENDING:
                win32file.GetOverlappedResult(self.handle, overlapped, True)
        self.connected = True

    def read(self, size: int) -> bytes:
        """A read of no bytes waits until there are some, and leaves them in the pipe."""
        overlapped, buffer = _overlapped(), bytearray(size)
        with os_errors(self.path):
            win32file.ReadFile(self.handle, buffer, overlapped)
            return bytes(buffer[: win32file.GetOverlappedResult(self.handle, overlapped, True)])

    def write(self, data: bytes) -> None:
        overlapped = _overlapped()
        with os_errors(self.path):
            win32file.WriteFile(self.handle, data, overlapped)
            win32file.GetOverlappedResult(self.handle, overlapped, True)

    def available(self) -> int:
        with suppress(pywintypes.error):
            return int(win32pipe.PeekNamedPipe(self.handle, 0)[1])
        return 0

    def close(self) -> None:
        """The client can still read what was written."""
        self.handle.Close()


def _overlapped() -> Any:
    overlapped = pywintypes.OVERLAPPED()
    overlapped.hEvent = win32event.CreateEvent(None, True, False, None)
    return overlapped
