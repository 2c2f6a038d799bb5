"""Wraps the lines of a screen at a new width."""

from collections.abc import Iterator
from typing import NamedTuple

from pyte.screens import wcwidth

from dinotty.terminal.row import COVERED, Row


class Reflowed(NamedTuple):
    rows: list[Row]
    x: int
    y: int


def reflow(rows: list[Row], x: int, y: int, width: int) -> Reflowed:
    """The rows down to the last in use, and the cursor's new place among them."""
    end = len(rows)
    while end > y + 1 and rows[end - 1].is_blank():
        end -= 1
    result: list[Row] = []
    cursor = (0, 0)
    line, offset = Row(), None
    for number, row in enumerate(rows[:end]):
        # On a screen one column wide, a wide character had no room for its second cell.
        squeezed = len(row.cells) == 1 and wcwidth(row.cells[0][0]) == 2
        if squeezed:
            row.cells, row.pens = [*row.cells, COVERED], row.pens * 2
        if number == y:
            offset = len(line.cells) + (x * 2 if squeezed else x)
        extent = row.extent()
        line.cells += row.cells[:extent]
        line.pens += row.pens[:extent]
        line.lead += row.lead
        line.ended, line.indent = row.ended, line.indent or row.indent
        if row.wrapped and number + 1 < end:
            continue
        for start, piece in _cut(line, width):
            if offset is not None and offset >= start:
                cursor = (min(offset - start, max(width - 1, len(piece.cells))), len(result))
            result.append(piece)
        line, offset = Row(), None
    return Reflowed(result, *cursor)


def _cut(line: Row, width: int) -> Iterator[tuple[int, Row]]:
    """The rows of a line, each with the index of its first cell."""
    cells = line.cells
    start = 0
    while True:
        end = following = min(start + width, len(cells))
        if end < len(cells) and cells[end] == COVERED:
            glyph_start, following = line.glyph(end)
            if glyph_start > start:
                end = following = glyph_start
        row = Row()
        row.cells, row.pens = cells[start:end], line.pens[start:end]
        if not start:
            row.lead, row.indent = line.lead, line.indent
        row.wrapped = following < len(cells)
        row.ended = line.ended and not row.wrapped
        yield start, row
        if not row.wrapped:
            return
        start = following
