"""Holds input back while a shell or a run is starting, since either may discard it."""

import asyncio
import time

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.detection.shell_activity import may_be_starting_program
from dinotty.errors import Busy
from dinotty.history.blocks import Actor, Block
from dinotty.pane.pane import Pane

# Seconds that input waits for a shell to start, and Ctrl+C for its run to.
_START_PATIENCE = 10.0
# Typing waits until a run is this many seconds old. By then it may be what the shell waits for.
_RUN_PATIENCE = 1.0
# Seconds that Ctrl+C waits for a working shell, which may be in a loop of builtins.
_SHELL_PATIENCE = 0.25
_SHELL_LOOK_INTERVAL = 0.002


async def interrupt_block(pane: Pane, block: Block, actor: Actor) -> None:
    """Press Ctrl+C for this block, and for no other."""
    try:
        async with asyncio.timeout(_START_PATIENCE):
            while block.state == "pending":
                await pane.changed.wait()
    except TimeoutError:
        raise Busy("the shell has not begun the command, so it cannot be interrupted") from None
    await _shells_asleep(pane, block)
    if not block.ended:
        pane.type(b"\x03", actor)


async def _shells_asleep(pane: Pane, block: Block) -> None:
    """A program misses Ctrl+C that comes as a shell starts it, and the shell then waits for it."""
    deadline = time.monotonic() + _SHELL_PATIENCE
    while not block.ended and may_be_starting_program(pane.tty.inspector):
        if time.monotonic() > deadline:
            return
        await asyncio.sleep(_SHELL_LOOK_INTERVAL)


async def first_prompt(pane: Pane) -> None:
    """Wait for a new shell to be ready for typing, or to ask something as it starts."""
    deadline = asyncio.get_running_loop().time() + _START_PATIENCE
    async with pane.first_prompt_lock:
        while _is_starting(pane) and asyncio.get_running_loop().time() < deadline:
            await pane.changed.wait(LOOK_INTERVAL)
    await run_begun(pane)


async def run_begun(pane: Pane) -> None:
    """Wait for a run that has just been handed over to begin, or for a shell to be restarted.

    Ctrl+C discards output that is on its way. With the mark of the run's start among it, a command
    that has run would be taken for one that has not.
    """
    async with pane.run_start_lock:
        while not (pane.state.pid or pane.exited):
            await pane.changed.wait()
        while (block := pane.running) and block.state == "pending":
            remaining = _RUN_PATIENCE - block.duration_ms / 1000
            if remaining <= 0:
                break
            await pane.changed.wait(remaining)


def _is_starting(pane: Pane) -> bool:
    if pane.own_runner is None or pane.state.has_prompted or pane.exited:
        return False
    return not (pane.input_wanted() or pane.prompts.takes_runs())
