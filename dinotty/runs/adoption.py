"""Rebuilds a pane around a PTY that an earlier daemon left with the holder."""

import logging
from collections.abc import Callable
from functools import partial

import msgspec

from dinotty.history.blocks import PERSON, Block
from dinotty.history.output import Output
from dinotty.history.saved_blocks import Transcripts
from dinotty.history.segments import Cursor
from dinotty.masking import StreamMask
from dinotty.pane.machine.events import ProgramStarted, RunStaged
from dinotty.pane.pane import OpenTerminal, Pane
from dinotty.pane.runner import Runner
from dinotty.pane.saved_pane import (
    Checkpoint,
    CommandInProgress,
    Snapshot,
    decode_checkpoint,
    decode_snapshot,
)
from dinotty.pane.saved_state import load_state
from dinotty.protocol.tabs import DEFAULT_COLS, DEFAULT_ROWS
from dinotty.runs.runners.repl import ReplRunner
from dinotty.runs.runners.typed import TypedRunner
from dinotty.terminal import Notice, Terminal, Transcript
from dinotty_platform.holder.held import Leftovers

# Makes the pane, with its PTY and its own runner, around a terminal.
NewPane = Callable[[OpenTerminal], Pane]

_log = logging.getLogger(__name__)


def snapshot(pane: Pane) -> bytes:
    """Of a pane whose terminal has caught up, and whose PTY delivers no more."""
    transcripts, terminals = Transcripts(), {}
    for number, (block, runner, _) in pane.recorder.commands.items():
        if isinstance(runner, ReplRunner) and block.output:
            terminals[number], block.output = runner.snapshot(block.output.transcript), None
    history, line = pane.history.save(transcripts), pane.recorder.save_line(transcripts)
    saved = Snapshot(
        checkpoint=pane.checkpoints.current(),
        terminal=pane.terminal.snapshot(transcripts.in_order),
        history=history,
        line=line,
        cover=pane.prompts.save_cover(),
        input_cursor=str(pane.input_cursor),
        runner_terminals=terminals,
    )
    return msgspec.msgpack.encode(saved)


def adopt(new_pane: NewPane, leftovers: Leftovers, saved: bytes | None) -> Pane:
    """From its snapshot, or else from its last checkpoint, or else as a shell without hooks."""
    pane = None
    try:
        if saved is not None:
            pane = _from_snapshot(new_pane, decode_snapshot(saved))
    except ValueError as error:
        _log.warning("A pane's screen and blocks could not be carried over: %s", error)
    is_whole = pane is not None and not leftovers.lost
    if pane is None:
        try:
            pane = _from_checkpoint(new_pane, decode_checkpoint(leftovers.note), leftovers.seen)
        except ValueError as error:
            _log.warning("A pane's state could not be carried over: %s", error)
            pane = new_pane(partial(_redrawn, DEFAULT_COLS, DEFAULT_ROWS, leftovers.seen))
            pane.dispatch(ProgramStarted(pane.pty.pid, None, None, PERSON))
    if not is_whole:
        pane.recorder.mark_lost()
    for command in pane.recorder.commands.values():
        if command.block.state == "running":
            pane.recorder.log.note(command.block, is_adopted=True)
    pane.flow.mask.feed(leftovers.seen)  # It may end in the start of a secret.
    pane.carry_on(leftovers.unseen)
    return pane


def restore_closed(new_pane: NewPane, saved: bytes) -> Pane:
    """A pane that has no PTY any more. Raises ValueError if its snapshot cannot be read."""
    pane = _from_snapshot(new_pane, decode_snapshot(saved))
    pane.is_frozen = True
    return pane


