"""Acts on the controls that cannot wait for the screen: queries, modes, titles and marks."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

from pyte.modes import IRM

from dinotty.terminal import osc, queries
from dinotty.terminal.display import Display
from dinotty.terminal.emulator import affects_screen, split_csi
from dinotty.terminal.modes import APPLICATION_KEYPAD, KNOWN, Modes, mode_sequence
from dinotty.terminal.notices import Bell, Notice, Reply, StatusChanged, Title
from dinotty.terminal.program_status import ProgramStatus, StatusRecords
from dinotty.terminal.screen import ALTERNATE_MODES, SCREEN_MODES

# xterm's own depth for the stack of titles.
MAX_SAVED_TITLES = 10

_LINE_FEEDS = (b"\n", b"\x0b", b"\x0c")
_KEYPAD = {b"\x1b=": True, b"\x1b>": False}


class Controls:
    def __init__(self, display: Display, notify: Callable[[Notice], None]) -> None:
        self._display = display
        self._notify = notify
        self.modes = Modes()
        self.may_ring = True
        self.program_status: ProgramStatus | None = None
        self._records = StatusRecords()
        self._title = ""
        self._saved_titles: deque[str] = deque(maxlen=MAX_SAVED_TITLES)

    def take_control(self, control: bytes) -> None:
        name, numbers, drawn = _classify(control)
        display = self._display
        if name in ("?h", "?l"):
            for number in numbers:
                self._switch_mode(number, name == "?h")
        elif control in _LINE_FEEDS:
            display.take_lines(b"\n")
        elif control == b"\x07":
            self._ring()
        elif control in _KEYPAD:
            self.modes.switch(APPLICATION_KEYPAD, _KEYPAD[control])
            display.take_for_viewers(control)
        elif control == b"\x1bc":
            self._reset()
        elif name == "J" and numbers[0] == 3:
            display.clear_scrollback()
        elif drawn:
            if name == "!p":
                self.modes.soft_reset()
            elif name in ("h", "l") and IRM in numbers:
                display.inserting = name == "h"
            display.take_rare(control)
        elif name == " q" and numbers[0] <= 6:
            self.modes.cursor_style = numbers[0]
            display.take_for_viewers(control)
        elif name == "t" and numbers[0] in (22, 23):
            self._stack_title(numbers)
        elif name:
            self._reply(queries.answer_csi(name, numbers[0], self.modes, display.settle))

    def take_osc(self, body: bytes, terminator: bytes) -> None:
        number, _, rest = body.partition(b";")
        notice: Notice | None = None
        if number == b"133":
            notice = osc.parse_mark(rest)
        elif number in (b"0", b"2"):
            self._set_title(osc.parse_title(rest))
        elif number == b"7":
            notice = osc.parse_file_url(rest)
        elif number == b"9" and rest.startswith(b"9;"):
            notice = osc.parse_path(rest[2:])
        elif number in (b"10", b"11", b"12"):
            self._reply(queries.answer_colours(int(number), rest, terminator))
        elif number == b"7501" and rest.startswith(b"?"):
            self._reply(f"\x1b]7501;?{terminator.decode()}")
        elif number == b"7501":
            self._records.report(rest)
            self._note_status()
        if notice:
            self._notify(notice)

    def take_dcs(self, body: bytes) -> None:
        self._reply(queries.answer_dcs(body, self.modes, self._display.settle))

    def end_program(self) -> None:
        if self.program_status:
            self._records.end_program()
            self._note_status()

    def _switch_mode(self, number: int, on: bool) -> None:
        if number in KNOWN:
            self.modes.switch(number, on)
            self._display.take_for_viewers(mode_sequence(number, on).encode())
        elif number in ALTERNATE_MODES:
            self._display.show_alternate(mode_sequence(number, on).encode(), on)
        elif number in SCREEN_MODES:
            self._display.take_rare(mode_sequence(number, on).encode())

    def _reset(self) -> None:
        self.modes = Modes()
        self._display.reset()
        self._records.clear()
        self._note_status()

    def _ring(self) -> None:
        if self.may_ring:
            self.may_ring = False
            self._display.take_for_viewers(b"\x07")
            self._notify(Bell())

    def _set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._notify(Title(title))

    def _stack_title(self, numbers: tuple[int, ...]) -> None:
        if numbers[1:2] == (1,):  # the icon's name alone
            return
        if numbers[0] == 22:
            self._saved_titles.append(self._title)
        elif self._saved_titles:
            self._set_title(self._saved_titles.pop())

    def _note_status(self) -> None:
        status = self._records.summary()
        if status != self.program_status:
            self.program_status = status
            self._notify(StatusChanged())

    def _reply(self, text: str | None) -> None:
        if text:
            self._notify(Reply(text.encode()))


@lru_cache(maxsize=256)
def _classify(control: bytes) -> tuple[str, tuple[int, ...], bool]:
    """A control's CSI name and parameters, and whether the screen acts on it."""
    text = control.decode()
    name, numbers = split_csi(text)
    return name, tuple(numbers), affects_screen(text)
