"""The pipe through which a shell sends its variables, functions, aliases and folder.

Some ways of ending a shell run no hook, such as `exec` and a kill. So the shell sends its state
after every run, and the daemon keeps the latest in memory. A message is code in the shell's own
language, between `NUL #state` and `#end NUL`.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_START = b"#state\n"
_END = b"#end"
# Each pane has such a pipe, and Linux limits the memory of all of a user's pipes together.
_READ_SIZE = 64 * 1024
# A longer message is dropped. This bounds what a sandboxed shell can make the daemon hold.
_MAX_STATE = 16 * 1024 * 1024

if sys.platform == "win32":
    from dinotty_platform.win32.named_pipe import PipeInstance, PipeServer

    # A server remembers each opening, and so is replaced after this many.
    _MAX_OPENINGS = 64

    class _Reader:
        """A named pipe, which the shell opens anew for each message. Threads read it."""

        def __init__(self, folder: Path, take: Callable[[bytes], None]) -> None:
            self.path = ""
            self._take = take
            self._server: PipeServer | None = None

        def is_open(self) -> bool:
            return self._server is not None and len(self._server.instances) < _MAX_OPENINGS

        def open(self) -> None:
            self.close()
            self._server = PipeServer(self._read, _READ_SIZE)
            self.path = self._server.path

        def close(self) -> None:
            if self._server:
                self._server.close()
                self._server = None

        def _read(self, pipe: PipeInstance) -> None:
            while data := pipe.read(_READ_SIZE):
                self._take(data)

else:
    from dinotty_platform.pipes.posix import FifoReader

    class _Reader:
        """A FIFO in the pane's folder."""

        def __init__(self, folder: Path, take: Callable[[bytes], None]) -> None:
            self.path = str(folder / "state")
            self._take = take
            self._reader: FifoReader | None = None

        def is_open(self) -> bool:
            return self._reader is not None and os.access(self.path, os.F_OK)

        def open(self) -> None:
            self.close()
            with suppress(FileExistsError):  # The shell of an earlier daemon may be writing to it.
                os.mkfifo(self.path, 0o600)
            self._reader = FifoReader(self.path, self._take, _READ_SIZE)

        def close(self) -> None:
            if self._reader:
                self._reader.close()
                self._reader = None


class StatePipe(_Reader):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, self._receive)
        self._message = bytearray()
        self._latest: bytearray | None = None

    def finish(self) -> bytes | None:
        """Stop reading, and give up the code of the last whole message."""
        self.close()
        latest, self._latest = self._latest, None
        return None if latest is None else bytes(latest[len(_START) : -len(_END)])

    def _receive(self, data: bytes) -> None:
        *ended, rest = data.split(b"\0")
        for piece in ended:
            self._message += piece
            if self._message.startswith(_START) and self._message.endswith(_END):
                self._latest = self._message
            self._message = bytearray()
        if len(self._message) > _MAX_STATE:
            self._message.clear()
        self._message += rest
