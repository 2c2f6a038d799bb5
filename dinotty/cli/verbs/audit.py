"""`dinotty audit`, which tells what tokens did."""

from __future__ import annotations

from json import dumps

from dinotty.cli import output
from dinotty.cli.invocation import Invocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Characters of an entry's details. --json has all of them.
_SHOWN = 500
# What was typed or started comes first, so that it is the last to be cut.
_FIRST = ("command", "text", "data", "keys", "argv")


def audit(cli: Invocation) -> None:
    filters = {name: cli[f"--{name}"] for name in ("token", "pane", "since", "until", "text")}
    reply = cli.call("audit.list", limit=cli["--limit"], before=cli["--before"], **filters)
    if cli.printed_json(reply):
        return
    entries = reply["entries"]
    if not entries:
        is_filtered = cli["--before"] or any(filters.values())
        output.note("No entry matches." if is_filtered else "No token has done anything yet.")
    output.table([_row(entry) for entry in reversed(entries)])
    if reply["more"]:
        output.note(f"There are older entries: add --before {entries[-1]['id']}")


def _row(entry: dict[str, Any]) -> list[str]:
    return [
        f"{entry['time'].partition('.')[0]}Z",
        entry["tokenName"],
        entry["action"],
        entry["paneLabel"] or output.short(entry["pane"] or "-"),
        _outcome(entry),
        _details(entry["details"]) + (f"  ({entry['error']})" if entry["error"] else ""),
    ]


def _outcome(entry: dict[str, Any]) -> str:
    has_ended = entry["durationMs"] is not None and entry["outcome"] == "ok"
    took = f" in {entry['durationMs'] / 1000:.3f}s" if has_ended else ""
    return f"{entry['result']}{took}"


def _details(details: dict[str, object]) -> str:
    names = [name for name, value in details.items() if value and name != "withheld"]
    names.sort(key=lambda name: name not in _FIRST)
    text = " ".join(f"{name}={dumps(details[name], ensure_ascii=False)}" for name in names)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
