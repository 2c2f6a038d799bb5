"""Runs a command on a pane: takes a turn, waits for a prompt, and hands the command over."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress

from msgspec import Struct

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.errors import Busy, InvalidRequest, TooLarge
from dinotty.history.blocks import PERSON, Actor, Block
from dinotty.pane.machine import contexts, routing
from dinotty.pane.machine.events import ContextReported, RunStaged
from dinotty.pane.machine.state import Expectation
from dinotty.pane.pane import Pane
from dinotty.pane.piped import PipedRun
from dinotty.pane.runner import Runner
from dinotty.pane.startup import check_variables, existing_folder
from dinotty.protocol.reasons import Reason
from dinotty.protocol.runs import Context
from dinotty.runs import refusals
from dinotty.runs.runners.repl import ReplRunner
from dinotty.runs.runners.typed import TypedRunner, send_probe
from dinotty_platform.shells.base import Run

MAX_COMMAND = 1024 * 1024
# Seconds for which a question must stand, since it may yet turn out to be a prompt that takes runs.
_QUESTION_PATIENCE = 2.0
_STARTUP_QUESTION_PATIENCE = 1.5
# Seconds for which a person who has begun a line must have stopped typing.
_TYPING_PAUSE = 0.75


class RunRequest(Struct, frozen=True):
    """A command that a caller wants run."""

    command: str
    cwd: str | None
    env: Mapping[str, str]
    actor: Actor
    # Called just before the command is handed over; if it raises, nothing runs.
    before: Callable[[Block], None]
    # Whether a refusal may quote the command that is in the way.
    may_read: bool
    # Give up if the command that is in the way waits for input.
    return_on_input: bool = False
    run_id: str | None = None
    # Makes the command's pipes, if it is to have them.
    pipes: Callable[[Runner], PipedRun] | None = None


def check_command(command: str) -> None:
    if len(command) > MAX_COMMAND // 4 and len(command.encode()) > MAX_COMMAND:
        raise TooLarge("the command is longer than the limit of 1 MiB")


async def start(pane: Pane, request: RunRequest, deadline: float | None, turn: ExitStack) -> Block:
    """Hand the command over once the pane is free. Later runs wait until `turn` is unwound."""
    check_command(request.command)
    check_variables(request.env)
    expected = contexts.expectations_of(pane.state, request.actor)
    has_turn = False
    while True:
        try:
            async with asyncio.timeout_at(deadline):
                if not has_turn:
                    has_turn = await pane.run_lock.acquire()
                    turn.callback(pane.run_lock.release)
                runner = await _free_runner(pane, request)
        except TimeoutError:
            raise _refusal(refusals.obstacle(pane, may_read=request.may_read)) from None
        _refuse_if_unexpected(pane, request.actor, expected)
        block = _hand_over(pane, request, runner)
        if runner is not pane.own_runner or not await _is_ignored(pane, block, deadline):
            return block


def report_context(pane: Pane, caller: Actor) -> Context | None:
    """A reply names the pane's context. Returns the one that was expected, if that has ended."""
    state = pane.state
    surprise = contexts.surprise(state, caller, contexts.expectations_of(state, caller))
    pane.dispatch(ContextReported(caller))
    return surprise.expected if surprise and surprise.has_ended else None


def _refusal(cause: str, reason: Reason | None = None) -> Busy:
    return Busy(f"{cause}; the command did not run", reason=reason)


async def _free_runner(pane: Pane, request: RunRequest) -> Runner:
    unasked = time.monotonic()
    while True:
        await pane.enter.pressed()
        if pane.exited:
            raise _refusal("the pane's program has exited, or the pane was closed")
        if pause := _typing_pause(pane):
            await pane.changed.wait(pause)
            continue
        if runner := _runner_at_prompt(pane):
            return runner
        state, now = pane.state, time.monotonic()
        is_starting = bool(state.own.secret) and not state.has_prompted and not state.command
        is_impatient = is_starting or (request.return_on_input and state.command is not None)
        if not (is_impatient and pane.input_wanted()):
            unasked = now
        elif is_starting and now - unasked > _STARTUP_QUESTION_PATIENCE:
            raise _refusal(refusals.stuck_startup(pane, may_read=request.may_read))
        elif now - unasked > _QUESTION_PATIENCE:
            raise TimeoutError
        # A program without marks gives no sign when it comes to its prompt. After a run, that is
        # the next thing that it prints.
        news = pane.active if state.dialogue.ended_run else pane.changed
        await news.wait(LOOK_INTERVAL if state.is_unmarked else None)


async def _is_ignored(pane: Pane, block: Block, deadline: float | None) -> bool:
    """Whether a shell's first run shows that its hooks do not work, so that it must be typed."""
    if pane.state.hooks_work:
        return False
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            while block.state == "pending":
                await pane.changed.wait()
    return block.state == "superseded" and pane.state.own.secret is None and not pane.exited


def _typing_pause(pane: Pane) -> float:
    """The seconds that are left of the pause that a person's half-typed line needs."""
    if pane.state.shells[-1].line.typist != PERSON:
        return 0
    return max(pane.last_typed + _TYPING_PAUSE - time.monotonic(), 0)


def _runner_at_prompt(pane: Pane) -> Runner | None:
    prompt = pane.prompts.prompt_for_run()
    match routing.route(pane.state, prompt):
        case routing.Route.HOOKS:
            return pane.own_runner
        case routing.Route.TYPED_SCRIPT if prompt and prompt.dialect:
            return TypedRunner(pane, prompt, prompt.dialect)
        case routing.Route.REPL if prompt:
            return ReplRunner(pane, prompt)
        case routing.Route.PROBE if prompt:
            send_probe(pane, prompt)
    return None


def _refuse_if_unexpected(pane: Pane, caller: Actor, expected: list[Expectation]) -> None:
    """`expected` is from when the run was asked for: a reply since then came too late for it."""
    state = pane.state
    now = contexts.expectations_of(state, caller)
    if surprise := contexts.surprise(state, caller, now + expected):
        pane.dispatch(ContextReported(caller))
        raise _refusal(refusals.unexpected(surprise, pane.context), "contextEnded")


def _hand_over(pane: Pane, request: RunRequest, runner: Runner) -> Block:
    cwd, abilities = request.cwd, runner.abilities
    if not abilities.scope and (cwd is not None or request.env):
        program = pane.context.program
        raise InvalidRequest(f"cwd and env need a shell, and the prompt is {program}'s")
    if request.pipes and not abilities.pipes:
        raise InvalidRequest(f"pipes need another prompt than {pane.context.program}'s")
    if cwd is not None and abilities.local:
        cwd = existing_folder(cwd, pane.cwd)
    block = Block(request.command, cwd or pane.innermost_cwd, request.actor)
    request.before(block)
    block.run_id = request.run_id
    block.shell_restarted = pane.state.restart_is_unreported
    number = pane.state.count + 1
    piped = request.pipes(runner) if request.pipes else None
    if piped:
        block.captures = piped.captures
    run = Run(number, request.command, cwd, request.env, piped.redirect if piped else None)
    try:
        pane.checkpoints.start_run(run, block, runner)
    except BaseException as error:
        if piped:
            piped.end()
        if isinstance(error, ValueError):
            raise InvalidRequest(str(error)) from None
        raise
    pane.recorder.add(number, block, runner, piped)
    pane.dispatch(RunStaged(request.command, request.actor, runner.secret, runner.erased))
    pane.input_cursor = pane.history.cursor()
    return block
