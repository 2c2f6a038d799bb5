"""Starts cmd with `hooks.cmd`, and types a run's statements as cmd asks for them.

Only a typed line means what it does at cmd's prompt, and one that is typed ahead goes to whichever
program reads the console first. So each statement is typed in answer to a Q mark, between two
calls of the hooks:

    %DINOTTY_RUN% open& STATEMENT& %DINOTTY_RUN% next& echo on
"""

import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import psutil

from dinotty_platform.pipes.handover import Outgoing
from dinotty_platform.pty.base import Launch
from dinotty_platform.shells import staging
from dinotty_platform.shells.base import SECRET_FIELD, Injector, Redirect, Run, ShellState
from dinotty_platform.shells.cmd import syntax
from dinotty_platform.shells.cmd.run_script import RunScript, batch_file

_HOOKS_VARIABLE = "DINOTTY_RUN"
_HOOKS = f"%{_HOOKS_VARIABLE}%"
_INDENT = re.compile(r"(?<=[^^]\n)[ \t]+")
# These leave no prompt to carry the marks. They read no input, so a line can be typed ahead.
_UNMARKS = re.compile(r'@?(echo\s+off\s*|(prompt(?!\S)|set\s+"?prompt=)(?!.*%prompt%)[^&|]*)', re.I)
_HOME, _END, _DELETE = "\x1b[H", "\x1b[F", "\x1b[3~"
_DELETE_TO_START = "\x1b[1;5H"
_SEARCH_HISTORY = "\x1b[19~"


class _Saved(msgspec.Struct):
    ticket: str | None = None
    waiting: list[list[str]] = []
    resume_keys: str = ""


