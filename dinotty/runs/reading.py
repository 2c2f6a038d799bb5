"""Reads a pane's output piece by piece: since a cursor, or live as a block writes it."""

import asyncio
import zlib
from bisect import bisect_left
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from dinotty.history.blocks import Block
from dinotty.history.output import START
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor, History
from dinotty.pane.pane import Pane
from dinotty.pane.scheduler import finish_in_slices
from dinotty.runs.stops import Stops, outcome
from dinotty.terminal import Excerpt, Piece, Position

# Characters in one live piece, and of text already sent that is still watched for redrawing.
_PIECE = 256 * 1024
_REDRAWABLE = 16 * 1024
# Bytes that a command may write ahead of its live reader: within the tail that an old block keeps.
_LEAD = 512 * 1024


@dataclass(frozen=True)
class News:
    text: str
    cursor: Cursor
    # There is more after `cursor` already.
    more: bool
    # Some output before or within `text` is no longer held.
    lost: bool


@dataclass(frozen=True)
class Revision:
    """Take `erase` characters off the end of the text so far, then add `text`."""

    erase: int
    text: str
    lost: bool
    # Where the reader then stands, for `follow`.
    place: str
    cursor: Cursor


def read_since(history: History, cursor: Cursor, limit: int) -> News:
    parts: list[str] = []
    lost = cursor.segment < history.first_held
    for segment in history.since(cursor):
        redrawn, rest = segment.unread(cursor)
        for line, after in redrawn:
            if parts and len(line.text) > limit:
                return News("".join(parts), cursor, True, lost)
            parts.append(line.text[:limit])
            limit, cursor = limit - len(line.text), after
        position, end = rest.position, segment.output.end()
        while position < end:
            piece = segment.output.read_lines(position, max(limit, 0))
            is_part_of_line = len(piece.text) == limit and not piece.text.endswith("\n")
            if limit <= 0 or (parts and is_part_of_line and piece.end < end):
                return News("".join(parts), rest._replace(position=position), True, lost)
            if not piece.text:
                break
            lost = lost or piece.start > position
            parts.append(piece.text)
            limit -= len(piece.text)
            position = piece.end
    return News("".join(parts), history.cursor(), False, lost)


async def sift_since(
    history: History, cursor: Cursor, limit: int, pattern: Pattern | None, tail: int | None
) -> News:
    """Of what is new, only the lines that match, and of those only the last `tail`."""
    kept: deque[str] = deque(maxlen=tail)
    size, lost, reached = 0, cursor.segment < history.first_held, history.cursor()
    last_lines = tail if pattern is None else None
    for piece, before in _unread_pieces(history, cursor, reached, last_lines):
        lost = lost or piece.start > before.position
        lines = await _lines_of(piece.text, pattern)
        for index, line in lines:
            size += len(line)
            if not tail and kept and size > limit:
                rest = before._replace(position=Position(piece.start.line + index, 0))
                return News("".join(kept)[:limit], rest if index else before, True, lost)
            kept.append(line)
        is_unmatched = not lines or piece.start.line + lines[-1][0] < piece.end.line
        if is_unmatched and (before.segment, piece.end) == reached[:2]:
            # An unfinished line may yet come to match.
            reached = reached._replace(position=max(Position(piece.end.line, 0), piece.start))
    return News(_last_lines("".join(kept), limit), reached, False, lost)


def read_up_to(history: History, cursor: Cursor, last: Cursor, limit: int) -> News:
    """What is new between two cursors. Of more than `limit` characters, the last lines."""
    text, lost = "", cursor.segment < history.first_held
    for piece, before in _unread_pieces(history, cursor, last, limit + 1):
        lost = lost or piece.start > before.position
        text = (text + piece.text)[-limit - 1 :]
    more = any(_unread_pieces(history, last, history.cursor(), 1))
    return News(_last_lines(text, limit), last, more, lost or len(text) > limit)


def _unread_pieces(
    history: History, cursor: Cursor, last: Cursor, last_lines: int | None
) -> Iterator[tuple[Piece, Cursor]]:
    """The new text up to the cursor `last`, in pieces, each with the cursor before it.

    With `last_lines`, only about so many at the end of each segment are read.
    """
    for segment in list(history.since(cursor)):
        if segment.number > last.segment:
            return
        is_last = segment.number == last.segment
        redrawn, rest = segment.unread(cursor)
        for line, after in redrawn:
            if not is_last or after.redraws <= last.redraws:
                yield line, cursor
                cursor = after
        position, end = rest.position, last.position if is_last else segment.output.end()
        if last_lines:
            position = max(position, Position(max(end.line - last_lines, 0), 0))
        while position < end:
            lines = end.line - position.line + bool(end.column)
            piece = segment.output.read_lines(position, _PIECE, lines)
            if not piece.text:
                break
            yield piece, rest._replace(position=position)
            position = piece.end


