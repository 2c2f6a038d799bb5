"""The lines that have scrolled off the screen. They are wrapped into rows only when read."""

from collections import deque
from typing import NamedTuple

from pyte.screens import wcwidth

from dinotty.terminal.chunk import Chunk, strip_escapes
from dinotty.terminal.emulator import emulate
from dinotty.terminal.grid import is_narrow
from dinotty.terminal.pen import RESET, Pen, pen_after, switch
from dinotty.terminal.row import Row
from dinotty.terminal.screen import Screen
from dinotty.terminal.spool import Spool

MAX_SCROLLBACK = 10_000
# Ordinary lines fill the scrollback before this. Past it, it pays to find out what chunks hold.
ORDINARY_SIZE = 1536 * 1024
# A new foreground and background for every character fit in this; more is only a flood of escapes.
MAX_BYTES_PER_CHARACTER = 48
# How much of one line a resize wraps anew; the rest of it is far above any screen.
MAX_OPEN_LINE = 16 * 1024

_NEVER_LEADS_WIDE = bytes(range(0xE1))  # in UTF-8: the first wide character is U+1100
_NEVER_WIDENS = _NEVER_LEADS_WIDE.translate(None, b"\t\n")
_TAB = ord("\t")


class _Entry(NamedTuple):
    chunk: Chunk
    rows: int  # it fills at least this many
    size: int


class Scrollback(Spool):
    def __init__(self, columns: int) -> None:
        super().__init__()
        self.columns = columns
        self._chunks: deque[_Entry] = deque()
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
        self._chunks.append(_Entry(chunk, rows, len(chunk.data)))
        self._rows += rows
        self._size += len(chunk.data)
        while self._rows - self._chunks[0].rows >= MAX_SCROLLBACK:
            self._forget(self._chunks.popleft())

    def _forget(self, entry: _Entry) -> None:
        self._rows -= entry.rows
        self._size -= entry.size

    def take_open_line(self) -> list[Row]:
        """Give back the start of a line that goes on in the screen's first row."""
        text = self._take_loose()
        while "\n" not in text and len(text) < MAX_OPEN_LINE and self._chunks:
            entry = self._chunks[-1]
            if entry.chunk.plain().endswith("\n"):
                break
            self._forget(self._chunks.pop())
            text = entry.chunk.styled() + text
        whole, newline, line = text.rpartition("\n")
        if newline:
            self.add_text(whole + newline)
        rows = _lay_out(line, self.columns) if strip_escapes(line) else []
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
        *lines, rest = self.text(limit, ansi).split("\n")
        if strip_escapes(rest):
            lines.append(rest)
        if ansi:
            pen = pen_after("", "".join(lines[:-limit]).encode())
            return _styled_rows(lines[-limit:], pen, self.columns)[-limit:]
        columns, lines = self.columns, lines[-limit:]
        rows: list[str] = []
        # One pass over the whole finds each line's tabs, and a byte for what may be two cells wide.
        widening = "\n".join(lines).encode().translate(None, _NEVER_WIDENS).split(b"\n")
        for line, extra in zip(lines, widening, strict=False):
            if len(line) + len(extra) <= columns and _TAB not in extra:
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


def _styled_rows(lines: list[str], pen: Pen, columns: int) -> list[str]:
    """Rows that each begin and end with the default pen."""
    rows: list[str] = []
    for line, plain in zip(lines, strip_escapes("\n".join(lines)).split("\n"), strict=False):
        styled = switch("", pen) + line
        if len(line) > len(plain):
            is_reset = line.startswith(RESET, line.rfind("\x1b"))
            pen = "" if is_reset else pen_after(pen, line.encode())
        if len(styled) == len(plain):
            rows += _wrap(plain, columns)
        elif _fits(plain, columns) and not plain.endswith(" "):
            rows.append(styled + switch(pen, "") if plain else "")
        else:
            rows += [row.shown(ansi=True) for row in _lay_out(styled, columns)]
    return rows


def _fits(line: str, columns: int) -> bool:
    """Whether it takes one row as it is."""
    if "\t" in line or line.isascii():
        return "\t" not in line and len(line) <= columns
    maybe_wide = len(line.encode().translate(None, _NEVER_LEADS_WIDE))
    return len(line) + maybe_wide <= columns or sum(map(wcwidth, line)) <= columns


def _wrap(line: str, columns: int) -> list[str]:
    if _fits(line, columns):
        return [line.rstrip(" ")]
    if "\t" not in line and is_narrow(line):
        return [line[x : x + columns].rstrip(" ") for x in range(0, len(line), columns)]
    if line.isascii() and len(expanded := line.expandtabs()) < columns:
        return [expanded.rstrip(" ")]
    return [row.shown() for row in _lay_out(line, columns)]


def _lay_out(line: str, columns: int) -> list[Row]:
    rows: list[Row] = []
    screen = Screen(columns, 1, rows.append)
    emulate(screen, line)
    return rows + screen.rows