class Cmd(Injector):
    marks_typed_commands: ClassVar[bool] = False

    def __init__(self, program: str, folder: Path, secret: str) -> None:
        super().__init__(program, folder, secret)
        self._hooks = folder / "hooks.cmd"
        self._piped_script = folder / "piped.cmd"
        self._run_script = staging.StagedFile(folder / "run.cmd")
        self._ticket: staging.StagedFile | None = None
        # For each statement that has not begun, the ways of typing it that are left to try.
        self._waiting: deque[list[str]] = deque()
        self._resume_keys = ""
        self._env_pipes: list[Outgoing] = []
        self._state_before_run: ShellState | None = None

    def launch(self, env: Mapping[str, str]) -> Launch:
        self._write_hooks()
        # In a variable the path keeps its quotes, which cmd would strip from its command line.
        env = {**env, _HOOKS_VARIABLE: f'"{self._hooks}"'}
        return Launch([self.program, "/e:on", "/k", f"{_HOOKS} start"], env)

    def _write_hooks(self) -> None:
        values = {"ESC": "\x1b", "TAB": "\t", "SECRET": self.secret, **self._prompt_marks()}
        staging.StagedFile(self._hooks).write(batch_file("hooks.cmd", values))

    def _prompt_marks(self) -> dict[str, str]:
        end, start, typing, asking = (
            _in_prompt(f"133;{mark};{SECRET_FIELD}={self.secret}")
            for mark in ("D", "A", "B", "Q;step=ask")
        )
        return {
            # D goes above the line break that cmd puts before a prompt, which is not output.
            "PROMPT_HEAD": f"{_in_prompt('9;9;$P')}$E[A{end}$E[B{start}",
            "PROMPT_TAIL": typing,
            # On a row of its own, the mark is safe from a redraw of the line being typed.
            "PROMPT_ASKING": asking + "$_",
            "PROMPT_RUNNING": _in_prompt(f"133;Q;{SECRET_FIELD}=none"),
        }

    def note_state(self, pid: int) -> None:
        """Keep the variables of the shell's process, for a new shell if the next run ends it."""
        self._state_before_run = None
        with suppress(psutil.Error, OSError):
            env = psutil.Process(pid).environ()
            for mark in self._prompt_marks().values():
                env["PROMPT"] = env.get("PROMPT", "$P$G").replace(mark, "")
            users = {name: env[name] for name in env if not name.startswith(_HOOKS_VARIABLE)}
            self._state_before_run = ShellState(None, users)

    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        staging.refuse_nul(run)
        staging.refuse_odd_names(run)
        self.close()
        script = RunScript(run, self._offer)
        try:
            statements = list(syntax.statements(staging.source_text(run.command)))
        except syntax.UnfinishedError as error:
            told = f"echo Syntax error: {error}.>{run.redirect.stderr}& " if run.redirect else ""
            self._waiting = deque([[f'{told}{_HOOKS} fail "{error}"']])
        else:
            # Even a run of comments must clear the errorlevel that the last one left.
            statements = statements or list(syntax.statements(syntax.NOTHING))
            if run.redirect and run.redirect.has_input and len(statements) > 1:
                raise ValueError(
                    "cmd can give stdin to one statement only: join the lines with & or in brackets"
                )
            self._waiting = deque(
                self._ways_to_type(statement, run.redirect, is_last=number == len(statements))
                for number, statement in enumerate(statements, 1)
            )
        trigger = f'{_HOOKS} begin {run.number} "{script.alphabet}"'
        self._check(trigger)

        if not self._hooks.exists():  # cmd reads it at every run.
            self._write_hooks()
        self._run_script.write(script.text)
        self._ticket = staging.StagedFile(self.folder / f"ticket-{run.number}")
        self._ticket.write(b"")
        if line_is_clear:
            return f"{trigger}\r".encode()
        # What was half typed becomes a comment, and is fetched back from the history afterwards.
        trigger += "& rem "
        self._resume_keys = (
            trigger + _SEARCH_HISTORY + _HOME + _DELETE * syntax.width(trigger) + _END
        )
        return f"{_HOME}{trigger}\r".encode()

    def proceed(self, step: str | None, *, interrupted: bool) -> bytes:
        if step == "opened":
            if self._waiting:
                self._waiting.popleft()
            return b""
        if interrupted:
            line = f"{_HOOKS} interrupted& echo on"
        elif step is None or not self._waiting:
            line = _closing(is_last=not self._waiting)
        elif ways := self._waiting[0]:
            # cmd asks again, with nothing opened, when it could not parse what was typed.
            line = ways.pop(0)
        else:
            line = f'{_HOOKS} fail "cmd cannot parse the statement"'
        if step is None:
            line = f"{_HOOKS} erase& {line}"
        return (_DELETE_TO_START + line.replace("\n", "\r") + "\r").encode()

    def repair(self, command: str) -> bytes:
        return f"{_HOOKS} start& echo on\r".encode() if _UNMARKS.fullmatch(command) else b""

    def withdraw(self) -> None:
        self.forget_staged()
        self.close()

    def forget_staged(self) -> None:
        if self._ticket:
            self._ticket.remove()

    def final_state(self) -> ShellState | None:
        return self._state_before_run

    def save(self) -> dict[str, Any]:
        ticket = self._ticket.path.name if self._ticket else None
        return msgspec.structs.asdict(_Saved(ticket, list(self._waiting), self._resume_keys))

    def load(self, saved: dict[str, Any]) -> None:
        state = msgspec.convert(saved, _Saved)
        self._ticket = staging.StagedFile(self.folder / state.ticket) if state.ticket else None
        self._waiting, self._resume_keys = deque(state.waiting), state.resume_keys

    def close(self) -> None:
        while self._env_pipes:
            self._env_pipes.pop().close()

    def resume(self) -> bytes:
        self.close()
        self._run_script.remove()
        keys, self._resume_keys = self._resume_keys, ""
        return keys.encode()

    def _offer(self, data: bytes) -> str:
        self._env_pipes.append(Outgoing(self.folder, data))
        return self._env_pipes[-1].path

    def _ways_to_type(
        self, statement: syntax.Statement, redirect: Redirect | None, *, is_last: bool
    ) -> list[str]:
        # A failed redirection sets the errorlevel only if `||` follows. That also turns the 9009
        # of an unknown command into 1, so other statements go without.
        text = _typeable(statement.closed) + (f"|| {_HOOKS} done" if statement.redirects else "")
        if redirect:
            text = self._piped(text, statement, redirect)
        closed = f"{_HOOKS} open& {text}& {_closing(is_last=is_last)}"
        self._check(closed)
        # A variable's value can spoil the closed form, as a `)` in PATH does. Left open, the
        # statement ends at a prompt, which is slower to be sure of.
        return [closed] if redirect else [closed, f"{_HOOKS} open& {_typeable(statement.text)}"]

    def _piped(self, text: str, statement: syntax.Statement, redirect: Redirect) -> str:
        source = redirect.stdin if redirect.has_input else "nul"
        streams = f"<{source} >{redirect.stdout} 2>{redirect.stderr}"
        if statement.closed == statement.grouped or "\n" in text:
            return f"{_typeable(statement.grouped)} {streams}"
        # Brackets cannot hold a `)` from a variable, so a line that needs none goes without.
        staging.StagedFile(self._piped_script).write(batch_file("piped.cmd", {}))
        return f'set DINOTTY_RUN_TEXT={syntax.as_value(text)}& "{self._piped_script}" {streams}'

    def _check(self, typed: str) -> None:
        for line in typed.split("\n"):
            syntax.check_line("the command", line.replace(_HOOKS, f'"{self._hooks}"'))


def _in_prompt(osc: str) -> str:
    """An OSC as PROMPT spells it. With no equals sign, cmd's substitution can remove it again."""
    return "$E]" + osc.replace("=", "$Q") + "$E\\"


def _closing(*, is_last: bool) -> str:
    # With echo off cmd shows no prompt, and so no marks. A batch file cannot turn it on for good.
    return f"{_HOOKS} {'end' if is_last else 'next'}& echo on"


def _typeable(text: str) -> str:
    # A typed tab would complete a file name.
    return _INDENT.sub("", text).replace("\t", "%DINOTTY_RUN_TAB%")
