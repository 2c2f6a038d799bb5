"""The lines that have scrolled off the screen. They are wrapped into rows only when read."""

from collections import deque

from dinotty.terminal.chunk import Chunk
from dinotty.terminal.emulator import emulate
from dinotty.terminal.row import Row
from dinotty.terminal.screen import Screen
from dinotty.terminal.spool import Spool

MAX_SCROLLBACK = 10_000
# Ordinary lines fill the scrollback before this. Past it, it pays to find out what chunks hold.
ORDINARY_SIZE = 1536 * 1024
# A new foreground and background for every character fit in this; more is only a flood of escapes.
MAX_BYTES_PER_CHARACTER = 48


class Scrollback(Spool):
    def __init__(self, columns: int) -> None:
        super().__init__()
        self.columns = columns
        # Each chunk, with a number of rows that it is known to fill.
        self._chunks: deque[tuple[Chunk, int, int]] = deque()
        self._rows = self._size = 0

    def clear(self) -> None:
        self._take_loose()
        self._chunks.clear()
        self._rows = self._size = 0

    def _store(self, chunk: Chunk) -> None:
        rows = chunk.lines
        if self._size > ORDINARY_SIZE and len(chunk.data) > 2 * rows * self.columns:
            rows = max(rows, chunk.length() // self.columns)
            if len(chunk.data) > chunk.length() * MAX_BYTES_PER_CHARACTER:
                chunk.drop_colours()
        self._chunks.append((chunk, rows, len(chunk.data)))
        self._rows += rows
        self._size += len(chunk.data)
        while self._rows - self._chunks[0][1] >= MAX_SCROLLBACK:
            _, rows, size = self._chunks.popleft()
            self._rows -= rows
            self._size -= size

    def take_open_line(self) -> list[Row]:
        """Give back the start of a line that goes on in the screen's first row."""
        whole, newline, line = self._take_loose().rpartition("\n")
        if newline:
            self.add_text(whole + newline)
        rows = _lay_out(line, self.columns) if line else []
        for row in rows:
            row.wrapped = True
        return rows

    def total(self) -> int:
        if sum(chunk.lines for chunk, _, _ in self._chunks) >= MAX_SCROLLBACK:
            return MAX_SCROLLBACK
        return len(self.rows(MAX_SCROLLBACK, ansi=False))

    def rows(self, limit: int, ansi: bool) -> list[str]:
        """The last `limit` rows."""
        limit = min(limit, MAX_SCROLLBACK)
        if limit <= 0:
            return []
        text = self.text(limit, ansi)
        if ansi and "\x1b" in text:
            return [row.shown(ansi) for row in _lay_out(text, self.columns)[-limit:]]
        columns = self.columns
        rows: list[str] = []
        for line in text.removesuffix("\n").split("\n")[-limit:] if text else ():
            if len(line) <= columns and line.isascii() and "\t" not in line:
                rows.append(line.rstrip(" "))
            else:
                rows += _wrap(line, columns)
        return rows[-limit:]

    def text(self, lines: int, ansi: bool) -> str:
        """The end of the text, with at least so many lines if there are that many."""
        parts = []
        older = (chunk for chunk, _, _ in reversed(self._chunks))
        for chunk in (Chunk.of("".join(self._loose)), *older):
            parts.append(chunk.styled() if ansi else chunk.plain())
            lines -= chunk.lines
            if lines < 0:
                break
        return "".join(reversed(parts))


def _wrap(line: str, columns: int) -> list[str]:
    if line.isascii():
        if "\t" not in line:
            return [line[x : x + columns].rstrip(" ") for x in range(0, len(line), columns)]
        if len(expanded := line.expandtabs()) < columns:
            return [expanded.rstrip(" ")]
    elif "\t" not in line and (len(line.encode()) + len(line)) // 2 <= columns:
        return [line.rstrip(" ")]  # it fits even if every character of three bytes is wide
    return [row.shown() for row in _lay_out(line, columns)]


def _lay_out(text: str, columns: int) -> list[Row]:
    rows: list[Row] = []
    screen = Screen(columns, 1, rows.append)
    emulate(screen, text.replace("\n", "\r\n"))
    return rows if screen.rows[0].is_blank() else rows + screen.rows
