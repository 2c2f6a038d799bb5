"""Carries out one client's tool calls, and remembers what that client has been shown."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from dinotty.agents import mcp_replies as replies
from dinotty.agents.mcp_replies import Json, Reply, reply
from dinotty.agents.mcp_tools import LONGEST_WAIT, MAX_RESULT, TYPES, Tool
from dinotty.client.wording import short
from dinotty.errors import DinottyError, Forbidden, InvalidRequest, NotFound
from dinotty.protocol.spelling import control_name, control_type, to_dicts

# What is sought in the part of a failed command's output that was left out, and how much is shown.
_ERRORS = r"(?i)\b(?:error|fatal|failed|failure|fail|panic|panicked|traceback)\b|\wError\b"
_ERROR_LINES = 5
_ERROR_WIDTH = 300

_UNFINISHED = ("timeout", "match", "waiting_input")


@dataclass
class _Seen:
    """What the client knows of one pane."""

    # The end of the output that it has been given. Every read and wait begins here.
    cursor: str | None = None
    # The block that was still running at the last reply.
    unfinished: str | None = None
    # The question of that block that the client was last told of, and whether of its end.
    question: Json | None = None
    knows_end: bool = False
    # The screen of that block's full-screen program, as it was last shown.
    screen: str | None = None
    cwd: str | None = None
    context: Json | None = None
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)


class Conversation:
    def __init__(
        self, call: Callable[[str, Json], Awaitable[Any]], is_local: Callable[[], bool]
    ) -> None:
        """`call` speaks the control API. `is_local`: the daemon has this process's folders."""
        self._call_daemon = call
        self._is_local = is_local
        self._seen: defaultdict[str, _Seen] = defaultdict(_Seen)
        # The event loop holds a task only weakly.
        self._late_interrupts: set[asyncio.Task[None]] = set()

    async def use(self, tool: Tool, arguments: Mapping[str, Any]) -> Reply:
        method, request = tool.method_name, tool.request(arguments)
        overtime = max(request.get("timeout", 0) - LONGEST_WAIT, 0)
        if overtime:
            request["timeout"] = LONGEST_WAIT
        match method:
            case "tab.create":
                return await self._open(request)
            case "pane.run":
                return await self._run(request, overtime)
            case "pane.type" | "pane.mouse":
                return await self._answer(method, request)
            case "block.wait":
                return await self._wait_for_block(request)
            case "workspace.wait":
                return await self._wait_for_any(request)
            case "pane.wait":
                return await self._wait(request)
            case "pane.output":
                return await self._read_on(request)
            case "block.interrupt":
                return await self._interrupt(request)
            case "pane.close":
                await self._seen_of(request)
                await self._call(method, request)
                self._seen.pop(request["pane_id"], None)
                return reply(ok=True)
        return replies.WORDINGS.get(method, replies.as_facts)(await self._call(method, request))

    async def news(self) -> str:
        """Which commands that were left running have ended or are asking, each told once."""
        left = [(pane, seen) for pane, seen in self._seen.items() if seen.unfinished]
        lines = await asyncio.gather(*(self._news_of(*each) for each in left))
        return " ".join(filter(None, lines))

    async def _news_of(self, pane_id: str, seen: _Seen) -> str | None:
        if seen.knows_end:
            return None
        try:
            pane = await self._call("pane.get", {"pane_id": pane_id})
            read = await self._call("block.read", {"block_id": seen.unfinished, "max_output": 1})
        except NotFound:
            seen.unfinished = None
            return f"Pane {short(pane_id)} has been closed."
        except DinottyError:  # The token may not read, and the tool's own result matters more.
            return None
        block, known = read["block"], seen.question
        if block["id"] != seen.unfinished or seen.knows_end:  # Another call has moved on.
            return None
        seen.knows_end, seen.question = block["state"] != "running", replies.question(pane["input"])
        is_news = seen.knows_end or seen.question not in (None, known)
        return replies.news(pane, block) if is_news else None

    async def _call(self, method: str, request: Json) -> Json:
        params = {control_name(name): value for name, value in request.items()}
        try:
            raw = await self._call_daemon(method, params)
        except InvalidRequest as error:
            if error.reason != "unknownCursor":
                raise
            # The panes have come back after a stop, and their output counts afresh.
            self._seen.clear()
            raw = await self._call_daemon(method, params | {"since": None})
        result: Json = to_dicts(msgspec.convert(raw, control_type(TYPES[method][1])))
        return result

    async def _seen_of(self, request: Json) -> _Seen:
        """The request is pinned to the pane's id, since a label may come to mean another."""
        try:
            pane = await self._call("pane.get", {"pane_id": request["pane_id"]})
        except Forbidden:  # A token may type into a pane that it may not list.
            return _Seen()
        request["pane_id"] = pane["pane_id"]
        return self._seen[pane["pane_id"]]

    async def _open(self, request: Json) -> Reply:
        if self._is_local():
            with suppress(FileNotFoundError):  # This process's folder has been removed.
                request["cwd"] = os.path.abspath(os.path.expanduser(request["cwd"] or "."))  # noqa: ASYNC240
        opened = await self._call("tab.create", request)
        self._seen[opened["pane_id"]].cwd = opened["cwd"]
        return reply(pane_id=short(opened["pane_id"]), cwd=opened["cwd"])

    async def _run(self, request: Json, overtime: int) -> Reply:
        """`overtime` is the part of its timeout that outlasts this call."""
        interrupts_later = overtime and request["interrupt_on_timeout"]
        if interrupts_later:
            request["interrupt_on_timeout"] = False
        result = await self._call("pane.run", request)
        if interrupts_later and result["method"] == "timeout":
            task = asyncio.create_task(self._interrupt_after(overtime, result["block_id"]))
            self._late_interrupts.add(task)
            task.add_done_callback(self._late_interrupts.discard)
        return replies.with_editor(await self._outcome(result), result, request["command"])

    async def _interrupt_after(self, milliseconds: int, block_id: str) -> None:
        """The daemon presses nothing for a block that has ended by then."""
        await asyncio.sleep(milliseconds / 1000)
        with suppress(DinottyError):
            await self._call("block.interrupt", {"block_id": block_id})

    async def _interrupt(self, request: Json) -> Reply:
        result = await self._call("block.interrupt", request)
        for seen in self._seen.values():
            if seen.unfinished == result["block_id"]:
                seen.knows_end = result["ended"]
        return replies.interrupted(result)

    async def _answer(self, method: str, request: Json) -> Reply:
        seen = await self._seen_of(request)
        request["since"] = request["since"] or seen.cursor
        result = await self._call(method, request)
        if request["wait"] or request["until"]:
            return await self._outcome(result)
        seen.cursor, seen.question = seen.cursor or result["cursor"], None
        return reply(ok=True)

    async def _wait_for_block(self, request: Json) -> Reply:
        for seen in self._seen.values():
            if seen.unfinished and seen.unfinished.endswith(request["block_id"]):
                request["since"] = request["since"] or seen.cursor
        return await self._outcome(await self._call("block.wait", request), is_new=False)

    async def _wait_for_any(self, request: Json) -> Reply:
        if request["pane_ids"] is None:
            # Other clients may share this one's token, and so its panes.
            tabs = (await self._call("tab.list", {}))["tabs"]
            listed = [pane["pane_id"] for tab in tabs for pane in tab["panes"]]
            request["pane_ids"] = [pane for pane in listed if pane in self._seen] or None
        request["since"] = {pane: seen.cursor for pane, seen in self._seen.items() if seen.cursor}
        # Every pane's news has to fit in the result, as it will not be given again.
        share = MAX_RESULT // 2 // len(request["pane_ids"] or [None])
        request["max_output"] = min(request["max_output"], share)
        results = (await self._call("workspace.wait", request))["panes"]
        names = await asyncio.gather(*(self._name_of(each["pane_id"]) for each in results))
        outcomes = [await self._outcome(result) for result in results]
        return replies.several(list(zip(names, outcomes, strict=True)))

    async def _name_of(self, pane_id: str) -> str:
        with suppress(NotFound):
            return replies.name_of(await self._call("pane.get", {"pane_id": pane_id}))
        return short(pane_id)

    async def _outcome(self, result: Json, *, is_new: bool = True) -> Reply:
        """Unless `is_new`, the block may be an old one, whose end is no place to read on from."""
        seen, block = self._seen[result["pane_id"]], result.get("block_id")
        shown = seen.screen if block == seen.unfinished else None
        if is_new or seen.cursor is None or block == seen.unfinished:
            seen.cursor = result["cursor"]
            seen.unfinished = block if result.get("method") in _UNFINISHED else None
            seen.question, seen.knows_end = replies.question(result.get("input")), False
            seen.screen = result.get("screen") if "program" in result else None
        return replies.outcome(result, _changes(seen, result), await self._errors(result), shown)

    async def _errors(self, result: Json) -> list[Json]:
        gap = result.get("omitted")
        if not gap or result["exit_code"] in (0, -1):
            return []
        search = {"regex": _ERRORS, "from_line": gap["from_line"], "limit": _ERROR_LINES}
        try:
            found = await self._call(
                "block.search", {"block_id": result["block_id"], "context": 2, **search}
            )
        except DinottyError:  # The token may not read, and the outcome matters more.
            return []
        return [
            {
                "line": match["line"],
                "text": match["text"][:_ERROR_WIDTH],
                "after": [line[:_ERROR_WIDTH] for line in match["after"]],
            }
            for match in found["matches"]
            if match["line"] <= gap["to_line"]
        ]

    async def _wait(self, request: Json) -> Reply:
        seen = await self._seen_of(request)
        request["since"] = request["since"] or seen.cursor
        request["max_output"] = max(request["max_output"], 1)
        if request["text"] or request["regex"]:
            # There is no point in waiting on for the text of a command that has ended.
            is_in_shell = seen.context is None
            is_running = seen.unfinished is not None
            request["prompt"] = request["prompt"] or (is_in_shell and is_running)
        result = await self._call("pane.wait", request)
        _note_read(seen, result["output"])
        seen.question = replies.question(result["input"]) or seen.question
        return replies.waited(result)

    async def _read_on(self, request: Json) -> Reply:
        seen = await self._seen_of(request)
        async with seen.reading:
            request["since"] = request["since"] or seen.cursor
            output = await self._call("pane.output", request)
            _note_read(seen, output)
        return replies.new_output(output)


def _note_read(seen: _Seen, output: Json) -> None:
    seen.cursor = output["cursor"]
    seen.knows_end = seen.knows_end or "exit_code" in output


def _changes(seen: _Seen, result: Json) -> Json:
    """The folder and the context, if they differ from what the client last knew."""
    changes: Json = {}
    if cwd := result.get("cwd"):
        if seen.cwd not in (None, cwd):
            changes["cwd"] = cwd
        seen.cwd = cwd
    if context := result.get("context"):
        inner = None if context["kind"] == "shell" else context
        if inner != seen.context:
            changes["context"] = context
        seen.context = inner
    changes["ended_context"] = result.get("ended_context")
    return changes
