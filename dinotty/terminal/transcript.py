"""What a command wrote, as lines of text: the `stdout` of a run."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Protocol

from dinotty.terminal.archive import Archive, Position, Span
from dinotty.terminal.chunk import Chunk, is_simple
from dinotty.terminal.lane import Bookmark, Lane
from dinotty.terminal.page import Page
from dinotty.terminal.pen import pen_after, switch
from dinotty.terminal.screen import Screen
from dinotty.terminal.spool import Spool

__all__ = ["MAX_OUTPUT", "Excerpt", "Piece", "Position", "Transcript"]

# In characters. It bounds the memory that one command can take, and the size of a reply.
MAX_OUTPUT = 16 * 1024 * 1024

_START = Position(0, 0)
_SGR = re.compile(r"\x1b\[[0-9;:]*m")


class Excerpt(NamedTuple):
    """All the text in `head`, or else its two ends and the range between them."""

    head: str
    tail: str
    gap: tuple[Position, Position] | None


class Piece(NamedTuple):
    text: str
    start: Position
    end: Position


class Source(Protocol):
    def flush(self) -> None:
        """Put all the output so far into the lanes."""

    def release(self, transcript: "Transcript") -> None:
        """Send this transcript no more."""


class Transcript:
    """Made by `Terminal.record`. Until it is read, or grows large, it is only a list of bytes."""

    def __init__(
        self,
        limit: int,
        size: tuple[int, int],
        start: Bookmark,
        source: Source,
        *,
        fast: bool,
    ) -> None:
        self._source: Source | None = source  # until it is closed
        self._fast = fast
        self._archive = Archive(limit)
        self.lane: Lane | None = Lane(size[1], self._archive, partial(_page, size, start), fast)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return self._archive.size + (self.lane.size if self.lane else 0)

    def close(self) -> None:
        """End the recording at the current point of the stream."""
        if self._source:
            self._source.release(self)
            self._source = None
            if self.lane and self.lane.has_screen:  # cells take more memory than their text
                self._finish()

    def shrink(self, limit: int) -> None:
        """Keep only about `limit` characters, from the head and the tail."""
        if self.size > limit and not self._source:
            self._finish()
        self._archive.shrink(limit)

    def follow(self, screen: Screen) -> None:
        """Go on at the size that the pane's screen now has."""
        if self.lane:
            self._page().follow(screen)
            self.lane.rows = screen.lines

    def end(self) -> Position:
        spans = self._spans()
        return spans[-1].end if spans else _START

    def excerpt(self, limit: int, ansi: bool = False) -> Excerpt:
        """The text, cut to `limit` characters if it has more. Colours do not count."""
        spans = self._spans()
        front = _texts(spans, limit + 1, forwards=True)
        whole = len(front) == len(spans) and (not spans or spans[0].start == _START)
        if whole and sum(map(len, front)) <= limit:
            return Excerpt("".join([s.chunk.styled() for s in spans] if ansi else front), "", None)
        back = _texts(spans[::-1], limit // 2, forwards=False)
        tail_length = min(sum(map(len, back)), limit // 2)
        head, head_end = _head(spans, front, limit - tail_length, ansi)
        tail, tail_start = _tail(spans[len(spans) - len(back) :], back[::-1], tail_length, ansi)
        return Excerpt(head, tail, (head_end, tail_start or spans[-1].end))

    def read(self, start: Position, limit: int, lines: int | None = None) -> Piece:
        """Plain text from `start`, or from the first place after it that is still held."""
        spans = self._spans()
        index = bisect_right(spans, start, key=lambda span: span.end)
        if index == len(spans):
            end = spans[-1].end if spans else _START
            return Piece("", end, end)
        span = spans[index]
        text = span.chunk.plain()
        offset = _offset(text, span.start, start)
        start = span.start.after(text[:offset])
        parts = [text[offset:]]
        length = len(parts[0])
        for following in spans[index + 1 :]:
            has_lines = lines is not None and span.end.line >= start.line + lines
            if length >= limit or has_lines or following.start != span.end:
                break
            span = following
            parts.append(span.chunk.plain())
            length += len(parts[-1])
        text = "".join(parts)[:limit]
        if lines is not None:
            text = text[: _offset(text, _START, Position(lines, 0))]
        return Piece(text, start, start.after(text))

    def _spans(self) -> list[Span]:
        if self._source:
            self._source.flush()
        else:
            self._finish()
        return self._archive.spans(self._unsettled())

    def _unsettled(self) -> str:
        if self.lane is None:
            return ""
        data = self.lane.only_lines() if self._fast else None
        if data is not None and is_simple(data):
            return Chunk(data, 0).styled()
        return self._page().text()

    def _finish(self) -> None:
        if self.lane:
            self._archive.add_text(self._unsettled())
            self.lane = None

    def _page(self) -> Page:
        assert self.lane
        page = self.lane.settle()
        assert isinstance(page, Page)
        return page


def _page(size: tuple[int, int], start: Bookmark, spool: Spool) -> Page:
    page = Page(*size, spool.add_row)
    page.begin(*start.place())
    return page


def _texts(spans: Iterable[Span], length: int, *, forwards: bool) -> list[str]:
    """The plain text of each span in turn, until there is enough or some is missing."""
    texts: list[str] = []
    edge = None
    for span in spans:
        near, far = (span.start, span.end) if forwards else (span.end, span.start)
        if length <= 0 or edge not in (None, near):
            break
        texts.append(span.chunk.plain())
        length -= len(texts[-1])
        edge = far
    return texts


def _head(spans: list[Span], texts: list[str], length: int, ansi: bool) -> tuple[str, Position]:
    parts = []
    end = _START
    for span, text in zip(spans, texts, strict=False):
        if length < len(text):
            parts.append(_cut(span.chunk.styled(), length)[0] if ansi else text[:length])
            return "".join(parts), span.start.after(text[:length])
        parts.append(span.chunk.styled() if ansi else text)
        length -= len(text)
        end = span.end
    return "".join(parts), end


def _tail(
    spans: list[Span], texts: list[str], length: int, ansi: bool
) -> tuple[str, Position | None]:
    if not spans:
        return "", None
    extra = sum(map(len, texts)) - length
    start = spans[0].start.after(texts[0][:extra])
    if ansi:
        texts = [span.chunk.styled() for span in spans]
    first = _cut(texts[0], extra)[1] if ansi else texts[0][extra:]
    return "".join([first, *texts[1:]]), start


def _cut(styled: str, length: int) -> tuple[str, str]:
    """Split coloured text after so many characters, into halves that each stand on their own."""
    for match in _SGR.finditer(styled):
        if match.start() >= length:
            break
        length += len(match[0])
    pen = pen_after("", styled[:length].encode())
    return styled[:length] + switch(pen, ""), switch("", pen) + styled[length:]


def _offset(text: str, origin: Position, position: Position) -> int:
    """The index of `position` in text that begins at `origin`, or else of the nearest place."""
    if position <= origin:
        return 0
    lines = position.line - origin.line
    *before, rest = text.split("\n", lines)
    if len(before) < lines:
        return len(text)
    column = position.column if lines else position.column - origin.column
    width = rest.find("\n")
    return len(text) - len(rest) + min(column, len(rest) if width < 0 else width)
