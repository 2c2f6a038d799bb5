"""Feeds a pane's terminal, and holds the program back while the terminal or a reader lags.

While other panes have output too, a flood also waits for its turn after each read.
"""

from collections.abc import Callable

from dinotty.masking import StreamMask
from dinotty.pane.scheduler import Scheduler
from dinotty.signal import Signal
from dinotty.terminal import Terminal
from dinotty_platform.pty import Pty

# Bytes that input lets a held-back program write: enough to get from Ctrl+C to the next prompt.
_ROOM_TO_ANSWER = 128 * 1024
# A read of this many bytes is likely to have more behind it.
_LARGE_READ = 2048


class Flow:
    def __init__(
        self,
        terminal: Terminal,
        pty: Callable[[], Pty],
        scheduler: Scheduler,
        progress: Signal,
        on_caught_up: Callable[[], None],
    ) -> None:
        """`progress` is fired after each slice of the terminal's work."""
        # Whether all that was fed has been looked at, and its notices delivered.
        self.is_caught_up = True
        self.mask = StreamMask(is_terminal=True)
        self._on_caught_up = on_caught_up
        self._terminal = terminal
        self._pty = pty
        self._scheduler = scheduler
        self._progress = progress
        self._allowance: int | None = None
        self._paused = False
        self._awaits_turn = False

    def feed(self, data: bytes, *, is_last: bool = False) -> None:
        """The terminal gets the output with its secrets masked."""
        if self._allowance is not None:
            self._allowance -= len(data)
        self.is_caught_up = False
        is_shared = self._scheduler.note_output(self)
        if is_shared and len(data) >= _LARGE_READ and not self._awaits_turn:
            self._awaits_turn = True
            self._scheduler.add(self._take_turn)
        self._terminal.feed(self.mask.feed(data, is_last=is_last))
        self._after_slice()

    def allow(self, size: int | None) -> None:
        """Hold the program back once it has written this many more bytes. None: never."""
        self._allowance = size
        self._regulate()

    def allow_answer(self) -> None:
        """The program has been given input."""
        if self._allowance is not None:
            self.allow(max(self._allowance, _ROOM_TO_ANSWER))

    def catch_up(self) -> None:
        while not self.is_caught_up:
            self._work()

    def _after_slice(self) -> None:
        if self._terminal.busy:
            self._scheduler.add(self._work)
        else:
            self.is_caught_up = True
            self._on_caught_up()
        self._regulate()
        self._progress.fire()

    def _work(self) -> None:
        self._terminal.work()
        self._after_slice()

    def _take_turn(self) -> None:
        self._awaits_turn = False
        self._regulate()

    def _regulate(self) -> None:
        is_ahead = self._allowance is not None and self._allowance <= 0
        pause = self._terminal.busy or is_ahead or self._awaits_turn
        if pause != self._paused:
            self._paused = pause
            (self._pty().pause if pause else self._pty().resume)()
