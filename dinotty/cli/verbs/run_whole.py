"""`run` with an option that needs the whole outcome before anything is printed."""

from __future__ import annotations

import os
import time

from dinotty.cli import output
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation, read_standard_input
from dinotty.cli.outcomes import print_outcome, status_of
from dinotty.cli.statuses import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def whole_request(cli: Invocation, deadline: Deadline) -> dict[str, Any]:
    """The fields of `pane.run` that `pane.stream` lacks."""
    request = _wishes(cli)
    if cli["--interrupt-on-timeout"]:
        if not deadline.fits_one_call:
            raise UsageError("--interrupt-on-timeout needs a --timeout of less than an hour")
        request["interruptOnTimeout"] = True
    if cli["--pipes"]:
        request["stdin"] = "" if cli["CMD"] == ["-"] or os.isatty(0) else read_standard_input()
    return request


def waiting_on(cli: Invocation, outcome: dict[str, Any], deadline: Deadline) -> dict[str, Any]:
    """The request of `block.wait`, for a run that has outlasted the longest call."""
    return _wishes(cli) | {"block": outcome["block"], "timeout": deadline.next_call}


def _wishes(cli: Invocation) -> dict[str, Any]:
    return {
        "maxOutput": cli["--max-output"],
        "returnOnInput": cli["--return-on-input"],
        "until": cli["--until"],
    }


def run_whole(cli: Invocation, request: dict[str, Any], deadline: Deadline) -> int:
    request |= whole_request(cli, deadline)
    asked_at = time.monotonic()
    try:
        outcome = cli.call("pane.run", **request, timeout=deadline.next_call)
        while outcome["method"] == "timeout" and not deadline.passed:
            outcome = cli.call("block.wait", **waiting_on(cli, outcome, deadline))
    except KeyboardInterrupt:
        _interrupt_if_begun(cli, request["command"], asked_at)
        raise
    if not cli.printed_json(outcome):
        print_outcome(outcome)
    if cli["--until"] and outcome["method"] == "shell_integration":
        output.note("The command ended, and nothing matched --until.")
    return status_of(outcome)


def _interrupt_if_begun(cli: Invocation, command: str, asked_at: float) -> None:
    """The run may still have been queued behind another's, which must be left alone."""
    for block in cli.call("block.list", pane=cli.pane, limit=1)["blocks"]:
        is_newer = block["durationMs"] <= (time.monotonic() - asked_at) * 1000 + 1
        if is_newer and block["command"] == command:
            cli.call("block.interrupt", block=block["id"])
