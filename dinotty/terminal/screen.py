"""The cursor, margins, modes and the alternate screen, where xterm differs from pyte."""

from typing import Any, NamedTuple

from pyte import charsets, modes
from pyte.screens import Margins

from dinotty.terminal.grid import TAB_WIDTH, Grid
from dinotty.terminal.pen import Pen
from dinotty.terminal.reflow import Reflowed, reflow
from dinotty.terminal.row import Row

ALTERNATE_MODES = frozenset({47, 1047, 1049})
_ORIGIN, _AUTOWRAP, _SAVE_CURSOR = 6, 7, 1048
SCREEN_MODES = ALTERNATE_MODES | {_ORIGIN, _AUTOWRAP, _SAVE_CURSOR}

# pyte's table is the Linux console's, which also turns "+,-.0" into arrows and a block.
_LINE_DRAWING = charsets.LAT1_MAP[:0x5F] + charsets.VT100_MAP[0x5F:0x7F]


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: Pen = ""
    origin: bool = False
    line_drawing: tuple[bool, bool] = (False, False)
    charset: int = 0


class Screen(Grid):
    def reset(self) -> None:
        self.saved = SavedCursor()
        self.line_drawing = (False, False)  # for G0 and G1
        # While the alternate screen shows: the rows and saved cursor of the primary one.
        self.primary: tuple[list[Row], SavedCursor] | None = None
        super().reset()

    def soft_reset(self) -> None:
        self.margins = None
        self.mode -= {modes.IRM, modes.DECOM}
        self.mode.add(modes.DECAWM)
        self.saved = SavedCursor()
        self.pen, self.line_drawing, self.charset = "", (False, False), 0
        self._note_modes()

    def takes_plain_lines(self) -> bool:
        """Whether lines of text would behave as they do on a new screen."""
        return (
            self.ordinary
            and self.regular_tabs
            and self.margins is None
            and self.primary is None
            and modes.DECAWM in self.mode
            and modes.LNM not in self.mode
            and not self.line_drawing[0]
        )

    def is_at_fresh_line(self) -> bool:
        """Whether the cursor starts a line, with nothing after it or below it."""
        y = self.cursor.y
        if self.cursor.x or (self.rows[y - 1].wrapped if y else self.straddles):
            return False
        return all(row.is_new() for row in self.rows[y:])

    def scroll_to_cursor(self) -> None:
        """Scroll off the rows above the cursor, which stays on its own."""
        y, self.cursor.y = self.cursor.y, 0
        for row in self.rows[:y]:
            self.keep(row)
        self.rows = self.rows[y:] + [Row() for _ in range(y)]

    def _end_straddling_line(self) -> None:
        if self.primary is None:
            super()._end_straddling_line()

    def _scrolled_off(self, row: Row) -> None:
        if self.primary is None and not (self.margins and self.margins.top):
            self.keep(row)

    def _scrolled_in(self) -> Row:
        # Only full-screen programs count on a new row taking the background colour.
        if self.pen and (self.margins or self.primary):
            return self._erased_rows(1)[0]
        return Row()

    def linefeed(self) -> None:
        self.index()
        self.cursor.x = 0 if modes.LNM in self.mode else min(self.cursor.x, self.columns - 1)

    def next_line(self) -> None:
        self.index()
        self.cursor.x = 0

    def line_down(self) -> None:
        self.ensure_hbounds()
        self.index()

    def line_up(self) -> None:
        self.ensure_hbounds()
        self.reverse_index()

    def cursor_up(self, count: int | None = None) -> None:
        cursor, top = self.cursor, self.region[0]
        cursor.y = max(cursor.y - (count or 1), top if cursor.y >= top else 0)
        self.ensure_hbounds()

    def cursor_down(self, count: int | None = None) -> None:
        cursor, bottom = self.cursor, self.region[1]
        cursor.y = min(cursor.y + (count or 1), bottom if cursor.y <= bottom else self.lines - 1)
        self.ensure_hbounds()

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        cursor = self.cursor
        self.drawn_to = 0
        x = column - 1 if column else 0
        y = line - 1 if line else 0
        cursor.x = x if x < self.columns else self.columns - 1
        if self.margins and modes.DECOM in self.mode:
            cursor.y = min(y + self.margins.top, self.margins.bottom)
        else:
            cursor.y = y if y < self.lines else self.lines - 1

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def cursor_lines_on(self, count: int = 0) -> None:
        self.cursor_to_line(self.reported_position()[0] + (count or 1))

    def reported_position(self) -> tuple[int, int]:
        """The row and column, from 1, by which a program would address the cursor's cell."""
        top = self.region[0] if modes.DECOM in self.mode else 0
        return max(self.cursor.y - top, 0) + 1, min(self.cursor.x + 1, self.columns)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        margins = Margins((top or 1) - 1, min(bottom or self.lines, self.lines) - 1)
        if margins.top < margins.bottom:
            self.margins = None if margins == (0, self.lines - 1) else margins
            self.cursor_position()

    def cursor_state(self) -> SavedCursor:
        cursor, origin = self.cursor, modes.DECOM in self.mode
        return SavedCursor(cursor.x, cursor.y, self.pen, origin, self.line_drawing, self.charset)

    def save_cursor(self) -> None:
        self.saved = self.cursor_state()

    def restore_cursor(self) -> None:
        cursor = self.cursor
        cursor.x, cursor.y, self.pen, origin, self.line_drawing, self.charset = self.saved
        self._switch(modes.DECOM, origin)
        self.ensure_hbounds()
        self.ensure_vbounds()

    def define_charset(self, code: str, mode: str) -> None:
        g0, g1 = self.line_drawing
        self.line_drawing = (code == "0", g1) if mode == "(" else (g0, code == "0")
        self._note_modes()

    def shift_in(self) -> None:
        super().shift_in()
        self._note_modes()

    def shift_out(self) -> None:
        super().shift_out()
        self._note_modes()

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in {modes.IRM, modes.LNM}.intersection(numbers):
            self._switch(number, True)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in {modes.IRM, modes.LNM}.intersection(numbers):
            self._switch(number, False)

    def set_private_mode(self, number: int, on: bool) -> None:
        if number == _AUTOWRAP:
            self._switch(modes.DECAWM, on)
        elif number == _ORIGIN:
            self._switch(modes.DECOM, on)
            self.cursor_position()
        else:
            saves = number in (_SAVE_CURSOR, 1049)
            if saves and on:
                self.save_cursor()
            if number in ALTERNATE_MODES:
                self._show_alternate(on)
            if saves and not on:
                self.restore_cursor()

    def _switch(self, mode: int, on: bool) -> None:
        (self.mode.add if on else self.mode.discard)(mode)
        self._note_modes()

    def _note_modes(self) -> None:
        self.translation = _LINE_DRAWING if self.line_drawing[self.charset] else None
        self.ordinary = not self.translation and modes.IRM not in self.mode

    def _show_alternate(self, on: bool) -> None:
        if on and self.primary is None:
            self.primary = (self.rows, self.saved)
            self.rows, self.saved = self._erased_rows(self.lines), SavedCursor()
        elif not on and self.primary is not None:
            (self.rows, self.saved), self.primary = self.primary, None

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """Wrap the primary screen's lines anew. The alternate one is cut: its program redraws."""
        self.lines, self.columns = lines or self.lines, columns or self.columns
        self.margins = None
        if self.regular_tabs:
            self.tabstops = set(range(TAB_WIDTH, self.columns, TAB_WIDTH))
        cursor = self.cursor
        if self.primary is None:
            old_y = cursor.y
            self.rows, cursor.x, cursor.y = self._fit(self.rows, cursor.x, cursor.y)
            self.saved = self.saved._replace(y=max(self.saved.y + cursor.y - old_y, 0))
            return
        rows, saved = self.primary
        rows, x, y = self._fit(rows, saved.x, saved.y)
        self.primary = (rows, saved._replace(x=x, y=y))
        above = max(cursor.y + 1 - self.lines, 0)
        self.rows = self._filled(self.rows[above : above + self.lines])
        for row in self.rows:
            row.crop(self.columns)
            row.wrapped = False
        cursor.y -= above
        self.ensure_hbounds()

    def _fit(self, rows: list[Row], x: int, y: int) -> Reflowed:
        rows, x, y = reflow(rows, x, min(y, len(rows) - 1), self.columns)
        excess = max(len(rows) - self.lines, 0)
        for row in rows[:excess]:
            self.keep(row)
        return Reflowed(self._filled(rows[excess:]), x, max(y - excess, 0))

    def _filled(self, rows: list[Row]) -> list[Row]:
        return rows + [Row() for _ in range(self.lines - len(rows))]

    def line_start(self) -> int:
        """The first row of the line that the cursor is on."""
        y = self.cursor.y
        while y and self.rows[y - 1].wrapped:
            y -= 1
        return y
