"""Searches the output that a reader has not had, a little more each time that it grows."""

import re
from typing import NamedTuple

from dinotty.history.output import START
from dinotty.history.search import Match, Pattern
from dinotty.history.segments import Cursor, History, Segment
from dinotty.terminal import Piece, Position

# Characters searched at a time, and how far a match may reach back into those searched before.
_PIECE = 256 * 1024
_OVERLAP = 4096
_PROMPT_END = re.compile(r"[>$#%.] $")


class Found(NamedTuple):
    match: Match
    after_match: Cursor
    after_line: Cursor


class OutputSearch:
    """Searches all of a pane's segments from a cursor on."""

    def __init__(self, history: History, pattern: Pattern, cursor: Cursor) -> None:
        self._history = history
        self._pattern = pattern
        self._cursor = cursor
        self._current: SegmentSearch | None = None

    async def scan(self) -> Found | None:
        """The first match in what has come so far."""
        for segment in list(self._history.since(self._cursor)):
            if segment.number != self._cursor.segment:
                self._cursor, self._current = Cursor(segment.number), None
            self._current = self._current or SegmentSearch(segment, self._pattern, self._cursor)
            if found := await self._current.scan():
                return found
        return None


class SegmentSearch:
    """Searches one segment from a cursor on, or all of it. The echo of input never matches."""

    def __init__(self, segment: Segment, pattern: Pattern, cursor: Cursor | None) -> None:
        self._segment = segment
        self._pattern = pattern
        self._cursor = cursor or Cursor(segment.number)
        # The text before this has been searched and can no longer change.
        self._settled = START

    async def scan(self) -> Found | None:
        segment = self._segment
        redrawn, rest = segment.unread(self._cursor)
        # Searched again each time: what may yet be redrawn, or begin a match that ends later.
        reach = _OVERLAP + segment.terminal.rows * (segment.terminal.cols + 1)
        size, end = reach + _PIECE, segment.output.end()
        # The reader may have had the first part of a match, in a line that was still unfinished.
        position = max(self._settled, _near_line_start(rest.position))
        piece = segment.output.read(position, size)
        for line, after in redrawn:
            if match := await self._pattern.search(_without_echo(line, segment)):
                return Found(match, after, after)
        while piece.text:
            text = _without_echo(piece, segment)
            is_begun = piece.start < rest.position
            had = rest.position.column - piece.start.column if is_begun else 0
            if match := await self._pattern.search(text, had):
                after_match = piece.start.after(text[: match.end])
                next_line = Position(after_match.line + bool(after_match.column), 0)
                return Found(
                    match,
                    rest._replace(position=after_match),
                    rest._replace(position=min(next_line, piece.end)),
                )
            if piece.end < end and len(piece.text) < size:
                self._settled = piece.end  # What follows is no longer held.
            elif (cut := len(piece.text) - reach) > 0:
                settled = piece.start.after(piece.text[:cut])
                self._settled = max(_near_line_start(settled), piece.start)
            if piece.end >= end:
                break
            piece = segment.output.read(self._settled, size)
        return None


def _near_line_start(position: Position) -> Position:
    """The start of its line if that is near, since `^` would match in the middle of one."""
    return Position(position.line, 0) if position.column < _OVERLAP else position


def _without_echo(piece: Piece, segment: Segment) -> str:
    """The text less what was typed: where the cursor stood then, or again after a later prompt."""
    if not segment.inputs:
        return piece.text
    lines = piece.text.split("\n")
    for at, typed in reversed(segment.inputs):
        for offset, entry in enumerate(typed):
            index = at.line + offset - piece.start.line
            column = (0 if offset else at.column) - (0 if index else piece.start.column)
            if 0 <= index < len(lines):
                lines[index] = _cut(lines[index], column, entry, growing=index == len(lines) - 1)
    entries = tuple({entry for _, typed in segment.inputs for entry in typed if len(entry) > 3})
    for index, line in enumerate(lines):
        if line.endswith(entries):
            before = min((line.removesuffix(entry) for entry in entries), key=len)
            if _PROMPT_END.search(before):
                lines[index] = before
    return "\n".join(lines)


def _cut(line: str, column: int, entry: str, *, growing: bool) -> str:
    if column < 0:
        column, entry = 0, entry[-column:]
    rest = line[column:]
    if rest.startswith(entry) or (growing and entry.startswith(rest)):
        return line[:column] + rest[len(entry) :]
    return line
