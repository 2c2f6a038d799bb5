"""Applies output to a screen: one table from escape sequences to the screen's methods.

It takes only what the scanner lets through: whole characters and whole, well-formed sequences.
The sequences are those of ECMA-48 and "XTerm Control Sequences".
"""

import re
from collections.abc import Callable

from dinotty.terminal.page import Page
from dinotty.terminal.screen import Screen

# xterm's own bound on a parameter, which keeps a count of 2147483647 from costing anything.
MAX_PARAMETER = 65535
# A screen of 200 by 50 has this many cursor addresses; colour gradients have no such bound.
MAX_COMPILED = 16384

_CONTROLS = {
    "\b": "backspace",
    "\t": "tab",
    "\n": "linefeed",
    "\r": "carriage_return",
    "\r\n": "next_line",
    "\x0e": "shift_out",
    "\x0f": "shift_in",
    "\x1b7": "save_cursor",
    "\x1b8": "restore_cursor",
    "\x1bD": "line_down",
    "\x1bE": "next_line",
    "\x1bH": "set_tab_stop",
    "\x1bM": "line_up",
    "\x1bc": "reset",
    "\x1b#8": "alignment_display",
    "\x1b[s": "save_cursor",
    "\x1b[u": "restore_cursor",
    "\x1b[!p": "soft_reset",
}
# By what is left of a CSI sequence without its parameters: the method, and how many it takes.
_FUNCTIONS = {
    "@": ("insert_characters", 1),
    "A": ("cursor_up", 1),
    "B": ("cursor_down", 1),
    "C": ("cursor_forward", 1),
    "D": ("cursor_back", 1),
    "E": ("cursor_down1", 1),
    "F": ("cursor_up1", 1),
    "G": ("cursor_to_column", 1),
    "H": ("cursor_position", 2),
    "I": ("tab_forward", 1),
    "J": ("erase_in_display", 1),
    "K": ("erase_in_line", 1),
    "L": ("insert_lines", 1),
    "M": ("delete_lines", 1),
    "P": ("delete_characters", 1),
    "S": ("scroll_up", 1),
    "T": ("scroll_down", 1),
    "X": ("erase_characters", 1),
    "Z": ("tab_back", 1),
    "`": ("cursor_to_column", 1),
    "a": ("cursor_forward", 1),
    "b": ("repeat", 1),
    "d": ("cursor_to_line", 1),
    "e": ("cursor_lines_on", 1),
    "f": ("cursor_position", 2),
    "g": ("clear_tab_stop", 1),
    "h": ("set_mode", 16),
    "l": ("reset_mode", 16),
    "r": ("set_margins", 2),
    " @": ("scroll_left", 1),
    " A": ("scroll_right", 1),
    "'}": ("insert_columns", 1),
    "'~": ("delete_columns", 1),
    "?J": ("erase_in_display", 1),
    "?K": ("erase_in_line", 1),
}

SEQUENCE = r"(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])"  # after its ESC
# Opening with one set of characters lets the regex engine race through the text in between.
_CONTROL = re.compile(rf"([\x00-\x1f\x7f-\x9f](?:(?<=\x1b){SEQUENCE}|(?<=\r)\n|))")
_CSI = re.compile(r"\x1b\[([<=>?]?)([0-9;:]*)([ -/]*[@-~])")

_Call = tuple[str, tuple[object, ...]]
_Operation = tuple[Callable[..., None], tuple[object, ...]]


def emulate(screen: Screen, text: str) -> None:
    operations = _OPERATIONS[type(screen)]
    draw = screen.draw
    parts = _CONTROL.split(text)
    pairs = iter(parts)
    for run, control in zip(pairs, pairs, strict=False):
        if run:
            draw(run)
        method, arguments = operations[control]
        method(screen, *arguments)
    if parts[-1]:
        draw(parts[-1])


def split_csi(sequence: str) -> tuple[str, list[int]]:
    """A CSI sequence's name, such as "?h", and its parameters. The name is "" if it is no CSI."""
    match = _CSI.fullmatch(sequence)
    if not match:
        return "", []
    prefix, parameters, suffix = match.groups()
    fields = (field.partition(":")[0] for field in parameters.split(";"))
    return prefix + suffix, [min(int(field or 0), MAX_PARAMETER) for field in fields]


def affects_screen(sequence: str) -> bool:
    return _parse(sequence) is not None


def _parse(control: str) -> _Call | None:
    if control in _CONTROLS:
        return _CONTROLS[control], ()
    if len(control) == 3 and control[1] in "()":
        return "define_charset", (control[2], control[1])
    name, numbers = split_csi(control)
    if name == "m":
        return "set_pen", (control[2:-1],)
    if name in ("?h", "?l"):
        return "set_private_mode", (numbers[0], name == "?h")
    if name in _FUNCTIONS:
        method, count = _FUNCTIONS[name]
        return method, tuple(numbers[:count])
    return None


class _Operations(dict[str, _Operation]):
    """Each control seen so far, with the call that it stands for."""

    def __init__(self, kind: type[Screen]) -> None:
        self._kind = kind

    def __missing__(self, control: str) -> _Operation:
        method, arguments = _parse(control) or ("debug", ())  # pyte's method for what it ignores
        if len(self) >= MAX_COMPILED:
            self.clear()
        operation = (getattr(self._kind, method), arguments)
        if not control.startswith("\x1b]"):  # links are long, and each is new
            self[control] = operation
        return operation


_OPERATIONS = {kind: _Operations(kind) for kind in (Screen, Page)}
