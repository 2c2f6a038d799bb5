"""Words a result for a model: a line of facts in JSON, then the terminal's text as it is.

A model pays for each character. So ids are short, a field with its usual value is left out, and
there is no structured content, which clients would show beside the text.
"""

from typing import Any

from mcp import types

from dinotty.agents.mcp_tools import MAX_RESULT
from dinotty.client.messages import compact_json
from dinotty.client.wording import numbered, short

Json = dict[str, Any]

# Milliseconds from which a command's duration is worth telling.
_SLOW = 5000
_ENDED = ("shell_integration", "prompt_detection")


def reply(body: str = "", /, **facts: object) -> types.CallToolResult:
    return _result(_unusual(facts), body)


def _result(facts: Json, body: str = "") -> types.CallToolResult:
    text = compact_json(facts) + (f"\n{body}" if body else "")
    if len(text) > MAX_RESULT:
        kept = text.rfind("\n", 0, MAX_RESULT) + 1 or MAX_RESULT
        text = f"{text[:kept]}[{len(text) - kept} more characters are left out. Ask for less.]"
    return types.CallToolResult(content=[types.TextContent(text=text)])


def _unusual(facts: Json) -> Json:
    return {
        name: value
        for name, value in facts.items()
        if value is not False and value not in (None, "")
    }


def outcome(result: Json, changes: Json, errors: list[Json]) -> types.CallToolResult:
    """`changes` is what differs about the pane since the last reply.

    `errors` are lines from the part of the output that was left out.
    """
    method, exit_code = result.get("method"), result.get("exit_code", -1)
    return reply(
        _outcome_text(result, errors),
        exit_code=exit_code if method in _ENDED or exit_code != -1 else None,
        program_exit_code=result.get("program_exit_code"),
        method=None if method == "shell_integration" else method,
        block_id=short(result.get("block_id", "")),
        duration=result["duration"] if result.get("duration", 0) >= _SLOW else None,
        input=_question(result.get("input")),
        program=result.get("program"),
        interrupted=result.get("interrupted"),
        invalid_utf8=result.get("invalid_utf8"),
        shell_restarted=result.get("shell_restarted"),
        **changes,
    )


def _outcome_text(result: Json, errors: list[Json]) -> str:
    text: str = result.get("stdout", "")
    if omitted := result.get("omitted"):
        found = f"Among them:\n{numbered(errors)}" if errors else ""
        text = _with_gap(text, omitted, found)
    if (screen := result.get("screen")) is not None:
        # A menu on the main screen is part of the output as well.
        shown = {row.replace("«", "").replace("»", "") for row in screen.split("\n")}
        lines = text.split("\n")
        while lines and lines[-1].rstrip() in shown | {""}:
            lines.pop()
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


def _question(wanted: Json | None) -> Json | None:
    """A cursor's line says little of a program that takes single keys, and it is shown anyway."""
    if wanted is None:
        return None
    prompt = None if wanted["kind"] == "keys" else wanted["prompt"]
    return _unusual({"kind": wanted["kind"], "prompt": prompt, "guess": wanted.get("guess")})


def interrupted(result: Json) -> types.CallToolResult:
    if result["block_id"] is None:
        return reply(ended=True, note="nothing was running")
    if result["ended"]:
        return reply(ended=True, exit_code=result["exit_code"])
    return _result({"ended": False, "block_id": short(result["block_id"])})


def waited(result: Json) -> types.CallToolResult:
    return reply(
        result["line"] or result.get("tail", ""),
        reason=result["reason"],
        exit_code=result["exit_code"],
        input=_question(result["input"]),
    )


def panes(result: Json) -> types.CallToolResult:
    return reply(
        panes=[
            _unusual(
                {
                    "pane_id": short(pane["pane_id"]),
                    "label": pane["label"] or tab["title"],
                    "shell": pane["shell_type"],
                    "cwd": pane["cwd"],
                    "running": pane["running"],
                    "input": _question(pane["input"]),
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


def screen(result: Json) -> types.CallToolResult:
    rows = "\n".join(result["scrollback"] + result["lines"]).rstrip("\n")
    return reply(rows, cursor=result["cursor"])


def picture(result: Json) -> types.CallToolResult:
    image = types.ImageContent(data=result["data"], mime_type="image/png")
    return types.CallToolResult(content=[image])


def block_text(result: Json) -> types.CallToolResult:
    rest = result["next"] or {}
    return reply(
        result["output"],
        from_line=result["from_line"],
        total_lines=result["total_lines"],
        next=rest if rest.get("from_column") else None,
    )


def matches(result: Json) -> types.CallToolResult:
    return reply(numbered(result["matches"]), matches=len(result["matches"]), more=result["more"])
