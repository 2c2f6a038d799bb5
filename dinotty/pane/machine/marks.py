"""Transitions for the marks that shells print. dinotty_platform.shells.base defines the marks."""

import re
from collections.abc import Callable

from dinotty.pane.machine import commands, dialogue, keys, timer
from dinotty.pane.machine.effects import EndBlock, PublishFolder, Record, Recording
from dinotty.pane.machine.events import FolderReported, MarkSeen
from dinotty.pane.machine.state import Command, Line, Phase, Probe
from dinotty.pane.machine.transition import OWN, Transition
from dinotty.terminal import Mark
from dinotty_platform.shells.base import ABORTED_FIELD, PROGRAM_FIELD, RUN_FIELD, SECRET_FIELD
from dinotty_platform.shells.typed import PROBE_FIELD, Dialect

# Above this a status names a signal.
_LAST_OWN_STATUS = 128
_INTERRUPTED_STATUS = 130
_EXIT_CODE = re.compile(r"-?[0-9]{1,10}")
_DIALECTS = {dialect.value: dialect for dialect in Dialect}


def take_mark(t: Transition, event: MarkSeen) -> None:
    mark = event.mark
    secret = mark.fields.get(SECRET_FIELD)
    if secret is None:
        return
    if secret == t.state.probe.nonce:
        t.update(probe=Probe(secret, _DIALECTS.get(mark.fields.get(PROBE_FIELD, ""))))
        dialogue.end_run(t)
    for depth, shell in enumerate(t.state.shells):
        if shell.secret == secret and (transition := _BY_KIND.get(mark.kind)):
            transition(t, depth, mark)
            if depth == OWN and t.state.own is not shell:
                timer.restart(t)
            return


def report_folder(t: Transition, event: FolderReported) -> None:
    if event.path != t.state.own.cwd:
        t.update_shell(OWN, cwd=event.path)
        t.emit(PublishFolder(event.path))


def reach_prompt(t: Transition, *, is_reading: bool = False) -> None:
    """The line editor of the pane's own shell takes keys."""
    t.update_shell(OWN, phase=Phase.AT_PROMPT)
    t.update(has_prompted=True)
    # zsh sets the keyboard's modes after its prompt's mark. The timer finds out when it reads.
    is_early = not is_reading and keys.waits_for_editor(t.state)
    if is_early:
        t.update_keyboard(settled=False)
    t.emit(Record(Recording.BACKGROUND if t.state.keyboard.settled else Recording.ECHO))
    if not (t.state.own.staged or is_early):
        keys.restore_line(t, OWN)


def _begin_prompt(t: Transition, depth: int, mark: Mark) -> None:
    phase = t.shell(depth).phase
    if phase is Phase.PROMPTING:
        t.emit(Record(Recording.PROMPT))
    elif phase is Phase.AT_PROMPT and mark.fields.get("k") == "s":
        t.update_shell(depth, phase=Phase.CONTINUING)
    elif depth == OWN and t.state.ready:
        t.emit(Record(Recording.REDRAW))


def _end_prompt(t: Transition, depth: int, mark: Mark) -> None:
    phase = t.shell(depth).phase if depth == OWN else None
    if phase is Phase.PROMPTING:
        reach_prompt(t)
    elif phase is Phase.RUNNING:
        # Either D was lost or the command has printed the prompt. The timer finds out which.
        t.update_command(OWN, prompt_marked=True)
    elif phase and t.state.ready:
        t.emit(Record(Recording.BACKGROUND))


def _begin_output(t: Transition, depth: int, mark: Mark) -> None:
    shell = t.shell(depth)
    if t.state.keyboard.interrupted and not shell.running:
        t.update_keyboard(interrupted=False)
    if RUN_FIELD in mark.fields:
        if _names(mark, shell.staged):
            commands.begin_run(t, depth, mark.fields.get("jobs"))
    # Otherwise the mark is doubled, or the line that was typed is a run for a shell above.
    elif depth == OWN and (t.state.command in (None, shell.staged) or _has_prompted(shell.running)):
        _begin_typed(t, mark)


