"""Runs commands at the prompts of programs with no injector: sh, nested shells, ssh and REPLs."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dinotty.errors import DinottyError
from dinotty.terminal import Mark
from dinotty.workspace import prompts
from dinotty.workspace.blocks import Block
from dinotty.workspace.echo import EchoCover
from dinotty.workspace.guest_runs import ReplRun, ShellRun, new_secret
from dinotty.workspace.prompt_finder import Prompt, PromptFinder
from dinotty.workspace.tracker import Phase
from dinotty_platform import inspection
from dinotty_platform.shells import typed
from dinotty_platform.shells.base import SECRET_FIELD, Job

if TYPE_CHECKING:
    from dinotty.workspace.pane import Pane

# A prompt is looked for this many seconds after output, then ever more rarely, and then no more.
_FIRST_LOOK = 0.01
_LAST_LOOK = 3.0
# Seconds of silence after which keys that should have printed a mark are taken to have failed.
_MARK_PATIENCE = 1.0
# What ssh exits with when it loses the connection, whatever was running.
_SSH_FAILURE = 255
_DIALECTS = {dialect.value: dialect for dialect in typed.Dialect}


class Guests:
    """The programs that show a prompt of their own in a pane, each started by the one before."""

    def __init__(self, pane: "Pane") -> None:
        # Whether the prompt is on this machine, so that a job's folder can be checked beforehand.
        self.is_local = True
        # The folder that the innermost shell last reported, which may be on another machine.
        self.cwd: str | None = None
        self._pane = pane
        self._finder = PromptFinder(pane)
        self._runs: list[ShellRun | ReplRun] = []
        self._prompt: Prompt | None = None
        self._host: Block | None = None
        self._cover: EchoCover | None = None
        # The secret of the question put to a shell out of sight, and the answer.
        self._probe: str | None = None
        self._dialect: typed.Dialect | None = None
        # Half-typed text, by the run for which it was erased; under None it is due back.
        self._set_aside: dict[ShellRun | ReplRun | None, str] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._delay = _FIRST_LOOK
        self._sighting: tuple[float, Prompt | None] | None = None

    @property
    def running(self) -> Block | None:
        return self._runs[-1].block if self._runs else None

    @property
    def _in_repl_run(self) -> bool:
        return bool(self._runs) and isinstance(self._runs[-1], ReplRun)

    def has_taken_over(self, block: Block) -> bool:
        """Whether the block's command has come to a prompt of its own, as ssh or python does."""
        return block is self._host

    def at_prompt(self) -> Prompt | None:
        """The prompt at which a run could be typed now."""
        prompt = self._find()
        return prompt if prompt and not self._ends_command(prompt) else None

    def shows_prompt(self) -> bool:
        """Whether keys typed now go to a prompt for commands, however lately it was drawn."""
        return (
            not self._in_repl_run
            and self._finder.find(patient=False, in_job=bool(self._runs)) is not None
        )

    def is_idle(self) -> bool:
        """Whether the prompt that shows is no running command's request for input."""
        if self._runs and isinstance(run := self._runs[-1], ReplRun):
            return bool(run.prompt_in(self._pane.terminal.cursor_line()))
        prompt = self._find()
        return prompt is not None and (self._pane.running is None or self._ends_command(prompt))

    def starter(self) -> "Guests | None":
        """What can start a job. A shell out of sight is first asked which language it speaks."""
        prompt = self.at_prompt()
        if prompt and not prompt.repl and not prompt.dialect:
            prompt = self._identified(prompt)
        if prompt is None:
            return None
        self._prompt, self.is_local = prompt, prompt.is_local
        return self

    def start(self, job: Job, block: Block) -> None:
        """Type the job at the prompt that `starter` has just found."""
        pane, prompt = self._pane, self._prompt
        assert prompt
        draft = self._shown_draft()
        run: ShellRun | ReplRun
        if prompt.repl:
            run = ReplRun(job, block, prompt, pane)
            self._enter((typed.CLEAR_LINE if self._finder.draft.text else b"") + run.first_keys())
        else:
            run = ShellRun(job, block, prompt, draft)
            pane.write(run.keys)
            pane.history.note_input(run.shown)
            self._cover = run.cover
        self._finder.on_job_start(job.command)
        self._set_aside[run] = self._set_aside.pop(None, "") + draft
        self._probe = self._dialect = None
        self._runs.append(run)
        pane.history.add(block)
        self._look_soon()

    def on_input(self, keys: bytes) -> None:
        """Keys from outside, before the program has them."""
        if self._pane.tracker.phase not in (Phase.RUNNING, Phase.UNMARKED):
            return
        if self._finder.on_input(keys):
            self._probe = self._dialect = self.cwd = None
        if b"\x03" in keys and self._runs:
            run = self._runs[-1]
            if isinstance(run, ReplRun):
                run.abandon()
            else:
                run.interrupted = True

    def on_output(self, data: bytes) -> bytes:
        """What the terminal is to be given."""
        # A prompt does not end with a line end, and most other output does.
        if not data.endswith(b"\n"):
            self._look_soon()
        if self._cover:
            data = self._cover.filter(data)
        self._finder.on_output(data)
        if self._runs and isinstance(run := self._runs[-1], ReplRun):
            run.on_output(data)
        return data

    def on_mark(self, mark: Mark) -> None:
        """A mark that is not the pane's own shell's."""
        secret = mark.fields.get(SECRET_FIELD)
        if secret and secret == self._probe:
            self._dialect = _DIALECTS.get(mark.fields.get(typed.PROBE_FIELD, ""))
            self._finder.on_job_end()
        for depth, run in enumerate(self._runs):
            if not isinstance(run, ShellRun) or run.secret != secret:
                continue
            if mark.kind == "C" and run.block.state == "pending":
                run.block.output, run.block.state = self._pane.terminal.record(), "running"
            elif mark.kind == "D":
                self._end_from(depth + 1, mark.status, run.block)
                self.cwd, self.is_local = mark.fields.get("cwd"), run.prompt.is_local
                self._dialect = run.prompt.dialect
                self._finder.on_job_end()
                self._end(mark.status)

    def on_exit(self, exit_code: int | None) -> None:
        """The pane's program, or its own shell's command, has ended with this status."""
        self._end_from(0, exit_code, self._pane.tracker.running)
        self._finder.forget()
        self._set_aside.clear()
        self._probe = self._dialect = self._cover = self._host = self.cwd = None

    def _find(self) -> Prompt | None:
        if self._pane.tracker.phase not in (Phase.RUNNING, Phase.UNMARKED) or self._in_repl_run:
            return None
        if self._cover and not self._cover.lifted:
            return None
        run = self._runs[-1] if self._runs else None
        return self._finder.find(in_job=isinstance(run, ShellRun) and not run.interrupted)

    def _ends_command(self, prompt: Prompt) -> bool:
        """Whether the prompt comes after the running command, and is not that command's own."""
        block = self._pane.running
        if block is None or block is self._host:
            return False
        if block.state == "pending" or prompts.leaves(block.command):
            return True
        if not prompt.is_local:
            run = self._runs[-1] if self._runs else None
            return isinstance(run, ShellRun) and run.interrupted and prompt.text == run.prompt.text
        return prompt.pid == (self._runs[-1].prompt.pid if self._runs else self._pane.pty.pid)

    def _identified(self, prompt: Prompt) -> Prompt | None:
        if self._dialect:
            return replace(prompt, dialect=self._dialect)
        if self._probe:
            return replace(prompt, repl=prompts.UNKNOWN_REPL)
        self._probe = new_secret()
        self._set_aside[None] = self._set_aside.get(None, "") + self._shown_draft()
        self._pane.write(typed.CLEAR_LINE + typed.probe_keys(self._probe))
        self._cover = EchoCover(f"\x1b]133;A;{typed.PROBE_FIELD}=".encode(), b"\r\x1b[K")
        self._finder.on_job_start("")
        self._look_soon()
        return None

    def _shown_draft(self) -> str:
        """Keys that are not on the cursor's line were taken by some other program."""
        text = self._finder.draft.text
        return text if text and text in self._pane.terminal.cursor_line() else ""

    def _enter(self, keys: bytes) -> None:
        self._pane.history.note_input(keys.removeprefix(typed.CLEAR_LINE).decode())
        self._pane.write(keys)

    def _end_from(self, depth: int, exit_code: int | None, outer: Block | None) -> None:
        """End the runs whose programs have gone. `exit 3` has the status of what it ended."""
        if outer and prompts.goes_on_after_prompt(outer.command):
            exit_code = None
        while len(self._runs) > depth:
            run = self._runs[-1]
            is_lost = not run.prompt.is_local and exit_code == _SSH_FAILURE
            self._end(exit_code if prompts.may_leave(run.block.command) and not is_lost else None)

    def _end(self, exit_code: int | None) -> None:
        run = self._runs.pop()
        block = run.block
        self._set_aside[None] = self._set_aside.pop(run)
        if block.output is not None:
            block.output.close()
        block.end(exit_code, "superseded" if block.state == "pending" else "finished")
        self._pane.retire(block)

    def _look_soon(self) -> None:
        if self._timer is None or self._delay > _FIRST_LOOK:
            self._look_after(_FIRST_LOOK)

    def _look_after(self, delay: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._delay, self._timer = delay, asyncio.get_running_loop().call_later(delay, self._look)

    def _look(self) -> None:
        pane, self._timer = self._pane, None
        if pane.tracker.phase not in (Phase.RUNNING, Phase.UNMARKED):
            return
        silence = time.monotonic() - max(pane.last_output, pane.last_input)
        if silence < _LAST_LOOK:
            self._look_after(max(silence / 2, _FIRST_LOOK))
        if silence >= _MARK_PATIENCE and self._cover and (held := self._cover.lift()):
            pane.on_output(held)
        elif silence >= _FIRST_LOOK / 2:
            # If the program has exited, its runs are about to end.
            with suppress(DinottyError):
                if self._runs and isinstance(run := self._runs[-1], ReplRun):
                    self._continue(run)
                else:
                    self._act_on(self._find())

    def _continue(self, run: ReplRun) -> None:
        line = self._finder.repl_line(run.prompt)
        keys = None if line is None else run.keys_after(line)
        if keys:
            self._enter(keys)
            self._finder.on_command(run.block.command)
        elif keys is not None:
            self._end(None)

    def _act_on(self, prompt: Prompt | None) -> None:
        pane, block = self._pane, self._pane.running
        # At the first sight of a prompt, the mark that ends the command may be on its way.
        sighting, self._sighting = self._sighting, (pane.last_output, prompt)
        if prompt is None:
            return
        if block is None or not self._ends_command(prompt):
            if sighting == self._sighting or block is None:
                self._host = block
            if text := self._set_aside.pop(None, ""):
                self._finder.draft.add(text.encode())
                pane.write(text.encode())
        elif sighting == self._sighting and (
            inspection.EXACT or not prompt.is_local or prompts.leaves(block.command)
        ):
            block.method, self.cwd = "prompt_detection", None
            if self._runs:
                self._end(None)
            else:
                pane.lose_shell()
        pane.announce()
