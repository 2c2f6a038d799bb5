"""Drops the states of a progress bar that a later one covers, before anything emulates them."""

import re

from dinotty.terminal.grid import is_narrow
from dinotty.terminal.pen import COLOUR, net_changes

_ERASE = b"\x1b[K"
# Other ways to return the carriage and erase the line, which have the same effect.
_SPELLINGS = (
    (re.compile(rb"\x1b\[[01]?G"), b"\r"),
    (re.compile(rb"\x1b\[(?:2K\r(?!\n)|(?<=\r\x1b\[)[02]K)"), b"\r" + _ERASE),
)
_INKLESS = re.compile(rb"(?:\r|\x1b\[[0-9;:]*m|\x1b\[K)*")
_TEXT_BYTES = bytes([0x0D, *range(0x20, 0x7F), *range(0x80, 0x100)])
_ASCII = bytes(range(0x80))
# Bars are drawn with these: lines, blocks and Braille. Asking for each one's width is slower.
_BAR_CHARACTERS = re.compile("[\u2500-\u259f\u2800-\u28ff]+")


def drop_old_states(data: bytes, columns: int, *, starts_line: bool) -> bytes:
    """Lines with the same effect as these on a screen of this width that is not inserting."""
    if data.count(b"\r") <= data.count(b"\r\n") and (0x1B not in data or b"G" not in data):
        return data
    if 0x1B in data:
        for spelling, usual in _SPELLINGS:
            data = spelling.sub(usual, data)
    lines = data.split(b"\r\n")
    for number, line in enumerate(lines):
        if 0x0D in line:
            lines[number] = _last_states(line, columns) if starts_line else _go_on(line, columns)
        starts_line = True
    return b"\r\n".join(lines)


def _go_on(line: bytes, columns: int) -> bytes:
    """The first state to follow unknown text stays: in a transcript it may go up a wrapped line."""
    inkless = _INKLESS.match(line, line.index(b"\r"))
    assert inkless
    start = line.find(b"\r", inkless.end()) + 1
    widths = _widths(_INKLESS.sub(b"", line[inkless.end() : start]))
    if not start or not widths or widths[0] > columns:
        return line
    return line[:start] + _last_states(line[start:], columns)


def _last_states(line: bytes, columns: int) -> bytes:
    text = COLOUR.sub(b"", line) if 0x1B in line else line
    erases = _ERASE in text
    widths = _widths(text.replace(_ERASE, b"") if erases else text)
    # An erase does nothing once a state has reached the last column.
    if not widths or max(widths) + erases > columns:
        return line
    if erases:
        kept = text.count(b"\r", text.rfind(_ERASE)) + 1
    else:
        kept = widths[::-1].index(max(widths)) + 1
    if kept == len(widths):
        return line
    dropped = line.rsplit(b"\r", kept)[0]
    return net_changes(dropped) + line[len(dropped) + 1 :]


def _widths(states: bytes) -> list[int] | None:
    """How many cells each state fills, unless there is more to one than narrow characters."""
    if states.translate(None, _TEXT_BYTES):
        return None
    if states.isascii():
        return list(map(len, states.split(b"\r")))
    others = states.translate(None, _ASCII).decode(errors="replace")
    text = states.decode(errors="replace")
    if "\ufffd" in text or not is_narrow(_BAR_CHARACTERS.sub("", others)):
        return None
    return list(map(len, text.split("\r")))
