"""The modes that change no cell: how keys, pastes and the mouse are sent, and the cursor's look."""

CURSOR_KEYS = 1
APPLICATION_KEYPAD = 66
BRACKETED_PASTE = 2004
_CURSOR_VISIBLE = 25
_SYNCHRONIZED_OUTPUT = 2026
_MOUSE_TRACKING = frozenset({9, 1000, 1002, 1003})

# Reverse video, cursor blinking, focus reports and the SGR mouse encoding complete the list.
KNOWN = _MOUSE_TRACKING | {
    CURSOR_KEYS,
    APPLICATION_KEYPAD,
    BRACKETED_PASTE,
    _CURSOR_VISIBLE,
    _SYNCHRONIZED_OUTPUT,
    *(5, 12, 1004, 1006),
}


class Modes:
    def __init__(self) -> None:
        self.on = {_CURSOR_VISIBLE}
        self.cursor_style = 0

    def switch(self, number: int, on: bool) -> None:
        if number in _MOUSE_TRACKING:
            self.on -= _MOUSE_TRACKING
        (self.on.add if on else self.on.discard)(number)

    def soft_reset(self) -> None:
        self.on -= {CURSOR_KEYS, APPLICATION_KEYPAD}
        self.on.add(_CURSOR_VISIBLE)

    def dump(self) -> str:
        """The sequences that bring a new terminal to these modes."""
        changed = (self.on ^ {_CURSOR_VISIBLE}) - {_SYNCHRONIZED_OUTPUT}
        style = f"\x1b[{self.cursor_style} q" if self.cursor_style else ""
        return "".join(mode_sequence(n, n in self.on) for n in sorted(changed)) + style


def mode_sequence(number: int, on: bool) -> str:
    return f"\x1b[?{number}{'h' if on else 'l'}"
