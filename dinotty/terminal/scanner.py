"""Sorts the byte stream by how soon each part must be dealt with, in as few passes as it can.

Lines    Text, and controls that stay within the cursor's line. They may never need emulating.
Moves    Other common drawing. It needs emulating, though not before someone looks.
The rest Queries, modes, OSC and whatever is rare or malformed, handed over one at a time.

Whatever is handed on is whole: no piece ends inside a character or a sequence. Error recovery
follows the DEC parser, except that UTF-8 leaves no room for 8-bit controls.
"""

import re
from typing import Protocol

# A longer sequence is dropped, so that one which never ends cannot hold memory.
MAX_SEQUENCE = 64 * 1024
# No control function needs more, and it keeps every parameter cheap to convert.
MAX_FUNCTION = 256
# The most that is handed on at once. A read of the screen may have to emulate this much.
MAX_LINES_PIECE = 32 * 1024
MAX_MOVES_PIECE = 2560  # more than the longest link

# These four are sequences without their ESC.
LINK = rb"\]8;[ -~]{0,2048}(?:\x07|\x1b\\)"
# No effect on a line written from left to right: erasing to its end, selecting ASCII, and links.
INERT = rb"\[0?K|\(B|" + LINK
_IN_LINE = rb"\[[0-9;:]{0,128}[CDGKm]|\(B|" + LINK
# Large counts and erasing the screen are left out, so that no piece stands for much more work.
_DRAWING = rb"\[[0-9;]{0,16}[A-HKPX@`adfmr]|\[[0-9]?[LMST]|\[[0-9]{0,2}b|[78DEM]|\(0|" + _IN_LINE

_RARE_CONTROLS = b"\x07\x0b\x0c\x0e\x0f"

_C0_CONTROLS = bytes(range(0x20))  # ignored inside an OSC
_ESCAPE = 0x1B
_LINK = re.compile(rb"\x1b" + LINK)
_EMBEDDED = rb"\x00-\x17\x19\x1c-\x1f\x7f"  # controls that act without ending a sequence
_STRING = re.compile(rb"\x1b(?:\]([^\x07\x18\x1a\x1b]*)|[PX^_]([^\x18\x1a\x1b]*))(\x07|\x1b\\)?")
_FUNCTION = re.compile(
    rb"\x1b(?:[%b]*\[[ -?%b]*([@-~])?|[ -/%b]*([0-~])?)" % (_EMBEDDED, _EMBEDDED, _EMBEDDED)
)
_EMBEDDED_CONTROL = re.compile(b"[" + _EMBEDDED + b"]")
_PARTIAL_CHARACTER = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z"
)


class _Kind:
    """Lines or moves: the sequences that a piece may hold, and how long it may be."""

    def __init__(self, sequences: bytes, limit: int) -> None:
        self.limit = limit
        self.match = re.compile(rb"\x1b(?:%b)" % sequences).match
        # Looking for ESC alone is several times faster, and most reads have no rare control.
        self.find_other_escape = re.compile(rb"\x1b(?!%b)" % sequences).search
        self.find_other_control = re.compile(
            rb"[%b\x1b](?!(?<=\x1b)(?:%b))" % (_RARE_CONTROLS, sequences)
        ).search


_LINES = _Kind(_IN_LINE, MAX_LINES_PIECE)
_MOVES = _Kind(_DRAWING, MAX_MOVES_PIECE)


class Drawing(Protocol):
    def take_lines(self, data: bytes) -> None: ...

    def take_moves(self, data: bytes) -> None: ...


class Commands(Protocol):
    def take_control(self, control: bytes) -> None:
        """A single control character, or a sequence that is not a string."""

    def take_osc(self, body: bytes, terminator: bytes) -> None: ...

    def take_dcs(self, body: bytes) -> None: ...


