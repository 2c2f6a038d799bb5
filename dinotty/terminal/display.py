"""Passes what is drawn to all who take it: the screen, the open transcripts and the viewers."""

import re
from collections.abc import Callable

from dinotty.terminal.lane import Lane
from dinotty.terminal.overdraw import STROKE_START, drop_covered
from dinotty.terminal.progress import drop_old_states
from dinotty.terminal.screen import Screen
from dinotty.terminal.scrollback import Scrollback
from dinotty.terminal.transcript import Transcript

# A rare control may fill the screen, and filling this many cells costs what drawing a byte does.
CELLS_PER_BYTE = 128
# Lines of more bytes than this, on average, may be progress bars with many states each.
LONG_LINE = 256
# Moves of more bytes than this with no line feed may start a flood that paints over itself.
LONG_MOVES = 1024
# Such a flood is thinned out at this size, which is several screenfuls and a millisecond or two.
STROKE_BATCH = 64 * 1024

# xterm.js takes these for 8-bit controls, through which a query could reach a viewer.
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")


class Display:
    def __init__(self, columns: int, rows: int, *, fast: bool) -> None:
        self.columns, self.rows = columns, rows
        self.alternate = False
        self.inserting = False  # true whenever insert mode may be on
        self.relay: Callable[[bytes], None] | None = None
        self.scrollback = Scrollback(columns)
        self._fast = fast
        self._lane = Lane(
            rows, self.scrollback, lambda spool: Screen(columns, rows, spool.add_row), fast
        )
        self._transcripts: list[Transcript] = []
        self._lanes = [self._lane]  # the screen's, then those of the transcripts
        self._receivers = [self._lane]  # of those, the ones that get what is drawn now
        self._stranded = False  # a program has ended without leaving the alternate screen
        self._strokes = bytearray()
        self._relayed: list[bytes] = []

    def take_lines(self, data: bytes) -> None:
        if self.relay:
            self._relayed.append(data)
        count = data.count(b"\n")
        if self._strokes and not count and len(data) < LONG_MOVES:
            self._hold(data)
            return
        self.flush()
        if len(data) > (count + 1) * LONG_LINE and self._may_drop():
            data = drop_old_states(data, self.columns, starts_line=False)
        for lane in self._receivers:
            lane.add_lines(data, count)

    def take_moves(self, data: bytes) -> None:
        if self.relay:
            self._relayed.append(data)
        paints = self._strokes or (len(data) > LONG_MOVES and STROKE_START.search(data))
        if paints and 0x0A not in data and self._may_drop():
            self._hold(data)
        else:
            self.flush()
            self._add_moves(data)

    def take_rare(self, data: bytes) -> None:
        self.flush()
        self._add_moves(data, self.columns * self.rows // CELLS_PER_BYTE)
        self.take_for_viewers(data)

    def _add_moves(self, data: bytes, extra_cost: int = 0) -> None:
        for lane in self._receivers:
            lane.add_moves(data, extra_cost)

    def _may_drop(self) -> bool:
        return self._fast and not self.inserting

    def _hold(self, data: bytes) -> None:
        self._strokes += data
        if len(self._strokes) > STROKE_BATCH:
            showing = drop_covered(bytes(self._strokes), self.columns)
            self._strokes = bytearray(showing or self._strokes)
            if not showing or len(showing) > STROKE_BATCH // 2:
                self.flush()

    def flush(self) -> None:
        """Pass on the cursor-addressed output that was held back in case more would cover it."""
        if self._strokes:
            data, self._strokes = bytes(self._strokes), bytearray()
            self._add_moves(data)

    def take_for_viewers(self, data: bytes) -> None:
        if self.relay:
            self._relayed.append(data)

    def show_alternate(self, data: bytes, on: bool) -> None:
        self._set_alternate(True)  # transcripts get neither the switch nor what is drawn there
        self.take_rare(data)
        self._set_alternate(on)

    def _set_alternate(self, on: bool) -> None:
        self.flush()
        self.alternate, self._stranded = on, False
        self._receivers = self._lanes[: 1 if on else None]

    def end_program(self) -> None:
        """Later commands have output even if this one has left them on the alternate screen."""
        self._stranded = self.alternate

    def reset(self) -> None:
        self._set_alternate(False)
        self.inserting = False
        self.take_rare(b"\x1bc")

    def clear_scrollback(self) -> None:
        self.settle().straddles = False
        self.scrollback.clear()
        self.take_for_viewers(b"\x1b[3J")

    def flush_relay(self) -> None:
        if self._relayed:
            data, self._relayed = b"".join(self._relayed), []
            if self.relay:
                self.relay(_C1_CONTROL.sub(b"\0", data) if 0xC2 in data else data)

    def due_lane(self) -> Lane | None:
        for lane in self._lanes:
            if lane.due:
                return lane
        return None

    def settle(self) -> Screen:
        self.flush()
        return self._lane.settle()

    def record(self, limit: int) -> Transcript:
        self.flush()
        size, start = (self.columns, self.rows), self._lane.bookmark()
        transcript = Transcript(limit, size, start, self, fast=self._fast)
        assert transcript.lane
        self._transcripts.append(transcript)
        self._lanes.append(transcript.lane)
        if self._stranded or not self.alternate:
            self._receivers.append(transcript.lane)
        return transcript

    def release(self, transcript: Transcript) -> None:
        self.flush()
        index = self._transcripts.index(transcript)
        del self._transcripts[index]
        if (lane := self._lanes.pop(index + 1)) in self._receivers:
            self._receivers.remove(lane)

    def resize(self, columns: int, rows: int) -> None:
        screen = self.settle()
        if screen.primary is None:
            straddling = self.scrollback.take_open_line()
            screen.rows[:0] = straddling
            screen.cursor.y += len(straddling)
            screen.straddles = screen.straddles and not straddling
        self.columns = self.scrollback.columns = columns
        self.rows = self._lane.rows = rows
        screen.resize(rows, columns)
        for transcript in self._transcripts:
            transcript.follow(screen)
