"""The verbs that print what a pane shows or a command wrote: `pane ...` and `block ...`."""

from __future__ import annotations

from dinotty.cli import output, statuses, values
from dinotty.cli.invocation import Invocation
from dinotty.client.wording import numbered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Characters of a command in a list. `block read --prompt` has all of it.
_SHOWN = 500


def capture(cli: Invocation) -> None:
    above = values.MAX_COUNT if cli["--all"] else cli["--scrollback"]
    text = cli.call(
        "pane.read",
        pane=cli.pane,
        scrollback=above,
        stripAnsi=not cli["--ansi"],
        marks=cli["--marks"],
    )
    if not cli.printed_json(text):
        rows = "\n".join(text["scrollback"] + text["lines"]).rstrip("\n")
        output.write(rows and f"{rows}\n")


def screenshot(cli: Invocation) -> None:
    from binascii import a2b_base64

    if cli["FILE"] is None and output.is_terminal() and not cli["--json"]:
        raise statuses.UsageError("a PNG is not for a terminal: give a FILE, or redirect it")
    reply = cli.call("pane.screenshot", pane=cli.pane)
    if cli["FILE"] is not None:
        with open(cli["FILE"], "wb") as file:
            file.write(a2b_base64(reply["data"]))
    if not cli.printed_json(reply) and cli["FILE"] is None:
        output.write_bytes(a2b_base64(reply["data"]))


def new_output(cli: Invocation) -> None:
    news = cli.call(
        "pane.output",
        pane=cli.pane,
        since=cli["--since"],
        maxOutput=cli["--max-output"],
        filter=cli["--filter"],
        tail=cli["--tail"],
    )
    if cli.printed_json(news):
        return
    output.write(news["text"])
    lost = "Some of it is no longer held. " if news["lost"] else ""
    rest = "There is more" if news["more"] else "For what comes next"
    _note_after(news["text"], f"{lost}{rest}: --since {news['cursor']}")


def list_blocks(cli: Invocation) -> None:
    reply = cli.call("block.list", pane=cli.pane, limit=cli["--limit"])
    if not cli.printed_json(reply):
        name = output.short if output.is_terminal() else str
        output.table([[name(block["id"]), *summarize(block)] for block in reply["blocks"]])


def summarize(block: dict[str, Any]) -> list[str]:
    """The exit code, the duration and the command."""
    if block["state"] in ("pending", "running"):
        ending = "running"
    else:
        ending = "-" if block["exitCode"] is None else str(block["exitCode"])
    command = block["command"]
    cut = "…" if len(command) > _SHOWN else ""
    return [ending, output.duration(block["durationMs"]), command[:_SHOWN] + cut]


def read_block(cli: Invocation) -> None:
    reply = cli.call(
        "block.read",
        block=cli["BLOCK"],
        pane=_pane_of_block(cli),
        fromLine=cli["--from"],
        lines=cli["--lines"],
        maxOutput=1 if cli["--prompt"] and not cli["--json"] else cli["--max-output"],
    )
    if cli.printed_json(reply):
        return
    if not cli["--output"]:
        output.write(output.visible(reply["prompt"], keep="\t\n"))
    if not cli["--prompt"]:
        _print_output(cli, reply)


def _print_output(cli: Invocation, reply: dict[str, Any]) -> None:
    """Without a limit it reads on, past the part of a huge output that is no longer held."""
    printed = ""
    while True:
        if note := reply.get("note"):
            _note_after(printed, note)
        output.write(printed := reply["output"])
        if not (rest := reply["next"]):
            return
        if cli["--lines"] or cli["--max-output"]:
            advice = f"For the rest: --from {rest['fromLine']}"
            _note_after(printed, f"There are {reply['totalLines']} lines. {advice}")
            return
        reply = cli.call("block.read", block=reply["block"]["id"], **rest)
        if not (reply["output"] or reply["note"]):
            return


def search_block(cli: Invocation) -> int:
    reply = cli.call(
        "block.search",
        regex=cli["RE"],
        block=cli["BLOCK"],
        pane=_pane_of_block(cli),
        fromLine=cli["--from"],
        limit=cli["--limit"],
        context=cli["--context"],
    )
    matches = reply["matches"]
    if not cli.printed_json(reply):
        output.write(numbered(matches))
        if reply["more"]:
            output.note(f"More lines match: --from {matches[-1]['line'] + 1}")
    return statuses.DONE if matches else statuses.FAILED


def _pane_of_block(cli: Invocation) -> str | None:
    """A block that is named may be in any pane, and not only in the one that this runs in."""
    return None if cli["BLOCK"] and cli["--pane"] is None else cli.pane


def _note_after(printed: str, text: str) -> None:
    """The note starts a line of its own where the two streams meet."""
    output.note(text if printed[-1:] in ("", "\n") else f"\n{text}")
