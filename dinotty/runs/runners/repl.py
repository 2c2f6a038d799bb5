"""Runs in a REPL: each entry is typed when the prompt for it has appeared."""

from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dinotty.detection import repls
from dinotty.detection.prompt_finder import Prompt, ReplLine, Request, repl_line
from dinotty.detection.tty import Sight
from dinotty.history.blocks import Block
from dinotty.pane.machine import routing
from dinotty.pane.machine.events import ReplRunEnded
from dinotty.pane.pane import Pane
from dinotty.pane.runner import Abilities, Runner
from dinotty.runs.runners import repl_input
from dinotty.runs.runners.repl_input import Entry
from dinotty.runs.runners.repl_output import Filter, ReplOutput, Stage
from dinotty.terminal import Terminal, Transcript
from dinotty_platform.shells import staging, typed
from dinotty_platform.shells.base import Run

# Seconds of silence before something is acted on that could also be a pause in the output.
_DOUBT = 0.25
# Characters at the end of an entry that show that all of it has been echoed.
_ECHOED_END = 8
_UNFINISHED = "dinotty: {} asked for more, so the unfinished end of the code was not run"
_LEFT_OPEN = "dinotty: {} asks for more. The code is unfinished, and the next run continues it"
_LOST_TAB = "dinotty: {} cannot be given a tab, so the code from that line on was not run"


class Progress(Struct):
    """How far a run has come. A restart stores it, so add fields with defaults."""

    # The REPL's latest prompt for new code.
    prompt: Prompt
    filter: Filter
    # The entry that was typed last, and those still to type, the next one last.
    entry: Entry = Entry("", b"", b"")
    entries: list[Entry] = []
    # None until the code has proved unfinished. The next one is last.
    closers: list[Entry] | None = None
    # What has been typed since the last prompt for new code, and the prompt that asked for more.
    statement: str = ""
    continuation: str = ""


