"""Keeps the echo of the daemon's own typing off the screen, and shows what it stands for."""

import re
from collections.abc import Callable

from wcwidth import wcswidth

from dinotty.pane.saved_pane import SavedCover

# Line editors switch these as they take and give up the keyboard, and the terminal must follow.
_MODE = re.compile(rb"\x1b\[\?([0-9;]+)[hl]")
# PSReadLine asks where the cursor is as it takes a line, and waits for the answer.
_QUERY = re.compile(rb"\x1b\[6n")
# If the marker never comes, this much of the hidden output is shown.
_KEPT = 16 * 1024


class EchoCover:
    """Hides output until `marker`, which the typed keys make the shell print."""

    def __init__(self, marker: bytes, shown: bytes) -> None:
        self.lifted = False
        self._marker = marker
        self._shown = shown
        self._held = b""
        self._modes: dict[bytes, bytes] = {}
        self._request: tuple[bytes, Callable[[], None]] | None = None

    def save(self) -> SavedCover:
        return SavedCover(self.lifted, self._marker, self._shown, self._held)

    @classmethod
    def load(cls, saved: SavedCover) -> "EchoCover":
        cover = cls(saved.marker, saved.shown)
        cover.lifted, cover._held = saved.lifted, saved.held
        return cover

    def answer(self, request: bytes, respond: Callable[[], None]) -> None:
        """Call `respond`, once, if the output before the marker holds `request`."""
        self._request = request, respond

    def filter(self, data: bytes) -> bytes:
        if self.lifted and not self._request:
            return data
        seen = len(self._held)
        echo, marker, rest = (self._held + data).partition(self._marker)
        self._held = echo[-_KEPT:]
        # A slow shell may ask after the cover has been given up.
        if self._request and self._request[0] in echo:
            (_, respond), self._request = self._request, None
            respond()
        if marker:
            self._request = None
        if self.lifted:
            return data
        self._modes.update((match[1], match[0]) for match in _MODE.finditer(echo))
        queries = b"".join(match[0] for match in _QUERY.finditer(echo) if match.end() > seen)
        if not marker:
            return queries
        self.lifted = True
        return b"".join([queries, *self._modes.values(), self._shown, marker, rest])

    def lift(self) -> bytes:
        """Give up waiting for the marker, and return what was held back."""
        held, self.lifted = b"" if self.lifted else self._held, True
        return _QUERY.sub(b"", held)


def erasing(text: str) -> bytes:
    """Escapes that take this text off the end of the cursor's line."""
    return b"\x1b[%dD\x1b[K" % wcswidth(text) if text else b""
