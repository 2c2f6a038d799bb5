"""A pane's history: its blocks and the segments of output that cursors read, within a budget."""

import re
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dinotty.history.blocks import Block
from dinotty.history.output import START, Output
from dinotty.history.redraws import REDRAWABLE, Redraws
from dinotty.history.saved_blocks import SavedHistory, SavedSegment, Transcripts
from dinotty.terminal import MAX_OUTPUT, Piece, Position, Terminal, Transcript

# What a pane keeps besides its latest block, which is always held whole.
BUDGET = 8 * 1024 * 1024
# Output at an idle prompt comes from background jobs, and may never end.
_IDLE_LIMIT = 1024 * 1024
# Of input that may be echoed: the latest so many pieces, and so much of each.
_REMEMBERED_INPUTS = 64
_INPUT_CHARACTERS = 64 * 1024
_INPUT_LINES = 1000
# Bytes that Python takes for a string and for a segment, besides their characters.
_STRING_OVERHEAD = 64
_SEGMENT_OVERHEAD = 1024
# A position past the end of any output. A reader there has been told that the command has ended.
PAST_END = Position(10**12, 0)
# Hex digits by which a cursor names a block.
_BLOCK_TAG = 8
_NUMBER = "([0-9]{1,18})"
_PLACE = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}"
_CURSOR = re.compile(rf"{_NUMBER}\.{_PLACE}(q?)(?:_([0-9a-f]{{{_BLOCK_TAG}}})\.{_PLACE})?")


class Cursor(NamedTuple):
    """How much of a pane's output a reader has had."""

    segment: int
    position: Position = START
    # It has had the segment's redrawn lines up to this number. See `Redraws`.
    redraws: int = 0
    # It has been told that the command waits for input here.
    asked: bool = False
    # The same for a run in a nested shell or REPL, which has no segment: its tag and its place.
    inner: tuple[str, Position, int] | None = None

    def __str__(self) -> str:
        text = f"{self.segment}.{_place_text(self.position, self.redraws)}{'q' * self.asked}"
        return f"{text}_{self.inner[0]}.{_place_text(*self.inner[1:])}" if self.inner else text

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        if not (found := _CURSOR.fullmatch(text)):
            return None
        inner = (found[6], *_place(*found.group(7, 8, 9))) if found[6] else None
        return cls(int(found[1]), *_place(*found.group(2, 3, 4)), bool(found[5]), inner)


def _tag_of(block: Block) -> str:
    """It changes with each crash, after which the block's positions count afresh."""
    return f"{zlib.crc32(f'{block.id} {block.crashes}'.encode()):0{_BLOCK_TAG}x}"


def _place_text(position: Position, redraws: int) -> str:
    return f"{position.line}.{position.column}.{redraws}"


def _place(line: str, column: str, redraws: str) -> tuple[Position, int]:
    return Position(int(line), int(column)), int(redraws)


class Unread(NamedTuple):
    """What a reader has yet to be given of a segment, in order."""

    # Lines that it has had and that have changed since, each with the cursor after it.
    redrawn: list[tuple[Piece, Cursor]]
    # Then all the text from here on.
    rest: Cursor


@dataclass(eq=False)
class Segment:
    """A command's output, or what background jobs wrote at a prompt: never a prompt or its echo."""

    number: int
    output: Output
    block: Block | None
    # A program can redraw as much of the text as fits on this terminal's screen.
    terminal: Terminal
    # Where input was given to the running program, and its lines, which may have been echoed.
    inputs: deque[tuple[Position, list[str]]] | None = None

    def end(self) -> Cursor:
        return Cursor(self.number, self.output.end(), self.output.note_redraws().count)

    def unread(self, cursor: Cursor) -> Unread:
        redraws = self.output.note_redraws()
        if cursor.segment != self.number:
            return Unread([], Cursor(self.number, START, redraws.count))
        changed = redraws.since(cursor.redraws) if cursor.position != PAST_END else {}
        position = min(cursor.position, self.output.end())
        if position.line in changed:
            position = Position(position.line, 0)
        redrawn = [
            (
                self.output.read(Position(line, 0), REDRAWABLE, 1),
                Cursor(self.number, position, number),
            )
            for line, number in changed.items()
            if line < position.line
        ]
        return Unread(redrawn, Cursor(self.number, position, redraws.count))


