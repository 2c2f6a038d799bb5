"""Decides whether a pane's command is waiting for input, and for what kind."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dinotty.workspace.tracker import Phase
from dinotty_platform import inspection
from dinotty_platform.inspection.base import InputKind

if TYPE_CHECKING:
    from dinotty.workspace.pane import Pane

# Seconds between looks, while someone waits: a process that blocks on a read sends no signal.
LOOK_INTERVAL = 0.05
_QUIET = 0.1


@dataclass(frozen=True)
class Wanted:
    """The input that a command waits for, and the signal that shows it."""

    kind: InputKind
    prompt: str
    evidence: str


class InputWatch:
    def __init__(self, pane: "Pane") -> None:
        self._pane = pane

    def wanted(self) -> Wanted | None:
        """None also at the shell's own prompt."""
        pane = self._pane
        if pane.tracker.phase not in (Phase.RUNNING, Phase.UNMARKED):
            return None
        status = pane.terminal.program_status
        if status and status.state == "blocked":
            kind: InputKind = "secret" if status.kind == "auth" else "line"
            return Wanted(kind, status.message or pane.terminal.cursor_line(), "program_status")
        if time.monotonic() - max(pane.last_output, pane.last_input) < _QUIET:
            return None
        reading = inspection.reading(pane.pty)
        if reading is None:
            return None
        return Wanted(reading.kind, pane.terminal.cursor_line(), reading.evidence)

    def asks_for_secret(self) -> bool:
        """Errs towards yes: the answer only keeps text out of the audit log."""
        return inspection.hides_input(self._pane.pty)
