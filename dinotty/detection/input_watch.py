"""Decides whether a pane's command is waiting for input, and for what kind."""

import time
from dataclasses import dataclass
from typing import Protocol

from dinotty.detection import prompts
from dinotty.detection.tty import Tty
from dinotty.protocol.blocks import InputKind
from dinotty.terminal import ProgramStatus
from dinotty_platform.inspection import UNKNOWN, Evidence, Reader, Unknown
from dinotty_platform.inspection.evidence import CONCLUSIVE, INDIRECT
from dinotty_platform.shells import shell_type

# Seconds between looks, while someone waits: a process that blocks on a read sends no signal.
LOOK_INTERVAL = 0.05
# Seconds of silence that let a prompt arrive, say through `tee`, before a proven wait is reported.
_QUIET = 0.05
# The same for weaker evidence: a program that is at work seldom stays silent for this long.
_DOUBTFUL_QUIET = 0.25
# How many rows, down to the cursor's, may hold a menu.
_MENU_ROWS = 12
# The evidence of a program that reports by itself that it is blocked.
_SAID_SO = "program_status"
_MASKING_SHELLS = frozenset({"fish", "pwsh", "powershell"})


@dataclass(frozen=True)
class Wanted:
    """The input that a command waits for, and the signal that shows it."""

    kind: InputKind
    prompt: str
    evidence: str

    @property
    def is_guess(self) -> bool:
        return self.evidence not in CONCLUSIVE and self.evidence != _SAID_SO


class Prompts(Protocol):
    """What is known of the prompts for commands, which are no questions."""

    def may_be_asked(self) -> bool:
        """False at a marked prompt, and after the exit."""

    def takes_runs(self) -> bool:
        """Whether a run could be typed at the prompt that shows."""

    def shows_prompt(self) -> bool:
        """Whether keys typed now go to a prompt for commands, however lately it was drawn."""

    def is_idle(self) -> bool:
        """Whether the prompt that shows is no running command's request for input."""

    def keeps_reading(self, reader: Reader) -> bool:
        """Whether this is a REPL whose line editor stays on while its code runs."""

    def command_text(self) -> str:
        """The text of the innermost command in progress, or its end."""

    def has_line_since_input(self) -> bool:
        """Whether a whole line has been printed below the one that took the latest input."""


