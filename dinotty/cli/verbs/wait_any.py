"""`wait --any`: for news of the commands in several panes."""

from dinotty.cli import output
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation
from dinotty.cli.outcomes import print_labelled, status_of, summary
from dinotty.cli.pane_patterns import name_of, named_panes


def wait_for_any(cli: Invocation, deadline: Deadline) -> int:
    panes = [pane["pane"] for pane in named_panes(cli, cli["--pane"])] if cli["--pane"] else None
    own = cli.surrounding("DINOTTY_PANE")
    request = {"paneIds": panes, "besides": own, "until": cli["--until"]}
    while True:
        found = cli.call("workspace.wait", **request, timeout=deadline.next_call)["panes"]
        if found or deadline.passed:
            break
    if not cli.printed_json({"panes": found}):
        listed = [pane for tab in cli.call("tab.list")["tabs"] for pane in tab["panes"]]
        names = {pane["pane"]: name_of(pane) for pane in listed}
        for outcome in found:
            name = names.get(outcome["pane"], output.short(outcome["pane"]))
            print_labelled(outcome, f"{name} | ")
            output.note(f"{name}: {summary(outcome)}")
    if not found:
        raise TimeoutError
    return max(map(status_of, found))
