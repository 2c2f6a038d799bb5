"""What a command wrote, as lines of text: the `stdout` of a run."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from dinotty.terminal.core import shortest_sgr
from dinotty.terminal.simple_text import SGR_IN_TEXT, sgr_changes
from dinotty.terminal.steps import Steps, finish
from dinotty.terminal.storage.archive import START, Archive, Position, Span
from dinotty.terminal.stream import Stream


class Excerpt(NamedTuple):
    """All the text in `head`, or else its two ends and the range between them."""

    head: str
    tail: str
    gap: tuple[Position, Position] | None


class Piece(NamedTuple):
    text: str
    start: Position
    end: Position


class Transcript:
    """Made by `Terminal.record`. Its last lines are on a page, where they can still change."""

    def __init__(self, archive: Archive, stream: Stream | None) -> None:
        """Without a stream it is closed."""
        self._archive = archive
        self._stream = stream

    @property
    def size(self) -> int:
        """About how many bytes it holds, apart from its page."""
        return self._archive.size

    @property
    def invalid_utf8(self) -> bool:
        """Whether U+FFFD stands in it for bytes that were not UTF-8."""
        return self._archive.invalid_utf8

    def close(self) -> None:
        """End the recording at the current point of the stream."""
        if self._stream:
            self._stream.close_page(self._archive)
            self._stream = None

    def mark_lost(self) -> None:
        """Take note that output is missing at the present end."""
        if self._stream:
            self._stream.close_page(self._archive)
            self._stream.open_page(self._archive)
        self._archive.leave_gap()

    def shrink(self, limit: int) -> None:
        """Keep only about `limit` characters, from the head and the tail."""
        self._archive.shrink(limit)

    def end(self) -> Position:
        spans = self._spans()
        return spans[-1].end if spans else START

    def has_gap(self) -> bool:
        """Whether some of the text was lost, or has given way to the limit."""
        spans = self._spans()
        return [span.start for span in spans] != [START, *(span.end for span in spans)][:-1]

    def settled(self) -> Position:
        """The end of the text that can no longer be redrawn."""
        if self._stream:
            self._stream.settle()
        spans = self._archive.spans()
        return spans[-1].end if spans else START

    def excerpt(self, limit: int, ansi: bool = False, *, whole_lines: bool = False) -> Excerpt:
        """The text, cut to `limit` characters if it has more. Colours do not count.

        With `whole_lines`, the head or the tail is cut inside a line only if it has no whole one.
        """
        return finish(self.excerpt_in_steps(limit, ansi, whole_lines=whole_lines))

    def excerpt_in_steps(
        self, limit: int, ansi: bool = False, *, whole_lines: bool = False
    ) -> Steps[Excerpt]:
        spans = self._spans(ansi).copy()
        # Most output is one short span.
        if len(spans) == 1 and spans[0].start == START and len(spans[0].chunk.data) <= limit:
            return Excerpt(spans[0].chunk.styled() if ansi else spans[0].chunk.plain(), "", None)
        has_head = bool(spans) and spans[0].start == START
        front = yield from _texts(spans if has_head else [], limit + 1, forwards=True)
        if len(front) == len(spans) and sum(map(len, front)) <= limit:
            return Excerpt("".join((yield from _styled(spans)) if ansi else front), "", None)
        back = yield from _texts(spans[::-1], limit // 2 + 1, forwards=False)
        tail_length = min(sum(map(len, back)), limit // 2)
        if whole_lines:
            tail_length = _whole_last_lines("".join(reversed(back)), tail_length)
        head_length = limit - tail_length
        if whole_lines and sum(map(len, front)) > head_length:
            head_length = "".join(front).rfind("\n", 0, head_length) + 1 or head_length
        head, head_end = yield from _head(spans, front, head_length, ansi)
        tail, tail_start = yield from _tail(spans, back, tail_length, ansi)
        return Excerpt(head, tail, (head_end, tail_start))

    def read(self, start: Position, limit: int, lines: int | None = None) -> Piece:
        """Plain text from `start`, or from the first place after it that is still held."""
        spans = self._spans()
        index = bisect_right(spans, start, key=lambda span: span.end)
        if index == len(spans):
            end = spans[-1].end if spans else START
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
            text = text[: _offset(text, START, Position(lines, 0))]
        return Piece(text, start, start.after(text))

    def save(self) -> dict[str, Any]:
        page = self._stream and self._stream.save_page(self._archive)
        return {"archive": self._archive.save(), "page": page}

    @classmethod
    def load(cls, state: dict[str, Any], stream: Stream) -> "Transcript":
        archive = Archive(0)
        archive.load(state["archive"])
        if not state["page"]:
            return cls(archive, None)
        stream.load_page(archive, state["page"])
        return cls(archive, stream)

    def _spans(self, styles: bool = False) -> list[Span]:
        stream, archive = self._stream, self._archive
        return archive.spans(stream.page_text(archive, styles) if stream else b"")


def _texts(spans: Iterable[Span], length: int, *, forwards: bool) -> Steps[list[str]]:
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
        yield
    return texts


def _styled(spans: Iterable[Span]) -> Steps[list[str]]:
    texts = []
    for span in spans:
        texts.append(span.chunk.styled())
        yield
    return texts


def _whole_last_lines(text: str, length: int) -> int:
    """How many of the last `length` characters are whole lines, or all of them if none are."""
    line_end = text.find("\n", len(text) - length - 1, -1) if length < len(text) else -1
    return length if line_end < 0 else len(text) - line_end - 1


def _covering(texts: list[str], length: int) -> tuple[int, int]:
    """How many of the texts hold the first `length` characters, and how many they hold besides."""
    count = 0
    while length > 0 and count < len(texts):
        length -= len(texts[count])
        count += 1
    return count, max(-length, 0)


def _head(
    spans: list[Span], texts: list[str], length: int, ansi: bool
) -> Steps[tuple[str, Position]]:
    count, extra = _covering(texts, length)
    if not count:
        return "", START
    kept = texts[count - 1][: len(texts[count - 1]) - extra]
    *parts, last = (yield from _styled(spans[:count])) if ansi else texts[:count]
    parts.append(_cut(last, len(kept))[0] if ansi else kept)
    return "".join(parts), spans[count - 1].start.after(kept)


def _tail(
    spans: list[Span], texts: list[str], length: int, ansi: bool
) -> Steps[tuple[str, Position]]:
    """`texts` are those of the last spans, from the end backwards."""
    count, extra = _covering(texts, length)
    if not count:
        return "", spans[-1].end
    first, *parts = (yield from _styled(spans[-count:])) if ansi else texts[count - 1 :: -1]
    first = _cut(first, extra)[1] if ansi else first[extra:]
    return "".join([first, *parts]), spans[-count].start.after(texts[count - 1][:extra])


def _cut(styled: str, length: int) -> tuple[str, str]:
    """Split coloured text after so many characters, into halves that each stand on their own."""
    for match in SGR_IN_TEXT.finditer(styled):
        if match.start() >= length:
            break
        length += len(match[0])
    pen = shortest_sgr(sgr_changes(styled[:length].encode())).decode()
    return styled[:length] + ("\x1b[0m" if pen else ""), pen + styled[length:]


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
