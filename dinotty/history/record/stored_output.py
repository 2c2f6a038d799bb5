"""Reads and searches the output that history.db has of one command."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from dinotty.history.output import START
from dinotty.history.search import Pattern
from dinotty.terminal import Piece, Position

# From the part that holds a position on, or from the first part if that one is gone.
_PARTS_FROM = """
SELECT line, col, zstd FROM output_parts WHERE command = ?1 AND line >= coalesce(
    (SELECT max(line) FROM output_parts WHERE command = ?1 AND (line, col) <= (?2, ?3)), 0
) ORDER BY line, col
"""


class LastPart(NamedTuple):
    """Where an earlier daemon had got to in storing a command's output."""

    start: Position
    crashes: int
    line_offset: int
    total_lines: int
    is_complete: bool


def last_part(db: Connection, block_id: str) -> LastPart | None:
    rows = db.execute(
        "SELECT line, col, p.crashes, line_offset, output_lines, output_is_complete "
        "FROM commands JOIN output_parts AS p ON p.command = number WHERE id = ? "
        "ORDER BY line DESC, col DESC LIMIT 1",
        (block_id,),
    )
    return next((LastPart(Position(*row[:2]), *row[2:]) for row in rows.fetchall()), None)


class StoredOutput:
    """Text can be missing between its parts: what was lost, or gave way to the size limit."""

    def __init__(self, db: Connection, command_number: int) -> None:
        self._db = db
        self._number = command_number

    def read(self, start: Position, limit: int, lines: int | None = None) -> Piece:
        """As `Output.read`: from `start`, or from the first place after it that is held."""
        text, end = "", None
        for origin, data in self._parts(start):
            if end is not None and origin != end:
                break
            part = data.decode()
            if end is None:
                skipped = _index_of(start, part, origin)
                if skipped == len(part):
                    continue
                start, part = origin.after(part[:skipped]), part[skipped:]
            text, end = text + part, (end or start).after(part)
            if len(text) >= limit or (lines is not None and end.line >= start.line + lines):
                break
        if lines is not None:
            text = text[: _index_of(Position(lines, 0), text, START)]
        return Piece(text[:limit], start, start.after(text[:limit]))

    def matching_lines(self, pattern: Pattern, start: Position, limit: int) -> dict[int, str]:
        """Up to `limit` lines that match, by their index."""
        found: dict[int, str] = {}
        for origin, data in self._parts(start):
            if pattern.occurs_in(data):
                text = data.decode()
                skipped = _index_of(start, text, origin)
                first_line = origin.after(text[:skipped]).line
                for index, match in pattern.find_lines(text[skipped:], limit):
                    found.setdefault(first_line + index, match.context)
                if len(found) >= limit:
                    break
        return dict(list(found.items())[:limit])

    def _parts(self, start: Position) -> Iterator[tuple[Position, bytes]]:
        """Each part's start and its UTF-8. One that is damaged counts as missing."""
        import zstandard  # Most daemons store no output, and need not load it.

        decompress = zstandard.ZstdDecompressor().decompress
        for line, column, packed in self._db.execute(_PARTS_FROM, (self._number, *start)):
            try:
                data = decompress(packed)
            except zstandard.ZstdError:
                continue
            yield Position(line, column), data


def _index_of(position: Position, text: str, origin: Position) -> int:
    """Where `position` is in text that begins at `origin`, or else the nearest place."""
    if position <= origin:
        return 0
    *before, rest = text.split("\n", position.line - origin.line)
    if len(before) < position.line - origin.line:
        return len(text)
    column = position.column - (0 if before else origin.column)
    return len(text) - len(rest) + min(column, len(rest.partition("\n")[0]))
