"""Collects what leaves the top of a screen, row by row or in bulk, into chunks."""

from abc import ABC, abstractmethod

from dinotty.terminal.chunk import Chunk, Shape
from dinotty.terminal.row import Row
from dinotty.terminal.screen import Screen

# Rows are joined into a chunk at this many characters: one object for each would double the memory.
CHUNK_LENGTH = 16 * 1024


class Spool(ABC):
    def __init__(self) -> None:
        self._loose: list[str] = []
        self._loose_length = 0

    def add_row(self, row: Row) -> None:
        self.add_text(row.text())

    def add_text(self, text: str) -> None:
        self._loose.append(text)
        self._loose_length += len(text)
        if self._loose_length > CHUNK_LENGTH:
            self._seal()

    def add_lines(self, data: bytes, count: int, screen: Screen) -> None:
        """Take whole lines that `screen` would have shown next."""
        self._seal()
        shape = Shape(type(screen), screen.columns, screen.lines)
        self._store(Chunk(data, count, screen.pen, shape))

    def _seal(self) -> None:
        if self._loose:
            self._store(Chunk.of(self._take_loose()))

    def _take_loose(self) -> str:
        text = "".join(self._loose)
        self._loose, self._loose_length = [], 0
        return text

    @abstractmethod
    def _store(self, chunk: Chunk) -> None: ...
