"""Says why a pane cannot take a run."""

from dinotty.detection.input_watch import Wanted
from dinotty.history.blocks import PERSON
from dinotty.pane.machine.contexts import Surprise
from dinotty.pane.machine.state import Phase
from dinotty.pane.pane import Pane
from dinotty.protocol.runs import Context

# Enough of a command to recognise it in a message.
_SHOWN = 200
_KINDS = {"shell": "shell", "nested": "nested shell", "remote": "remote session", "repl": "REPL"}


def obstacle(pane: Pane, *, may_read: bool) -> str:
    """Unless `may_read`, it quotes nothing that the pane shows or runs."""
    state = pane.state
    if block := pane.running:
        command = repr(block.command[:_SHOWN]) if may_read else "another command"
        busy = f"the pane is busy running {command} ({block.id})"
        if may_read and (wanted := pane.input_wanted()):
            return f"{busy}, which waits for input{_place(pane, wanted)}"
        return busy
    if state.own.phase is Phase.CONTINUING:
        return "the pane is busy: a person has entered part of a command"
    name = pane.input_watch.program() if may_read else None
    if state.own.phase is Phase.UNMARKED:
        return f"the pane is busy: {name or pane.program} is not at a prompt"
    if name and name != state.program:
        return f"the pane is busy: {name} has the terminal"
    if state.own.phase is Phase.AT_PROMPT and state.keyboard.typist == PERSON:
        return "the pane is busy: a person is typing in it"
    return "the pane is busy: its shell has not come back to a prompt"


def stuck_startup(pane: Pane, *, may_read: bool) -> str:
    """For a shell whose start-up files wait for input, so that it never comes to a prompt."""
    wanted = pane.input_wanted()
    if wanted and not pane.terminal.alternate:
        question = _place(pane, wanted) if may_read else ""
        cause, cure = f"wait for an answer{question}", "Answer it in the pane, or skip it"
    else:
        name = (pane.input_watch.program() if may_read else None) or "another program"
        cause, cure = f"have started {name}, which takes no runs", "Skip that"
    return (
        f"the shell has no prompt: its start-up files {cause}. "
        f"{cure} in those files when DINOTTY_PANE is set"
    )


def unexpected(surprise: Surprise, now: Context) -> str:
    expected = surprise.expected
    if surprise.has_ended:
        cause = f"the {_KINDS[expected.kind]} ({expected.program}) that took the last run has ended"
    else:
        cause = f"someone else has started a {_KINDS[now.kind]} since your last reply"
    return f"{cause}, and runs now go to {now.program} ({now.kind})"


def _place(pane: Pane, wanted: Wanted) -> str:
    """Where the input is wanted. An editor's cursor line, or an empty one, would say nothing."""
    if pane.terminal.alternate:
        return f" in {pane.input_watch.program() or 'a full-screen program'}"
    return f" at {wanted.prompt[-_SHOWN:]!r}" if wanted.prompt.strip() else ""