class InputWatch:
    def __init__(self, tty: Tty, shell_prompts: Prompts) -> None:
        self._tty = tty
        self._prompts = shell_prompts
        # When the present run of proven reads was first and last seen.
        self._read_since = self._read_seen = 0.0
        # The latest look's time and verdict, and when one last differed from a look just before.
        self._looked_at = self._changed_at = 0.0
        # When the foreground job was last seen to be running.
        self._worked_at = 0.0
        self._verdict: int | Unknown | None = None

    def wanted(self) -> Wanted | None:
        """None also at a prompt for commands, unless it belongs to a command that is running."""
        if not self._prompts.may_be_asked() or self._tty.terminal.busy:
            return None
        if status := self._blocked():
            kind: InputKind = "secret" if status.kind == "auth" else "line"
            return Wanted(kind, status.message or self._line(), _SAID_SO)
        wanted = self._seen()
        return None if wanted and self._prompts.is_idle() else wanted

    def takes_keys(self) -> bool | None:
        """Whether keys sent now would be read by a command. None if that cannot be seen."""
        tty = self._tty
        if tty.terminal.alternate or self._blocked() or tty.inspector.hides_input():
            return True
        reader = tty.inspector.reader()
        if reader is None:
            return False
        if reader is UNKNOWN or reader.evidence == Evidence.RELAY or self._always_reads(reader):
            return self._screen_asks(None if reader is UNKNOWN else reader) or None
        return True

    def asks_for_secret(self) -> bool:
        """Errs towards yes: the answer only keeps text out of the audit log."""
        tty = self._tty
        if not self._prompts.may_be_asked():
            return tty.inspector.hides_input()
        status = self._blocked()
        if tty.inspector.hides_input() or (status and status.kind == "auth"):
            return True
        reader = tty.inspector.reader()
        reader = None if reader is UNKNOWN else reader
        if (reader and reader.kind == "secret") or self._masks_input(reader):
            return True
        # Behind a relay, any question may be asked with the echo off.
        unseen = reader and reader.evidence == Evidence.RELAY and not tty.terminal.alternate
        may_ask = bool(unseen or prompts.names_secret(self._line()))
        return may_ask and not self._prompts.shows_prompt()

    def program(self) -> str | None:
        """The name of the program that takes the keys."""
        reader = self._tty.inspector.reader()
        program = reader.program if isinstance(reader, Reader) else self._tty.inspector.foreground()
        return program.name if program else None

    def _blocked(self) -> ProgramStatus | None:
        status = self._tty.terminal.program_status
        return status if status and status.state == "blocked" else None

    def _line(self) -> str:
        return self._tty.terminal.cursor_line()[-prompts.MAX_PROMPT :]

    def _seen(self) -> Wanted | None:
        tty, now, silence = self._tty, time.monotonic(), self._tty.silence
        if now - tty.last_input < _QUIET:
            return None
        reader = tty.inspector.reader()
        self._note_verdict(reader, now)
        if reader is None:
            self._read_seen = 0.0
            return None
        # Between two commands, and after the last, a shell seems for an instant to be waiting.
        if reader is UNKNOWN or reader.evidence in INDIRECT:
            silence = min(silence, now - self._changed_at)
        if reader is UNKNOWN or reader.evidence not in CONCLUSIVE or self._always_reads(reader):
            self._read_seen = 0.0
            # A program may take keys while its workers are busy. A question stands even so.
            is_asking = self.is_full_screen() or prompts.is_question(self._line())
            if not is_asking and tty.inspector.is_working():
                self._worked_at = now
            is_quiet = min(silence, now - self._worked_at) >= _DOUBTFUL_QUIET
            return self._guessed(None if reader is UNKNOWN else reader) if is_quiet else None
        # A background job may write without pause while the command waits.
        if now - self._read_seen > _DOUBTFUL_QUIET or self._read_seen < tty.last_input:
            self._read_since = now
        self._read_seen = now
        is_lasting = silence >= _QUIET or now - self._read_since >= _DOUBTFUL_QUIET
        return self._described(reader) if is_lasting else None

    def _note_verdict(self, reader: Reader | Unknown | None, now: float) -> None:
        verdict = reader.program.pid if isinstance(reader, Reader) else reader
        if verdict != self._verdict and now - self._looked_at < _DOUBTFUL_QUIET:
            self._changed_at = now
        self._verdict, self._looked_at = verdict, now

    def _always_reads(self, reader: Reader) -> bool:
        return reader.kind == "keys" and self._prompts.keeps_reading(reader)

    def _guessed(self, reader: Reader | None) -> Wanted | None:
        """Where no read is proven, it takes a question on the screen, or a strong hint."""
        is_idle = reader and reader.evidence == Evidence.IDLE
        is_hidden = reader and (reader.evidence, reader.kind) == (Evidence.TERMIOS, "secret")
        is_likely = is_idle or is_hidden or self._screen_asks(reader)
        if is_likely:
            return self._described(reader)
        request = self._request_above() if reader is None else ""
        return Wanted("line", request, Evidence.PROMPT) if request else None

    def _request_above(self) -> str:
        """The line before the cursor's empty one, if that asks for something."""
        terminal = self._tty.terminal
        row, column = terminal.cursor()
        line = terminal.screen()[row - 1] if row and not column else ""
        return line if prompts.is_request(line) and self._prompts.has_line_since_input() else ""

    def _described(self, reader: Reader | None) -> Wanted:
        evidence = reader.evidence if reader else Evidence.PROMPT
        return Wanted(self._kind(reader), self._line(), evidence)

    def _screen_asks(self, reader: Reader | None) -> bool:
        if prompts.is_question(self._line()) or self._prompts.takes_runs():
            return True
        if reader and reader.kind != "keys":
            return False
        if self.is_full_screen():
            return True
        # Earlier prompts of such a REPL look like a menu, and its line editor is always on.
        if reader and self._always_reads(reader):
            return False
        return prompts.is_menu(self._last_rows()) or bool(
            reader and self._has_drawn_a_widget(reader)
        )

    def _has_drawn_a_widget(self, reader: Reader) -> bool:
        """Whether a program that takes single keys has set the terminal up to ask something.

        A text field asks for pastes to be bracketed, and a menu hides the cursor. So does a test
        runner at work, but it says nothing of keys until it is done.
        """
        terminal = self._tty.terminal
        is_menu = not terminal.cursor_visible and prompts.offers_keys(self._last_rows())
        is_set_up = terminal.bracketed_paste or is_menu
        return is_set_up and reader.evidence != Evidence.RELAY

    def is_full_screen(self) -> bool:
        """Programs such as top and `less -X` keep the main screen, but take the cursor keys."""
        terminal = self._tty.terminal
        return terminal.alternate or terminal.encode_keys(["Up"]).startswith(b"\x1bO")

    def _last_rows(self) -> list[str]:
        terminal = self._tty.terminal
        end = terminal.cursor()[0] + 1
        return terminal.screen()[max(end - _MENU_ROWS, 0) : end]

    def _masks_input(self, reader: Reader | None) -> bool:
        """Only the command's text tells these shells' request for a secret from one for a key."""
        program = reader.program if reader else self._tty.inspector.foreground()
        if program is None or shell_type(program.name) not in _MASKING_SHELLS:
            return False
        command = f"{self._prompts.command_text()}\n{' '.join(program.argv)}"
        return prompts.reads_masked(command, self._line()) and not self._prompts.shows_prompt()

    def _kind(self, reader: Reader | None) -> InputKind:
        modes = reader.kind if reader and reader.evidence != Evidence.RELAY else None
        if modes in ("line", "secret"):
            return modes
        if self._masks_input(reader):
            return "secret"
        # Some programs ask for a password key by key, to show a star for each.
        line = self._line()
        if prompts.names_secret(line) and prompts.asks(line) and not self._tty.terminal.alternate:
            return "secret"
        return modes or (
            "keys" if self.is_full_screen() or not prompts.is_question(line) else "line"
        )