def _fit_to_budget(output: Output) -> None:
    """One long output must not push out all the rest."""
    if output.size > BUDGET // 2:
        output.shrink(BUDGET // 4)


def _shrink(block: Block) -> None:
    if block.output is not None:
        _fit_to_budget(block.output)
    for capture in block.captures.values():
        capture.shrink(BUDGET // 4)


class History:
    def __init__(self, terminal: Terminal) -> None:
        self.blocks: dict[str, Block] = {}
        self.last_ended: Block | None = None
        # Segments before this one have given way to the budget.
        self.first_held = 0
        # By principal id: the cursor of its latest reply that had output.
        self.places: dict[str, Cursor] = {}
        self._terminal = terminal
        self._open: Segment | None = None
        # Segments have odd numbers, which leaves the even ones for the places between them.
        self._latest = -1
        self._closed: deque[Segment] = deque()
        # What has ended, oldest first, with the size at which it was counted.
        self._kept: deque[tuple[Block | Segment, int]] = deque()
        self._size = 0

    def begin_segment(self, block: Block | None = None, *, idle: bool = False) -> Output:
        self.end_segment()
        output = Output(self._terminal.record(_IDLE_LIMIT if idle else MAX_OUTPUT))
        self._latest += 2
        self._open = Segment(self._latest, output, block, self._terminal)
        if block:
            block.segment = self._latest
        return output

    def end_segment(self) -> None:
        segment, self._open = self._open, None
        if segment is None:
            return
        segment.output.close()
        size = 0
        if segment.block is None:
            _fit_to_budget(segment.output)
            size = segment.output.size
            if not size:
                return
        self._closed.append(segment)
        for _, lines in segment.inputs or ():
            size += sum(map(len, lines)) + len(lines) * _STRING_OVERHEAD
        if size:
            self._keep(segment, size + _SEGMENT_OVERHEAD)

    def note_input(self, text: str) -> None:
        """Remember what the running program was given, so that a wait can pass over its echo."""
        if segment := self._open:
            segment.inputs = segment.inputs or deque(maxlen=_REMEMBERED_INPUTS)
            lines = text[:_INPUT_CHARACTERS].splitlines()[:_INPUT_LINES]
            segment.inputs.append((segment.output.end(), lines))

    def add(self, block: Block) -> None:
        self.blocks[block.id] = block

    def retire(self, block: Block) -> None:
        """Take in a block that has ended. The one before it now counts against the budget."""
        previous, self.last_ended = self.last_ended, block
        if previous is None:
            return
        _shrink(previous)
        self._keep(previous, previous.size)

    def forget(self, block: Block) -> None:
        """Drop a block that has ended, with its output."""
        self.blocks.pop(block.id, None)
        if self.last_ended is block:
            self.last_ended = None
        if self._open and self._open.block is block:
            self.end_segment()
        self._closed = deque(each for each in self._closed if each.block is not block)
        self._kept = deque(
            (entry, size)
            for entry, size in self._kept
            if (entry.block if isinstance(entry, Segment) else entry) is not block
        )
        self._size = sum(size for _, size in self._kept)

    def cursor(self) -> Cursor:
        """The present end of the output."""
        cursor = self._open.end() if self._open else Cursor(self._latest + 1)
        return self._with_inner(cursor, self.latest) if self.latest else cursor

    def cursor_after(self, block: Block) -> Cursor:
        """The end of a block's output so far. What came later is yet to be read."""
        if block.ended and block.segment >= 0:
            return Cursor(block.segment + 1)
        return self._with_inner(self.cursor(), block)

    def _with_inner(self, cursor: Cursor, block: Block) -> Cursor:
        if block.segment >= 0 or block.output is None:
            return cursor
        end = Cursor(-1, PAST_END) if block.ended else self.segment_of(block).end()
        return cursor._replace(inner=(_tag_of(block), end.position, end.redraws))

    @property
    def latest(self) -> Block | None:
        """The block that was added last."""
        return next(reversed(self.blocks.values()), None)

    def segment_of(self, block: Block) -> Segment:
        """That of a block that has begun. A run in a nested shell has none among the pane's."""
        assert block.output is not None
        later = self.since(Cursor(block.segment)) if block.segment >= 0 else ()
        own = (segment for segment in later if segment.block is block)
        return next(own, None) or Segment(block.segment, block.output, block, self._terminal)

    def cursor_in(self, block: Block, cursor: Cursor) -> Cursor | None:
        """The cursor for `segment_of(block)`. None if it has none of the block behind it."""
        if block.segment < 0:
            tag, position, redraws = cursor.inner or ("none", START, 0)
            return Cursor(-1, position, redraws, cursor.asked) if tag == _tag_of(block) else None
        if cursor.segment > block.segment:
            return Cursor(block.segment, PAST_END)
        return cursor if cursor.segment == block.segment else None

    def is_past(self, block: Block, cursor: Cursor) -> bool:
        """Whether a reader at the cursor has had the block's end."""
        inside = self.cursor_in(block, cursor)
        return inside is not None and inside.position == PAST_END

    def has_reached(self, cursor: Cursor) -> bool:
        return cursor.segment <= self._latest + 1

    def since(self, cursor: Cursor) -> Iterator[Segment]:
        """The segments from the cursor's own onwards."""
        later = []
        for segment in reversed(self._closed):
            if segment.number < cursor.segment:
                break
            later.append(segment)
        yield from reversed(later)
        if self._open and self._open.number >= cursor.segment:
            yield self._open

    def keep_only_blocks(self, budget: int) -> int:
        """For a pane that has closed: keep the newest blocks that fit. Returns their size."""
        self.end_segment()
        self._closed.clear()
        self._kept.clear()
        self.first_held = self._latest + 1
        if self.last_ended:
            _shrink(self.last_ended)
        size = sum(block.size for block in self.blocks.values())
        while size > budget:
            size -= self.blocks.pop(next(iter(self.blocks))).size
        if self.last_ended and self.last_ended.id not in self.blocks:
            self.last_ended = None
        return size

    @property
    def latest_segment(self) -> int:
        return self._latest

    def skip_to(self, latest_segment: int) -> None:
        """Begin after the segments that a crash has lost, so that their cursors learn of it."""
        self._latest, self.first_held = latest_segment, latest_segment + 1

    def save(self, transcripts: Transcripts) -> SavedHistory:
        def saved(segment: Segment) -> SavedSegment:
            block, transcript = segment.block, segment.output.transcript
            is_held = block is not None and block.id in self.blocks
            source = block.id if block and is_held else transcripts.number(transcript)
            assert source is not None
            redrawn = segment.output.note_redraws().since(0)
            return SavedSegment(segment.number, source, list(segment.inputs or ()), redrawn)

        return SavedHistory(
            blocks=[block.save(transcripts) for block in self.blocks.values()],
            last_ended=self.last_ended.id if self.last_ended else None,
            first_held=self.first_held,
            latest=self._latest,
            closed=list(map(saved, self._closed)),
            open=saved(self._open) if self._open else None,
            kept=[(e.id if isinstance(e, Block) else e.number, size) for e, size in self._kept],
            places={reader: str(cursor) for reader, cursor in self.places.items()},
        )

    def load(self, saved: SavedHistory, transcripts: Sequence[Transcript]) -> None:
        def loaded(each: SavedSegment) -> Segment:
            if isinstance(each.source, str):
                block = self.blocks[each.source]
                assert block.output is not None
                segment = Segment(each.number, block.output, block, self._terminal)
            else:
                output = Output(transcripts[each.source])
                segment = Segment(each.number, output, None, self._terminal)
            segment.inputs = deque(each.inputs, _REMEMBERED_INPUTS) if each.inputs else None
            segment.output.redraws = Redraws(each.redrawn)
            segment.output.note_redraws()
            return segment

        self.blocks = {each.id: Block.load(each, transcripts) for each in saved.blocks}
        self.last_ended = self.blocks.get(saved.last_ended or "")
        self.first_held, self._latest = saved.first_held, saved.latest
        self.places = {
            reader: cursor
            for reader, text in saved.places.items()
            if (cursor := Cursor.parse(text))
        }
        self._closed = deque(map(loaded, saved.closed))
        self._open = loaded(saved.open) if saved.open else None
        entries: dict[str | int, Block | Segment] = {each.number: each for each in self._closed}
        entries.update(self.blocks.items())
        self._kept = deque((entries[name], size) for name, size in saved.kept if name in entries)
        self._size = sum(size for _, size in self._kept)

    def _keep(self, entry: Block | Segment, size: int) -> None:
        self._kept.append((entry, size))
        self._size += size
        while self._size > BUDGET:
            oldest, size = self._kept.popleft()
            self._size -= size
            if isinstance(oldest, Block):
                del self.blocks[oldest.id]
            number = oldest.segment if isinstance(oldest, Block) else oldest.number
            while self._closed and self._closed[0].number <= number:
                self.first_held = self._closed.popleft().number + 1
