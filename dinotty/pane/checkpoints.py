"""Records with a pane's PTY what the next daemon needs after a crash."""

from typing import Protocol

import msgspec

from dinotty.history.blocks import Block
from dinotty.history.segments import History
from dinotty.pane.flow import Flow
from dinotty.pane.machine.state import Phase, State
from dinotty.pane.recorder import Recorder
from dinotty.pane.runner import OwnRunner, Runner
from dinotty.pane.saved_pane import FORMAT_VERSION, Checkpoint, CommandInProgress
from dinotty.pane.saved_state import save_state
from dinotty.terminal import Terminal
from dinotty_platform.holder.held import HeldPty
from dinotty_platform.shells.base import Run

# Characters of a title that are carried over to the next daemon.
_CHECKPOINTED_TITLE = 4096
# Bytes of output that may go without a checkpoint. The holder keeps many times as much.
_MAX_LAG = 2048

_encode = msgspec.msgpack.Encoder().encode


class Checkpointed(Protocol):
    state: State
    title: str
    exit_code: int | None
    is_frozen: bool
    pty: HeldPty
    own_runner: OwnRunner | None
    terminal: Terminal
    flow: Flow
    history: History
    recorder: Recorder


class Checkpoints:
    def __init__(self, pane: Checkpointed) -> None:
        self._pane = pane
        # The state that the last checkpoint recorded. None if something else has changed since.
        self._recorded: State | None = None
        # Bytes of output since then.
        self._lag = 0
        self._starting: tuple[int, Block, Runner] | None = None

    def note_change(self) -> None:
        """Something other than the machine's state is due to be recorded."""
        self._recorded = None

    def note_end(self) -> None:
        """A command has ended. Callers are about to hear so, and must not again after a crash."""
        self._lag = _MAX_LAG

    def note_output(self, size: int) -> None:
        self._lag += size

    def record(self) -> None:
        """Only between batches of output, so that the state and its place in the output agree."""
        pane = self._pane
        if pane.flow.is_caught_up and not pane.is_frozen:
            self._lag = 0
            is_new, self._recorded = self._recorded is not pane.state, pane.state
            pane.pty.checkpoint(_encode(self.current()) if is_new else None)

    def on_caught_up(self) -> None:
        """While the shell takes a run or draws its prompt, its next mark or the timer records.

        After a crash in between, the same output brings the same steps again.
        """
        own = self._pane.state.own
        if not (own.staged or own.phase is Phase.PROMPTING) or self._lag >= _MAX_LAG:
            self.record()

    def start_run(self, run: Run, block: Block, runner: Runner) -> None:
        self._starting = run.number, block, runner
        try:
            runner.start(run, block)
        except BaseException:
            self._pane.pty.checkpoint(_encode(self.current()))
            raise
        finally:
            self._starting = None

    def before_input(self) -> None:
        """No input may be sent again after a crash. A run is recorded before its keys go."""
        if self._starting:
            saved = self.current()
            saved.staging, self._starting = self._saved_command(*self._starting), None
            self._pane.pty.checkpoint(_encode(saved))
            self._lag = 0
        else:
            self._lag = _MAX_LAG

    def current(self) -> Checkpoint:
        pane = self._pane
        commands = pane.recorder.commands.items()
        return Checkpoint(
            FORMAT_VERSION,
            save_state(pane.state),
            pane.terminal.cols,
            pane.terminal.rows,
            pane.title[:_CHECKPOINTED_TITLE],
            pane.exit_code,
            pane.history.latest_segment,
            pane.own_runner.save() if pane.own_runner else None,
            [self._saved_command(number, each.block, each.runner) for number, each in commands],
            list(pane.recorder.latest_ended.values()),
            pane.recorder.keys,
        )

    def _saved_command(self, number: int, block: Block, runner: Runner | None) -> CommandInProgress:
        if runner is None or runner.kind == "own":
            return CommandInProgress(number, block.facts(), "own", None)
        return CommandInProgress(number, block.facts(), runner.kind, runner.save())
