"""The part of a transcript that output can still change: a screen that thinks in lines.

A program that moves the cursor up or to an address counts the pane's rows, so a page wraps like
the pane does. A program that only returns the carriage means the start of its line, however wide
the pane may be, and there a page does what the program meant rather than what a screen would.
"""

from dinotty.terminal.row import Row
from dinotty.terminal.screen import Screen


class Page(Screen):
    _flow: Row | None = None  # the cursor's row, if it got there by writing along the line
    _returning = False  # the carriage was returned on a row that continues a line

    def begin(self, x: int, y: int) -> None:
        """Start at this place on the pane's screen, below rows that belong to other commands."""
        self.cursor.x, self.cursor.y = x, y
        self.rows[y].indent = x
        for row in self.rows[:y]:
            row.foreign = ""

    def follow(self, screen: Screen) -> None:
        """Take the screen's new size, and keep the cursor on the same row as the screen's."""
        cursor = self.cursor
        flowing = self.rows[cursor.y] is self._flow or not self.rows[cursor.y].wrapped
        cursor.y -= sum(row.is_foreign() for row in self.rows[: cursor.y])
        self.rows = self._filled([row for row in self.rows if not row.is_foreign()])
        self.resize(screen.lines, screen.columns)
        self._flow = self.rows[cursor.y] if flowing else None
        # ConPTY may now repaint the whole screen; what it repeats of other commands is no output.
        above = 0 if screen.primary or self.straddles else max(screen.cursor.y - cursor.y, 0)
        for shown in reversed(screen.rows[:above]):
            if not self.rows[-1].is_blank():
                break
            self.rows = [Row(), *self.rows[:-1]]
            self.rows[0].foreign = shown.shown()
            cursor.y += 1

    def text(self) -> str:
        """The rows down to the cursor or the last that was written, whichever is lower."""
        rows, cursor = self.rows, self.cursor
        last = self.lines - 1
        while last > cursor.y and rows[last].is_blank():
            last -= 1
        if last == cursor.y and self._meant_to_erase_line():
            return "".join(map(Row.text, rows[: self.line_start()]))
        row = rows[last]
        text = "".join(map(Row.text, rows[: last + 1]))
        at_its_end = last == cursor.y and cursor.x >= min(row.extent(), self.columns - 1)
        if row.is_foreign() or (row.ended and not at_its_end):
            return text
        return text.removesuffix("\n")

    def draw(self, data: str) -> None:
        if self._returning:
            self._finish_return(data[0])
        Screen.draw(self, data)

    def carriage_return(self) -> None:
        self._note_forced_wrap()
        self.cursor.x = 0
        self._returning = self.rows[self.cursor.y] is self._flow

    def _note_forced_wrap(self) -> None:
        """A shell makes a pending wrap happen with a space, and then counts rows."""
        row = self.rows[self.cursor.y]
        if row.cells == [" "] and not row.wrapped:
            self._flow = None

    def cursor_to_column(self, column: int | None = None) -> None:
        if (column or 1) == 1:
            self.carriage_return()
        else:
            super().cursor_to_column(column)

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self._flow = None
        Screen.cursor_position(self, line, column)

    def _is_returning(self) -> bool:
        y = self.cursor.y
        on_later_row = self.rows[y] is self._flow and self.line_start() < y
        return self._returning and on_later_row and not self.cursor.x

    def _meant_to_erase_line(self) -> bool:
        return self._is_returning() and self.rows[self.cursor.y].is_blank()

    def _finish_return(self, character: str) -> None:
        """Go back to the start of the line, now that text follows and not a move to another row."""
        if self._is_returning():
            erase = self._meant_to_erase_line()
            if _only_wrapped(self.rows[self.cursor.y], character):
                self._flow = None
            else:
                self.cursor.y = self.line_start()
                self._flow = self.rows[self.cursor.y]
            if erase:
                self.erase_in_line()
        self._returning = False

    def _wrap(self) -> None:
        super()._wrap()
        self._flow = self.rows[self.cursor.y]

    def _rest_of_line(self) -> range:
        """The rows after the cursor's that its line fills, if the line is being written over."""
        y = end = self.cursor.y
        if self.rows[y] is self._flow:
            while self.rows[end].wrapped and end < self.lines - 1:
                end += 1
        return range(y + 1, end + 1)

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how == 2:
            self._note_forced_wrap()
        if self._flow and how in (0, 2):
            for y in self._rest_of_line():
                self.rows[y] = Row()
                self.rows[y - 1].wrapped = False
        super().erase_in_line(how)

    def backspace(self) -> None:
        cursor = self.cursor
        if cursor.x:
            cursor.x -= 1
        elif self.rows[cursor.y] is self._flow and self.line_start() < cursor.y:
            cursor.y -= 1
            self._flow = self.rows[cursor.y]
            cursor.x = max(len(self._flow.cells) - 1, 0)
        self._returning = False

    def next_line(self) -> None:
        if self._flow:
            self.carriage_return()
            if self._meant_to_erase_line():
                self._finish_return("\n")
            self.cursor.y += len(self._rest_of_line())
            self._flow = None
        self._returning = False
        self.rows[self.cursor.y].ended = True
        self.index()
        self.cursor.x = 0

    def linefeed(self) -> None:
        """Without a carriage return it still begins a line, unless it moves through old text."""
        x = min(self.cursor.x, self.columns - 1)
        self.next_line()
        if not self.rows[self.cursor.y].is_blank():
            self.cursor.x = x

    def tab(self) -> None:
        if self._returning:
            self._finish_return("\t")
        super().tab()

    def _tab_at_margin(self) -> None:
        if not (self.cursor.x and self._attach("\t")):
            self._put("\t")

    def set_tab_stop(self) -> None:
        """Tabs stay tabs in a transcript, wherever their stops are."""

    def clear_tab_stop(self, how: int = 0) -> None:
        pass

    def _scrolled_off(self, row: Row) -> None:
        self.keep(row)


def _only_wrapped(row: Row, following: str) -> bool:
    """Whether a shell wrote to this row only to get the cursor there, and now writes it again."""
    text = "".join(row.cells)
    return text == following or set(text) == {following} == {" "}
