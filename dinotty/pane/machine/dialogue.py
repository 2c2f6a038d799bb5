"""Keeps `State.dialogue`: what has been typed to the programs that print no marks."""

from msgspec.structs import replace

from dinotty.detection import prompts
from dinotty.detection.dialogue import Dialogue, Draft
from dinotty.pane.machine.transition import Transition

# Characters at the end of a command that the state keeps.
KEPT_TEXT = 16 * 1024


def hear_keys(t: Transition, keys: bytes, *, at_prompt: bool, line: str = "") -> str | None:
    """`line` is the cursor's, before the keys. Returns the command that they enter, if any."""
    before = t.state.dialogue
    began_at_prompt = at_prompt if before.draft == Draft() else before.began_at_prompt
    draft, entered = before.draft.add(keys)
    # Away from a prompt, plain text may be typed ahead, but other keys are for a program.
    _update(
        t,
        draft=draft if draft.plain or began_at_prompt else Draft(),
        began_at_prompt=began_at_prompt,
        command="" if b"\x03" in keys else before.command,
    )
    if entered is None:
        return None
    question = line.removesuffix(entered)
    if not began_at_prompt and (prompts.asks(question) or prompts.names_secret(question)):
        _update(t, ended_run=False)
        return None
    _update(t, command=entered[-KEPT_TEXT:], was_typed=True, ended_run=False)
    return entered


def begin_run(t: Transition, command: str) -> None:
    t.update(dialogue=Dialogue(command=command[-KEPT_TEXT:]))


def end_run(t: Transition) -> None:
    """A shell without hooks has printed a mark, so what it shows next is its prompt."""
    # What a person entered meanwhile may be the shell's next command.
    if not t.state.dialogue.was_typed:
        _update(t, command="", ended_run=True)


def _update(t: Transition, **changes: object) -> None:
    t.update(dialogue=replace(t.state.dialogue, **changes))
