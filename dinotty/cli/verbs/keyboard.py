"""`send` and `interrupt`."""

from dinotty.cli import own_pane
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation, read_standard_input
from dinotty.cli.statuses import UsageError
from dinotty.cli.verbs.waits import wait_for_block


def send(cli: Invocation) -> int | None:
    keys = cli["--key"] + (["Enter"] if cli["--enter"] else [])
    if not (cli["TEXT"] or keys):
        raise UsageError("`dinotty send` needs TEXT, --key or --enter")
    if not cli["--wait"] and (cli["--timeout"] or cli["--return-on-input"]):
        raise UsageError("--timeout and --return-on-input go with --wait")
    text = read_standard_input() if cli["TEXT"] == ["-"] else " ".join(cli["TEXT"])
    if cli["--wait"]:
        own_pane.refuse_to_wait_on_itself(cli)
    typed = cli.call("pane.type", pane=cli.pane, text=text, paste=cli["--paste"], keys=keys)
    if cli["--wait"]:
        deadline = Deadline(cli["--timeout"])
        return wait_for_block(cli, deadline, pane=typed["pane"], since=typed["cursor"])
    cli.printed_json(typed)
    return None


def interrupt(cli: Invocation) -> None:
    cli.printed_json(cli.call("block.interrupt", block=cli["BLOCK"], pane=cli.pane))
