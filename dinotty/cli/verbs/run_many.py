"""`run` in several panes at once: labelled lines as they come, and then a summary."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from dinotty.cli import output, statuses
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation
from dinotty.cli.live_output import LiveOutput
from dinotty.cli.outcomes import print_labelled, summary
from dinotty.cli.pane_patterns import name_of
from dinotty.cli.verbs.run_whole import waiting_on, whole_request
from dinotty.client.async_connection import AsyncConnection
from dinotty.errors import DinottyError, LimitReached

Json = dict[str, Any]


def run_many(
    cli: Invocation, requests: list[tuple[Json, Json]], deadline: Deadline, *, is_whole: bool
) -> int:
    """`requests` has each pane with its run. If `is_whole`, output is printed at each one's end."""
    extra = whole_request(cli, deadline) if is_whole else None
    results = asyncio.run(_FanOut(cli, deadline, extra).run(requests))
    if not cli.printed_json({"results": results}):
        rows = [[name_of(result), summary(result)] for result in results]
        output.note("\n".join(["", *output.columns(rows)]))
    return next(filter(None, map(_status, results)), statuses.DONE)


def _status(result: Json) -> int:
    if result.get("method") == "match":
        return statuses.DONE
    return min(result["exitCode"], 255) if result["exitCode"] >= 0 else statuses.FAILED


class _FanOut:
    def __init__(self, cli: Invocation, deadline: Deadline, whole: Json | None) -> None:
        self._cli = cli
        self._deadline = deadline
        self._whole = whole
        # The tasks that have a call in progress, and the blocks that Ctrl+C is to interrupt.
        self._calling: set[asyncio.Task[Json]] = set()
        self._streamed: set[str] = set()

    async def run(self, requests: list[tuple[Json, Json]]) -> list[Json]:
        width = max(len(name_of(pane)) for pane, _ in requests)
        self._connection = await AsyncConnection.open(self._cli.endpoint)
        try:
            return await asyncio.gather(
                *(self._result(pane, request, width) for pane, request in requests)
            )
        except (asyncio.CancelledError, output.ReaderGone):
            for block in self._streamed:
                self._cli.connection.notify("block.interrupt", {"block": block})
            raise
        finally:
            await self._connection.close()

    async def _result(self, pane: Json, request: Json, width: int) -> Json:
        label = f"{name_of(pane):{width}} | "
        result = {"pane": pane["pane"], "label": pane["label"], "exitCode": -1}
        follow = self._stream if self._whole is None else self._run_whole
        try:
            return result | await self._within_limit(lambda: follow(request, label))
        except DinottyError as error:
            return result | {"error": {"code": error.code, "message": str(error)}}

    async def _within_limit(self, call: Callable[[], Awaitable[Json]]) -> Json:
        """A caller may have only so many runs at once. One more is tried when another has ended."""
        while True:
            task = asyncio.ensure_future(call())
            self._calling.add(task)
            task.add_done_callback(self._calling.discard)
            try:
                return await task
            except LimitReached:
                if not self._calling:
                    raise
            while self._calling:
                done, _ = await asyncio.wait(self._calling, return_when=asyncio.FIRST_COMPLETED)
                if not all(isinstance(each.exception(), LimitReached) for each in done):
                    break

    async def _run_whole(self, request: Json, label: str) -> Json:
        assert self._whole is not None
        deadline, call = self._deadline, self._connection.call
        request = request | self._whole | {"interruptOnCancel": True}
        outcome: Json = await call("pane.run", request | {"timeout": deadline.next_call})
        while outcome["method"] == "timeout" and not deadline.passed:
            outcome = await call("block.wait", waiting_on(self._cli, outcome, deadline))
        if not self._cli["--json"]:
            print_labelled(outcome, label)
        return outcome

    async def _stream(self, request: Json, label: str) -> Json:
        deadline, live = self._deadline, LiveOutput(label)
        patience = deadline.next_call if deadline.fits_one_call else None
        items = await self._connection.subscribe("pane.stream", request | {"timeout": patience})
        block = (await anext(items))["block"]
        self._streamed.add(block)
        try:
            async with asyncio.timeout(deadline.remaining):
                while not (item := await anext(items))["finished"]:
                    if item["lost"]:
                        output.note(f"{label}Some output is missing here.")
                    live.revise(item["erase"], item["text"])
        except TimeoutError:
            return {"block": block, "method": "timeout"}
        finally:
            live.flush()
        self._streamed.remove(block)
        status = item["finished"]["exitCode"]
        return {**item, "exitCode": -1 if status is None else status}
