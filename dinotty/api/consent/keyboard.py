"""Tells keys that answer a command's question from keys that could start a command."""

import asyncio
import re
from collections.abc import Callable

from dinotty.detection.input_watch import LOOK_INTERVAL
from dinotty.errors import Busy
from dinotty.history.blocks import Actor
from dinotty.pane.pane import Pane
from dinotty_platform.inspection.evidence import CONCLUSIVE

# Seconds that a pane has to come to a question or a prompt.
_PATIENCE = 2.0
# Seconds of silence in which a program that ends at a key has done so.
_QUIET = 0.1
# Enter, and Ctrl+O, which also enters a line in bash and zsh.
_ENTER = rb"\r\n?|[\n\x0f]"
_LINES = re.compile(rb"(?s).*?(?:%b)|.+" % _ENTER)
_TEXT_AND_ENTER = re.compile(rb"(%b)" % _ENTER)


def only_signals(pane: Pane, keys: bytes, actor: Actor) -> bool:
    """Ctrl+C starts nothing. Nor do Ctrl+D, Ctrl+Z and Ctrl+\\, which are for one's own command."""
    is_own = pane.running is not None and pane.running.actor == actor
    return not keys.strip(b"\x03\x04\x1a\x1c" if is_own else b"\x03")


def is_fresh_line(pane: Pane) -> bool:
    """Whether keys typed now are all that the line at a prompt for commands holds."""
    if pane.state.ready:
        return pane.state.keyboard.line_is_clear or _shows_only_prompt(pane)
    prompt = pane.prompts.prompt_for_run()
    return prompt is not None and not prompt.draft and not pane.state.dialogue.draft.text


def _shows_only_prompt(pane: Pane) -> bool:
    """After keys that a command may have left unread, only the screen shows what the line holds."""
    prompt = pane.recorder.prompt_line()
    if not prompt or pane.state.own.line.typist:
        return False
    return pane.terminal.cursor_line().partition(prompt)[1:] == (prompt, "")


def is_answer(pane: Pane, actor: Actor) -> bool:
    """Whether keys typed now are read by a command that this actor started, and that asks."""
    block, command = pane.running, pane.state.command
    if not (block and command and block.actor == actor) or pane.has_taken_over(block):
        return False
    if pane.prompts.shows_prompt():
        return False
    # Where reads cannot be seen, a question with half an answer after it no longer looks like one.
    is_mid_line = command.took_keys and not pane.state.keyboard.ended_with_enter
    return pane.input_wanted() is not None or (
        is_mid_line
        and pane.tty.silence >= _QUIET
        and bool(pane.terminal.cursor_line())
        and pane.input_watch.takes_keys() is not False
    )


def hides_input(pane: Pane) -> bool:
    """A line editor, known by bracketed paste, shows its input whatever its prompt says."""
    wanted = pane.input_wanted()
    if wanted is None or wanted.kind != "secret" or pane.prompts.shows_prompt():
        return False
    return pane.tty.inspector.hides_input() or not pane.terminal.bracketed_paste


def is_settled(pane: Pane) -> bool:
    """Whether the pane is at a prompt or a question, so that it is known where keys go."""
    return pane.exited or pane.state.ready or pane.prompts.takes_runs() or bool(pane.input_wanted())


async def until(pane: Pane, condition: Callable[[], bool]) -> None:
    """Gives up in silence. A program that begins to read sends no signal, so this has to look."""
    clock = asyncio.get_running_loop().time
    deadline = clock() + _PATIENCE
    while not condition() and clock() < deadline:
        await pane.changed.wait(LOOK_INTERVAL)


async def type_answer(pane: Pane, keys: bytes, actor: Actor, authorize: Callable[[], None]) -> None:
    """Type a piece at a time, for as long as the command goes on reading.

    What a command leaves unread goes to its shell. Typed at once, `q`, `rm x` and Enter would end a
    pager and then run `rm x`.
    """
    block, wanted = pane.running, pane.input_wanted()
    assert block
    reads_lines = wanted and wanted.kind == "line" and wanted.evidence in CONCLUSIVE
    first, *rest = filter(
        None, _LINES.findall(keys) if reads_lines else _TEXT_AND_ENTER.split(keys)
    )
    pane.type(first, actor)
    for index, piece in enumerate(rest):
        await pane.enter.pressed()
        await until(pane, lambda: block.ended or is_answer(pane, actor))
        if pane.running is not block or not is_answer(pane, actor):
            if b"".join(rest[index:]).strip():
                raise Busy("the command asked for no more, so the rest of the input was not typed")
            return
        authorize()
        pane.type(piece, actor)
