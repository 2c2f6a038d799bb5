"""The exact bytes of one of a piped command's outputs, within a limit."""

import base64
import codecs
from typing import NamedTuple

from dinotty.history.saved_blocks import SavedCapture
from dinotty.protocol.base import MAX_OUTPUT
from dinotty.protocol.runs import Encoding


class Gap(NamedTuple):
    """What was left out: where it belongs among the characters or bytes given, and its lines."""

    at: int
    first_line: int
    last_line: int


class Captured(NamedTuple):
    text: str
    gap: Gap | None = None


class Capture:
    """Of more than the limit, it keeps the head and the tail."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._limit = MAX_OUTPUT
        # Where bytes were dropped, and how many line ends they had.
        self._seam: int | None = None
        self._dropped_lines = 0
        self._checker = codecs.getincrementaldecoder("utf-8")()
        self._has_bad_bytes = False

    @property
    def size(self) -> int:
        return len(self._data)

    @property
    def invalid_utf8(self) -> bool:
        """Whether some bytes so far are not UTF-8, or stop in the middle of a character."""
        return self._has_bad_bytes or bool(self._checker.getstate()[0])

    def save(self) -> SavedCapture:
        data = bytes(self._data)
        return SavedCapture(data, self._limit, self._seam, self._dropped_lines, self.invalid_utf8)

    @classmethod
    def load(cls, saved: SavedCapture) -> "Capture":
        capture = cls()
        capture._data += saved.data
        capture._limit, capture._seam = saved.limit, saved.seam
        capture._dropped_lines, capture._has_bad_bytes = saved.dropped_lines, saved.invalid_utf8
        return capture

    def add(self, data: bytes) -> None:
        if not self._has_bad_bytes:
            try:
                self._checker.decode(data)
            except UnicodeDecodeError:
                self._has_bad_bytes = True
        self._data += data
        # Not at each write past the limit, since dropping moves the whole tail.
        if self.size > self._limit * 3 // 2:
            self.shrink(self._limit)

    def shrink(self, limit: int) -> None:
        if self.size > limit:
            self._limit, self._seam = limit, limit // 2
            self._dropped_lines += self._data.count(b"\n", self._seam, self.size - self._seam)
            del self._data[self._seam : self.size - self._seam]

    def excerpt(self, limit: int, encoding: Encoding) -> Captured:
        """`limit` counts characters or, for base64, bytes. Text is cut between lines."""
        data, seam = self._data, self._seam
        if encoding == "base64":
            if seam is None and self.size <= limit:
                return Captured(base64.b64encode(data).decode())
            half = min(limit // 2, seam or limit)
            head, tail = data[:half], data[self.size - half :]
            gap = self._gap(half, head.count(b"\n"), tail[:-1].count(b"\n"))
            return Captured(base64.b64encode(head + tail).decode(), gap)
        front = data[:seam].decode(errors="replace")
        if seam is None and len(front) <= limit:
            return Captured(front)
        back = front if seam is None else data[seam:].decode(errors="replace")
        first, last = front[: limit // 2], back[max(len(back) - limit // 2, 0) :]
        first = first[: first.rfind("\n") + 1] or first
        last = last.partition("\n")[2] or last
        gap = self._gap(len(first), first.count("\n"), last[:-1].count("\n"))
        return Captured(first + last, gap)

    def _gap(self, at: int, lines_before: int, line_ends_after: int) -> Gap:
        line_ends = self._data.count(b"\n", 0, self.size - 1) + self._dropped_lines
        return Gap(at, lines_before + 1, max(line_ends - line_ends_after, lines_before + 1))
