"""One shell in a pane of the trial daemon, as the probes drive it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dinotty.client import Pane
from dinotty.doctor.report import Status
from dinotty.doctor.trial import Trial
from dinotty.protocol.runs import Outcome
from dinotty_platform.shells.probes import Probes


class Fault(Exception):
    """A probe failed. The message completes a sentence that begins with the shell's name."""


class NotApplicable(Exception):
    """This shell does not have the feature, so the report leaves the probe out."""


@dataclass
class ShellTrial:
    trial: Trial
    program: str
    commands: Probes
    pane: Pane
    # The folder that the shell is in, for a probe's files.
    cwd: Path
    version: str = ""
    exits_at_start: bool = False
    # The program that its start-up files put in its place.
    successor: str | None = None

    def run(self, command: str, **fields: Any) -> Outcome:
        outcome = self.pane.run(command, timeout=self.trial.timeout(), **fields)
        if outcome.method == "timeout":
            raise Fault("does not report the end of a command")
        return outcome

    def finish(self, block: str) -> Outcome:
        return self.pane.wait_for_block(block_id=block, timeout=self.trial.timeout())

    def ask(self) -> str:
        """Leave a command waiting for a line of input, and return its block."""
        asked = self.pane.run(self.commands.ask, return_on_input=True, timeout=self.trial.timeout())
        if asked.method != "waiting_input":
            raise Fault("asks a question without being seen to wait for the answer")
        return asked.block_id

    def answer(self, block: str) -> None:
        self.pane.type("Ada", keys=["Enter"])
        if not self.finish(block).stdout.endswith("got Ada\n"):
            raise Fault("does not get the answer to its question")


class Probe(NamedTuple):
    name: str
    # Raises Fault or NotApplicable.
    attempt: Callable[[ShellTrial], None]
    on_fault: Status = "failed"
