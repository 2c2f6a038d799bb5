"""A stretch of output that has scrolled away, kept as bytes until someone reads it."""

import re
from typing import NamedTuple

from dinotty.terminal.emulator import emulate
from dinotty.terminal.pen import Pen, pen_after, switch
from dinotty.terminal.progress import drop_old_states
from dinotty.terminal.row import Row
from dinotty.terminal.scanner import INERT, LINK
from dinotty.terminal.screen import Screen

# Lines that need emulating are narrowed down to pieces of this size; the rest only need reading.
SMALL = 512

_TEXT_BYTES = bytes([0x09, 0x1B, *range(0x20, 0x7F), *range(0x80, 0x100)])
_OTHER_ESCAPE = re.compile(rb"\x1b(?!\[[0-9;:]*m|%b|\\)" % INERT)
# A file with CRLF line ends gets a second CR from the PTY; ConPTY sends only one before many LFs.
_LINE_ENDS = re.compile(rb"\r(?:\r\n|\n\n)\n*")
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_INERT = re.compile(rf"\x1b(?:{INERT.decode()})")
_ESCAPE = re.compile(rf"\x1b(?:\[[0-9;:]*m|{INERT.decode()})")
_LINK = re.compile(rb"\x1b" + LINK)


class Shape(NamedTuple):
    """The screen that output was meant for."""

    kind: type[Screen]
    columns: int
    lines: int


def is_simple(data: bytes) -> bool:
    """Whether lines are only ever written from left to right, so that they read as they look."""
    controls = data.translate(None, _TEXT_BYTES)
    if 7 in controls:
        controls = _LINK.sub(b"", data).translate(None, _TEXT_BYTES)
    return (
        (not controls or len(controls) == 2 * data.count(b"\r\n"))
        and not (0x1B in data and _OTHER_ESCAPE.search(data))
        and not (0xC2 in data and _C1_CONTROL.search(data))
    )


def strip_escapes(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


class Chunk:
    __slots__ = ("_length", "_shape", "data", "lines", "pen")

    def __init__(self, data: bytes, lines: int, pen: Pen = "", shape: Shape | None = None) -> None:
        """With a `shape`, the data is whole lines as a program wrote them; without, it is text."""
        self.data = data
        self.lines = lines
        self.pen = pen
        self._shape = shape
        self._length: int | None = None

    @classmethod
    def of(cls, text: str) -> "Chunk":
        return cls(text.encode(), text.count("\n"))

    @property
    def measured(self) -> bool:
        return self._length is not None

    @property
    def has_colours(self) -> bool:
        return bool(self.pen) or 0x1B in self.data

    def length(self) -> int:
        """How many characters the plain text has."""
        if self._length is None:
            self._length = len(self.plain())
        return self._length

    def plain(self) -> str:
        return strip_escapes(self._text())

    def styled(self) -> str:
        """The text with its colours, beginning and ending with the default pen."""
        text = self._text()
        if "\x1b" in text:
            text = _INERT.sub("", text)
        return switch("", self.pen) + text + switch(pen_after(self.pen, self.data), "")

    def drop_colours(self) -> None:
        text = self.plain()
        self.data, self.pen, self._length = text.encode(), "", len(text)

    def _text(self) -> str:
        if self._shape:
            self.data, self._shape = _simplify(self.data, self.pen, self._shape), None
        return self.data.decode(errors="replace").replace("\r", "")


def reads_quickly(data: bytes, columns: int) -> bool:
    """Whether whole lines can be made simple without emulating them."""
    return is_simple(data) or is_simple(_tidy(data, columns))


def _tidy(data: bytes, columns: int) -> bytes:
    data = _LINE_ENDS.sub(lambda ends: b"\r\n" * ends[0].count(b"\n"), data)
    return drop_old_states(data, columns, starts_line=True)


def _simplify(data: bytes, pen: Pen, shape: Shape) -> bytes:
    """Simple lines that look the same as these, and leave the same pen."""
    return data if is_simple(data) else _emulate_hard_lines(_tidy(data, shape.columns), pen, shape)


def _emulate_hard_lines(data: bytes, pen: Pen, shape: Shape) -> bytes:
    if is_simple(data):
        return data
    middle = data.rfind(b"\r\n", 0, len(data) // 2) + 2
    if middle < 2:
        middle = data.find(b"\r\n") + 2
    if len(data) > SMALL and middle < len(data):
        first, second = data[:middle], data[middle:]
        second = _emulate_hard_lines(second, pen_after(pen, first), shape)
        return _emulate_hard_lines(first, pen, shape) + second
    rows: list[Row] = []
    screen = shape.kind(shape.columns, shape.lines, rows.append)
    screen.pen = pen
    emulate(screen, data.decode(errors="replace"))
    screen.scroll_to_cursor()
    return (switch(pen, "") + "".join(map(Row.text, rows)) + switch("", screen.pen)).encode()
