"""A command's output as every interface reads it: its transcript, less the shell's job notices."""

from collections.abc import Iterable
from typing import NamedTuple

from dinotty.history.redraws import Redraws
from dinotty.terminal import MAX_OUTPUT, Excerpt, Piece, Position, Steps, Transcript, finish
from dinotty_platform.shells.base import NoticeFinder

START = Position(0, 0)
# Characters that one step of a long read takes.
_STEP = 64 * 1024


class Notice(NamedTuple):
    """Text that the shell wrote among a command's output. Positions are the transcript's."""

    start: Position
    end: Position
    text: str


class Output:
    """Positions count in the text without the notices."""

    def __init__(self, transcript: Transcript, notices: Iterable[Notice] = ()) -> None:
        self.transcript = transcript
        self.redraws = Redraws()
        self._finder: NoticeFinder | None = None
        self._notices = list(notices)
        self._searched = START

    @property
    def size(self) -> int:
        return self.transcript.size

    def close(self) -> None:
        self.transcript.close()

    def shrink(self, limit: int) -> None:
        self._find_notices()
        self.transcript.shrink(limit)

    def hide(self, finder: NoticeFinder | None) -> None:
        """Leave out what this finds, in place of what an earlier one found."""
        self._finder, self._notices, self._searched = finder, [], START

    def notices(self) -> list[Notice]:
        self._find_notices()
        return self._notices

    def end(self) -> Position:
        self._find_notices()
        return self._visible(self.transcript.end())

    def note_redraws(self) -> Redraws:
        """Call this whenever a reader is given text that may still change."""
        self._find_notices()
        self.redraws.compare(self.read, self._visible(self.transcript.settled()))
        return self.redraws

    def read(self, start: Position, limit: int, lines: int | None = None) -> Piece:
        """Plain text from `start`, or from the first place after it that is still held."""
        if not self._find_notices():
            return self.transcript.read(start, limit, lines)
        extra_characters = sum(len(notice.text) for notice in self._notices)
        extra_lines = sum(notice.end.line - notice.start.line for notice in self._notices)
        piece = self.transcript.read(
            self._in_transcript(start),
            limit + extra_characters,
            None if lines is None else lines + extra_lines,
        )
        text = self._without_notices(piece.text, piece.start)[:limit]
        if lines is not None:
            *wanted, rest = text.split("\n", lines)
            text = text[: len(text) - len(rest)] if len(wanted) == lines else text
        start = self._visible(piece.start)
        return Piece(text, start, start.after(text))

    def excerpt(self, limit: int, ansi: bool = False) -> Excerpt:
        """The text, cut between lines to `limit` characters if it has more."""
        return finish(self.excerpt_in_steps(limit, ansi))

    def excerpt_in_steps(self, limit: int, ansi: bool = False) -> Steps[Excerpt]:
        read = self.transcript.excerpt_in_steps
        if not self._find_notices():
            return (yield from read(limit, ansi, whole_lines=True))
        hidden = sum(len(notice.text) for notice in self._notices)
        head, tail, gap = yield from read(limit + hidden, ansi)
        if gap:
            head, tail, gap = yield from read(limit, ansi, whole_lines=True)
        head = self._without_notices(head, START)
        if gap is None:
            return Excerpt(head, "", None)
        tail = self._without_notices(tail, gap[1])
        return Excerpt(head, tail, (self._visible(gap[0]), self._visible(gap[1])))

    def read_lines(self, start: Position, limit: int, lines: int | None = None) -> Piece:
        """As `read`, but the limit cuts between lines, unless the first is longer than that."""
        return finish(self.read_lines_in_steps(start, limit, lines))

    def read_lines_in_steps(
        self, start: Position, limit: int, lines: int | None = None
    ) -> Steps[Piece]:
        text, start, end = self.read(start, min(limit, _STEP), lines)
        parts, length = [text], len(text)
        while len(parts[-1]) == _STEP and length < limit:
            yield
            lines_left = None if lines is None else lines - (end.line - start.line)
            piece = self.read(end, min(limit - length, _STEP), lines_left)
            if piece.start != end:
                break
            parts.append(piece.text)
            length, end = length + len(piece.text), piece.end
        text = "".join(parts)
        if length == limit and end < self.end() and (cut := text.rfind("\n") + 1):
            text, end = text[:cut], Position(end.line, 0)
        return Piece(text, start, end)

    def excerpt_from(self, start: Position, limit: int) -> Excerpt:
        """As `excerpt`, of the plain text from `start` on."""
        piece = self.read(start, limit)
        if piece.end >= self.end() and piece.start <= start:
            return Excerpt(piece.text, "", None)
        _, tail, gap = self.excerpt(limit)
        tail_start = gap[1] if gap else self.end()
        head = self.read_lines(start, limit - len(tail))
        if head.start > start:  # That place is no longer held.
            return Excerpt("", tail, (start, tail_start))
        return Excerpt(head.text, tail, (head.end, tail_start))

    def _find_notices(self) -> bool:
        """Search the whole lines that are new. Returns whether there are any notices."""
        while self._finder:
            piece = self.transcript.read(self._searched, MAX_OUTPUT)
            text, position, offset = piece.text, piece.start, 0
            for start, end in self._finder(text):
                position, offset = position.after(text[offset:start]), start
                notice = text[start:end]
                self._notices.append(Notice(position, position.after(notice), notice))
            if not text or piece.end >= self.transcript.end():
                self._searched = max(Position(piece.end.line, 0), piece.start)
                break
            self._searched = piece.end
        return bool(self._notices)

    def _visible(self, position: Position) -> Position:
        for start, end, _ in reversed(self._notices):
            if position >= end:
                column = position.column + (start.column if position.line == end.line else 0)
                position = Position(position.line - end.line + start.line, column)
            elif position > start:
                position = start
        return position

    def _in_transcript(self, position: Position) -> Position:
        for start, end, _ in self._notices:
            if position >= start:
                column = position.column - (start.column if position.line == start.line else 0)
                position = Position(position.line - start.line + end.line, column)
        return position

    def _without_notices(self, text: str, origin: Position) -> str:
        """`text` begins at `origin`. It may hold colours, so notices are found by their lines."""
        lines = text.split("\n")
        for start, end, notice in reversed(self._notices):
            first, last = start.line - origin.line, end.line - origin.line
            if first >= 0 and last < len(lines) and start >= origin:
                before, found, rest = lines[first].rpartition(notice.partition("\n")[0])
                if found:
                    lines[first : last + 1] = [before + rest + lines[last]]
        return "\n".join(lines)
