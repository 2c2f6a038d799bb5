"""`run` with an option that needs the whole outcome before anything is printed."""

from __future__ import annotations

import time

from dinotty.cli import output
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation
from dinotty.cli.verbs.waits import status_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run_whole(cli: Invocation, request: dict[str, Any], deadline: Deadline) -> int:
    wishes = {"maxOutput": cli["--max-output"], "returnOnInput": cli["--return-on-input"]}
    asked_at = time.monotonic()
    try:
        outcome = cli.call("pane.run", **request, **wishes, timeout=deadline.next_call)
        while outcome["method"] == "timeout" and not deadline.passed:
            block = outcome["block"]
            outcome = cli.call("block.wait", block=block, **wishes, timeout=deadline.next_call)
    except KeyboardInterrupt:
        _interrupt_if_begun(cli, request["command"], asked_at)
        raise
    if not cli.printed_json(outcome):
        _print(outcome)
    return status_of(outcome)


def _interrupt_if_begun(cli: Invocation, command: str, asked_at: float) -> None:
    """The run may still have been queued behind another's, which must be left alone."""
    for block in cli.call("block.list", pane=cli.pane, limit=1)["blocks"]:
        is_newer = block["durationMs"] <= (time.monotonic() - asked_at) * 1000 + 1
        if is_newer and block["command"] == command:
            cli.call("block.interrupt", block=block["id"])


def _print(outcome: dict[str, Any]) -> None:
    text, gap, block = outcome["stdout"], outcome.get("omitted"), output.short(outcome["block"])
    if gap:
        first, last = gap["fromLine"], gap["toLine"]
        output.write(
            f"{text[: gap['at']]}\n[Lines {first} to {last} are cut. To read them: dinotty block "
            f"read {block} --output --from {first} --lines {last - first + 1}]\n"
        )
    output.write(text[gap["at"] :] if gap else text)
    if outcome["method"] == "timeout":
        output.note(f"The command carries on: dinotty wait {block}")
