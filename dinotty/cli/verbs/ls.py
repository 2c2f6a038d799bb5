"""`ls`: the tree of windows, tabs and panes."""

from __future__ import annotations

from dinotty.cli import output
from dinotty.cli.invocation import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Characters of a title or a running command: enough to recognise it.
_SHOWN = 60


def list_workspace(cli: Invocation) -> None:
    tree = cli.call("workspace.list", window=cli["--window"])
    if cli.printed_json(tree):
        return
    if not tree["windows"]:
        output.note("There is no pane. Open one with `dinotty new`.")
    lines = []
    for number, window in enumerate(tree["windows"], 1):
        # With --window, the reply does not tell the window's position.
        kind = f"window {number}" if cli["--window"] is None else "window"
        lines.append(_line(0, kind, window["window"], window["active"], window["label"]))
        for position, tab in enumerate(window["tabs"], 1):
            lines.append(_line(1, f"tab {position}", tab["tab"], tab["active"], tab["title"]))
            lines += [
                _line(2, "pane", pane["pane"], pane["active"], pane["label"], *_details(pane))
                for pane in tab["panes"]
            ]
    output.lines(lines)


def _line(depth: int, kind: str, full_id: str, active: bool, *details: str | None) -> str:
    head = f"{'  ' * depth}{'*' if active else ' '} {kind} {output.short(full_id)}"
    return "  ".join([head, *filter(None, details)])


def _details(pane: dict[str, Any]) -> list[str | None]:
    size = "{cols}x{rows}".format(**pane["size"])
    title = pane["title"] and f'"{pane["title"][:_SHOWN]}"'
    owner = pane["owner"] and f"[{pane['owner']['name']}]"
    held = "[held]" if pane["held"] else None
    profile = pane.get("profile") and f"in {pane['profile']}"
    return [pane["shellType"], profile, size, pane["cwd"], title, owner, held, _activity(pane)]


def _activity(pane: dict[str, Any]) -> str | None:
    if pane["status"] == "detached":
        return "(exited)" if pane["exitCode"] is None else f"(exited {pane['exitCode']})"
    if pane["running"] is None:
        return None
    state = "waiting for input" if pane["input"] else "running"
    return f"({state}: {pane['running'][:_SHOWN]})"
