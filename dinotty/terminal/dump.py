"""Writes a screen and its scrollback back out, as escapes that rebuild them in a new terminal."""

from itertools import groupby

from pyte import modes

from dinotty.terminal.pen import RESET, switch
from dinotty.terminal.row import BLANK, Row, pen_runs
from dinotty.terminal.screen import SavedCursor, Screen
from dinotty.terminal.scrollback import MAX_SCROLLBACK, Scrollback

_HOME = "\x1b[H"
_DEFAULT_STATE = "\x1b[?6l\x1b(B\x1b)B\x0f" + RESET


def dump_screen(screen: Screen, scrollback: Scrollback) -> str:
    history = scrollback.text(MAX_SCROLLBACK, ansi=True)
    continued = bool(history) and not history.removesuffix(RESET).endswith("\n")
    parts = [history.replace("\n", "\r\n")]
    if screen.primary:
        rows, saved = screen.primary
        parts += (_rows(rows, continued), _cursor(saved, rows, screen, 0), "\x1b[?1049h")
        parts += (_DEFAULT_STATE, "\x1b[2J", _HOME)
        continued = False
    parts.append(_rows(screen.rows, continued))
    if not screen.regular_tabs:
        stops = sorted(stop for stop in screen.tabstops if stop < screen.columns)
        parts += ("\x1b[3g", *(f"\x1b[{stop + 1}G\x1bH" for stop in stops))
    if screen.saved != SavedCursor():
        parts += (_cursor(screen.saved, screen.rows, screen, 0), "\x1b7", _DEFAULT_STATE)
    top, bottom = screen.region
    if screen.margins:
        parts.append(f"\x1b[{top + 1};{bottom + 1}r")
    parts.append(_cursor(screen.cursor_state(), screen.rows, screen, top))
    parts += (f"\x1b[{mode}h" for mode in (modes.IRM, modes.LNM) if mode in screen.mode)
    if modes.DECAWM not in screen.mode:
        parts.append("\x1b[?7l")
    return "".join(parts)


def _rows(rows: list[Row], continued: bool) -> str:
    """Rows that wrapped are written so that they wrap again, and will reflow as one line."""
    parts = []
    for number, row in enumerate(rows):
        if continued:
            wide = row.cells[1:2] == [""] and row.cells[0][0] != "\t"
            parts.append("\u3000\r\x1b[K" if wide else " \r\x1b[K")
        elif number:
            parts.append("\r\n")
        parts.append(_cells(row))
        continued = row.wrapped
    return "".join(parts)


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


def _cursor(state: SavedCursor, rows: list[Row], screen: Screen, top: int) -> str:
    parts = ["\x1b[?6h"] if state.origin else []
    y = min(state.y, screen.lines - 1)
    line = max(y - top if state.origin else y, 0) + 1
    row = rows[y]
    if state.x >= screen.columns == len(row.cells):
        # Only writing the last character again leaves a wrap pending.
        cells = row.visible_cells()
        x = screen.columns - 1 if cells[-1] else row.glyph(screen.columns - 1)[0]
        last = switch("", row.pens[x]) + cells[x].replace(BLANK, " ") + switch(row.pens[x], "")
        parts.append(f"\x1b[{line};{x + 1}H{last}")
    else:
        parts.append(f"\x1b[{line};{state.x + 1}H")
    parts += (f"\x1b{slot}0" for slot, on in zip("()", state.line_drawing, strict=True) if on)
    return "".join(parts) + "\x0e" * state.charset + switch("", state.pen)
