"""Answers to a program's questions. Each is made of constants and numbers, never of its text.

So there is no report of the title, the clipboard or a terminfo capability: a reply is typed into
whatever reads the terminal next, and a file that is being shown could otherwise type a command.
"""

from collections.abc import Callable

from pyte import modes as pyte_modes

from dinotty import __version__
from dinotty.terminal.modes import KNOWN, Modes
from dinotty.terminal.screen import ALTERNATE_MODES, Screen

# No cell has pixels here, but programs that ask divide by the answer.
CELL_WIDTH, CELL_HEIGHT = 8, 16

_CONSTANT = {
    ("c", 0): "\x1b[?62;22c",  # a VT220 with colour
    (">c", 0): "\x1b[>1;10;0c",
    ("=c", 0): "\x1bP!|00000000\x1b\\",
    (">q", 0): f"\x1bP>|Dinotty {__version__}\x1b\\",
    ("n", 5): "\x1b[0n",
    ("?n", 996): "\x1b[?997;1n",  # a dark theme
    ("t", 16): f"\x1b[6;{CELL_HEIGHT};{CELL_WIDTH}t",
}
_PRIVATE_MODES = {6: pyte_modes.DECOM, 7: pyte_modes.DECAWM}
_WHITE, _BLACK = "rgb:e5e5/e5e5/e5e5", "rgb:0000/0000/0000"
_COLOURS = {10: _WHITE, 11: _BLACK, 12: _WHITE}  # text, background and cursor


def answer_csi(name: str, number: int, modes: Modes, settle: Callable[[], Screen]) -> str | None:
    if (name, number) in _CONSTANT:
        return _CONSTANT[name, number]
    if name in ("n", "?n") and number == 6:
        row, column = settle().reported_position()
        return f"\x1b[{name[:-1]}{row};{column}R"
    if name == "t" and number in (14, 18, 19):
        screen = settle()
        height, width = (CELL_HEIGHT, CELL_WIDTH) if number == 14 else (1, 1)
        return f"\x1b[{number - 10};{screen.lines * height};{screen.columns * width}t"
    if name in ("$p", "?$p"):
        on = _private_mode(number, modes, settle) if name == "?$p" else _mode(number, settle)
        return f"\x1b[{name[:-2]}{number};{0 if on is None else 1 if on else 2}$y"
    return None


def answer_colours(first: int, requests: bytes, terminator: bytes) -> str:
    """OSC 10 to 12, in which each further field stands for the next colour."""
    return "".join(
        f"\x1b]{number};{_COLOURS[number]}{terminator.decode()}"
        for number, request in enumerate(requests.split(b";", len(_COLOURS)), first)
        if request == b"?" and number in _COLOURS
    )


def answer_dcs(body: bytes, modes: Modes, settle: Callable[[], Screen]) -> str | None:
    if body.startswith(b"+q"):
        return "\x1bP0+r\x1b\\"
    if not body.startswith(b"$q"):
        return None
    if body == b"$q q":
        return f"\x1bP1$r{modes.cursor_style or 1} q\x1b\\"
    if body == b"$qm":
        return f"\x1bP1$r{f'0;{settle().pen}'.rstrip(';')}m\x1b\\"
    if body == b"$qr":
        top, bottom = settle().region
        return f"\x1bP1$r{top + 1};{bottom + 1}r\x1b\\"
    return "\x1bP0$r\x1b\\"


def _mode(number: int, settle: Callable[[], Screen]) -> bool | None:
    return number in settle().mode if number in (pyte_modes.IRM, pyte_modes.LNM) else None


def _private_mode(number: int, modes: Modes, settle: Callable[[], Screen]) -> bool | None:
    if number in KNOWN:
        return number in modes.on
    if number in ALTERNATE_MODES:
        return settle().primary is not None
    if number in _PRIVATE_MODES:
        return _PRIVATE_MODES[number] in settle().mode
    return None
