"""Words a result for a model: a line of facts in JSON, then the terminal's text as it is.

A model pays for each character. So ids are short, a field with its usual value is left out, and
there is no structured content, which clients would show beside the text.
"""

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, NamedTuple

from dinotty.agents.mcp_tools import MAX_RESULT
from dinotty.client import compact_json
from dinotty.client.wording import numbered, short

Json = dict[str, Any]

# Milliseconds from which a command's duration is worth telling.
_SLOW = 5000
_ENDED = ("shell_integration", "prompt_detection")
_STILL_RUNNING = "It is still running. Call wait_for_command."
# Characters by which a line of news recalls a command or quotes its question.
_QUOTED = 60
# Characters of each command in a list of them.
_LISTED = 200


class Reply(NamedTuple):
    facts: Json
    body: str = ""
    # A PNG in base64, which is then the whole result.
    picture: str | None = None

    def with_facts(self, **facts: object) -> "Reply":
        return self._replace(facts=self.facts | _unusual(facts))

    def text(self) -> str:
        text = compact_json.dumps(self.facts) + (f"\n{self.body}" if self.body else "")
        if len(text) <= MAX_RESULT:
            return text
        kept = text.rfind("\n", 0, MAX_RESULT) + 1 or MAX_RESULT
        return f"{text[:kept]}[{len(text) - kept} more characters are left out. Ask for less.]"


def reply(body: str = "", /, **facts: object) -> Reply:
    return Reply(_unusual(facts), body)


def as_facts(result: Json) -> Reply:
    return reply(**result)


def _unusual(facts: Json) -> Json:
    return {
        name: value
        for name, value in facts.items()
        if value is not False and value not in (None, "")
    }


def outcome(result: Json, changes: Json, errors: list[Json], shown: str | None) -> Reply:
    """`changes` is what differs about the pane since the last reply.

    `errors` are lines from the part of the output that was left out, and `shown` is the screen
    that the client last had of the same program.
    """
    method, exit_code = result.get("method"), result.get("exit_code", -1)
    return reply(
        _outcome_text(result, errors, shown),
        exit_code=exit_code if method in _ENDED or exit_code != -1 else None,
        program_exit_code=result.get("program_exit_code"),
        method=None if method == "shell_integration" else method,
        block_id=short(result.get("block_id", "")),
        note=_STILL_RUNNING if method == "timeout" and "interrupted" not in result else None,
        duration=result["duration"] if result.get("duration", 0) >= _SLOW else None,
        input=question(result.get("input")),
        program=result.get("program"),
        interrupted=result.get("interrupted"),
        invalid_utf8=result.get("invalid_utf8"),
        shell_restarted=result.get("shell_restarted"),
        job_notes=result.get("job_notes"),
        **changes,
    )


def with_editor(outcome: Reply, result: Json, command: str) -> Reply:
    """Adds how to leave an editor that the command has opened without naming it."""
    program = result.get("program", "").partition(".")[0]
    if "editor" not in result or program in re.findall(r"\w+", command):
        return outcome
    return outcome.with_facts(note=f"The command has opened an editor. {result['editor']}")


def several(outcomes: list[tuple[str, Reply]]) -> Reply:
    """Each pane's facts and text, one after the other."""
    if not outcomes:
        return reply(method="timeout")
    first, *others = [Reply({"pane_id": name} | each.facts, each.body) for name, each in outcomes]
    body = first.body
    for other in others:
        body = _lines(body, other.text())
    return Reply(first.facts, body).with_facts(more_panes=len(others) or None)


def name_of(pane: Json) -> str:
    name: str = pane["label"] or short(pane["pane_id"])
    return name


def news(pane: Json, block: Json) -> str:
    command = f"In {name_of(pane)}, `{_quoted(block['command'])}`"
    if block["state"] == "running":
        prompt = (question(pane["input"]) or {}).get("prompt")
        return f"{command} is waiting for input" + (f": {_quoted(prompt)}" if prompt else ".")
    status = block["exit_code"]
    return f"{command} has ended" + ("." if status is None else f" with exit code {status}.")


def _quoted(text: str) -> str:
    line = text.strip().partition("\n")[0][:_QUOTED]
    return line if line == text.strip() else f"{line}…"


def _changed_rows(screen: str, shown: str) -> str | None:
    """Only the rows that differ, if that is less than half of the screen's text."""
    pairs = enumerate(zip_longest(screen.split("\n"), shown.split("\n"), fillvalue=""))
    rows = "\n".join(f"{number}|{new}" for number, (new, old) in pairs if new != old)
    text = f"[Only these rows changed, counted from 0]\n{rows}" if rows else "[No row changed]"
    return text if len(text) * 2 < len(screen) else None


