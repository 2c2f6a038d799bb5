"""`send`, `click` and `interrupt`."""

from dinotty.cli import output, own_pane
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation, read_standard_input
from dinotty.cli.outcomes import print_outcome, status_of
from dinotty.cli.statuses import UsageError
from dinotty.cli.verbs.waits import wait_for_block


def send(cli: Invocation) -> int | None:
    keys = cli["--key"] + (["Enter"] if cli["--enter"] else [])
    if not (cli["TEXT"] or keys or cli["--secret"]):
        raise UsageError("`dinotty send` needs TEXT, --key, --enter or --secret")
    text = read_standard_input() if cli["TEXT"] == ["-"] else " ".join(cli["TEXT"])
    return _give(
        cli, "pane.type", text=text, paste=cli["--paste"], keys=keys, secret=cli["--secret"]
    )


def click(cli: Invocation) -> int | None:
    place = {"row": cli["--row"], "col": cli["--col"], "on": cli["TEXT"]}
    return _give(cli, "pane.mouse", **place, button=cli["--button"], count=cli["--count"])


def _give(cli: Invocation, method: str, **request: object) -> int | None:
    waits = cli["--wait"] or cli["--until"]
    if not waits and (cli["--timeout"] or cli["--return-on-input"]):
        raise UsageError("--timeout and --return-on-input go with --wait")
    if waits:
        own_pane.refuse_to_wait_on_itself(cli)
    request |= {"pane": cli.pane, "block": cli["--block"]}
    deadline = Deadline(cli["--timeout"])
    if cli["--return-on-input"] or cli["--until"]:
        outcome = cli.call(
            method, **request, wait=True, until=cli["--until"], timeout=deadline.next_call
        )
        if not cli.printed_json(outcome):
            print_outcome(outcome)
        return status_of(outcome)
    typed = cli.call(method, **request)
    if waits:
        return wait_for_block(cli, deadline, pane=typed["pane"], since=typed["cursor"])
    cli.printed_json(typed)
    return None


def interrupt(cli: Invocation) -> None:
    patience = cli["--timeout"] and Deadline(cli["--timeout"]).next_call
    reply = cli.call("block.interrupt", block=cli["BLOCK"], pane=cli.pane, timeout=patience)
    if cli.printed_json(reply):
        return
    if reply["block"] is None:
        output.note("No command was running.")
    elif not reply["ended"]:
        output.note(f"The command carries on: dinotty wait {output.short(reply['block'])}")
    else:
        status = "" if reply["exitCode"] is None else f" with status {reply['exitCode']}"
        output.note(f"The command has ended{status}.")
