"""Drawing, erasing and scrolling: pyte's screen, with rows that are written a run at a time.

pyte keeps a tuple for each cell in a dictionary for each row, and looks at each character in
turn. That is where its time goes, so every method that touches cells is replaced here.
"""

from collections.abc import Callable, Sequence
from typing import Any

import pyte
from pyte import modes
from pyte.screens import wcwidth

from dinotty.terminal.pen import Pen, background, restyle
from dinotty.terminal.row import BLANK, COVERED, Row

TAB_WIDTH = 8
# Real text puts a few combining marks on a character; past this they take cells of their own.
MAX_CELL_LENGTH = 32
# Binary output holds characters without end, and the set of narrow ones must not grow with it.
MAX_KNOWN_NARROW = 8192

_known_narrow: set[str] = set()


def is_narrow(text: str) -> bool:
    """Whether each character takes exactly one cell."""
    if text.isascii() or _known_narrow.issuperset(text):
        return True
    characters = set(text)
    if any(wcwidth(character) != 1 for character in characters):
        return False
    if len(_known_narrow) > MAX_KNOWN_NARROW:
        _known_narrow.clear()
    _known_narrow.update(characters)
    return True


class Grid(pyte.Screen):
    """As in pyte, a cursor one past the last column means that the next character wraps."""

    def __init__(self, columns: int, lines: int, keep: Callable[[Row], None]) -> None:
        """`keep` is given each row that scrolls off the top."""
        self._keep = keep
        self.straddles = False  # the first row goes on with a line that has partly scrolled off
        super().__init__(columns, lines)

    def reset(self) -> None:
        self._end_straddling_line()
        self.rows = [Row() for _ in range(self.lines)]
        self.pen: Pen = ""
        self.translation: str | None = None  # the character set in use, unless it is ASCII
        self.ordinary = True  # text is neither translated nor inserted
        self.regular_tabs = True
        self.drawn_to = 0  # the column after the last character drawn, which is the one to repeat
        super().reset()

    @property
    def region(self) -> tuple[int, int]:
        return self.margins or (0, self.lines - 1)

    def set_pen(self, parameters: str) -> None:
        self.pen = restyle(self.pen, parameters)

    def draw(self, data: str) -> None:
        cursor = self.cursor
        x = cursor.x
        count = len(data)
        end = x + count
        if end > self.columns or not self.ordinary or not (data.isascii() or is_narrow(data)):
            self._draw_any(data)
            return
        row = self.rows[cursor.y]
        cells = row.cells
        size = len(cells)
        if x == size:
            cells += data
            row.pens += [self.pen] * count
        elif x < size and cells[x] and (end >= size or cells[end]):
            cells[x:end] = data
            row.pens[x:end] = [self.pen] * count
        else:
            row.write(x, data, self.pen)
        cursor.x = self.drawn_to = end

    def _draw_any(self, text: str) -> None:
        if self.translation:
            text = text.translate(self.translation)
        if is_narrow(text):
            self._put(text)
            return
        cells: list[str] = []
        for character in text:
            width = wcwidth(character)
            if width < 1:
                self._put(cells)
                cells = [] if self._attach(character) else [character]
            elif width == 1 or self.columns == 1:
                cells.append(character)
            else:
                cells += (character, COVERED)
        self._put(cells)

    def _put(self, cells: Sequence[str]) -> None:
        cursor = self.cursor
        start = 0
        while start < len(cells):
            end = min(start + self.columns - cursor.x, len(cells))
            if end < len(cells) and cells[end] == COVERED:
                end -= 1
            if end > start:
                row = self.rows[cursor.y]
                if modes.IRM in self.mode:
                    row.shift(cursor.x, end - start, self.columns, "")
                row.write(cursor.x, cells[start:end], self.pen)
                cursor.x = self.drawn_to = cursor.x + end - start
                start = end
            elif modes.DECAWM in self.mode:
                self._wrap()
            else:
                wide = start + 1 < len(cells) and cells[start + 1] == COVERED
                cursor.x = self.columns - (2 if wide else 1)

    def _wrap(self) -> None:
        row = self.rows[self.cursor.y]
        row.pad(self.cursor.x)
        if row.cells[self.cursor.x :] == [BLANK]:
            row.crop(self.cursor.x)  # the gap before a wide character is no part of the line
        row.wrapped = True
        self.cursor.x = 0
        self.index()

    def _attach(self, character: str) -> bool:
        """Add a character that takes no room to the cell before the cursor, unless that is full."""
        row, x = self.rows[self.cursor.y], self.cursor.x
        if not x or (x == row.indent and not row.extent()):
            if len(row.lead) >= MAX_CELL_LENGTH:
                return False
            row.lead += character
            return True
        row.pad(x)
        x, _ = row.glyph(x - 1)
        if len(row.cells[x]) >= MAX_CELL_LENGTH:
            return False
        row.cells[x] = row.cells[x].replace(BLANK, " ") + character
        return True

    def repeat(self, count: int = 0) -> None:
        row, x = self.rows[self.cursor.y], self.cursor.x
        if 0 < x == self.drawn_to <= len(row.cells):
            character = row.cells[row.glyph(x - 1)[0]][0]
            if character not in (BLANK, "\t"):
                self.draw(character * min(count or 1, self.columns * self.lines))

    def tab(self) -> None:
        row, x = self.rows[self.cursor.y], self.cursor.x
        self.tab_forward()
        end = self.cursor.x
        if not self.regular_tabs or any(cell != BLANK for cell in row.cells[x : max(end, x + 1)]):
            return
        if end > x:
            row.pad(end)
            row.cells[x:end] = ["\t", *[COVERED] * (end - x - 1)]
        else:
            self._tab_at_margin()

    def _tab_at_margin(self) -> None:
        if self.cursor.x:
            self._attach("\t")

    def tab_forward(self, count: int = 0) -> None:
        cursor, last = self.cursor, self.columns - 1
        count = count or 1
        if cursor.x >= last:
            return
        if self.regular_tabs:
            cursor.x = min((cursor.x // TAB_WIDTH + count) * TAB_WIDTH, last)
        else:
            stops = sorted(stop for stop in self.tabstops if cursor.x < stop < last)
            cursor.x = stops[count - 1] if count <= len(stops) else last

    def tab_back(self, count: int = 0) -> None:
        stops = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
        count = count or 1
        self.cursor.x = stops[-count] if count <= len(stops) else 0
        self.ensure_hbounds()

    def set_tab_stop(self) -> None:
        self.regular_tabs = False
        super().set_tab_stop()

    def clear_tab_stop(self, how: int = 0) -> None:
        self.regular_tabs = False
        super().clear_tab_stop(how)

    def index(self) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        if self.cursor.y == bottom:
            self._scrolled_off(self.rows.pop(top))
            self.rows.insert(bottom, self._scrolled_in())
        elif self.cursor.y < self.lines - 1:
            self.cursor.y += 1

    def reverse_index(self) -> None:
        if self.cursor.y == self.region[0]:
            self.scroll_down()
        elif self.cursor.y:
            self.cursor.y -= 1

    def scroll_up(self, count: int = 0) -> None:
        for row in self._roll(self.region[0], -(count or 1)):
            self._scrolled_off(row)

    def scroll_down(self, count: int = 0) -> None:
        self._displace(self.region[0], count or 1)

    def insert_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._displace(self.cursor.y, count or 1)
            self.cursor.x = 0

    def delete_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._displace(self.cursor.y, -(count or 1))
            self.cursor.x = 0

    def _displace(self, top: int, count: int) -> None:
        self._part_before(top)
        self._roll(top, count)

    def _part_before(self, y: int) -> None:
        if y:
            self.rows[y - 1].wrapped = False
        else:
            self._end_straddling_line()

    def _in_region(self) -> bool:
        top, bottom = self.region
        return top <= self.cursor.y <= bottom

    def _roll(self, top: int, count: int) -> list[Row]:
        """Move the region's rows from `top` on down, or up if negative; return those that left."""
        end = self.region[1] + 1
        size = min(abs(count), end - top)
        gone, new = (end - size, top) if count > 0 else (top, end - size)
        rows = self.rows[gone : gone + size]
        del self.rows[gone : gone + size]
        self.rows[new:new] = self._erased_rows(size)
        return rows

    def keep(self, row: Row) -> None:
        self.straddles = row.wrapped
        self._keep(row)

    def _end_straddling_line(self) -> None:
        """The first row is about to go, and the next to take its place begins a line of its own."""
        if self.straddles:
            self.keep(Row())

    def _scrolled_off(self, row: Row) -> None:
        self.keep(row)

    def _scrolled_in(self) -> Row:
        return Row()

    def _erased_rows(self, count: int) -> list[Row]:
        rows = [Row() for _ in range(count)]
        if pen := background(self.pen):
            for row in rows:
                row.cells, row.pens = [BLANK] * self.columns, [pen] * self.columns
        return rows

    def insert_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift([self.rows[self.cursor.y]], self.cursor.x, count or 1)

    def delete_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift([self.rows[self.cursor.y]], self.cursor.x, -(count or 1))

    def insert_columns(self, count: int = 0) -> None:
        self._shift_region(min(self.cursor.x, self.columns - 1), count or 1)

    def delete_columns(self, count: int = 0) -> None:
        self._shift_region(min(self.cursor.x, self.columns - 1), -(count or 1))

    def scroll_left(self, count: int = 0) -> None:
        self._shift_region(0, -(count or 1))

    def scroll_right(self, count: int = 0) -> None:
        self._shift_region(0, count or 1)

    def _shift_region(self, x: int, count: int) -> None:
        if self._in_region():
            top, bottom = self.region
            self._shift(self.rows[top : bottom + 1], x, count)

    def _shift(self, rows: list[Row], x: int, count: int) -> None:
        for row in rows:
            row.shift(x, count, self.columns, background(self.pen))

    def erase_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        x = self.cursor.x
        end = min(x + (count or 1), self.columns)
        self.rows[self.cursor.y].erase(x, end, background(self.pen))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how > 2:
            return
        row, x = self.rows[self.cursor.y], self.cursor.x
        # With a wrap pending xterm erases the last character, and so loses text from grep and gcc.
        start = 0 if how else x
        end = min(x + 1, self.columns) if how == 1 else self.columns
        if start < end:
            row.wrapped = row.wrapped and how == 1
            row.erase(start, end, self.pen and background(self.pen))

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how > 2:
            return
        y = self.cursor.y
        below = y + 1 if self.cursor.x else y
        start, end = ((below, self.lines), (0, y), (0, self.lines))[how]
        if not start:
            self._end_straddling_line()
        self.rows[start:end] = self._erased_rows(end - start)
        if how < 2:
            self.erase_in_line(how)

    def alignment_display(self) -> None:
        self.margins = None
        self.cursor.x = self.cursor.y = 0
        self.rows = [Row() for _ in range(self.lines)]
        for row in self.rows:
            row.write(0, "E" * self.columns, "")
