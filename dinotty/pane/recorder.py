"""Carries out the effects that concern blocks, and records which output belongs to what."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from dinotty.history.blocks import Block
from dinotty.history.output import START, Output
from dinotty.history.saved_blocks import SavedBlock, Transcripts, numbered
from dinotty.history.segments import History
from dinotty.pane.machine.effects import BeginBlock, EndBlock, OpenBlock, Recording
from dinotty.pane.machine.events import Event, MarkSeen
from dinotty.pane.piped import PipedRun
from dinotty.pane.runner import Runner
from dinotty.pane.saved_pane import RunKeys
from dinotty.pane.typed_lines import TypedLines
from dinotty.terminal import Terminal, Transcript
from dinotty_platform.shells.base import PRIVATE_FIELD

# Characters of a prompt, and of the echo of a typed command.
_LINE_LIMIT = 64 * 1024
# A checkpoint has this many ended blocks, whose callers may not have been answered yet. It also has
# those that history.db has yet to take, up to this many characters. A block counts as its command,
# its folder and a fixed amount.
_CHECKPOINTED_BLOCKS = 4
_CHECKPOINTED_SIZE, _BLOCK_SIZE = 24 * 1024, 256


class BlockLog(Protocol):
    """Takes a pane's blocks to history.db."""

    def note(self, block: Block, *, is_adopted: bool = False) -> None:
        """It has begun, has ended, or has been taken over from an earlier daemon."""

    def is_waiting(self, block_id: str) -> bool:
        """Whether the latest that is known of it has yet to be written."""


class OpenCommand(NamedTuple):
    block: Block
    runner: Runner | None
    piped: PipedRun | None


class Recorder:
    # Set before the pane's program starts.
    log: BlockLog

    def __init__(self, terminal: Terminal, history: History) -> None:
        # By the numbers that the state machine gives them.
        self.commands: dict[int, OpenCommand] = {}
        # For checkpoints: by id, oldest first.
        self.latest_ended: dict[str, SavedBlock] = {}
        self.keys = RunKeys()
        self.typed_lines = TypedLines(terminal.cursor_line)
        self._terminal = terminal
        self._history = history
        self._prompt: Transcript | None = None
        self._echo: Transcript | None = None

    def add(
        self, number: int, block: Block, runner: Runner | None, piped: PipedRun | None = None
    ) -> None:
        self.commands[number] = OpenCommand(block, runner, piped)
        self._history.add(block)

    def add_typed(self, effect: OpenBlock, cwd: str | None, runner: Runner | None) -> None:
        """Make the block of a command that is no run."""
        text = effect.text or self._echoed_command()
        line = self.typed_lines.take(text)
        block = Block(text, cwd, line.typist if line else effect.actor)
        # A leading space is how most shells are asked to leave a line out of their history.
        block.is_private = (effect.text or (line.keys if line else "")).startswith(" ")
        self.add(effect.number, block, runner)
        if line and line.on_command:
            line.on_command(block)

    def forget(self, block_ids: Iterable[str]) -> None:
        """These have been removed from history.db. One that runs is kept out of it from now on."""
        for block_id in block_ids:
            self.latest_ended.pop(block_id, None)
            if block := self._history.blocks.get(block_id):
                block.is_private = True
                if block.ended:
                    self._history.forget(block)

    def piped(self, block: Block) -> PipedRun | None:
        """The block's pipes, until it ends."""
        return next((each.piped for each in self.commands.values() if each.block is block), None)

    def begin(self, effect: BeginBlock, cause: Event) -> None:
        block, runner, piped = self.commands[effect.number]
        block.is_private |= isinstance(cause, MarkSeen) and PRIVATE_FIELD in cause.mark.fields
        if effect.is_own_shell:
            block.prompt = self._prompt
            self._close_line()
        output = self.open_output(effect.number, is_own_shell=effect.is_own_shell)
        block.begin(output)
        self._count_key(block)
        self.log.note(block)
        if runner:
            output.hide(runner.job_notices(block, effect.jobs))
            runner.on_begin(block)
        if piped:
            piped.begin()

    def open_output(self, number: int, *, is_own_shell: bool) -> Output:
        block, runner, _ = self.commands[number]
        if is_own_shell:
            return self._history.begin_segment(block)
        return Output((runner and runner.record()) or self._terminal.record())

    def mark_lost(self) -> None:
        """Output of the commands in progress is missing here."""
        for block, _, _ in self.commands.values():
            if block.output is not None:
                block.output.transcript.mark_lost()

    def end(self, effect: EndBlock) -> Block:
        block, runner, piped = self.commands.pop(effect.number)
        if piped:
            piped.end()
        block.method = effect.method or block.method
        block.program_exit_code = effect.program_exit_code
        # With a status, damaged output would be taken for the command's own.
        block.end(None if piped and piped.is_damaged else effect.exit_code, effect.state)
        if block.output is not None:
            block.output.close()
            if runner and effect.jobs is not None:
                block.output.hide(runner.job_notices(block, effect.jobs))
        if runner:
            runner.on_end(block)
        self._history.retire(block)
        if block.state == "finished":
            if block.output is None:  # It has run, though the mark of its beginning was lost.
                self._count_key(block)
            self.log.note(block)
        self._keep_for_checkpoints(block)
        self._terminal.end_program()
        return block

    def record(self, recording: Recording) -> None:
        history = self._history
        if recording is Recording.PROMPT:
            self._prompt = self._prompt or self._terminal.record(_LINE_LIMIT)
            return
        if self._prompt is not None:
            self._prompt.close()
        if recording is Recording.NOTHING:
            # The command has ended, and what is still in its pipes belongs to its segment.
            for block, _, piped in self.commands.values():
                if piped and block.segment >= 0:
                    piped.end()
        history.end_segment()
        match recording:
            case Recording.NOTHING:
                self._close_line()
            case Recording.ECHO:
                self._echo = self._echo or self._terminal.record(_LINE_LIMIT)
            case Recording.BACKGROUND | Recording.UNMARKED:
                history.begin_segment(idle=recording is Recording.BACKGROUND)

    def prompt_line(self) -> str | None:
        """The last line of the prompt at which the pane's own shell waits."""
        text = None if self._prompt is None else self._prompt.read(START, _LINE_LIMIT).text
        return text and text.rpartition("\n")[2]

    def save_line(self, transcripts: Transcripts) -> tuple[int | None, int | None]:
        return transcripts.number(self._prompt), transcripts.number(self._echo)

    def load_line(
        self, numbers: tuple[int | None, int | None], transcripts: Sequence[Transcript]
    ) -> None:
        self._prompt, self._echo = (numbered(transcripts, number) for number in numbers)

    def _echoed_command(self) -> str:
        return "" if self._echo is None else self._echo.read(START, _LINE_LIMIT).text.strip()

    def _count_key(self, block: Block) -> None:
        if block.run_id and self.keys.count is not None:
            self.keys.count += 1

    def _keep_for_checkpoints(self, block: Block) -> None:
        self.latest_ended[block.id] = block.facts()
        size = 0
        for age, facts in enumerate(list(reversed(self.latest_ended.values()))):
            size += len(facts.command) + len(facts.cwd or "") + _BLOCK_SIZE
            is_needed = size <= _CHECKPOINTED_SIZE and self.log.is_waiting(facts.id)
            if age >= _CHECKPOINTED_BLOCKS and not is_needed:
                del self.latest_ended[facts.id]

    def _close_line(self) -> None:
        for transcript in (self._prompt, self._echo):
            if transcript is not None:
                transcript.close()
        self._prompt = self._echo = None