def _begin_typed(t: Transition, mark: Mark) -> None:
    commands.end_unmarked_programs(t, None)
    commands.end_running(t, OWN, None)
    commands.drop_staged(t, OWN)
    keyboard, line = t.state.keyboard, t.state.own.line
    t.update_keyboard(line_is_clear=keyboard.ended_with_enter)
    t.update_shell(OWN, line=line if line.is_set_aside else Line())
    commands.begin_typed(t, mark.fields.get("cmd") or None, keyboard.typist)


def _end_output(t: Transition, depth: int, mark: Mark) -> None:
    shell = t.shell(depth)
    if RUN_FIELD in mark.fields and not _names(mark, shell.command):
        return
    status = mark.status if _is_status_of(mark, shell.running, depth) else None
    if status is not None and ABORTED_FIELD in mark.fields and _was_interrupted(shell.running):
        # The shell gives the status of whichever builtin ran last.
        status = status if status > _LAST_OWN_STATUS else _INTERRUPTED_STATUS
    if depth == OWN:
        _end_own_command(t, status, mark)
    elif shell.command:
        _end_inner_command(t, depth, status, mark)


def _end_own_command(t: Transition, status: int | None, mark: Mark) -> None:
    ended = t.state.own.running
    t.update(prompt_follows_run=bool(ended and ended.is_run and not ended.is_exit))
    commands.end_unmarked_programs(t, status)
    if cwd := mark.fields.get("cwd"):
        report_folder(t, FolderReported(cwd))
    t.emit(Record(Recording.NOTHING))
    program = _EXIT_CODE.fullmatch(mark.fields.get(PROGRAM_FIELD, ""))
    code = int(program[0]) if program and status is not None else None
    commands.end_running(t, OWN, status, jobs=mark.fields.get("jobs"), program_exit_code=code)
    if _names(mark, t.state.own.staged):
        _end_run_without_output(t, OWN)
    elif t.state.own.staged:
        # A prompt where the run should have begun: something else has taken its keys.
        t.update_keyboard(settled=False)
    t.update_shell(OWN, phase=Phase.PROMPTING)


def _end_inner_command(t: Transition, depth: int, status: int | None, mark: Mark) -> None:
    commands.end_shells_above(t, depth, status)
    prompt = t.shell(depth).prompt
    t.update_shell(depth, cwd=mark.fields.get("cwd"))
    t.update(probe=Probe(dialect=prompt.dialect if prompt else None))
    dialogue.end_run(t)
    commands.end_running(t, depth, status)
    _end_run_without_output(t, depth)


def _end_run_without_output(t: Transition, depth: int) -> None:
    """It has run, but its output was lost with its C, and so a status would mislead."""
    if run := t.shell(depth).staged:
        t.update_shell(depth, staged=None)
        t.emit(EndBlock(run.number, None))


def _names(mark: Mark, command: Command | None) -> bool:
    return command is not None and mark.fields.get(RUN_FIELD) == str(command.number)


def _is_status_of(mark: Mark, command: Command | None, depth: int) -> bool:
    """An inner shell's secret lasts for one run, and so names it as a number does."""
    if depth != OWN or RUN_FIELD in mark.fields or command is None:
        return True
    # If its own D was lost, this may be that of a command that was entered afterwards.
    return not (command.line_entered if command.is_run else command.prompt_marked)


def _was_interrupted(command: Command | None) -> bool:
    return command is not None and command.interrupted


def _has_prompted(command: Command | None) -> bool:
    """Whether a prompt was marked after it began, as when its D is lost."""
    return command is not None and command.prompt_marked


_BY_KIND: dict[str, Callable[[Transition, int, Mark], None]] = {
    "A": _begin_prompt,
    "B": _end_prompt,
    "C": _begin_output,
    "D": _end_output,
}
