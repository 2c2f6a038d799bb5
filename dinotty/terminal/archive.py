"""The settled text of a transcript: its head and its tail, and where each chunk of them begins."""

from typing import NamedTuple

from dinotty.terminal.chunk import Chunk, strip_escapes
from dinotty.terminal.spool import Spool

# Counting characters costs more than taking them in, so it waits until the bytes are well past
# the limit: by half of it, and by this much.
SLACK = 1024 * 1024
# How many chunks are read for each that arrives: enough to catch up, and never a long pause.
MEASURED_AT_ONCE = 3


class Position(NamedTuple):
    """A place in a transcript, counted from 0. A column is a number of characters."""

    line: int
    column: int

    def after(self, text: str) -> "Position":
        lines = text.count("\n")
        if lines:
            return Position(self.line + lines, len(text) - text.rfind("\n") - 1)
        return Position(self.line, self.column + len(text))


class Span(NamedTuple):
    start: Position
    end: Position
    chunk: Chunk

    @classmethod
    def of(cls, start: Position, text: str) -> "Span":
        return cls(start, start.after(strip_escapes(text)), Chunk.of(text))


class Archive(Spool):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self._spans: list[Span] = []
        self._end = Position(0, 0)
        self._size = 0

    @property
    def size(self) -> int:
        return self._size + self._loose_length

    def spans(self, unsettled: str = "") -> list[Span]:
        """All that is held, in order. Text is missing where a span starts after the last ended."""
        rest = "".join(self._loose) + unsettled
        return [*self._spans, Span.of(self._end, rest)] if rest else self._spans

    def _store(self, chunk: Chunk) -> None:
        if chunk.data.endswith(b"\n"):
            end = Position(self._end.line + chunk.lines, 0)
        else:
            end = self._end.after(chunk.plain())
        self._spans.append(Span(self._end, end, chunk))
        self._end = end
        self._size += len(chunk.data)
        if self._size > self.limit * 3 // 2 + SLACK:
            self._trim(MEASURED_AT_ONCE)

    def shrink(self, limit: int) -> None:
        self.limit = min(self.limit, limit)
        self._seal()
        self._trim(2 * len(self._spans))

    def _trim(self, allowance: int) -> None:
        """Drop the chunks between head and tail, once enough are counted to tell which."""
        spans = self._spans
        kept = []
        for side in (spans, reversed(spans)):
            length = size = count = 0
            for span in side:
                chunk = span.chunk
                if length > self.limit // 2:
                    break
                # Colours can outweigh their text many times over.
                bleach = size > self.limit + SLACK and chunk.has_colours
                if bleach or not chunk.measured:
                    if not allowance:
                        return
                    allowance -= 1
                if bleach:
                    self._size -= len(chunk.data)
                    chunk.drop_colours()
                    self._size += len(chunk.data)
                length += chunk.length()
                size += len(chunk.data)
                count += 1
            kept.append(count)
        del spans[kept[0] : len(spans) - kept[1]]
        self._size = sum([len(span.chunk.data) for span in spans])
