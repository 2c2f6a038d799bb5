"""Cuts a command's output into the parts that are stored, while the command runs."""

import asyncio
import time
from collections.abc import Callable, Iterator

from dinotty.history.blocks import Block
from dinotty.history.output import START, Output
from dinotty.history.record.stored_output import LastPart
from dinotty.history.record.tables import OutputPart
from dinotty.signal import Signal
from dinotty.terminal import Position

# Characters in a full part.
PART_SIZE = 128 * 1024
# Seconds between looks for full parts. A flood needs far longer to outrun what a block holds.
_PACE = 0.02
# The part that is not full yet is written again as it grows, once in this many seconds.
_TAIL_INTERVAL = 1.0


class OutputCopy:
    def __init__(self, block: Block, output: Output, *, is_adopted: bool) -> None:
        self.block = block
        # An earlier daemon may have stored some of it: `resume` has to come first.
        self.needs_resuming = is_adopted
        self.tail_is_due = False
        self._output = output
        # Of the first part that may yet change.
        self._start = START
        self._line_offset = 0
        self._is_complete = False
        # A hash of the part that was not full when it was last given.
        self._tail: int | None = None

    def resume(self, last: LastPart | None) -> None:
        self.needs_resuming = False
        # After a crash, a command that had just ended may be seen to end a second time.
        self._is_complete = bool(last and last.is_complete)
        if last and last.crashes == self.block.crashes:
            self._line_offset = last.line_offset
            self._start = Position(last.start.line - last.line_offset, last.start.column)
        elif last:
            self._line_offset = last.total_lines

    async def follow(self, activity: Signal, wake: Callable[[], None]) -> None:
        """Call `wake` whenever there may be parts to take. Runs until it is cancelled."""
        while True:
            await asyncio.sleep(_PACE)
            self.tail_is_due = True
            wake()
            seen, deadline = activity.count, time.monotonic() + _TAIL_INTERVAL
            while (remaining := deadline - time.monotonic()) > 0:
                await activity.wait(remaining)
                await asyncio.sleep(_PACE)
                wake()
            if activity.count == seen:
                await activity.wait()

    def parts(self) -> Iterator[OutputPart]:
        """The new full parts and, if it is due or the command has ended, the rest."""
        output, has_ended = self._output, self.block.ended
        settled, end = output.transcript.settled(), output.end()
        with_tail, self.tail_is_due = has_ended or self.tail_is_due, False
        position = self._start
        while not self._is_complete:
            piece = output.read_lines(position, PART_SIZE)
            is_tail = piece.end >= end or piece.end <= position
            if not is_tail and piece.end <= settled:
                self._start = piece.end
            elif not with_tail:
                return
            part = OutputPart(
                self.block.id,
                self._stored(piece.start),
                self._stored(piece.end),
                self.block.crashes,
                self._line_offset,
                piece.text,
                is_last=is_tail and has_ended,
            )
            if is_tail:
                earlier, self._tail = self._tail, hash(part)
                if self._tail != earlier:
                    yield part
                return
            yield part
            position = piece.end

    def _stored(self, position: Position) -> Position:
        return Position(position.line + self._line_offset, position.column)
