"""Gives a pane keys or mouse events and, if asked, waits for what they bring about."""

import asyncio
from contextlib import suppress
from itertools import takewhile

import msgspec

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call
from dinotty.api.outcomes import describe_stop, last_rows, name_context, outcome_of, pattern_of
from dinotty.api.permission import check_panes
from dinotty.api.places import give_cursor
from dinotty.api.shapes import actor_of, cursor_from, cursor_text
from dinotty.errors import Busy, Forbidden, NotFound
from dinotty.history.blocks import Block
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.machine.state import Phase
from dinotty.pane.pane import Pane
from dinotty.protocol.keyboard import Answer, Typed
from dinotty.runs import waiting
from dinotty.runs.reading import read_since
from dinotty.runs.stops import Stop, Stops, outcome
from dinotty.workspace.given_input import GivenInput

# Seconds of silence after which a line editor is taken to have drawn its answer to some keys.
_EDITOR_QUIET = 0.1
# Rows, down to the last in use, that show such an answer: the line, and perhaps completions.
_EDITOR_ROWS = 12


async def answer(call: Call, request: Answer, data: bytes) -> Typed:
    pane, actor = call.pane, actor_of(call.principal)
    if request.block_id is not None:
        _require_running(pane, call.finder.block(request.block_id)[1])
    running = pane.running
    cursor = pane.history.cursor_after(running) if running else pane.history.cursor()
    if not (request.wait or request.until):
        await call.type(data, actor)
        await pane.enter.pressed()
        return Typed(pane.id, cursor_text(pane, cursor))

    _check_may_read(call, running)
    pattern = pattern_of(request.until)
    latest = next(reversed(pane.history.blocks.values()), None), pane.history.last_ended
    end = running.output.end() if running and running.output is not None else None
    given = GivenInput(
        pane.id,
        cursor,
        since=cursor if request.since is None else cursor_from(pane, request.since),
        only_edits=b"\r" not in data and b"\n" not in data and _is_at_prompt(pane),
        latest_blocks=[block.id for block in latest if block],
        running=(running.id, running.crashes, end) if running else None,
    )
    await call.type(data, actor)
    if request.run_key is not None:
        call.workspace.answers.add(actor, request.run_key, given, request.timeout / 1000)
    await pane.enter.pressed()
    return await _wait(call, request, given, running, pattern)


async def resume_answer(call: Call, request: Answer) -> Typed:
    """Go on with a wait that an earlier daemon began."""
    workspace = call.workspace
    given = workspace.answers.find(actor_of(call.principal), request.run_key or "")
    unknown = NotFound("the daemon was replaced, and what became of the input is not known")
    if given is None or (pane := workspace.panes.get(given.pane_id)) is None:
        raise unknown
    running = pane.history.blocks.get(given.running[0]) if given.running else None
    if given.running and running is None:
        raise unknown
    check_panes(workspace, call.principal, Capability.WRITE, [pane])
    call.pane = pane
    _check_may_read(call, running)
    return await _wait(call, request, given, running, pattern_of(request.until))


def _check_may_read(call: Call, running: Block | None) -> None:
    is_own = running is not None and running.actor == actor_of(call.principal)
    if not (is_own or call.principal.may(Capability.READ, call.pane.id)):
        raise Forbidden(f"`wait` needs {Capability.READ}, except for the token's own command")


async def _wait(
    call: Call, request: Answer, given: GivenInput, running: Block | None, pattern: Pattern | None
) -> Typed:
    if request.run_key is not None:
        call.cleanup.callback(
            call.workspace.answers.remove, actor_of(call.principal), request.run_key
        )
    pane, deadline = call.pane, asyncio.get_running_loop().time() + request.timeout / 1000
    if given.only_edits and not pattern:
        await waiting.wait(pane, waiting.Conditions(given.cursor, quiet=_EDITOR_QUIET), deadline)
        # A key may be bound to a command, and Ctrl+D ends a REPL.
        if _is_at_prompt(pane) and not (running and running.ended):
            return await _at_prompt(call)
    block = running or await _started(pane, given, deadline)
    if block is None:
        return await _without_block(call, request, given.since, pattern, deadline)
    since = given.since if pane.history.cursor_in(block, given.since) else given.cursor
    stops = Stops(input=True, prompt=True, pattern=pattern, since=since)
    stop = await outcome(pane, block, deadline, stops)
    reply = await outcome_of(call, block, stop, request.max_output, since=since)
    return Typed(**msgspec.structs.asdict(reply))


def _require_running(pane: Pane, block: Block) -> None:
    if block.id not in pane.history.blocks:
        raise NotFound("block not found", "it is in another pane")
    if block.ended:
        raise Busy(f"{block.id} has ended, so nothing was typed", reason="blockEnded")


def _is_at_prompt(pane: Pane) -> bool:
    return pane.state.own.phase in (Phase.AT_PROMPT, Phase.CONTINUING) or (
        pane.prompts.shows_prompt()
    )


async def _started(pane: Pane, given: GivenInput, deadline: float) -> Block | None:
    """The command that a line typed at a marked prompt has started, if it has started one."""
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            while not (later := _blocks_since(pane, given)):
                state = pane.state
                if state.ready or state.own.phase in (
                    Phase.CONTINUING,
                    Phase.UNMARKED,
                    Phase.EXITED,
                ):
                    return None
                await pane.changed.wait()
            return later[-1]
    return None


def _blocks_since(pane: Pane, given: GivenInput) -> list[Block]:
    """Newest first."""
    blocks = reversed(pane.history.blocks.values())
    return list(takewhile(lambda block: block.id not in given.latest_blocks, blocks))


async def _without_block(
    call: Call, request: Answer, since: Cursor, pattern: Pattern | None, deadline: float
) -> Typed:
    """A shell without marks reports no command, but its output can be read all the same."""
    pane = call.pane
    if pane.state.own.phase is not Phase.UNMARKED:
        return await _at_prompt(call)
    await asyncio.sleep(_EDITOR_QUIET)
    conditions = waiting.Conditions(since, pattern, prompt=True, input=True)
    ending = await waiting.wait(pane, conditions, deadline)
    news = read_since(pane.history, since, max(request.max_output, 1))
    reply = Typed(pane.id, give_cursor(call, pane, news.cursor), exit_code=-1, stdout=news.text)
    reply.truncated = news.more
    reply.method = "prompt_detection"
    if ending.reason in ("match", "waiting_input", "timeout"):
        reply.method = ending.reason
    describe_stop(Stop(ending.wanted, match=ending.match), reply)
    name_context(call, reply)
    return reply


async def _at_prompt(call: Call) -> Typed:
    """The keys started no command: they only edited the line at a prompt."""
    pane = call.pane
    reply = Typed(pane.id, cursor_text(pane, pane.history.cursor()), exit_code=-1, stdout="")
    reply.method = "waiting_input"
    name_context(call, reply)
    if call.principal.may(Capability.READ, pane.id):
        reply.screen = await last_rows(pane, _EDITOR_ROWS)
    return reply
