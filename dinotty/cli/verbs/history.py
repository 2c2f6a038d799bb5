"""`dinotty history`, which finds commands across panes, and `dinotty history forget`."""

from __future__ import annotations

from dinotty.cli import output
from dinotty.cli.invocation import Invocation
from dinotty.cli.statuses import UsageError
from dinotty.cli.verbs.reading import summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILTERS = ("text", "failed", "token", "pane", "since", "until")


def history(cli: Invocation) -> None:
    filters = {name: cli[f"--{name}"] for name in (*_FILTERS, "running", "output", "before")}
    reply = cli.call("history.list", limit=cli["--limit"], **filters)
    if cli.printed_json(reply):
        return
    blocks = reply["blocks"]
    rows = output.columns([[output.visible(cell) for cell in _row(each)] for each in blocks])
    for row, block in zip(rows, blocks, strict=True):
        matches = (f"    {each['line']}: {each['text']}" for each in block.get("matches", ()))
        output.lines([row, *matches])
    if not blocks:
        output.note("No command matches." if any(filters.values()) else "No command is recorded.")
    if reply["more"]:
        output.note(f"There are older commands: add --before {output.short(blocks[-1]['id'])}")
    # Those from before the commands that are listed say nothing about them.
    oldest = blocks[-1]["startedAt"] if blocks else ""
    for notice in reply["notices"]:
        if notice["time"] >= oldest or notice["kind"] != "crash":
            output.note(notice_line(notice))


def forget(cli: Invocation) -> None:
    filters = {name: cli[f"--{name}"] for name in _FILTERS}
    if not (cli["BLOCK"] or cli["--all"] or any(filters.values())):
        raise UsageError("say which commands to forget: a block, a filter, or --all")
    reply = cli.call("history.forget", block=cli["BLOCK"], all=cli["--all"], **filters)
    if not cli.printed_json(reply):
        count = reply["forgotten"]
        output.lines([f"Forgot {count} command{'' if count == 1 else 's'}."])


def notice_line(notice: dict[str, Any]) -> str:
    return f"{_local_time(notice['time'])}  {notice['message']}"


def _row(block: dict[str, Any]) -> list[str]:
    return [
        output.short(block["id"]) if output.is_terminal() else block["id"],
        _local_time(block["startedAt"]),
        block["actor"],
        block["paneLabel"] or output.short(block["pane"]),
        *summarize(block),
    ]


def _local_time(timestamp: str) -> str:
    from datetime import datetime

    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M:%S}"
