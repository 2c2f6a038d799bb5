"""Writes a screen and its scrollback back out, as escapes that rebuild them in a new terminal."""

from itertools import groupby

from pyte import modes

from dinotty.terminal.pen import RESET, switch
from dinotty.terminal.row import BLANK, COVERED, Row, pen_runs
from dinotty.terminal.screen import SavedCursor, Screen
from dinotty.terminal.scrollback import MAX_SCROLLBACK, Scrollback

# It wraps after a full row, and also after one that a wide character did not fit.
_FORCE_WRAP = "\u3000\r\x1b[K"
_DEFAULT_STATE = "\x1b[?6l\x1b(B\x1b)B\x0f" + RESET


def dump_screen(screen: Screen, scrollback: Scrollback) -> str:
    parts = [scrollback.text(MAX_SCROLLBACK, ansi=True).replace("\n", "\r\n")]
    if screen.straddles:
        parts.append("\r\n")
    if screen.primary:
        rows, saved = screen.primary
        parts += (_rows(rows), _saved_cursor(saved), "\x1b[?1049h")
        parts += (_DEFAULT_STATE, "\x1b[2J\x1b[H")
    parts.append(_rows(screen.rows))
    if not screen.regular_tabs:
        stops = sorted(stop for stop in screen.tabstops if stop < screen.columns)
        parts += ("\x1b[3g", *(f"\x1b[{stop + 1}G\x1bH" for stop in stops))
    if screen.saved != SavedCursor():
        parts += (_saved_cursor(screen.saved), "\x1b7", _DEFAULT_STATE)
    top, bottom = screen.region
    if screen.margins:
        parts.append(f"\x1b[{top + 1};{bottom + 1}r")
    parts.append(_cursor(screen))
    parts += (f"\x1b[{mode}h" for mode in (modes.IRM, modes.LNM) if mode in screen.mode)
    if modes.DECAWM not in screen.mode:
        parts.append("\x1b[?7l")
    return "".join(parts)


def _rows(rows: list[Row]) -> str:
    """Rows that wrapped are written so that they wrap again, and will reflow as one line."""
    ends = [_FORCE_WRAP if row.wrapped else "\r\n" for row in rows[:-1]]
    return "".join(_cells(row) + end for row, end in zip(rows, [*ends, ""], strict=True))


def _cells(row: Row) -> str:
    cells = row.visible_cells()
    parts = [row.lead]
    current = ""
    for pen, start, end in pen_runs(row.pens):
        parts.append(switch(current, pen))
        current = pen
        for blank, group in groupby(cells[start:end], key=BLANK.__eq__):
            text = "".join(group)
            if not blank or row.wrapped:
                parts.append(text.replace(BLANK, " "))
            else:
                parts.append(f"\x1b[{len(text)}X" * bool(pen) + f"\x1b[{len(text)}C")
    return "".join(parts) + switch(current, "")


def _cursor(screen: Screen) -> str:
    line, column = screen.reported_position()
    row, last = screen.rows[screen.cursor.y], ""
    if screen.cursor.x == screen.columns == len(row.cells):
        # Only writing the last character again leaves a wrap pending.
        cells = row.visible_cells()
        x = column - (2 if cells[-1] == COVERED else 1)
        last = switch("", row.pens[x]) + cells[x].replace(BLANK, " ") + switch(row.pens[x], "")
        column = x + 1
    return _place(screen.cursor_state(), f"\x1b[{line};{column}H{last}")


def _saved_cursor(saved: SavedCursor) -> str:
    return _place(saved, f"\x1b[{saved.y + 1};{saved.x + 1}H")


def _place(state: SavedCursor, move: str) -> str:
    origin = "\x1b[?6h" * state.origin
    sets = [f"\x1b{slot}0" for slot, on in zip("()", state.line_drawing, strict=True) if on]
    return origin + move + "".join(sets) + "\x0e" * state.charset + switch("", state.pen)