class Scanner:
    def __init__(self, drawing: Drawing, commands: Commands) -> None:
        self._drawing = drawing
        self._commands = commands
        self._data = b""
        self._position = 0
        self._oversized = False  # the sequence at the start of the data has had its middle cut out
        self._has_rare = False
        self.ready = False  # whether `step` has anything to do

    def add(self, data: bytes) -> None:
        if self._position < len(self._data):
            data = self._data[self._position :] + data
        self._data, self._position = data, 0
        self._has_rare = 7 in data or 11 in data or 12 in data or 14 in data or 15 in data
        self.ready = bool(data)

    def step(self) -> None:
        """Hand on the next piece."""
        data, start = self._data, self._position
        if data[start] == _ESCAPE and (self._oversized or not _MOVES.match(data, start)):
            self._sequence(data, start)
        elif data[start] == _ESCAPE and not _LINES.match(data, start):
            self._drawing.take_moves(self._text(_MOVES))
        elif self._has_rare and data[start] in _RARE_CONTROLS:
            self._advance(start + 1)
            self._commands.take_control(data[start : start + 1])
        elif piece := self._text(_LINES):
            self._drawing.take_lines(piece)

    def _advance(self, position: int) -> None:
        if position < len(self._data):
            self._position = position
        else:
            self._data, self._position, self.ready = b"", 0, False

    def _text(self, kind: _Kind) -> bytes:
        """Take what comes before the next control that is not of this kind."""
        data, start = self._data, self._position
        end = window = min(start + kind.limit, len(data))
        if self._has_rare:
            find, position = kind.find_other_control, start
        else:
            find, position = kind.find_other_escape, data.find(_ESCAPE, start, end)
        while position >= 0 and (match := find(data, position, end)):
            position = match.end()
            if not _ends_link(data, start, match.start()):
                end = match.start()
        partial = data[end - 1] > 0x7F and _PARTIAL_CHARACTER.search(data, max(end - 3, start), end)
        if not partial:
            self._advance(end)
            return data[start:end]
        if end < window:
            # What follows may be taken out of the stream, and must not leave two halves to join.
            self._advance(end)
            return data[start:end].decode(errors="replace").encode()
        self._position = partial.start()
        self.ready = end < len(data)
        return data[start : self._position]

    def _sequence(self, data: bytes, start: int) -> None:
        string = _STRING.match(data, start)
        match = string or _FUNCTION.match(data, start)
        assert match
        end = match.end()
        complete = bool(string[3] if string else match.lastindex)
        if not complete and (end == len(data) or (string and data[end:] == b"\x1b")):
            self._wait(data, start, end, bool(string))
            return
        oversized, self._oversized = self._oversized or end - start > MAX_SEQUENCE, False
        self._advance(end)
        if not string:
            self._function(match[0], complete and not oversized)
        elif complete and not oversized:
            if string[1] is not None:
                self._commands.take_osc(string[1].translate(None, _C0_CONTROLS), string[3])
            elif data[start + 1] == ord("P"):
                self._commands.take_dcs(string[2])

    def _wait(self, data: bytes, start: int, end: int, is_string: bool) -> None:
        """Keep an unfinished sequence for the next read, or just enough of it to find its end."""
        self.ready = False
        if end - start <= MAX_SEQUENCE:
            self._data, self._position = data[start:], 0
            return
        opening = data[start:end] if is_string else _EMBEDDED_CONTROL.sub(b"", data[start:end])
        self._data, self._position, self._oversized = opening[:2] + data[end:], 0, True

    def _function(self, sequence: bytes, usable: bool) -> None:
        if len(sequence) > MAX_FUNCTION:
            return
        for control in _EMBEDDED_CONTROL.findall(sequence):
            self._commands.take_control(control)
            sequence = sequence.replace(control, b"", 1)
        if usable:
            self._commands.take_control(sequence)


def _ends_link(data: bytes, start: int, position: int) -> bool:
    """Whether the BEL or ESC at `position` is the terminator of a hyperlink."""
    opening = data.rfind(_ESCAPE, start, position)
    link = opening >= 0 and _LINK.match(data, opening)
    return bool(link and link.end() > position)
