"""Runs in a pane's own shell, whose hooks take each run from a file."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from dinotty.errors import Busy, DinottyError
from dinotty.history.blocks import Block
from dinotty.history.output import START
from dinotty.pane.pane import Pane
from dinotty.pane.runner import Abilities, OwnRunner
from dinotty_platform.files import remove_folder
from dinotty_platform.pipes import Deliver, Pipes, local_pipes, release_local_pipes
from dinotty_platform.shells.base import Injector, NoticeFinder, Run, ShellState
from dinotty_platform.shells.job_notes import JobWatch

# A shell keeps its hooks through an upgrade. Raise this when those could not take a run any more.
HOOKS_VERSION = 2


class _Saved(msgspec.Struct):
    # The first version was saved without a field of this name.
    hooks_version: int = 1
    jobs_before: str | None = None
    job_watch: JobWatch = msgspec.field(default_factory=JobWatch)
    injector: dict[str, Any] = {}


class HookedRunner(OwnRunner):
    abilities = Abilities(scope=True, local=True, pipes=True)

    def __init__(self, pane: Pane, injector: Injector) -> None:
        self.secret = injector.secret
        self.injector = injector
        self._pane = pane
        self._hooks_version = HOOKS_VERSION
        self._is_staged = False
        # What the latest C mark said of the background jobs. None for a typed command.
        self._jobs_before: str | None = None
        self._job_watch = JobWatch()

    def start(self, run: Run, block: Block) -> None:
        if self._hooks_version != HOOKS_VERSION:
            raise Busy(
                "this pane needs a new shell, as its hooks are those of another version of "
                "Dinotty: open a new pane; the command did not run"
            )
        line_is_clear = self._pane.state.keyboard.line_is_clear
        if self._pane.tty.inspector.is_raw():
            run = replace(run, resets_terminal=True)
        try:
            keys = self.injector.stage(run, line_is_clear=line_is_clear)
        except OSError as error:
            with suppress(OSError):  # The part that was written takes up the last of a full disk.
                self.injector.withdraw()
            raise DinottyError(f"the command could not be staged: {error}") from None
        self._is_staged = True
        self._pane.write(keys)

    def make_pipes(self, deliver: Deliver, *, has_input: bool) -> Pipes:
        return local_pipes(deliver, self.injector.folder, self._pane.pty, has_input=has_input)

    def save(self) -> dict[str, Any]:
        saved = _Saved(
            self._hooks_version, self._jobs_before, self._job_watch, self.injector.save()
        )
        return msgspec.structs.asdict(saved)

    def load(self, saved: dict[str, Any]) -> None:
        known = msgspec.convert(saved, _Saved)
        self._hooks_version, self._jobs_before = known.hooks_version, known.jobs_before
        self._job_watch = known.job_watch
        self.injector.load(known.injector)

    def on_adopted(self, block: Block) -> None:
        release_local_pipes(self.injector.folder)
        if block.output is None:
            self._is_staged = True
        elif self._jobs_before is not None:
            block.output.hide(self.injector.job_notices(block.command, self._jobs_before, None))

    def job_notices(self, block: Block, jobs: str | None) -> NoticeFinder | None:
        table = (jobs or "").partition("/")[0]
        if not block.ended:
            self._jobs_before = table if self._is_staged else None
        else:
            self._note_jobs(block, jobs or "")
        before = self._jobs_before
        if before is None or (block.ended and table == before):
            return None
        return self.injector.job_notices(block.command, before, table if block.ended else None)

    def _note_jobs(self, block: Block, jobs: str) -> None:
        run = None if self._jobs_before is None else block.command
        output = None if block.captures else block.output
        has_output = output is not None and output.end() != START
        block.job_notes = self._job_watch.update(jobs, run, has_output=has_output)

    def on_begin(self, block: Block) -> None:
        if self._is_staged:
            self._is_staged = False
            self.injector.forget_staged()

    def on_end(self, block: Block) -> None:
        if block.output is None and self._is_staged:
            self._is_staged = False
            self.injector.withdraw()

    def restore_line(self) -> None:
        self._send(self.injector.resume())

    def wake(self) -> None:
        self._send(self.injector.wake(self._pane.terminal.cursor()))

    def final_state(self) -> ShellState | None:
        return self.injector.final_state()

    def close(self) -> None:
        self.injector.close()
        remove_folder(self.injector.folder)

    def _send(self, keys: bytes) -> None:
        if keys:
            with suppress(DinottyError):
                self._pane.write(keys)
