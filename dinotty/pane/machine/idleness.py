"""The transition for the timer: has the pane's own shell taken in all that it was sent?"""

from dinotty.detection.shell_activity import ShellActivity
from dinotty.pane.machine import commands, keys, marks, timer
from dinotty.pane.machine.effects import Record, Recording, WakeShell
from dinotty.pane.machine.events import TimerFired
from dinotty.pane.machine.state import IdleCheck, Line, Phase, State
from dinotty.pane.machine.transition import OWN, Transition

# In seconds. Where it cannot be seen to wait, a shell that is silent for this long is taken to.
_SILENCE = 0.3
# So is one that has shown no mark for this long, whatever its background jobs print.
_PRESUMED_IDLE = 2.0
# A command that outlives Ctrl+C by this long has ignored it.
_INTERRUPT_IGNORED = 5.0
# Looks become rarer as the check goes on, up to this far apart.
_LONGEST_DELAY = 1.0


def check_idle(t: Transition, event: TimerFired) -> None:
    """Act on the second sight of a waiting shell: at the first, a mark may be on its way.

    Output between the two spoils the first, as the shell may have waited for a query's answer.
    """
    state, check = t.state, t.state.idle_check
    if check is None:
        return
    is_presumed = _is_presumed_idle(state, event.activity, check.elapsed)
    is_waiting = _is_waiting(state, event, check.elapsed)
    if check.seen_waiting and (is_presumed or (is_waiting and event.silence >= check.delay)):
        _on_idle(t, event)
    elif state.own.running and check.elapsed > _INTERRUPT_IGNORED and not is_waiting:
        timer.schedule(t, None)
    else:
        is_seen = is_waiting or is_presumed
        delay = min(check.elapsed / 8, _LONGEST_DELAY) if not is_seen else 0
        delay = max(delay, timer.SHORTEST_DELAY)
        if state.own.staged or (is_seen and state.own.phase is not Phase.AT_PROMPT):
            delay = max(delay, _SILENCE)
        timer.schedule(t, IdleCheck(delay, check.elapsed + delay, is_seen))


def _is_presumed_idle(state: State, activity: ShellActivity, elapsed: float) -> bool:
    """Time alone says nothing of a slow prompt, or of a run whose keys nothing can have taken."""
    return (
        state.own.phase is Phase.AT_PROMPT
        and not state.keyboard.settled
        and elapsed > _PRESUMED_IDLE
        and activity not in (ShellActivity.YIELDING, ShellActivity.UNSEEN)
    )


def _is_waiting(state: State, event: TimerFired, elapsed: float) -> bool:
    is_at_prompt = state.own.phase is Phase.AT_PROMPT
    if event.activity is ShellActivity.UNKNOWN:
        is_silent = not state.keyboard.settled and min(elapsed, event.silence) > _SILENCE
        # A shell that has not echoed an Enter is slow, and has yet to take the line in.
        is_echoed = event.line_was_ended or not state.keyboard.ended_with_enter
        return is_silent and ((is_at_prompt and is_echoed) or elapsed > _PRESUMED_IDLE)
    # Short of a marked prompt, a shell that reads a line is asking something.
    return event.activity is ShellActivity.EDITING or (
        is_at_prompt and event.activity is ShellActivity.READING
    )


def _on_idle(t: Transition, event: TimerFired) -> None:
    own, keyboard = t.state.own, t.state.keyboard
    is_prompt_marked = own.running is not None and own.running.prompt_marked
    if keyboard.interrupted and (own.staged or own.phase is not Phase.AT_PROMPT):
        _wake(t)
    elif own.running and not is_prompt_marked:
        timer.schedule(t, None)
    elif own.staged and keyboard.settled and keyboard.line_is_clear and not event.line_was_ended:
        _give_up_hooks(t)
    else:
        settle(t)


def _wake(t: Transition) -> None:
    t.update_keyboard(interrupted=False)
    t.emit(WakeShell())
    timer.restart(t)


def settle(t: Transition) -> None:
    """The shell waits at its prompt, with nothing left to read and no mark to come."""
    if t.state.own.running:
        commands.end_unmarked_programs(t, None)
        t.emit(Record(Recording.NOTHING))
        commands.end_running(t, OWN, None, "prompt_detection")
    commands.drop_staged(t, OWN)
    t.update_keyboard(settled=True)
    marks.reach_prompt(t, is_reading=True)
    timer.restart(t)


def _give_up_hooks(t: Transition) -> None:
    """The shell has ignored the run key at an empty line, so runs are typed from now on."""
    commands.drop_staged(t, OWN, "prompt_detection")
    keys.restore_line(t, OWN)
    t.update_shell(OWN, phase=Phase.UNMARKED, secret=None, line=Line())
    t.emit(Record(Recording.UNMARKED))
    timer.restart(t)
