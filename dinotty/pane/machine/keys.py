"""Transitions for input: to the program, or held for the line that a run has set aside."""

import re

from msgspec.structs import replace

from dinotty.detection import prompts
from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.machine import contexts, dialogue, timer
from dinotty.pane.machine.effects import Record, Recording, RestoreLine, SendKeys
from dinotty.pane.machine.events import KeysTyped, QueryAnswered
from dinotty.pane.machine.state import Line, Phase, Probe, State
from dinotty.pane.machine.transition import INNERMOST, OWN, Transition

# Keys less than this many seconds apart go to the same place: the typist has not looked up.
BURST_GAP = 0.4
# Bytes of held keys. More go to the program, whose input has a limit and a refusal.
_MAX_HELD = 1024 * 1024

_INTERRUPT = b"\x03"
# Ctrl+C, Ctrl+Z and Ctrl+\ send signals, and Ctrl+S and Ctrl+Q stop and start output.
_NEVER_HELD = re.compile(rb"[\x03\x1a\x1c\x11\x13]")
_ENTER = re.compile(rb"[\r\n]")
# Enter, Ctrl+C and Ctrl+U.
_LINE_ENDS = (b"\r", b"\n", _INTERRUPT, b"\x15")


def may_hold(state: State, typist: Actor) -> bool:
    """Whether keys of this typist could be for a line that a run has set aside."""
    line = state.shells[INNERMOST].line
    return line.is_set_aside and typist in (PERSON, line.typist)


def waits_for_editor(state: State) -> bool:
    """Whether held keys, such as Home, depend on modes that the line editor has yet to set."""
    return b"\x1b" in state.own.line.held


def route_keys(t: Transition, event: KeysTyped) -> None:
    keys, shell = event.keys, t.shell(INNERMOST)
    if shell.prompt and not shell.command:
        restore_line(t, INNERMOST)
    elif may_hold(t.state, event.typist):
        line = shell.line
        if _INTERRUPT in keys:
            t.update_shell(INNERMOST, line=replace(line, held=_before_enter(line.held)))
        elif _is_for_line(t.state, event) and not _NEVER_HELD.search(keys):
            held = replace(line, typist=event.typist, held=line.held + keys)
            t.update_shell(INNERMOST, line=held)
            t.update_keyboard(typist=event.typist, were_held=True)
            return
    _send(t, event)


def answer_query(t: Transition, event: QueryAnswered) -> None:
    """If no program reads the terminal's answer, it lands in the line editor."""
    if t.state.own.phase is Phase.RUNNING:
        t.update_keyboard(line_is_clear=False, ended_with_enter=False)


def restore_line(t: Transition, depth: int) -> None:
    """The shell is back at its prompt: give it the line that was set aside, then the held keys."""
    shell = t.shell(depth)
    line = shell.line
    if not line.is_set_aside:
        return
    t.update_shell(depth, line=Line(line.typist))
    t.emit(RestoreLine(line.text if shell.prompt else None))
    if shell.prompt and line.text:
        dialogue.hear_keys(t, line.text.encode(), at_prompt=True)
    if line.held and line.typist:
        _send(t, KeysTyped(line.held, line.typist, 0, at_prompt=True), were_held=True)


def abandon_line(t: Transition) -> None:
    """The pane's own shell has gone with the start of the line, so the rest must not be entered."""
    line = t.shell(OWN).line
    t.update_shell(OWN, line=Line())
    if line.typist and (keys := _before_enter(line.held)):
        _send(t, KeysTyped(keys, line.typist, 0, at_prompt=True), were_held=True)


def _is_for_line(state: State, event: KeysTyped) -> bool:
    shell, keyboard = state.shells[INNERMOST], state.keyboard
    if len(shell.line.held) + len(event.keys) > _MAX_HELD:
        return False
    if shell.line.held and not shell.command:
        return True
    if event.pause < BURST_GAP and event.typist == keyboard.typist:
        if keyboard.were_held:
            return True
        if shell.command and shell.command.took_keys:
            return False
    # Where a read cannot be seen, only a half-typed line says what the keys are for.
    return shell.line.typist is not None if event.wanted is None else not event.wanted


def _send(t: Transition, event: KeysTyped, *, were_held: bool = False) -> None:
    keys, typist = event.keys, event.typist
    state, interrupts, enters = t.state, _INTERRUPT in keys, bool(_ENTER.search(keys))
    t.emit(SendKeys(keys, were_held))
    t.update_keyboard(
        settled=False,
        line_is_clear=False,
        typist=typist,
        ended_with_enter=keys.endswith((b"\r", b"\n")),
        were_held=False,
        interrupted=state.keyboard.interrupted or interrupts,
    )
    shell = t.shell(INNERMOST)
    if command := shell.command:
        t.update_command(
            INNERMOST,
            took_keys=True,
            interrupted=command.interrupted or interrupts,
            line_entered=command.line_entered or enters,
        )
    else:
        line = replace(shell.line, typist=None if keys.endswith(_LINE_ENDS) else typist)
        t.update_shell(INNERMOST, line=line)
    # The state is recorded for the next daemon, so it must not keep a password.
    if state.is_unmarked and not (event.is_hidden and shell.command):
        entered = dialogue.hear_keys(t, keys, at_prompt=event.at_prompt, line=event.line)
        if shell.prompt and entered and prompts.leaves(entered):
            contexts.expect_exit(t, typist)
    if enters and shell.prompt:
        # A line that is entered without marks may change the folder, or start or leave a shell.
        t.update_shell(INNERMOST, cwd=None)
        t.update(probe=Probe())
    if state.own.phase is Phase.AT_PROMPT:
        t.emit(Record(Recording.ECHO))
    timer.restart(t)


def _before_enter(keys: bytes) -> bytes:
    return _ENTER.split(keys, maxsplit=1)[0]
