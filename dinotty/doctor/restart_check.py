"""Restarts the trial daemon while each shell that works has a command running."""

import time
from collections.abc import Sequence
from contextlib import suppress

from dinotty.client import Client
from dinotty.doctor.report import REPORT_IT, Finding
from dinotty.doctor.shell_trial import Fault, ShellTrial
from dinotty.doctor.trial import Trial
from dinotty.errors import DinottyError, Unreachable
from dinotty_platform.shells import shell_type

# Seconds between two looks for the new daemon.
_INTERVAL = 0.05


def check_restart(trial: Trial, shells: Sequence[ShellTrial]) -> Finding:
    """Call it when no other check uses the daemon."""
    try:
        with Client(trial.address) as client:
            for shell in shells:
                shell.pane = client.pane(shell.pane.id)
            blocks = [shell.ask() for shell in shells]
            _restart(client, trial.deadline)
            for shell, block in zip(shells, blocks, strict=True):
                shell.answer(block)
                shell.run(shell.commands.print_two_lines)
    except (Fault, DinottyError) as error:
        cause = f"A shell {error}" if isinstance(error, Fault) else f"A call fails ({error})"
        cure = f"Let your commands end before you restart or upgrade. {REPORT_IT}"
        return Finding("restart", "warning", f"{cause} when the daemon restarts.", cure)
    names = ", ".join(sorted(shell_type(shell.program) for shell in shells))
    kept = f" A running command carries on in {names}." if shells else ""
    return Finding("restart", "ok", f"A new daemon takes over.{kept}")


def _restart(client: Client, deadline: float) -> None:
    earlier = client.call("daemon.status")["startedAt"]
    client.call("daemon.restart")
    while time.monotonic() < deadline:
        with suppress(DinottyError):  # The old daemon refuses calls while it hands over.
            if client.call("daemon.status")["startedAt"] != earlier:
                return
        time.sleep(_INTERVAL)
    raise Unreachable("no new daemon answers")
