"""A blocking client of the named pipe, with a socket's methods."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import _winapi
import errno
import time

from dinotty_platform.win32.identity import current_user, owner_of

# Without these, whoever made the pipe could act as the client before it is found out.
SECURITY_SQOS_PRESENT = 0x00100000
SECURITY_IDENTIFICATION = 0x00010000
# The server opens a new instance right after each connection, so a long wait means it hangs.
BUSY_TIMEOUT_MS = 10_000


def open_pipe(address: str) -> int:
    """An overlapped handle of the pipe, once it is known to be this user's."""
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION
    while True:
        try:
            handle = _winapi.CreateFile(address, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
            break
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        _winapi.WaitNamedPipe(address, BUSY_TIMEOUT_MS)
    try:
        if owner_of(handle) != current_user():
            raise PermissionError(errno.EACCES, "Another user is at the other end", address)
    except OSError:
        _winapi.CloseHandle(handle)
        raise
    return handle


class Connection:
    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._timeout: float | None = None

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def sendall(self, data: bytes) -> None:
        self._complete(_winapi.WriteFile(self._handle, data, overlapped=True)[0])

    def recv(self, size: int) -> bytes:
        try:
            reading, _ = _winapi.ReadFile(self._handle, size, overlapped=True)
            self._complete(reading)
        except BrokenPipeError:
            return b""
        return reading.getbuffer() or b""

    def close(self) -> None:
        if self._handle:
            _winapi.CloseHandle(self._handle)
            self._handle = _winapi.NULL

    def _complete(self, operation: "_winapi.Overlapped") -> None:
        try:
            self._wait(operation.event)
        finally:
            operation.cancel()  # It does nothing to an operation that has finished.
            _, outcome = operation.GetOverlappedResult(True)
        if outcome == _winapi.ERROR_OPERATION_ABORTED:
            raise TimeoutError("timed out")

    def _wait(self, event: int) -> None:
        deadline = time.monotonic() + (float("inf") if self._timeout is None else self._timeout)
        while True:
            left_ms = int(min(max(deadline - time.monotonic(), 0) * 1000, _winapi.INFINITE))
            try:
                # Unlike the wait for a single object, this one is woken by Ctrl+C.
                _winapi.WaitForMultipleObjects([event], False, left_ms)
                return
            except InterruptedError:  # Its handler did not raise, so carry on as a socket does.
                pass


def connect(address: str) -> Connection:
    return Connection(open_pipe(address))
