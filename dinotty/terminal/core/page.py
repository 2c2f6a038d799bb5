"""The part of a transcript that output can still change: a grid that thinks in lines.

A program that moves the cursor up or to an address counts the pane's rows, so a page wraps like
the pane does. A program that only returns the carriage means the start of its line, however wide
the pane may be, and there a page does what the program meant rather than what a screen would.

Clearing the whole screen takes nothing out of a transcript: the page's text is settled first.
"""

import cython

from dinotty.terminal.core.buffer import TextBuffer
from dinotty.terminal.core.grid import Grid
from dinotty.terminal.core.pen import MARKED
from dinotty.terminal.core.row import SPACE, TAB, Row


@cython.final
@cython.cclass
class Page(Grid):
    flow: Row | None  # the cursor's row, if it got there by writing along the line
    returning: cython.bint  # the carriage was returned on a row that continues a line
    # These two hold until the next character or line feed.
    before_home: tuple[int, int] | None  # where the cursor was before it was sent to the top left
    cleared: cython.bint  # the whole page has been cleared

    def reset(self) -> None:
        Grid.reset(self)
        self.flow, self.returning = None, False
        self.before_home, self.cleared = None, False

    def begin_at_cursor(self) -> None:
        """What is above the cursor, or to its left, is no part of the text."""
        self.row().indent = self.x
        row: Row
        for row in self.rows[: self.y]:
            row.foreign = ""

    def settle_text(self) -> None:
        """Add the text to what has scrolled off. The caller then empties the page."""
        self.write_text(self.scrolled, True)
        self.straddles = False

    def write_text(self, out: TextBuffer, styles: cython.bint) -> None:
        """The rows down to the cursor or the last that was written, whichever is lower."""
        x: cython.int
        y: cython.int
        x, y = self.before_home or (self.x, self.y)
        last: cython.int = self.lines - 1
        while last > y and self.rows[last].is_blank():
            last -= 1
        erased: cython.bint = last == y and self._meant_to_erase_line()
        row: Row
        for row in self.rows[: self.line_start() if erased else last + 1]:
            row.write_text(out, styles, False)
        row = self.rows[last]
        at_its_end: cython.bint = last == y and x >= min(row.extent(), self.columns - 1)
        keeps_line_end = erased or row.is_foreign() or (row.ended and not at_its_end)
        if not (keeps_line_end or row.wrapped):
            out.size -= 1

    def draw_ascii(self, data: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> None:
        self.before_home, self.cleared = None, False
        if self.returning:
            self._finish_return(data[start])
        Grid.draw_ascii(self, data, start, end)

    def draw(self, code: cython.int) -> None:
        self.before_home, self.cleared = None, False
        if self.returning:
            self._finish_return(code)
        Grid.draw(self, code)

    def tab(self) -> None:
        if self.returning:
            self._finish_return(TAB)
        Grid.tab(self)

    def _keep_tab_at_margin(self) -> None:
        if not (self.x and self._attach("\t")):
            self._put(TAB, 1)

    def _make_room(self, width: cython.int) -> None:
        Grid._make_room(self, width)
        if self.autowrap:
            self.flow = self.row()

    def move_to(self, x: cython.int, y: cython.int) -> None:
        self.flow = None
        if x or y:
            self.before_home = None
        elif self.before_home is None:
            self.before_home = (self.x, self.y)
        Grid.move_to(self, x, y)
        if self.cleared:
            self._empty()

    def erase_in_display(self, how: cython.int, selective: cython.bint) -> None:
        """A program that comes to the top by relative moves only redraws its own lines."""
        from_home: cython.bint = self.before_home is not None and not (how or self.x or self.y)
        if selective or not (how == 2 or from_home):
            Grid.erase_in_display(self, how, selective)
            return
        self.settle_text()
        self._empty()

    def _empty(self) -> None:
        row: Row
        for row in self.rows:
            row.clear()
        self.flow, self.returning, self.before_home, self.cleared = None, False, None, True
        self.begin_at_cursor()

    def carriage_return(self) -> None:
        self._note_forced_wrap()
        Grid.carriage_return(self)
        self.returning = self.row() is self.flow

    def _note_forced_wrap(self) -> None:
        """A shell makes a pending wrap happen with a space, and then counts rows."""
        if _holds_only(self.row(), SPACE) and not self.row().wrapped:
            self.flow = None

    def _continues_line(self) -> cython.bint:
        return self.row() is self.flow and self.line_start() < self.y

    def _is_returning(self) -> cython.bint:
        return self.returning and not self.x and self._continues_line()

    def _meant_to_erase_line(self) -> cython.bint:
        return self._is_returning() and self.row().is_blank()

    def _finish_return(self, following: cython.int) -> None:
        """Go back to the start of the line, now that text follows and not a move to another row."""
        if self._is_returning():
            erase: cython.bint = self._meant_to_erase_line()
            if _only_wrapped(self.row(), following):
                self.flow = None
            else:
                self.y = self.line_start()
                self.flow = self.row()
            if erase:
                self.erase_in_line(0, False)
        self.returning = False

    def _line_end(self) -> cython.int:
        """The last row of the cursor's line if that is being written over, or else its own."""
        y: cython.int = self.y
        if self.row() is self.flow:
            while self.rows[y].wrapped and y < self.lines - 1:
                y += 1
        return y

    def erase_in_line(self, how: cython.int, selective: cython.bint) -> None:
        if how == 2:
            self._note_forced_wrap()
        y: cython.int
        if how in (0, 2) and not selective:
            for y in range(self.y, self._line_end()):
                self.rows[y].wrapped = False
                self._clear(self.rows[y + 1], 0)
        Grid.erase_in_line(self, how, selective)

    def backspace(self) -> None:
        if self.x:
            self.x -= 1
        elif self._continues_line():
            self.y -= 1
            self.flow = self.row()
            self.x = max(self.row().size - 1, 0)
        self.returning = False

    def next_line(self) -> None:
        if self.flow is not None:
            self.carriage_return()
            if self._meant_to_erase_line():
                self._finish_return(0x0A)
            self.y = self._line_end()
            self.flow = None
        self.returning, self.before_home, self.cleared = False, None, False
        self.row().ended = True
        Grid.next_line(self)

    def linefeed(self) -> None:
        """Without a carriage return it still begins a line, unless it moves through old text."""
        x: cython.int = self.x
        self.next_line()
        if x and not self.row().is_blank():
            self.move_to_column(x)

    def _keeps_scrolled_rows(self) -> cython.bint:
        return True

    def keep(self, row: Row) -> None:
        self.straddles = row.wrapped
        row.write_text(self.scrolled, True, False)

    def _clear(self, row: Row, colours: cython.longlong) -> None:
        if row is self.flow:
            self.flow = None
        Grid._clear(self, row, colours)


@cython.cfunc
def _holds_only(row: Row, code: cython.int) -> cython.bint:
    return row.code(0) == code and row.glyph_end(0) == row.size and not row.has(0, MARKED)


@cython.cfunc
def _only_wrapped(row: Row, following: cython.int) -> cython.bint:
    """Whether a shell wrote to this row only to get the cursor there, and now writes it again."""
    if following == SPACE:
        return row.size > 0 and row.all_are(SPACE, 0, row.size)
    return _holds_only(row, following)