def _last_lines(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[-limit - 1 :].partition("\n")[2] or text[-limit:]


async def unread_excerpt(
    history: History, block: Block, cursor: Cursor | None, limit: int, ansi: bool
) -> Excerpt:
    """What a reader at the cursor has not had of a block that has begun. With none, all of it."""
    assert block.output is not None
    inside = cursor and history.cursor_in(block, cursor)
    if inside is None or inside.position == START:
        return await finish_in_slices(block.output.excerpt_in_steps(limit, ansi))
    redrawn, rest = history.segment_of(block).unread(inside)
    changed = _last_lines("".join(line.text for line, _ in redrawn), limit) if limit else ""
    head, tail, gap = block.output.excerpt_from(rest.position, limit - len(changed))
    return Excerpt(changed + head, tail, gap)


async def _lines_of(text: str, pattern: Pattern | None) -> list[tuple[int, str]]:
    if pattern:
        return [
            (index, f"{match.context}\n") for index, match in await pattern.lines(text, len(text))
        ]
    *whole, rest = text.split("\n")
    return list(enumerate([f"{line}\n" for line in whole] + [rest] * bool(rest)))


def hold_turn(pane: Pane, block: Block, turn: ExitStack) -> Callable[[], bool]:
    """Unwinds `turn` once the command ends or shows a prompt. Returns a test of that."""
    ending = asyncio.create_task(outcome(pane, block, None, Stops(takeover=True)))
    ending.add_done_callback(lambda _: turn.close())
    turn.callback(ending.cancel)
    return lambda: ending.done() or block.ended or pane.has_taken_over(block)


def follow(
    pane: Pane, block: Block, turn: ExitStack, place: str | None = None
) -> AsyncIterator[Revision]:
    """A block's output as it comes, from its start or that place.

    Like a pipe, a slow reader slows the command.
    """
    is_over = hold_turn(pane, block, turn)
    pane.flow.allow(_LEAD)
    turn.callback(pane.flow.allow, None)
    return _revisions(pane, block, is_over, *_reader_at(block, place))


def _place(block: Block, start: Position, sent: str) -> str:
    return f"{block.crashes}.{start.line}.{start.column}.{len(sent)}.{zlib.crc32(sent.encode())}"


def _reader_at(block: Block, place: str | None) -> tuple[Position, str]:
    """Where the text begins that may still be redrawn, and as much of it as the reader has."""
    if place is None or block.output is None:
        return START, ""
    crashes, line, column, length, _ = map(int, place.split("."))
    if crashes != block.crashes:
        return START, ""
    start = Position(line, column)
    sent = block.output.read(start, length).text if length else ""
    # If it has been redrawn meanwhile, stand in text that differs from it at once.
    return start, sent if _place(block, start, sent) == place else "\0" * length


async def _revisions(
    pane: Pane, block: Block, is_over: Callable[[], bool], start: Position, sent: str
) -> AsyncIterator[Revision]:
    while True:
        if block.output is not None:
            piece = block.output.read(start, len(sent) + _PIECE)
            caught_up = piece.end >= block.output.end()
            if caught_up and not is_over():
                pane.flow.allow(_LEAD)
            lost = piece.start > start
            if lost or piece.text != sent or not caught_up:
                kept = 0 if lost else _common_length(sent, piece.text)
                erased, added = 0 if lost else len(sent) - kept, piece.text[kept:]
                # Short of the end with nothing new, the reader stands before text that was dropped.
                final = len(piece.text) - (_REDRAWABLE if added or caught_up else 0)
                start = piece.start.after(piece.text[: max(final, 0)])
                sent = piece.text[max(final, 0) :]
                cursor = pane.history.cursor_after(block)
                if not caught_up:
                    cursor = Cursor(max(block.segment, 0), piece.end)
                yield Revision(erased, added, lost, _place(block, start, sent), cursor)
                continue
        if is_over():
            return
        pane.flow.allow(_LEAD)
        await pane.active.wait()


def _common_length(old: str, new: str) -> int:
    if new.startswith(old):
        return len(old)
    return bisect_left(range(len(old)), True, key=lambda n: not new.startswith(old[: n + 1]))
