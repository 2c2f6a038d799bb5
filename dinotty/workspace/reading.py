"""Reads a pane's output piece by piece: since a cursor, or live as a block writes it."""

from bisect import bisect_left
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass

from dinotty.terminal import Position
from dinotty.workspace.blocks import Block
from dinotty.workspace.history import START, Cursor, History
from dinotty.workspace.pane import Pane

# Characters in one live piece, and of text already sent that is still watched for redrawing.
_PIECE = 256 * 1024
_REDRAWABLE = 16 * 1024
# Bytes that a command may write ahead of its live reader: well within what a transcript holds.
_LEAD = 2 * 1024 * 1024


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


def advance(start: Position, text: str) -> Position:
    """The position after `text`, which begins at `start`."""
    if lines := text.count("\n"):
        return Position(start.line + lines, len(text) - text.rindex("\n") - 1)
    return Position(start.line, start.column + len(text))


def read_since(history: History, cursor: Cursor, limit: int) -> News:
    parts: list[str] = []
    lost = cursor.stretch < history.first_held
    for stretch in history.since(cursor):
        position = stretch.resume_at(cursor)
        while position < stretch.transcript.end():
            if limit <= 0:
                return News("".join(parts), stretch.cursor_at(position), True, lost)
            piece = stretch.transcript.read(position, limit)
            if not piece.text:
                break
            lost = lost or piece.start > position
            parts.append(piece.text)
            limit -= len(piece.text)
            position = piece.end
    return News("".join(parts), history.cursor(), False, lost)


def follow(pane: Pane, block: Block, cleanup: ExitStack) -> AsyncIterator[Revision]:
    """A block's output as it comes, until it ends. Like a pipe, a slow reader slows the command."""
    pane.allow(_LEAD)
    cleanup.callback(pane.allow, None)
    return _revisions(pane, block)


async def _revisions(pane: Pane, block: Block) -> AsyncIterator[Revision]:
    start, sent = START, ""
    while True:
        if block.output is not None:
            piece = block.output.read(start, len(sent) + _PIECE)
            caught_up = piece.end >= block.output.end()
            if caught_up:
                pane.allow(_LEAD)
            lost = piece.start > start
            if lost or piece.text != sent or not caught_up:
                kept = 0 if lost else _common_length(sent, piece.text)
                revision = Revision(0 if lost else len(sent) - kept, piece.text[kept:], lost)
                # Short of the end with nothing new, the reader stands before text that was dropped.
                final = len(piece.text) - (_REDRAWABLE if revision.text or caught_up else 0)
                start = advance(piece.start, piece.text[: max(final, 0)])
                sent = piece.text[max(final, 0) :]
                yield revision
                continue
        if block.ended:
            return
        pane.allow(_LEAD)
        await pane.active.wait()


def _common_length(old: str, new: str) -> int:
    if new.startswith(old):
        return len(old)
    return bisect_left(range(len(old)), True, key=lambda n: not new.startswith(old[: n + 1]))
