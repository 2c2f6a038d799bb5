"""Methods that run a command, or wait for one, and give its output and exit code."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress

from msgspec import UNSET

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call, Route, method
from dinotty.api.outcomes import deadline_in, outcome_of, pattern_of, report_context
from dinotty.api.pipes import RequestedPipes, decoded, piped_pieces, requested_pipes
from dinotty.api.places import give_cursor
from dinotty.api.run_keys import begun_earlier
from dinotty.api.shapes import actor_of, block_info, cursor_from
from dinotty.errors import Busy, DinottyError, LimitReached, NotFound
from dinotty.history.blocks import Block
from dinotty.protocol.runs import (
    Command,
    Interrupt,
    Interrupted,
    Outcome,
    Progress,
    Run,
    Stream,
    WaitForBlock,
    Write,
    Written,
)
from dinotty.runs import queue, reading, waiting
from dinotty.runs.input import interrupt_block
from dinotty.runs.stops import Stop, Stops, outcome

MAX_RUNS_PER_TOKEN = 10
# Milliseconds that a command has to end in, after Ctrl+C at its timeout.
_INTERRUPT_PATIENCE = 2000

# Interrupts for calls that were cancelled. The event loop holds a task only weakly.
_interrupts: set[asyncio.Task[bool]] = set()


def _count_off(runs: Counter[str], principal_id: str) -> None:
    runs[principal_id] -= 1
    if not runs[principal_id]:
        del runs[principal_id]


async def _start(
    call: Call,
    request: Command,
    pipes: RequestedPipes | None,
    deadline: float | None,
    turn: ExitStack,
) -> Block:
    principal, runs = call.principal, call.services.runs
    if principal.kind != "owner":
        if runs[principal.id] >= MAX_RUNS_PER_TOKEN:
            raise LimitReached(f"a token may have {MAX_RUNS_PER_TOKEN} runs in progress at once")
        runs[principal.id] += 1
        turn.callback(_count_off, runs, principal.id)

    def before(block: Block) -> None:
        call.authorize()
        call.on_hand_over(block)

    run_request = queue.RunRequest(
        request.command,
        request.cwd,
        request.env or {},
        actor_of(principal),
        before=before,
        may_read=principal.may(Capability.READ, call.pane.id),
        return_on_input=isinstance(request, Run) and request.return_on_input,
        run_id=request.run_key,
        pipes=pipes.make if pipes else None,
    )
    async with begun_earlier(call, request, deadline) as earlier:
        if earlier:
            call.block = earlier
            if pipes:
                raise DinottyError("this run_key has run already, and its pipes cannot be joined")
            return earlier
        block = call.block = await queue.start(call.pane, run_request, deadline, turn)
    block.encoding = request.encoding or "utf-8"
    return block


def _refuse_if_never_begun(block: Block) -> None:
    if block.state == "superseded":
        raise Busy("the shell did not take the command, which did not run")


@method(
    "pane.run",
    Capability.WRITE,
    Route("POST", "/api/sessions/{pane_id}/run", switched=True),
    example={"pane": "build", "command": "echo hi"},
    waits=True,
)
async def run(call: Call, request: Run) -> Outcome:
    """Run a command in a pane's own shell, and return its output and exit code.

    Runs on one pane queue in order. If the pane is not free within the timeout, the call fails
    and the command never runs. A command that outlasts the timeout carries on: see `block.wait`.
    So does one that comes to a prompt of its own, such as ssh or python; later runs go to it.
    """
    deadline = deadline_in(request.timeout)
    stops = Stops(input=request.return_on_input, takeover=True, pattern=pattern_of(request.until))
    with ExitStack() as turn:
        block = await _start(call, request, requested_pipes(call, request), deadline, turn)
        try:
            stop = await outcome(call.pane, block, deadline, stops)
        except asyncio.CancelledError:
            if request.interrupt_on_cancel:
                task = asyncio.create_task(_interrupt_if_allowed(call, block))
                _interrupts.add(task)
                task.add_done_callback(_interrupts.discard)
            raise
        _refuse_if_never_begun(block)
        is_late = request.interrupt_on_timeout and stop == Stop() and not block.ended
        was_pressed = is_late and await _interrupt_if_allowed(call, block)
        has_ended = block.ended
        reply = await outcome_of(call, block, stop, request.max_output, ansi=not request.strip_ansi)
        if is_late:
            reply.method, reply.exit_code = "timeout", -1
            reply.interrupted = was_pressed and has_ended
        return reply


async def _interrupt_if_allowed(call: Call, block: Block) -> bool:
    """Not if the call ended because the daemon is stopping, or the caller has lost its rights."""
    with suppress(DinottyError):
        call.services.gate.check(call.principal, switched=False)
        call.authorize()
        await _interrupt(call, block, _INTERRUPT_PATIENCE)
        return True
    return False


async def _interrupt(call: Call, block: Block, patience: int) -> None:
    await interrupt_block(call.pane, block, actor_of(call.principal))
    await outcome(call.pane, block, deadline_in(patience), Stops(input=True))


@method(
    "pane.stream", Capability.WRITE, example={"pane": "build", "command": "echo hi"}, waits=True
)
async def stream(call: Call, request: Stream) -> AsyncIterator[Progress]:
    """Run a command as `pane.run` does, and send its output as it comes.

    As with a pipe, a reader that falls far behind holds the command back.
    """
    turn = call.cleanup.enter_context(ExitStack())
    pipes = requested_pipes(call, request)
    block = await _start(call, request, pipes, deadline_in(request.timeout), turn)
    if pipes and pipes.made:
        reading.hold_turn(call.pane, block, turn)
        return _progress(call, block, piped_pieces(block, pipes.made))
    return _progress(
        call, block, _pieces(call, block, reading.follow(call.pane, block, turn, request.place))
    )


async def _pieces(
    call: Call, block: Block, revisions: AsyncIterator[reading.Revision]
) -> AsyncIterator[Progress]:
    async for revision in revisions:
        give_cursor(call, call.pane, revision.cursor)
        yield Progress(
            block.id, revision.erase, revision.text, lost=revision.lost, place=revision.place
        )


async def _progress(
    call: Call, block: Block, pieces: AsyncIterator[Progress]
) -> AsyncIterator[Progress]:
    yield Progress(block.id)
    async for piece in pieces:
        yield piece
    _refuse_if_never_begun(block)
    last = Progress(block.id, finished=block_info(call.pane.id, block), context=call.pane.context)
    report_context(call, block, last)
    give_cursor(call, call.pane, call.pane.history.cursor_after(block))
    last.invalid_utf8 = block.invalid_utf8 or UNSET
    yield last


@method("block.write", Capability.WRITE, example={"pane": "build", "stdin": "y\n", "end": True})
async def write(call: Call, request: Write) -> Written:
    """Give more input to a command that `pane.stream` began with `stdin_open`.

    It returns once the command has room for it. Input that the command never reads is dropped.
    """
    block = call.block or call.pane.running
    piped = block and call.pane.recorder.piped(block)
    if not (block and piped and piped.takes_input):
        return Written(taken=False)
    await asyncio.shield(piped.write(decoded(request.stdin, block.encoding), end=request.end))
    return Written(taken=True)


@method(
    "block.wait",
    Capability.READ,
    Route("POST", "/api/blocks/{block_id}/wait", switched=True),
    Route("POST", "/api/sessions/{pane_id}/blocks/wait", switched=True),
    example={"pane": "build", "since": "0.0.0.0", "timeout": 60000},
    waits=True,
)
async def wait_for_block(call: Call, request: WaitForBlock) -> Outcome:
    """Wait for a command to end: the block named, or else the pane's next one to end.

    A request for a secret is reported to each caller once. After that, it waits for the person.
    """
    pane, deadline, pattern = call.pane, deadline_in(request.timeout), pattern_of(request.until)
    since = None if request.since is None else cursor_from(pane, request.since)
    try:
        async with asyncio.timeout_at(deadline):
            if call.block:
                block = call.block
            elif since is not None:
                block = await waiting.started_by_input(
                    pane, since, return_on_input=request.return_on_input
                )
            else:
                block = await waiting.next_to_end(pane, request.waited / 1000)
    except TimeoutError:
        raise NotFound("no command began within the timeout") from None
    seen = since if call.block else None
    stops = Stops(
        input=request.return_on_input,
        awaited_secret=block.secret_told.get(call.principal.id),
        pattern=pattern,
        since=seen,
    )
    stop = await outcome(pane, block, deadline, stops)
    return await outcome_of(
        call, block, stop, request.max_output, ansi=not request.strip_ansi, since=seen
    )


@method(
    "block.interrupt",
    Capability.WRITE,
    Route("POST", "/api/blocks/{block_id}/interrupt", switched=True),
    Route("POST", "/api/sessions/{pane_id}/interrupt", switched=True),
    example={"pane": "build"},
)
async def interrupt(call: Call, request: Interrupt) -> Interrupted:
    """Press Ctrl+C for the block named, or the pane's running one, and say whether it ended."""
    block = call.block or call.pane.running
    if block is None:
        return Interrupted(block_id=None, ended=True, exit_code=None)
    await _interrupt(call, block, request.timeout)
    return Interrupted(block_id=block.id, ended=block.ended, exit_code=block.exit_code)
