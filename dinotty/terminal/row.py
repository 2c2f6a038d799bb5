"""One row of cells, and the text that it stands for."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from dinotty.terminal.pen import Pen, background, switch

BLANK = "\0"  # a cell that was never written, or was erased: unlike a space, it is not output
COVERED = ""  # a cell under the wide character or tab to its left


class Row:
    """Cells and their pens, in two lists that stop after the last cell in use.

    A cell holds a character and the zero-width ones that follow it.
    """

    __slots__ = ("cells", "ended", "foreign", "indent", "lead", "pens", "wrapped")

    def __init__(self) -> None:
        self.cells: list[str] = []
        self.pens: list[Pen] = []
        self.lead = ""  # zero-width characters before the first cell, such as a byte order mark
        self.wrapped = False  # the line goes on in the next row
        # These three serve transcripts.
        self.ended = False  # a line feed has left the row
        self.indent = 0  # the column at which the transcript began, if it began on this row
        self.foreign: str | None = None  # what the row showed before the transcript began

    def is_foreign(self) -> bool:
        """Whether the row is another command's, and has at most been repainted as it was."""
        return self.foreign is not None and self.shown() in ("", self.foreign)

    def is_new(self) -> bool:
        return not (self.cells or self.lead or self.indent or self.foreign is not None)

    def is_blank(self) -> bool:
        return self.cells.count(BLANK) == len(self.cells) and not self.lead

    def extent(self) -> int:
        """How many cells belong to the line."""
        end = len(self.cells)
        while end and self.cells[end - 1] == BLANK and not self.wrapped:
            end -= 1
        return end

    def pad(self, width: int) -> None:
        missing = width - len(self.cells)
        if missing > 0:
            self.cells += [BLANK] * missing
            self.pens += [""] * missing

    def write(self, x: int, cells: Sequence[str], pen: Pen) -> None:
        end = x + len(cells)
        self.pad(x)
        self.sever(x)
        self.sever(end)
        self.cells[x:end] = cells
        self.pens[x:end] = [pen] * len(cells)

    def sever(self, x: int) -> None:
        """Blank a wide character or tab that lies on both sides of the left edge of cell `x`."""
        cells = self.cells
        if x >= len(cells) or cells[x] != COVERED:
            return
        start, end = self.glyph(x)
        cells[start:end] = [BLANK] * (end - start)
        self.pens[start:end] = map(background, self.pens[start:end])

    def glyph(self, x: int) -> tuple[int, int]:
        """The range of cells taken by the character at `x`."""
        cells = self.cells
        start, end = x, x + 1
        while start and cells[start] == COVERED:
            start -= 1
        while end < len(cells) and cells[end] == COVERED:
            end += 1
        return start, end

    def crop(self, width: int) -> None:
        self.sever(width)
        del self.cells[width:], self.pens[width:]

    def erase(self, start: int, end: int, pen: Pen) -> None:
        if pen or end < len(self.cells) or self.wrapped:
            self.write(start, BLANK * (end - start), pen)
        else:
            self.crop(start)

    def shift(self, x: int, count: int, width: int, pen: Pen) -> None:
        """Move the cells from `x` on to the right, or to the left if `count` is negative."""
        self.cells = self.visible_cells()
        self.wrapped = False
        self.pad(width)
        self.sever(x)
        size = min(abs(count), width - x)
        gone, new = (width - size, x) if count > 0 else (x, width - size)
        self.sever(gone)
        self.sever(gone + size)
        del self.cells[gone : gone + size], self.pens[gone : gone + size]
        self.cells[new:new] = [BLANK] * size
        self.pens[new:new] = [pen] * size

    def text(self) -> str:
        """What was written, with its tabs, trailing spaces, colours and line end."""
        if self.foreign is not None and self.is_foreign():
            return ""
        cells, pens = self.cells, self.pens
        if self.indent or (cells and cells[-1] == BLANK):
            start = self.indent if set(cells[: self.indent]) <= {BLANK} else 0
            end = self.extent()
            cells, pens = cells[start:end], pens[start:end]
        text = self.lead + _styled(cells, pens)
        return text if self.wrapped else text + "\n"

    def shown(self, ansi: bool = False) -> str:
        """What the row looks like, without trailing blanks."""
        if not (ansi and any(self.pens)):
            text = "".join(self.cells)
            if "\t" in text:
                text = "".join(self.visible_cells())
            return (self.lead + text.replace(BLANK, " ")).rstrip(" ")
        cells = self.visible_cells()
        end = len(cells)
        while end and cells[end - 1] in (BLANK, " ") and not self.pens[end - 1]:
            end -= 1
        return self.lead + _styled(cells[:end], self.pens[:end])

    def visible_cells(self) -> list[str]:
        """The cells, with tabs turned into the blanks that they skipped."""
        if "\t" not in "".join(self.cells):
            return self.cells
        visible = []
        under_tab = False
        for cell in self.cells:
            if cell != COVERED:
                under_tab = cell[0] == "\t"
            rest = cell.replace("\t", "")
            visible.append((f" {rest}" if rest else BLANK) if under_tab else rest)
        return visible


def pen_runs(pens: list[Pen]) -> Iterator[tuple[Pen, int, int]]:
    """Each pen in turn, with the range of cells that have it."""
    start = 0
    for pen, run in groupby(pens):
        end = start + len(list(run))
        yield pen, start, end
        start = end


def _styled(cells: list[str], pens: list[Pen]) -> str:
    """Text that begins and ends with the default pen."""
    if pens.count("") == len(pens):
        return "".join(cells).replace(BLANK, " ")
    parts: list[str] = []
    current = ""
    for pen, start, end in pen_runs(pens):
        parts += (switch(current, pen), "".join(cells[start:end]))
        current = pen
    return "".join(parts).replace(BLANK, " ") + switch(current, "")
