"""The injector for shells whose line editor can bind a key to starting the staged run."""

import re
import sys
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from dinotty_platform.files import make_private_folder
from dinotty_platform.pipes.handover import Outgoing, release_abandoned
from dinotty_platform.shells import pagers, staging
from dinotty_platform.shells.base import Injector, Run, ShellState
from dinotty_platform.shells.state_pipe import StatePipe

# Ctrl+Alt+Shift with F12 and F11, which the scripts bind. They are real keys because fish 4, which
# decodes its input, drops sequences that it does not know.
RUN_KEY = b"\x1b[24;8~"
RESUME_KEY = b"\x1b[23;8~"
# Ctrl+^, which does nothing of its own. It uses up an Escape or a vi operator that a person
# has left waiting, which would otherwise take the start of the run key.
IDLE_KEY = b"\x1e"

# A longer typed command is not named in its mark. At 12 encoded bytes a character, this fits in the
# 64 KiB that the terminal allows an escape sequence.
MAX_TYPED_CHARACTERS = 5000

# Finds text with nothing but comments, after which zsh and fish would keep the last status.
BLANK = re.compile(r"\A(?:\s|#.*+)*+\Z")

# On macOS, and in Git Bash, the profile is what sets up PATH, so terminals start login shells.
LOGIN_SHELLS = sys.platform in ("darwin", "win32")

# Unlike `stty sane`, these leave alone what people set on purpose, such as `-ixon` and their keys.
_SANE_MODES = "isig icanon iexten echo icrnl opost"
_ENV_LOST = "the run's env was lost when the daemon restarted, so the command did not run"

# Values for the scripts' global variables. A flag that is set becomes "yes", and otherwise "".
Settings = Mapping[str, str | bool]


class _Saved(msgspec.Struct):
    line_set_aside: bool = False


class KeyboundInjector(Injector):
    """Stages a run as assignments in the shell's own syntax, for its script to source.

    Variables never go to disk. A run's `env` and the shell's own state travel through pipes.
    """

    # A regular expression for the variables that a new shell sets for itself.
    own_variables: ClassVar[str]

    def __init__(self, program: str, folder: Path, secret: str) -> None:
        super().__init__(program, folder, secret)
        self._run_file = staging.StagedFile(folder / "run")
        self._state_pipe = StatePipe(folder)
        self._env_pipe: Outgoing | None = None
        self._inherited_pipe: Outgoing | None = None
        self._line_set_aside = False
        self._last_number: int | None = None

    @abstractmethod
    def assignment(self, name: str, value: str) -> str:
        """A line that sets a global variable to exactly this value."""

    @abstractmethod
    def describe(self, text: str) -> Settings:
        """What else the script is told of a run's text."""

    def restoring_code(self, state: bytes) -> bytes:
        """The commands that give a new shell the state that the old one has sent."""
        return state

    def install(self, name: str, *scripts: str, **settings: str | bool) -> Path:
        """Join scripts into the file that the shell reads first, headed by what they must know."""
        if self.inherited and self.inherited.code:
            self._inherited_pipe = Outgoing(self.folder, self.inherited.code + b"\0")
        header = {
            "secret": self.secret,
            "folder": self.folder.as_posix(),
            "max_typed": str(MAX_TYPED_CHARACTERS),
            "sane_modes": _SANE_MODES,
            "env_lost": _ENV_LOST,
            "own_variables": self.own_variables,
            "inherited_pipe": self._inherited_pipe.path if self._inherited_pipe else "",
            **settings,
        }
        installed = staging.StagedFile(self.folder / name)
        installed.write(self._assignments(header) + "\n".join(map(staging.script, scripts)))
        return installed.path

    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        staging.refuse_nul(run)
        staging.refuse_odd_names(run)
        if not self._state_pipe.is_open():
            make_private_folder(self.folder)  # Cleaners of temporary files may have deleted it.
            self._state_pipe.open()
        self._close_env_pipe()
        if run.env:
            pairs = "".join(f"{name}={value}\0" for name, value in run.env.items())
            self._env_pipe = Outgoing(self.folder, f"{pairs}\0".encode(errors="surrogateescape"))
        text, redirect = staging.source_text(run.command), run.redirect
        settings: Settings = {
            "text": text,
            "shown": staging.display_text(text),
            "entry": staging.history_text(text),
            "leaves": staging.is_plain_exit(text),
            **self.describe(text),
            "cwd": run.cwd or "",
            "env_pipe": self._env_pipe.path if self._env_pipe else "",
            "stdin": redirect.stdin if redirect else "",
            "stdout": redirect.stdout if redirect else "",
            "stderr": redirect.stderr if redirect else "",
            "pagers": "".join(f"{name} " for name in pagers.silenced(run)),
            "state_pipe": self._state_pipe.path,
            "is_raw": run.resets_terminal,
            # The shell sends its state after each run. Typed commands take numbers too.
            "wants_state": self._last_number != run.number - 1,
            # Last, so that a file that is read while half written names no run.
            "staged": str(run.number),
        }
        self._run_file.write(self._assignments(settings))
        self._last_number = run.number
        return self.run_keys(line_is_clear=line_is_clear)

    def run_keys(self, *, line_is_clear: bool) -> bytes:
        if line_is_clear:
            return RUN_KEY
        self._line_set_aside = True
        return IDLE_KEY + RUN_KEY

    def withdraw(self) -> None:
        self._run_file.remove()
        self._last_number = None

    def forget_staged(self) -> None:
        self._run_file.blank()

    def _close_env_pipe(self) -> None:
        if self._env_pipe:
            self._env_pipe.close()
            self._env_pipe = None

    def final_state(self) -> ShellState | None:
        state = self._state_pipe.finish()
        return None if state is None else ShellState(code=self.restoring_code(state))

    def resume(self) -> bytes:
        self._close_env_pipe()
        self._close_inherited_pipe()
        keys = RESUME_KEY if self._line_set_aside else b""
        self._line_set_aside = False
        return keys

    def save(self) -> dict[str, Any]:
        return msgspec.structs.asdict(_Saved(self._line_set_aside))

    def load(self, saved: dict[str, Any]) -> None:
        self._line_set_aside = msgspec.convert(saved, _Saved).line_set_aside
        with suppress(OSError):  # The next run tries again, and reports the cause.
            self._state_pipe.open()
            release_abandoned(self.folder)

    def close(self) -> None:
        self._close_env_pipe()
        self._close_inherited_pipe()
        self._state_pipe.finish()  # A closed pane must not keep its variables in memory.

    def _close_inherited_pipe(self) -> None:
        if self._inherited_pipe:
            self._inherited_pipe.close()
            self._inherited_pipe = self.inherited = None

    def _assignments(self, settings: Settings) -> str:
        return "".join(
            self.assignment(f"__dinotty_{key}", "yes" if value is True else value or "")
            for key, value in settings.items()
        )