class ReplRunner(Runner):
    kind = "repl"

    def __init__(self, pane: Pane, prompt: Prompt) -> None:
        self.abilities = Abilities(scope=False, local=prompt.is_local)
        self.erased = prompt.draft
        self._pane = pane
        self._run = Progress(prompt, Filter(prompt.bracketed, _has_separator(pane, prompt)))
        terminal = Terminal(pane.terminal.cols, pane.terminal.rows, lambda notice: None)
        self._output = ReplOutput(terminal, self._run.filter, self._pane.flow.mask)

    def start(self, run: Run, block: Block) -> None:
        entries = repl_input.entries(staging.source_text(run.command), self._run.prompt)
        self._run.entries = entries[::-1]
        block.method = "prompt_detection"
        if self.erased:
            self._pane.write(typed.CLEAR_LINE)
        self._type(self._run.entries.pop())
        self._pane.prompts.on_run_start(None)

    def record(self) -> Transcript:
        return self._output.terminal.record()

    def save(self) -> dict[str, Any]:
        """With nothing left to type: after a crash, what has been typed already is unknown."""
        return {"prompt": self._run.prompt}

    @classmethod
    def loaded(cls, pane: Pane, saved: dict[str, Any]) -> Self:
        runner = cls(pane, msgspec.convert(saved["prompt"], Prompt))
        runner._output.expect(Stage.OUTPUT)
        return runner

    def snapshot(self, transcript: Transcript) -> bytes:
        """All the rest, for a restart."""
        return msgspec.msgpack.encode((self._run, self._output.terminal.snapshot([transcript])))

    def restore(self, snapshot: bytes) -> Transcript:
        progress, saved_terminal = msgspec.msgpack.decode(snapshot)
        # The first format kept the progress in another shape. Such a run goes on as after a crash.
        if "filter" in progress:
            self._run = msgspec.convert(progress, Progress)
        terminal, [transcript] = Terminal.restore(saved_terminal, lambda notice: None)
        self._output = ReplOutput(terminal, self._run.filter, self._pane.flow.mask)
        return transcript

    def on_keys(self, keys: bytes) -> None:
        if b"\x03" in keys:
            self._run.entries.clear()
            self._output.state.stage = Stage.OUTPUT

    def on_output(self, data: bytes) -> bytes:
        self._output.feed(data)
        return data

    def shows_prompt(self) -> bool:
        sight = self._pane.prompts.look()
        if sight is None:
            return False
        # Until the editor has taken the entry, what it shows is no question.
        stage = self._run.filter.stage
        is_typing = stage is Stage.TYPING or (stage is Stage.ECHO and not sight.is_conclusive)
        return is_typing or repls.is_pager(sight.line) or self._request(sight) is not None

    def on_idle(self) -> None:
        sight = self._pane.prompts.look()
        if sight is None:
            if self._pane.tty.silence >= _DOUBT:
                self._output.show_held()
        elif sight.is_conclusive or sight.is_drawn:
            self._on_waiting(sight)

    def _on_waiting(self, sight: Sight) -> None:
        run = self._run
        is_repl_reading = sight.reader.program.pid == run.prompt.pid
        is_stopped = sight.is_conclusive or sight.silence >= _DOUBT
        is_past_echo = is_stopped or run.filter.stage is Stage.OUTPUT
        if run.filter.stage is Stage.TYPING and is_repl_reading:
            self._finish_entry(sight)
        elif is_repl_reading and repls.is_pager(sight.line):
            self._output.end_at_prompt(sight.line)
            self._type(repl_input.entry("c", run.prompt))
        elif found := self._request(sight):
            is_familiar = found.request is Request.CODE or (
                found.request is Request.MORE_CODE and run.entries
            )
            has_new_editor = sight.bracketed and run.filter.stage is Stage.OUTPUT
            if is_familiar or has_new_editor or is_stopped:
                self._on_prompt(found)
        # A shell without marks has the terminal, say after a REPL that a person started.
        elif (shell := routing.prompt_in(self._pane.state, sight)) and not shell.repl:
            if self._pane.prompts.seen_before(shell):
                self._output.end_at_prompt(shell.text)
                self._pane.dispatch(ReplRunEnded(None))
        elif sight.line.strip() and not self._shows_entry(sight) and is_past_echo:
            self._output.show_held()

    def _request(self, sight: Sight) -> ReplLine | None:
        """What the REPL wants after the last entry. None if it is not at a prompt."""
        run, code = self._run, self._pane.state.dialogue.command
        found = repl_line(run.prompt, sight, sight.line, code)
        if found is None or (found.request is Request.UNSAID and not run.entries):
            return None
        # Ctrl+C may empty the editor, and not end it.
        if not (run.filter.stage is Stage.OUTPUT or sight.is_conclusive or run.entry.drops):
            # The editor has not let go of the entry. Either it wants more, or it is slow.
            wants_more = found.request is Request.MORE_CODE and not self._shows_entry(sight)
            return found if wants_more else None
        # Code that changes the prompt says so, or prints something, as a change of database does.
        is_unexplained = not (run.filter.has_printed or repls.sets_prompt(code))
        may_continue = is_unexplained and repl_input.can_drop(run.prompt)
        if found.request is Request.CODE_AT_NEW_PROMPT and may_continue:
            # What Ctrl+C does not change is the main prompt after all.
            return found if run.entry.drops else ReplLine(Request.MORE_CODE, found.prompt)
        return found

    def _shows_entry(self, sight: Sight) -> bool:
        end = self._run.entry.text.rpartition("\n")[2].rpartition("\t")[2][-_ECHOED_END:]
        return bool(end.strip()) and sight.line.endswith(end)

    def _on_prompt(self, found: ReplLine) -> None:
        run, wants_more = self._run, found.request in (Request.MORE_CODE, Request.UNSAID)
        self._output.end_at_prompt(found.prompt)
        if run.entry.drops and run.continuation not in ("", found.prompt) and not wants_more:
            self._output.add_line(_UNFINISHED.format(run.prompt.repl))
        if wants_more:
            run.continuation = found.prompt
            if not run.entries and run.closers is None:
                run.closers = repl_input.closers(run.statement, run.prompt)[::-1]
        else:
            run.prompt = replace(run.prompt, text=found.prompt, draft="")
            run.statement = run.continuation = ""
        if remaining := run.entries or (run.closers if wants_more else None):
            self._type(remaining.pop())
            return
        if wants_more:
            self._output.add_line(_LEFT_OPEN.format(run.prompt.repl))
        self._pane.dispatch(ReplRunEnded(run.prompt))

    def _type(self, entry: Entry) -> None:
        self._run.entry = entry
        self._run.statement += f"{entry.text}\n"
        self._pane.history.note_input(entry.text)
        if entry.first:
            self._output.expect(Stage.TYPING)
            self._pane.write(entry.first)
        else:
            self._enter()

    def _finish_entry(self, sight: Sight) -> None:
        run = self._run
        if not (sight.is_conclusive or self._shows_entry(sight) or sight.silence >= _DOUBT):
            return
        if repl_input.has_lost_a_tab(run.entry, run.filter.held, sight.line):
            self._output.add_line(_LOST_TAB.format(run.prompt.repl))
            run.entry, run.entries = Entry("", b"", typed.CLEAR_LINE, drops=True), []
        self._enter()

    def _enter(self) -> None:
        entry = self._run.entry
        self._output.expect(Stage.ECHO, entry.last_echoed)
        self._pane.write(entry.keys)
        self._pane.prompts.look_again()


def _has_separator(pane: Pane, prompt: Prompt) -> bool:
    """IPython prints an empty line before each prompt, unless it is told not to."""
    row = pane.terminal.cursor()[0]
    return prompt.text.startswith("In [") and row > 0 and not pane.terminal.screen()[row - 1]
