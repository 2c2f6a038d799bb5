"""The fast lane: output waits here until someone looks, and lines that scroll away skip the screen.

The lane defers work and changes no result. It skips lines only from a state in which they would
act as on a new screen, so that they can be emulated on one later, and only when enough lines
follow to push them off the top.
"""

import re
from collections import deque
from collections.abc import Callable

from dinotty.terminal.chunk import reads_quickly
from dinotty.terminal.emulator import SEQUENCE, emulate
from dinotty.terminal.pen import pen_after
from dinotty.terminal.screen import Screen
from dinotty.terminal.spool import Spool

# Emulating this much takes well under a millisecond.
STEP = 2048
# Waiting moves are emulated past this size, so that no read of the screen has much to catch up on.
MAX_MOVES = 4096
# What one entry in the queue costs to emulate, in bytes of output.
ENTRY_COST = 24
# Lines are skipped in batches of this size, which makes the cost of each batch small.
BATCH = 32 * 1024
# Lines too long for a batch to fill the screen twice are dealt with past this size.
MAX_BATCH = 128 * 1024
# A batch is skipped only if this much of it would be quick to read. Lines that need emulating are
# better done now, in slices, than all at once by whoever reads them.
SAMPLE = 512

_SEQUENCE = re.compile(b"\x1b" + SEQUENCE.encode())


class Bookmark:
    """A point in the stream, which learns where the cursor was at that point."""

    __slots__ = ("_lane", "_place")

    def __init__(self, lane: "Lane") -> None:
        self._lane: Lane | None = lane
        self._place = (0, 0)

    def reach(self, screen: Screen) -> None:
        self._lane, self._place = None, (screen.cursor.x, screen.cursor.y)

    def place(self) -> tuple[int, int]:
        while self._lane:
            self._lane.step()
        return self._place


class Lane:
    def __init__(
        self, rows: int, spool: Spool, make_screen: Callable[[Spool], Screen], fast: bool
    ) -> None:
        self.rows = rows
        self.due = False  # so much waits that `step` should be called until this is false
        self._spool = spool
        self._make_screen = make_screen
        self._screen: Screen | None = None
        self._fast = fast
        # Output with its number of line feeds; moves count none, so that they are never skipped.
        self._queue: deque[tuple[bytes, int] | Bookmark] = deque()
        self._cost = 0
        # The lines that came after everything in the queue.
        self._run: list[bytes] = []
        self._run_size = self._run_lines = 0

    @property
    def size(self) -> int:
        return self._run_size + self._cost

    @property
    def has_screen(self) -> bool:
        return self._screen is not None

    def add_lines(self, data: bytes, count: int) -> None:
        self._run.append(data)
        self._run_lines += count
        size = self._run_size = self._run_size + len(data)
        if size > BATCH:
            self.due = self.due or self._run_lines > 2 * self.rows or size > MAX_BATCH
        if not self._fast:
            self.due = True

    def add_moves(self, data: bytes, extra_cost: int) -> None:
        self._enqueue((data, 0), len(data) + extra_cost)

    def bookmark(self) -> Bookmark:
        bookmark = Bookmark(self)
        self._enqueue(bookmark, 0)
        return bookmark

    def _enqueue(self, entry: tuple[bytes, int] | Bookmark, cost: int) -> None:
        if self._run:
            cost += self._run_size
            self._close_run()
        self._queue.append(entry)
        self._cost += cost + ENTRY_COST
        if self._cost > MAX_MOVES or not self._fast:
            self.due = True

    def _close_run(self) -> None:
        self._queue.append((b"".join(self._run), self._run_lines))
        self._run = []
        self._run_size = self._run_lines = 0

    def only_lines(self) -> bytes | None:
        """All the output so far, if it is nothing but lines and none has reached a screen."""
        return None if self._screen or self._queue else b"".join(self._run)

    def settle(self) -> Screen:
        """The screen, with all the output so far on it."""
        while self._queue or self._run:
            self.step(keep_tail=False)
        return self._open()

    def _open(self) -> Screen:
        self._screen = self._screen or self._make_screen(self._spool)
        return self._screen

    def step(self, *, keep_tail: bool = True) -> None:
        """Do a short piece of the waiting work."""
        screen = self._open()
        queue = self._queue
        if not queue:
            self._close_run()
        entry = queue.popleft()
        if isinstance(entry, Bookmark):
            entry.reach(screen)
        elif entry[1] <= self.rows or not (self._fast and screen.takes_plain_lines()):
            self._emulate(screen, *entry, STEP)
        elif not screen.is_at_fresh_line():
            line = entry[0].find(b"\r\n", 0, STEP)
            self._emulate(screen, *entry, STEP if line < 0 else line + 2)
        elif not (cut := self._skip(screen, *entry)):
            self._emulate(screen, *entry, STEP)
        elif keep_tail and not queue and not self._run and len(cut[0]) < MAX_BATCH:
            self._run, self._run_size, self._run_lines = [cut[0]], len(cut[0]), cut[1]
            self.due = False
        else:
            queue.appendleft(cut)
        if not queue:
            self._cost = 0
            self.due = self.due and bool(self._run)

    def _skip(self, screen: Screen, data: bytes, count: int) -> tuple[bytes, int] | None:
        """Send all but the last screenful straight to the spool, and return that screenful."""
        end = data.rfind(b"\r\n", 0, len(data.rsplit(b"\n", self.rows)[0]) + 1) + 2
        sample = data[: data.find(b"\r\n", min(SAMPLE, end - 2)) + 2]
        if end < 2 or not reads_quickly(sample, screen.columns):
            return None
        skipped, tail = data[:end], data[end:]
        tail_count = tail.count(b"\n")
        screen.scroll_to_cursor()
        self._spool.add_lines(skipped, count - tail_count, screen)
        screen.pen = pen_after(screen.pen, skipped)
        return tail, tail_count

    def _emulate(self, screen: Screen, data: bytes, count: int, size: int) -> None:
        end = _boundary(data, size)
        emulate(screen, data[:end].decode(errors="replace"))
        if end < len(data):
            self._queue.appendleft((data[end:], count and count - data.count(b"\n", 0, end)))


def _boundary(data: bytes, position: int) -> int:
    """The first place from `position` on that is inside neither a sequence nor a character."""
    if position >= len(data):
        return len(data)
    escape = data.rfind(0x1B, 0, position)
    if escape >= 0 and (match := _SEQUENCE.match(data, escape)):
        position = max(position, match.end())
    for _ in range(3):
        if position < len(data) and 0x80 <= data[position] < 0xC0:
            position += 1
    return position + 1 if data[position - 1 : position + 1] == b"\r\n" else position