def _from_snapshot(new_pane: NewPane, saved: Snapshot) -> Pane:
    transcripts: list[Transcript] = []

    def open_terminal(notify: Callable[[Notice], None]) -> Terminal:
        terminal, transcripts[:] = Terminal.restore(saved.terminal, notify)
        return terminal

    pane = new_pane(open_terminal)
    _load_state(pane, saved.checkpoint)
    pane.history.load(saved.history, transcripts)
    _log_ended(pane, saved.checkpoint)
    pane.recorder.load_line(saved.line, transcripts)
    pane.prompts.load_cover(saved.cover)
    pane.input_cursor = Cursor.parse(saved.input_cursor) or pane.history.cursor()
    for command in saved.checkpoint.commands:
        block = pane.history.blocks[command.block.id]
        runner = _add_command(pane, command, block)
        if block.captures:  # A forced restart has closed its pipes, with whatever was in them.
            block.captures, block.crashes = {}, block.crashes + 1
            if block.output is not None:
                block.output.transcript.mark_lost()
        if isinstance(runner, ReplRunner):
            block.output = Output(runner.restore(saved.runner_terminals[command.number]))
        elif runner:
            runner.on_adopted(block)
    return pane


def _from_checkpoint(new_pane: NewPane, saved: Checkpoint, seen: bytes) -> Pane:
    """All output before the checkpoint is lost, but for the last of it on the screen."""
    pane = new_pane(partial(_redrawn, saved.cols, saved.rows, seen))
    # No checkpoint may say that the output since is dealt with, until it has been fed.
    pane.flow.is_caught_up = False
    for facts in (*saved.ended, *(command.block for command in saved.commands)):
        facts.crashes += facts.state != "pending"
    _load_state(pane, saved)
    history = pane.history
    history.skip_to(saved.latest_segment)
    for block in map(Block.load, saved.ended):
        if block.state == "finished":
            block.output = Output(pane.terminal.record())
            block.output.transcript.mark_lost()
            block.output.close()
        history.add(block)
        history.retire(block)
    _log_ended(pane, saved)
    own = pane.state.own
    if own.running is None and own.staged is None:
        history.begin_segment(idle=not pane.state.is_unmarked)
    for command in saved.commands:
        block = Block.load(command.block)
        runner = _add_command(pane, command, block)
        if block.state == "running":
            is_own_shell = own.running is not None and own.running.number == command.number
            block.begin(pane.recorder.open_output(command.number, is_own_shell=is_own_shell))
        if runner:
            runner.on_adopted(block)
    # If its keys were not sent after all, it ends as a run does that never begins.
    if staging := saved.staging:
        block = Block.load(staging.block)
        runner = _add_command(pane, staging, block)
        assert runner
        runner.on_adopted(block)
        pane.dispatch(RunStaged(block.command, block.actor, runner.secret, runner.erased))
    pane.input_cursor = history.cursor()
    return pane


def _load_state(pane: Pane, saved: Checkpoint) -> None:
    pane.state, pane.title, pane.exit_code = load_state(saved.state), saved.title, saved.exit_code
    pane.recorder.latest_ended = {facts.id: facts for facts in saved.ended}
    pane.recorder.keys = saved.keys
    if pane.own_runner and saved.own_runner:
        pane.own_runner.load(saved.own_runner)


def _log_ended(pane: Pane, saved: Checkpoint) -> None:
    """Report the ended blocks that history.db may lack. After format 1, that is all of them."""
    is_format_1 = saved.version == 1
    for block in pane.history.blocks.values():
        # Format 1 does not say which of the typed commands the shell kept out of its history.
        block.is_private |= is_format_1 and block.actor == PERSON
        if block.state == "finished" and (is_format_1 or block.id in pane.recorder.latest_ended):
            pane.recorder.log.note(block, is_adopted=True)


def _add_command(pane: Pane, command: CommandInProgress, block: Block) -> Runner | None:
    runner: Runner | None = pane.own_runner
    if command.runner is not None:
        kind = TypedRunner if command.runner_kind == "typed" else ReplRunner
        runner = kind.loaded(pane, command.runner)
    pane.recorder.add(command.number, block, runner)
    return runner


def _redrawn(cols: int, rows: int, output: bytes, notify: Callable[[Notice], None]) -> Terminal:
    """A terminal that has seen this output, whose notices have been acted on already."""
    is_live = False
    terminal = Terminal(cols, rows, lambda notice: notify(notice) if is_live else None)
    terminal.feed(StreamMask(is_terminal=True).feed(output))
    while terminal.busy:
        terminal.work()
    is_live = True
    return terminal
