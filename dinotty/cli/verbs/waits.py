"""`wait`: for a command's end, or for a condition."""

from __future__ import annotations

from dinotty.cli import output, own_pane, statuses
from dinotty.cli.deadline import LONGEST_CALL_MS, Deadline
from dinotty.cli.invocation import Invocation
from dinotty.cli.outcomes import asks, status_of
from dinotty.cli.statuses import UsageError
from dinotty.errors import DinottyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONDITIONS = ("--text", "--regex", "--quiet", "--prompt", "--input", "--exit")


def wait(cli: Invocation) -> int:
    conditions = [option for option in _CONDITIONS if cli[option] is not None]
    if cli["--any"]:
        if others := [name for name in (*conditions, "BLOCK", "--since") if cli[name] is not None]:
            raise UsageError(f"--any and {others[0]} exclude each other")
        from dinotty.cli.verbs.wait_any import wait_for_any

        return wait_for_any(cli, Deadline(cli["--timeout"]))
    if len(cli["--pane"]) > 1 or cli["--until"]:
        raise UsageError("--until and more than one --pane go with --any")
    if conditions and cli["BLOCK"] is not None:
        raise UsageError(f"BLOCK and {conditions[0]} exclude each other")
    if cli["--screen"] and not {"--text", "--regex"} & set(conditions):
        raise UsageError("--screen goes with --text or --regex")
    if (cli["--quiet"] or 0) * 1000 >= LONGEST_CALL_MS:
        raise UsageError("--quiet needs less than an hour")
    deadline = Deadline(cli["--timeout"])
    if cli["BLOCK"] is None and set(conditions) <= {"--prompt"}:
        own_pane.refuse_to_wait_on_itself(cli)
    if conditions:
        return _wait_for_condition(cli, deadline)
    return wait_for_block(cli, deadline, block=cli["BLOCK"], pane=cli.pane, since=cli["--since"])


def wait_for_block(cli: Invocation, deadline: Deadline, **which: str | None) -> int:
    request = {**which, "timeout": None, "returnOnInput": bool(cli["--return-on-input"])}
    unread = {} if cli["--json"] else {"maxOutput": 0}
    outcome = cli.connection.call("block.wait", request | unread, timeout=deadline.remaining)
    cli.printed_json(outcome)
    return status_of(outcome)


def _wait_for_condition(cli: Invocation, deadline: Deadline) -> int:
    pane = cli.pane
    while True:
        waited = cli.call(
            "pane.wait",
            pane=pane,
            since=cli["--since"],
            text=cli["--text"],
            regex=cli["--regex"],
            screen=cli["--screen"],
            quiet=cli["--quiet"] and max(round(cli["--quiet"] * 1000), 1),
            prompt=cli["--prompt"],
            input=cli["--input"] or cli["--return-on-input"],
            exit=cli["--exit"],
            timeout=deadline.next_call,
        )
        pane, reason = waited["pane"], waited["reason"]
        if reason != "timeout" or deadline.passed:
            break
    shown = cli.printed_json(waited)
    if not shown:
        _note_what_came_instead(waited)
    match reason:
        case "timeout":
            raise TimeoutError
        case "exit" if cli["--exit"]:
            return statuses.of_command(waited["exitCode"])
        case "exit":
            raise DinottyError("the pane's program exited first")
        case "waiting_input" if not cli["--input"]:
            raise DinottyError(f"the command {asks(waited['input'])}")
        case "waiting_input" if not shown:
            output.lines([f"The command {asks(waited['input'])}"])
        case "match" if not shown:
            output.write(output.visible(waited["line"], keep="\t\n") + "\n")
    return statuses.DONE


def _note_what_came_instead(waited: dict[str, Any]) -> None:
    if waited.get("tail"):
        last = output.visible(waited["tail"].rstrip("\n"), keep="\t\n")
        output.note(f"Nothing matched. The last lines:\n{last}")
    if "tail" in waited and waited["exitCode"] is not None:
        output.note(f"The command ended with status {waited['exitCode']}.")
