"""The `requests` verbs."""

from dinotty.cli import output
from dinotty.cli.invocation import Invocation


def list_requests(cli: Invocation) -> None:
    reply = cli.call("request.list")
    if cli.printed_json(reply):
        return
    if not reply["requests"]:
        output.note("No request is waiting.")
    for request in reply["requests"]:
        rows = [("Command", request["shown"])]
        rows += [(detail["label"], detail["text"]) for detail in request["details"]]
        rows += [("--always adds", entry) for entry in request["entries"]]
        output.lines([output.short(request["id"])])
        # Each line of a text is indented, so that it cannot pass for a detail or another request.
        output.lines(
            f"  {'' if number else label:<15}{line}"
            for label, text in rows
            for number, line in enumerate(text.split("\n"))
        )


def allow(cli: Invocation) -> None:
    entries = cli["--entry"] or None
    always = cli["--always"] or bool(entries)
    answer = {"allow": True, "always": always, "entries": entries}
    cli.printed_json(cli.call("request.answer", request=cli["ID"], **answer))


def refuse(cli: Invocation) -> None:
    reply = cli.call("request.answer", request=cli["ID"], allow=False, reason=cli["--reason"])
    cli.printed_json(reply)
