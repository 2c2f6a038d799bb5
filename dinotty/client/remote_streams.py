"""Byte streams to a remote daemon, over TLS or the user's own ssh, with a socket's methods.

One thread may read while another writes.
"""

import queue
import select
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from dinotty.client.endpoints import Ssh, Tls
from dinotty_platform.console import interrupts

T = TypeVar("T")

# Seconds for a host to accept, and as many for the handshake.
CONNECT_TIMEOUT = 10
# Seconds for ssh to end by itself once its input has.
SSH_EXIT_TIMEOUT = 2
# Reads that may wait unclaimed. Beyond that, a slow reader holds the daemon back.
SSH_BACKLOG = 16
READ_SIZE = 64 * 1024


class _Stream:
    _timeout: float | None = None

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def _waits(self) -> Iterator[float]:
        """Lengths of time to wait, which add up to the timeout."""
        deadline = time.monotonic() + (float("inf") if self._timeout is None else self._timeout)
        while (left := deadline - time.monotonic()) > 0:
            yield min(left, interrupts.LONGEST_WAIT)
        raise TimeoutError("timed out")


class TlsStream(_Stream):
    """Exists only once the peer is verified."""

    def __init__(self, endpoint: Tls) -> None:
        with socket.create_connection((endpoint.host, endpoint.port), CONNECT_TIMEOUT) as plain:
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            plain.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
            self._socket = endpoint.context.wrap_socket(plain, server_hostname=endpoint.host)
        # OpenSSL serves one thread at a time, so no thread may block inside it.
        self._socket.setblocking(False)
        self._in_use = threading.RLock()

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._when_ready(self._socket.send, rest) :]

    def recv(self, size: int) -> bytes:
        return self._when_ready(self._socket.recv, size)

    def close(self) -> None:
        with self._in_use:
            self._socket.close()

    def _when_ready(self, operation: Callable[..., T], argument: object) -> T:
        waits = self._waits()
        while True:
            try:
                with self._in_use:
                    return operation(argument)
            except ssl.SSLWantReadError:
                select.select([self._socket], [], [], next(waits))
            except ssl.SSLWantWriteError:
                select.select([], [self._socket], [], next(waits))


class SshStream(_Stream):
    """Exists only once the relay has greeted. ssh tells the user itself why it failed."""

    def __init__(self, endpoint: Ssh) -> None:
        try:
            self._ssh = interrupts.start_shielded(endpoint.argv)
        except FileNotFoundError:
            raise OSError("ssh is not on PATH") from None
        assert self._ssh.stdin
        assert self._ssh.stdout
        self._input, self._output = self._ssh.stdin, self._ssh.stdout
        try:
            if not any(line.endswith(Ssh.GREETING) for line in self._output):
                raise OSError(_explain(self._ssh.wait()))
        except BaseException:
            self._ssh.kill()
            self._output.close()
            self.close()
            raise
        # A thread, since Windows can neither poll a pipe nor read it with a timeout.
        self._chunks: queue.Queue[bytes] = queue.Queue(SSH_BACKLOG)
        threading.Thread(target=self._read, name="ssh", daemon=True).start()

    def sendall(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def recv(self, size: int) -> bytes:
        waits = self._waits()
        while True:
            with suppress(queue.Empty):
                return self._chunks.get(timeout=next(waits))

    def close(self) -> None:
        with suppress(OSError):
            self._input.close()
        try:
            self._ssh.wait(SSH_EXIT_TIMEOUT)
        except subprocess.TimeoutExpired:
            self._ssh.kill()
            self._ssh.wait()

    def _read(self) -> None:
        with self._output:
            while chunk := self._output.read1(READ_SIZE):  # type: ignore[attr-defined]
                self._chunks.put(chunk)
        self._chunks.put(b"")


def _explain(status: int) -> str:
    if status == 127:
        return "dinotty is not on the PATH that ssh gets there; add ?program=PATH to the URL"
    return f"ssh ended with status {status}"
