"""Transitions that begin and end commands, at any depth of the stack."""

from msgspec.structs import replace

from dinotty.detection import prompts
from dinotty.detection.dialogue import Dialogue
from dinotty.history.blocks import Actor
from dinotty.pane.machine import contexts, dialogue, timer
from dinotty.pane.machine.effects import (
    BeginBlock,
    EndBlock,
    ForgetPrompts,
    OpenBlock,
    Record,
    Recording,
    RestartShell,
)
from dinotty.pane.machine.events import (
    ProgramExited,
    ProgramStarted,
    ReplRunEnded,
    RunStaged,
    ShellFound,
)
from dinotty.pane.machine.state import Command, Phase, Probe, Shell, State
from dinotty.pane.machine.transition import INNERMOST, OWN, Transition
from dinotty.protocol.blocks import BlockMethod
from dinotty_platform.shells.staging import is_plain_exit

# What ssh exits with when it loses the connection, whatever was running.
_SSH_FAILURE = 255
# A shell reports a program that a signal killed or stopped with a higher status.
_SIGNALLED = 128
# SIGPIPE, which only a shell's own write brings: say to a run's pipe, whose daemon has gone.
_BROKEN_PIPE = _SIGNALLED + 13


def start_program(t: Transition, event: ProgramStarted) -> None:
    t.update(pid=event.pid, is_shell=event.command is None)
    t.update_shell(OWN, secret=event.secret)
    if event.command is None:
        t.emit(Record(Recording.UNMARKED))
    else:
        begin_typed(t, event.command, event.actor)


def find_shell(t: Transition, event: ShellFound) -> None:
    t.update(pid=event.pid)


def stage_run(t: Transition, event: RunStaged) -> None:
    depth, shell = len(t.state.shells) - 1, t.shell(INNERMOST)
    text = event.text
    run = Command(
        t.next_number(),
        text[-dialogue.KEPT_TEXT :],
        is_run=True,
        is_exit=is_plain_exit(text),
        actor=event.actor,
    )
    line = replace(shell.line, is_set_aside=True, text=shell.line.text + event.erased)
    t.update_shell(depth, staged=run, secret=event.secret, line=line)
    contexts.expect(t, event.actor, took_run=True)
    if depth == OWN:
        t.emit(Record(Recording.HANDOVER))
        timer.restart(t)
        return
    dialogue.begin_run(t, text)
    if event.secret is None:
        begin_run(t, depth)
    else:
        t.update(probe=Probe())


def begin_run(t: Transition, depth: int, jobs: str | None = None) -> None:
    run = t.shell(depth).staged
    assert run
    t.update_shell(depth, phase=Phase.RUNNING, staged=None, running=run)
    if depth == OWN and not t.state.hooks_work:
        t.update(hooks_work=True)
    t.emit(BeginBlock(run.number, depth == OWN, jobs))


def begin_typed(t: Transition, text: str | None, typist: Actor) -> None:
    """Begin a command in the pane's own shell that is no run."""
    command = Command(t.next_number(), (text or "")[-dialogue.KEPT_TEXT :], actor=typist)
    t.update_shell(OWN, phase=Phase.RUNNING, running=command)
    t.emit(OpenBlock(command.number, text, typist))
    t.emit(BeginBlock(command.number, is_own_shell=True))


def end_running(
    t: Transition,
    depth: int,
    status: int | None,
    method: BlockMethod | None = None,
    jobs: str | None = None,
    program_exit_code: int | None = None,
) -> None:
    if command := t.shell(depth).running:
        t.update_shell(depth, phase=Phase.UNMARKED, running=None)
        t.emit(EndBlock(command.number, status, "finished", method, jobs, program_exit_code))


def drop_staged(t: Transition, depth: int, method: BlockMethod | None = None) -> None:
    if run := t.shell(depth).staged:
        t.update_shell(depth, staged=None)
        t.emit(EndBlock(run.number, None, "superseded", method))


def end_repl_run(t: Transition, event: ReplRunEnded) -> None:
    if len(t.state.shells) > 1:
        end_running(t, INNERMOST, None)
        if event.prompt:
            t.update_shell(INNERMOST, prompt=event.prompt)
        else:
            t.update(shells=t.state.shells[:INNERMOST])


def end_shells_above(t: Transition, depth: int, status: int | None) -> None:
    """The command that started them has ended with this status."""
    if len(t.state.shells) == depth + 1:
        return
    outer = t.shell(depth).running
    if outer and t.state.is_shell and prompts.goes_on_after_prompt(outer.text):
        status = None
    while (inner := len(t.state.shells) - 1) > depth:
        shell = t.shell(inner)
        is_child = not any(between.running for between in t.state.shells[depth + 1 : inner])
        end_running(t, inner, _status_on_exit(shell, status, is_child=is_child))
        drop_staged(t, inner)
        t.update(shells=t.state.shells[:inner])


def end_unmarked_programs(t: Transition, status: int | None) -> None:
    """The pane's own shell, or its command, has ended with this status."""
    if len(t.state.shells) > 1:
        end_shells_above(t, OWN, status)
        t.update(probe=Probe())
    t.update(dialogue=Dialogue())
    t.emit(ForgetPrompts())


def exit_program(t: Transition, event: ProgramExited) -> None:
    depth, status = _depth_of_fatal_run(t.state, event), event.status
    # fish reports the end of a run before it acts on the run's `exit`.
    is_belated = t.state.own.phase is Phase.PROMPTING and t.state.prompt_follows_run
    restarts = depth is not None or (is_belated and status is not None and not event.is_killed)
    if depth is not None and (run := t.shell(depth).running):
        t.emit(RestartShell(run.number, t.state.local_cwd))
        end_shells_above(t, depth, None)
        end_running(t, depth, status)
    elif restarts:
        t.emit(RestartShell(None, t.state.local_cwd))
    # A shell that was killed from outside never learnt its command's status.
    elif event.is_killed and t.state.is_shell:
        status = None
    end_unmarked_programs(t, status)
    t.emit(Record(Recording.NOTHING))
    end_running(t, OWN, status)
    drop_staged(t, OWN)
    timer.schedule(t, None)
    if restarts:
        t.state = State(
            t.state.program,
            count=t.state.count,
            restart_is_unreported=True,
            expectations=t.state.expectations,
        )
    else:
        t.update_shell(OWN, phase=Phase.EXITED)


def _depth_of_fatal_run(state: State, event: ProgramExited) -> int | None:
    """Where the run is that has ended the pane's shell, though it was not a plain `exit`."""
    if event.status is None or not state.is_shell:
        return None
    for depth, shell in enumerate(state.shells):
        if (run := shell.running) and contexts.context_of(state, shell.prompt).kind == "shell":
            is_from_outside = event.is_killed and event.status != _BROKEN_PIPE
            is_cause = not is_from_outside or prompts.may_kill_shell(run.text)
            return depth if run.is_run and is_cause and not run.is_exit else None
    return None


def _status_on_exit(shell: Shell, status: int | None, *, is_child: bool) -> int | None:
    """The status of a command whose shell or REPL has exited, if that says anything of it."""
    if status is None or shell.running is None or shell.prompt is None:
        return None
    is_ssh = shell.prompt.program == "ssh"
    if is_ssh and status == _SSH_FAILURE:
        return None
    # Other relays have no status of their own for a lost connection.
    is_passed_on = is_child and status <= _SIGNALLED and (shell.prompt.is_local or is_ssh)
    return status if is_passed_on or prompts.may_leave(shell.running.text) else None
