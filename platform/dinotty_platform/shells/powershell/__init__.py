"""Starts PowerShell 7 or Windows PowerShell 5.1 with a module that holds the hooks."""

import re
import sys
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dinotty_platform.files import read_regular
from dinotty_platform.pipes.handover import Incoming, Outgoing
from dinotty_platform.pty.base import Launch
from dinotty_platform.shells import pagers, staging
from dinotty_platform.shells.base import Injector, Run, ShellState


class _Key(NamedTuple):
    """A key that nobody presses: a PowerShell expression for its name, and what sends it."""

    name: str
    sent: str


if sys.platform == "win32":
    # Function keys reach the console alike in every keyboard layout.
    _RUN_KEY = _Key("'Ctrl+Alt+Shift+F12'", "\x1b[24;8~")
    _RESUME_KEY = _Key("'Ctrl+Alt+Shift+F11'", "\x1b[23;8~")
else:
    # .NET asks for the cursor at each prompt, and takes any escape sequence for the answer.
    _RUN_KEY = _Key("([char] 0xF8D0)", "\uf8d0")
    _RESUME_KEY = _Key("([char] 0xF8D1)", "\uf8d1")

_MODULE_PARTS = ("module", "status", "output", "state", "run", "hooks")
_CONSTRAINED = (
    "A policy keeps PowerShell in constrained language mode, where Dinotty cannot load its hooks. "
    "Run commands in a cmd pane."
)
_ASKS_FOR_CURSOR = sys.platform != "win32"
# Without PSReadLine only Enter ends a read. The hooks know such a line by this comment in it.
_PLAIN_TRIGGER = " #dinotty-run#"
# PowerShell takes typographic single quotes for plain ones.
_QUOTES = re.compile("['\u2018-\u201b]")
# An app started from Finder has a bare PATH, which only a login shell fills in.
_LOGIN = ["-Login"] if sys.platform == "darwin" else []


class _Saved(msgspec.Struct):
    editor_holds_text: bool = False


class PowerShell(Injector):
    """The hooks give a run's text to the host in place of a typed line, and the host runs it."""

    def __init__(self, program: str, folder: Path, secret: str) -> None:
        super().__init__(program, folder, secret)
        self._run = staging.StagedFile(folder / "run")
        self._pipes_source = staging.StagedFile(folder / "pipes.cs")
        # The hooks keep these two while there is no PSReadLine.
        self._plain_flag = folder / "plain"
        self._set_aside = folder / "aside"
        self._editor_holds_text = False
        # The latest run's `env`, and the state that the shell had before that run.
        self._env: Outgoing | None = None
        self._state: Incoming | None = None
        self._inherited_state: Outgoing | None = None

    def launch(self, env: Mapping[str, str]) -> Launch:
        hooks = self.folder / "hooks.ps1"
        staging.StagedFile(hooks).write(module_source())
        # Any process can read another's command line, and children inherit the environment.
        staging.StagedFile(self.folder / "secret").write(self.secret)
        # The execution policy governs script files, and not text that is made into a block.
        block = f"[scriptblock]::Create([IO.File]::ReadAllText({_quote(hooks)}))"
        arguments = (
            f"{_quote(self.folder)}, {_RUN_KEY.name}, {_RESUME_KEY.name}, {_quote(_PLAIN_TRIGGER)}"
        )
        if code := self.inherited and self.inherited.code:
            self._inherited_state = Outgoing(self.folder, code)
            arguments += f", {_quote(self._inherited_state.path)}, {len(code)}"
        command = (
            "if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage')"
            f" {{ Write-Warning {_quote(_CONSTRAINED)} }}"
            f" else {{ $null = New-Module Dinotty ({block}) -ArgumentList {arguments} }}"
        )
        return Launch([self.program, *_LOGIN, "-NoLogo", "-NoExit", "-Command", command], env)

    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        staging.refuse_nul(run)
        text = staging.source_text(run.command)
        env = "\0".join(chain(*run.env.items())).encode(errors="replace")
        self.close()
        self._state = Incoming(self.folder, end=f"\0{self.secret}".encode())
        self._env = Outgoing(self.folder, env) if env else None
        fields = [
            str(run.number),
            text,
            staging.display_text(text).replace("\n", "\r\n"),
            staging.history_text(text),
            run.cwd or "",
            "\n".join(run.redirect.paths) if run.redirect else "",
            "yes" if staging.is_plain_exit(text) else "",
            self._state.path,
            self._env.path if self._env else "",
            str(len(env)),
            *chain(*pagers.replacements(run).items()),
        ]
        if run.redirect:
            self._pipes_source.write(staging.script("powershell/pipes.cs"))
        self._run.write("\0".join(fields))
        if self._plain_flag.exists():
            return f"{_PLAIN_TRIGGER}\r".encode()
        self._editor_holds_text |= not line_is_clear
        return _RUN_KEY.sent.encode()

    def wake(self, cursor: tuple[int, int]) -> bytes:
        """The cursor report that .NET waits for, which Ctrl+C has discarded."""
        return b"\x1b[%d;%dR" % (cursor[0] + 1, cursor[1] + 1) if _ASKS_FOR_CURSOR else b""

    def withdraw(self) -> None:
        self.close()
        self._run.remove()

    def forget_staged(self) -> None:
        self._run.remove()

    def final_state(self) -> ShellState | None:
        state = self._state.message() if self._state else None
        self.close()
        return ShellState(code=state) if state else None

    def resume(self) -> bytes:
        self.close()
        if self._editor_holds_text:
            self._editor_holds_text = False
            return _RESUME_KEY.sent.encode()
        try:
            text = read_regular(self._set_aside)
        except OSError:
            return b""
        self._set_aside.unlink(missing_ok=True)
        return text

    def save(self) -> dict[str, Any]:
        return msgspec.structs.asdict(_Saved(self._editor_holds_text))

    def load(self, saved: dict[str, Any]) -> None:
        self._editor_holds_text = msgspec.convert(saved, _Saved).editor_holds_text

    def close(self) -> None:
        for pipe in (self._env, self._state, self._inherited_state):
            if pipe:
                pipe.close()
        self._env = self._state = self._inherited_state = None


def module_source() -> str:
    return "\n".join(staging.script(f"powershell/{part}.ps1") for part in _MODULE_PARTS)


def _quote(text: str | Path) -> str:
    return "'" + _QUOTES.sub(r"\g<0>\g<0>", str(text)) + "'"