def _outcome_text(result: Json, errors: list[Json], shown: str | None) -> str:
    text: str = result.get("stdout", "")
    if omitted := result.get("omitted"):
        found = f"Among them:\n{numbered(errors)}" if errors else ""
        text = _with_gap(text, omitted, found)
    if (screen := result.get("screen")) is not None:
        # A menu on the main screen is part of the output as well.
        rows = {row.replace("«", "").replace("»", "") for row in screen.split("\n")}
        lines = text.split("\n")
        while lines and lines[-1].rstrip() in rows | {""}:
            lines.pop()
        screen = (shown and _changed_rows(screen, shown)) or screen
        text = _lines("\n".join(lines), "[screen]\n" + screen if lines else screen)
    if stderr := result.get("stderr"):
        omitted = result.get("stderr_omitted")
        text = _lines(text, "[stderr]\n" + (_with_gap(stderr, omitted) if omitted else stderr))
    return text


def _with_gap(text: str, omitted: Json, found: str = "") -> str:
    advice = "Use search_block or read_block." if omitted["readable"] else "Raise max_output."
    note = f"[Lines {omitted['from_line']} to {omitted['to_line']} are left out. {found}{advice}]\n"
    if omitted.get("lost"):
        note = f"[{omitted['note']}]\n"
    return _lines(text[: omitted["at"]], note + text[omitted["at"] :])


def _lines(first: str, second: str) -> str:
    """The second text begins a line."""
    return first + ("" if first[-1:] in ("", "\n") else "\n") + second


def question(wanted: Json | None) -> Json | None:
    """A cursor's line says little of a program that takes single keys, and it is shown anyway."""
    if wanted is None:
        return None
    prompt = None if wanted["kind"] == "keys" else wanted["prompt"]
    return _unusual({"kind": wanted["kind"], "prompt": prompt, "guess": wanted.get("guess")})


def interrupted(result: Json) -> Reply:
    if result["block_id"] is None:
        return reply(ended=True, note="nothing was running")
    if result["ended"]:
        return reply(ended=True, exit_code=result["exit_code"])
    return Reply({"ended": False, "block_id": short(result["block_id"])})


def new_output(output: Json) -> Reply:
    return reply(
        output["text"], exit_code=output.get("exit_code"), more=output["more"], lost=output["lost"]
    )


def waited(result: Json) -> Reply:
    output, line = new_output(result["output"]), result["line"]
    return Reply({"reason": result["reason"]} | output.facts, output.body).with_facts(
        exit_code=result["exit_code"],
        input=question(result["input"]),
        # It was on the screen, or began in output that the client already had.
        line=line if line and line not in output.body else None,
    )


def panes(result: Json) -> Reply:
    return reply(
        panes=[
            _unusual(
                {
                    "pane_id": short(pane["pane_id"]),
                    "label": pane["label"] or tab["title"],
                    "shell": pane["shell_type"],
                    "cwd": pane["cwd"],
                    "running": pane["running"],
                    "input": question(pane["input"]),
                    "last_block_id": short(pane["last_block_id"] or ""),
                    "exit_code": pane["exit_code"],
                    "owner": pane["owner"] and pane["owner"]["name"],
                    "held": pane["held"],
                }
            )
            for tab in result["tabs"]
            for pane in tab["panes"]
        ]
    )


def screen(result: Json) -> Reply:
    rows = "\n".join(result["scrollback"] + result["lines"]).rstrip("\n")
    return reply(rows, cursor=result["cursor"])


def picture(result: Json) -> Reply:
    return Reply({}, picture=result["data"])


def block_text(result: Json) -> Reply:
    rest = result["next"] or {}
    return reply(
        result["output"],
        from_line=result["from_line"],
        total_lines=result["total_lines"],
        note=result["note"],
        next=rest if rest.get("from_column") else None,
    )


def matches(result: Json) -> Reply:
    return reply(numbered(result["matches"]), matches=len(result["matches"]), more=result["more"])


def commands(result: Json) -> Reply:
    rows = []
    for block in result["blocks"]:
        facts = {
            "block_id": short(block["id"]),
            "time": block["started_at"][:19] + "Z",
            "pane": block["pane_label"] or short(block["pane_id"]),
            "by": block["actor"],
            "exit_code": block["exit_code"],
            "running": block["state"] == "running",
            "command": block["command"][:_LISTED],
        }
        rows.append(f"{compact_json.dumps(_unusual(facts))}\n{numbered(block.get('matches', ()))}")
    last = result["blocks"][-1]["id"] if result["more"] else None
    return reply("".join(rows), commands=len(rows), next=last)


# For the methods whose results need nothing that the conversation remembers.
WORDINGS: dict[str, Callable[[Json], Reply]] = {
    "tab.list": panes,
    "history.list": commands,
    "pane.read": screen,
    "pane.screenshot": picture,
    "block.read": block_text,
    "block.search": matches,
}
