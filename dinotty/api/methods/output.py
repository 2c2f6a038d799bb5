"""Methods on a pane's new output: reading it from a cursor, and waiting for news in it."""

import asyncio

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call, Route, method
from dinotty.api.outcomes import outcome_of, pattern_of
from dinotty.api.permission import check_panes
from dinotty.api.places import give_cursor
from dinotty.api.shapes import actor_of, cursor_from, cursor_text, input_wanted
from dinotty.errors import InvalidRequest, NotFound
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane
from dinotty.protocol.output import AnyWaited, Output, ReadOutput, Since, Wait, Waited, WaitForAny
from dinotty.runs import waiting
from dinotty.runs.news import PaneWatch, first_news
from dinotty.runs.reading import News, read_since, read_up_to, sift_since

# What a wait that fails gives of the output: lines, and characters at most.
_TAIL_LINES = 20
_TAIL_SIZE = 4000


def _start(pane: Pane, request: Since) -> Cursor:
    return pane.input_cursor if request.since is None else cursor_from(pane, request.since)


@method(
    "pane.output",
    Capability.READ,
    Route("GET", "/api/sessions/{pane_id}/output", switched=True),
    example={"pane": "build"},
)
async def read_output(call: Call, request: ReadOutput) -> Output:
    """Read only what is new. A line that has been redrawn since is given again."""
    history, start, limit = call.pane.history, _start(call.pane, request), request.max_output
    if request.filter or request.tail:
        news = await sift_since(history, start, limit, pattern_of(request.filter), request.tail)
    else:
        news = read_since(history, start, limit)
    return _output(call, start, news)


def _output(call: Call, start: Cursor, news: News) -> Output:
    pane, history, end = call.pane, call.pane.history, news.cursor
    if end._replace(asked=True) == start:
        end = start
    output = Output(pane.id, news.text, give_cursor(call, pane, end), news.more, news.lost)
    for block in reversed(history.blocks.values()):
        if history.is_past(block, end):
            if not history.is_past(block, start):
                output.exit_code = -1 if block.exit_code is None else block.exit_code
            break
    return output


@method(
    "pane.wait",
    Capability.READ,
    Route("POST", "/api/sessions/{pane_id}/wait", switched=True),
    example={"pane": "build", "regex": "ready|error", "prompt": True, "timeout": 60000},
    waits=True,
)
async def wait(call: Call, request: Wait) -> Waited:
    """Wait until the first of the given conditions holds.

    Text is sought in the output since the last input or run, so a match is not missed for having
    come before this call. The echo of what was typed never matches. While a full-screen program
    runs, its screen is searched too.
    """
    if request.text and request.regex:
        raise InvalidRequest("give text or regex, not both")
    source = request.text or request.regex
    if not (source or request.quiet or request.prompt or request.input or request.exit):
        raise InvalidRequest("say what to wait for: text, regex, quiet, prompt, input or exit")
    pane = call.pane
    conditions = waiting.Conditions(
        _start(pane, request),
        Pattern(source, literal=request.regex is None) if source else None,
        screen=request.screen,
        quiet=request.quiet and request.quiet / 1000,
        prompt=request.prompt,
        input=request.input,
    )
    deadline = asyncio.get_running_loop().time() + request.timeout / 1000
    ending = await waiting.wait(pane, conditions, deadline)
    match = ending.match
    waited = Waited(
        pane.id,
        ending.reason,
        match.text if match else None,
        match.context if match else None,
        cursor_text(pane, ending.cursor),
        input_wanted(ending.wanted),
        pane.exit_code,
    )
    if request.max_output:
        last = ending.after_line or ending.cursor._replace(asked=ending.wanted is not None)
        news = read_up_to(pane.history, conditions.since, last, request.max_output)
        waited.output = _output(call, conditions.since, news)
        waited.cursor = waited.output.cursor
    elif source and not match:
        await _explain_failure(pane, conditions.since, waited)
    return waited


async def _explain_failure(pane: Pane, since: Cursor, waited: Waited) -> None:
    waited.tail = (await sift_since(pane.history, since, _TAIL_SIZE, None, _TAIL_LINES)).text
    ended = None if pane.running or pane.exited else pane.history.last_ended
    if ended and ended.segment >= since.segment:
        waited.exit_code = ended.exit_code


@method(
    "workspace.wait",
    Capability.READ,
    Route("POST", "/api/wait", switched=True),
    example={"paneIds": ["build"], "until": "error", "timeout": 100},
    waits=True,
)
async def wait_for_any(call: Call, request: WaitForAny) -> AnyWaited:
    """Wait until a command in any of several panes ends, asks for input or matches.

    Each end, question and line is given to a caller once. So one that came between two calls is
    in the second, and a loop of these calls misses nothing. A token's own panes are those that it
    opened, was given, or ran the latest command in. The operator's are all of them.
    """
    panes, pattern = _panes_to_watch(call, request), pattern_of(request.until)
    deadline = asyncio.get_running_loop().time() + request.timeout / 1000
    watches = {
        pane: PaneWatch(pane, _place(call, pane, request), actor_of(call.principal), pattern)
        for pane in panes
    }
    if not watches:
        raise NotFound("there is no pane to wait for", "open one, or name some in pane_ids")
    found = await first_news(list(watches.values()), deadline)
    check_panes(call.workspace, call.principal, Capability.READ, [news.pane for news in found])
    for pane in watches:
        _follow_running(call, pane)
    outcomes = []
    for call.pane, block, stop in found:
        since = watches[call.pane].cursor
        outcomes.append(await outcome_of(call, block, stop, request.max_output, since=since))
    return AnyWaited(outcomes)


def _panes_to_watch(call: Call, request: WaitForAny) -> list[Pane]:
    workspace, principal = call.workspace, call.principal
    if request.pane_ids is not None:
        panes = [call.finder.pane(target) for target in request.pane_ids]
        check_panes(workspace, principal, Capability.READ, panes)
        return panes

    def is_own(pane: Pane) -> bool:
        owner, latest = workspace.owners.get(pane.id), pane.history.latest
        ran_latest = latest is not None and latest.actor == actor_of(principal)
        return (
            principal.is_operator or ran_latest or (owner is not None and owner.id == principal.id)
        )

    readable = (
        pane for pane in workspace.panes.values() if principal.may(Capability.READ, pane.id)
    )
    return [pane for pane in readable if is_own(pane) and pane.id != request.besides]


def _place(call: Call, pane: Pane, request: WaitForAny) -> Cursor:
    if given := (request.since or {}).get(pane.id):
        return cursor_from(pane, given)
    return pane.history.places.get(call.principal.id, Cursor(0))


def _follow_running(call: Call, pane: Pane) -> None:
    """Put the caller's place inside the running command, whose end the next wait then gives."""
    history, block = pane.history, pane.running
    place = history.places.get(call.principal.id, Cursor(0))
    if block and block.segment > place.segment:
        history.places[call.principal.id] = Cursor(block.segment)
