"""Output on its way from a pseudoconsole's reader thread to the event loop.

pywinpty reads without limit, so leaving output unread would not hold a program back. Suspending
the console host does: the program then waits in its next write, as it would on a full PTY.
"""

import threading
from contextlib import suppress

import psutil

from dinotty_platform.pty.lifecycle import MAX_BATCH

# Far enough apart that a flood seldom stops and starts the host.
HIGH_WATER = 4 * MAX_BATCH
LOW_WATER = MAX_BATCH


class Backlog:
    """`flowing` is set while the console host runs."""

    def __init__(self, host: psutil.Process | None) -> None:
        self._host = host
        self._data = bytearray()
        self._lock = threading.Lock()
        self._may_suspend = True
        self.flowing = threading.Event()
        self.flowing.set()

    def __len__(self) -> int:
        return len(self._data)

    def add(self, data: bytes) -> bool:
        """Return whether this is the first that waits."""
        with self._lock:
            self._data += data
            if len(self._data) > HIGH_WATER and self._may_suspend:
                self._set_flowing(False)
            return len(self._data) == len(data)

    def take(self) -> bytes:
        with self._lock:
            batch = bytes(self._data[:MAX_BATCH])
            del self._data[:MAX_BATCH]
            if len(self._data) <= LOW_WATER:
                self._set_flowing(True)
            return batch

    def release(self) -> None:
        """Let the host run from now on, as it is about to end."""
        with self._lock:
            self._may_suspend = False
            self._set_flowing(True)

    def _set_flowing(self, flowing: bool) -> None:
        if flowing == self.flowing.is_set():
            return
        if self._host is not None:
            with suppress(psutil.Error):
                (self._host.resume if flowing else self._host.suspend)()
        (self.flowing.set if flowing else self.flowing.clear)()
