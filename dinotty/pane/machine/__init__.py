"""A pane's state machine: `step(state, event) -> (state, effects)`.

Nothing here does I/O or reads a clock. What is seen of processes and how much time has passed
arrive in events; writing keys, setting the timer and changing blocks leave as effects.
docs/architecture.md has the diagram.
"""

from collections.abc import Callable
from typing import Any

from dinotty.pane.machine import commands, contexts, events, idleness, keys, marks, prompts
from dinotty.pane.machine.effects import Effect
from dinotty.pane.machine.state import Phase, State
from dinotty.pane.machine.transition import Transition

_TRANSITIONS: dict[type[events.Event], Callable[[Transition, Any], None]] = {
    events.ProgramStarted: commands.start_program,
    events.ShellFound: commands.find_shell,
    events.RunStaged: commands.stage_run,
    events.ReplRunEnded: commands.end_repl_run,
    events.ProgramExited: commands.exit_program,
    events.MarkSeen: marks.take_mark,
    events.FolderReported: marks.report_folder,
    events.KeysTyped: keys.route_keys,
    events.QueryAnswered: keys.answer_query,
    events.PromptSeen: prompts.see_prompt,
    events.ProbeSent: prompts.send_probe,
    events.TimerFired: idleness.check_idle,
    events.ContextReported: contexts.report_context,
}


def step(state: State, event: events.Event) -> tuple[State, list[Effect]]:
    if state.own.phase is Phase.EXITED:
        return state, []
    transition = Transition(state)
    _TRANSITIONS[type(event)](transition, event)
    return transition.state, transition.effects
