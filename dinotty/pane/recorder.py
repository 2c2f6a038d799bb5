"""Carries out the effects that concern blocks, and records which output belongs to what."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from dinotty.history.blocks import Block
from dinotty.history.output import START, Output
from dinotty.history.saved import SavedBlock, Transcripts, numbered
from dinotty.history.segments import History
from dinotty.pane.machine.effects import BeginBlock, EndBlock, Recording
from dinotty.pane.piped import PipedRun
from dinotty.pane.runner import Runner
from dinotty.terminal import Terminal, Transcript

# Characters of a prompt, and of the echo of a typed command.
_LINE_LIMIT = 64 * 1024
# Ended blocks whose exit codes survive a crash.
_CHECKPOINTED_BLOCKS = 4
_CHECKPOINTED_RUN_IDS = 64


class OpenCommand(NamedTuple):
    block: Block
    runner: Runner | None
    piped: PipedRun | None


class Recorder:
    def __init__(self, terminal: Terminal, history: History) -> None:
        # By the numbers that the state machine gives them.
        self.commands: dict[int, OpenCommand] = {}
        self.latest_ended: deque[SavedBlock] = deque(maxlen=_CHECKPOINTED_BLOCKS)
        self.latest_run_ids: deque[str] = deque(maxlen=_CHECKPOINTED_RUN_IDS)
        self._terminal = terminal
        self._history = history
        self._prompt: Transcript | None = None
        self._echo: Transcript | None = None

    def add(
        self, number: int, block: Block, runner: Runner | None, piped: PipedRun | None = None
    ) -> None:
        self.commands[number] = OpenCommand(block, runner, piped)
        self._history.add(block)

    def piped(self, block: Block) -> PipedRun | None:
        """The block's pipes, until it ends."""
        return next((each.piped for each in self.commands.values() if each.block is block), None)

    def begin(self, effect: BeginBlock) -> None:
        block, runner, piped = self.commands[effect.number]
        if effect.is_own_shell:
            block.prompt = self._prompt
            self._close_line()
        output = self.open_output(effect.number, is_own_shell=effect.is_own_shell)
        block.begin(output)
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
        self.latest_ended.append(block.facts())
        if block.run_id and block.state != "superseded":
            self.latest_run_ids.append(block.run_id)
        self._terminal.end_program()
        return block

    def record(self, recording: Recording) -> None:
        history = self._history
        if recording is Recording.PROMPT:
            self._prompt = self._prompt or self._terminal.record(_LINE_LIMIT)
            return
        if self._prompt is not None:
            self._prompt.close()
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

    def echoed_command(self) -> str:
        return "" if self._echo is None else self._echo.read(START, _LINE_LIMIT).text.strip()

    def save_line(self, transcripts: Transcripts) -> tuple[int | None, int | None]:
        return transcripts.number(self._prompt), transcripts.number(self._echo)

    def load_line(
        self, numbers: tuple[int | None, int | None], transcripts: Sequence[Transcript]
    ) -> None:
        self._prompt, self._echo = (numbered(transcripts, number) for number in numbers)

    def _close_line(self) -> None:
        for transcript in (self._prompt, self._echo):
            if transcript is not None:
                transcript.close()
        self._prompt = self._echo = None
