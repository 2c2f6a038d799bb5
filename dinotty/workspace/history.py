"""A pane's past: its blocks and the stretches of output that a cursor can read, within a budget."""

import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dinotty.errors import InvalidRequest
from dinotty.terminal import MAX_OUTPUT, Position, Terminal, Transcript
from dinotty.workspace.blocks import Block

# What a pane keeps besides its latest block, which is always held whole.
BUDGET = 8 * 1024 * 1024
# Output at an idle prompt comes from background jobs, and may never end.
_IDLE_LIMIT = 1024 * 1024
# A cursor notices when this much of the line before it has been redrawn.
_CHECKED = 1024
_REMEMBERED_INPUTS = 64

START = Position(0, 0)


class Cursor(NamedTuple):
    """A place in a pane's output. `check` is a checksum of the text just before it."""

    stretch: int
    position: Position = START
    check: int = 0

    def __str__(self) -> str:
        return f"{self.stretch}.{self.position.line}.{self.position.column}.{self.check}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        parts = text.split(".")
        if len(parts) != 4 or not all(part.isdecimal() and len(part) < 19 for part in parts):
            raise InvalidRequest(f"{text[:80]!r} is not a cursor that this pane gave out")
        stretch, line, column, check = map(int, parts)
        return cls(stretch, Position(line, column), check)


@dataclass(eq=False)
class Stretch:
    """A command's output, or what background jobs wrote at a prompt: never a prompt or its echo."""

    number: int
    transcript: Transcript
    block: Block | None
    # Where input was given to the running program, and its lines, which may have been echoed.
    inputs: deque[tuple[Position, list[str]]] | None = None

    def cursor_at(self, position: Position) -> Cursor:
        return Cursor(self.number, position, self._checksum(position))

    def resume_at(self, cursor: Cursor) -> Position:
        """Where to read on from: further back if the cursor's line has since been redrawn."""
        if cursor.stretch != self.number:
            return START
        if self._checksum(cursor.position) == cursor.check:
            return cursor.position
        return _checked_from(cursor.position)

    def _checksum(self, position: Position) -> int:
        start = _checked_from(position)
        if start == position:
            return 0
        before = self.transcript.read(start, position.column - start.column, 1)
        return zlib.crc32(before.text.encode())


def _checked_from(position: Position) -> Position:
    return Position(position.line, max(position.column - _CHECKED, 0))


class History:
    def __init__(self, terminal: Terminal) -> None:
        self.blocks: dict[str, Block] = {}
        self.last_ended: Block | None = None
        # Stretches before this one have given way to the budget.
        self.first_held = 0
        self._terminal = terminal
        self._open: Stretch | None = None
        # Stretches have odd numbers, which leaves the even ones for the places between them.
        self._latest = -1
        self._closed: deque[Stretch] = deque()
        # What has ended, oldest first, with the size at which it was counted.
        self._kept: deque[tuple[Block | Stretch, int]] = deque()
        self._size = 0

    def begin_stretch(self, block: Block | None = None, *, idle: bool = False) -> None:
        self.end_stretch()
        transcript = self._terminal.record(_IDLE_LIMIT if idle else MAX_OUTPUT)
        self._latest += 2
        self._open = Stretch(self._latest, transcript, block)
        if block:
            block.output, block.stretch = transcript, self._latest

    def end_stretch(self) -> None:
        stretch, self._open = self._open, None
        if stretch is None:
            return
        stretch.transcript.close()
        if stretch.block:
            self._closed.append(stretch)
        elif size := stretch.transcript.size:
            self._closed.append(stretch)
            self._keep(stretch, size + _CHECKED)

    def note_input(self, text: str) -> None:
        """Remember what the running program was given, so that a wait can pass over its echo."""
        if stretch := self._open:
            stretch.inputs = stretch.inputs or deque(maxlen=_REMEMBERED_INPUTS)
            stretch.inputs.append(
                (stretch.transcript.end(), text[: _IDLE_LIMIT // 16].splitlines())
            )

    def add(self, block: Block) -> None:
        self.blocks[block.id] = block

    def retire(self, block: Block) -> None:
        """Take in a block that has ended. The one before it now counts against the budget."""
        previous, self.last_ended = self.last_ended, block
        if previous is None:
            return
        if previous.output is not None and previous.output.size > BUDGET // 2:
            previous.output.shrink(BUDGET // 4)
        self._keep(previous, previous.size)

    def cursor(self) -> Cursor:
        """The present end of the output."""
        if self._open is None:
            return Cursor(self._latest + 1)
        return self._open.cursor_at(self._open.transcript.end())

    def since(self, cursor: Cursor) -> Iterator[Stretch]:
        """The stretches from the cursor's own onwards."""
        later = []
        for stretch in reversed(self._closed):
            if stretch.number < cursor.stretch:
                break
            later.append(stretch)
        yield from reversed(later)
        if self._open and self._open.number >= cursor.stretch:
            yield self._open

    def _keep(self, entry: Block | Stretch, size: int) -> None:
        self._kept.append((entry, size))
        self._size += size
        while self._size > BUDGET:
            oldest, size = self._kept.popleft()
            self._size -= size
            if isinstance(oldest, Block):
                del self.blocks[oldest.id]
            number = oldest.stretch if isinstance(oldest, Block) else oldest.number
            while self._closed and self._closed[0].number <= number:
                self.first_held = self._closed.popleft().number + 1
