"""Runs commands at the prompt of a program with no injector: sh, a nested shell, ssh, a REPL."""

import secrets
from typing import TYPE_CHECKING

from dinotty.terminal import Mark
from dinotty.workspace.blocks import Block
from dinotty_platform.shells import typed
from dinotty_platform.shells.base import SECRET_FIELD, Job

if TYPE_CHECKING:
    from dinotty.workspace.pane import Pane


class Guests:
    # Whether the prompt is on this machine, so that a job's folder can be checked beforehand.
    is_local = True

    def __init__(self, pane: "Pane") -> None:
        self.running: Block | None = None
        self._pane = pane
        self._secret = ""

    def at_prompt(self) -> "Guests | None":
        """What can start a job, if such a program is at its prompt."""
        if self.running or self._pane.integration:
            return None
        wanted = self._pane.input_watch.wanted()
        return self if wanted and wanted.prompt.endswith(("$ ", "# ")) else None

    def start(self, job: Job, block: Block) -> None:
        self._secret = secrets.token_hex(8)
        self._pane.write(typed.keys_for(job, self._secret))
        self._pane.history.add(block)
        self.running = block

    def on_mark(self, mark: Mark) -> None:
        """A mark that is not the pane's own shell's."""
        if self.running is None or mark.fields.get(SECRET_FIELD) != self._secret:
            return
        if mark.kind == "C":
            self.running.output = self._pane.terminal.record()
            self.running.state = "running"
        elif mark.kind == "D":
            self.on_exit(mark.status)

    def on_exit(self, exit_code: int | None) -> None:
        """The program that showed the prompt has ended, with this status."""
        block, self.running = self.running, None
        if block:
            if block.output is not None:
                block.output.close()
            block.end(exit_code)
            self._pane.retire(block)
