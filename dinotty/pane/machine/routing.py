"""Decides from the state whether a prompt takes runs, and in which way a run is handed to it."""

from enum import Enum, auto

from msgspec.structs import replace

from dinotty.detection.prompt_finder import Prompt, find_prompt
from dinotty.detection.repls import UNKNOWN_REPL
from dinotty.detection.tty import Sight
from dinotty.pane.machine import prompts
from dinotty.pane.machine.state import Probe, State
from dinotty.pane.machine.transition import INNERMOST


class Route(Enum):
    HOOKS = auto()
    TYPED_SCRIPT = auto()
    REPL = auto()
    # A remote shell has first to be asked which language it speaks.
    PROBE = auto()


def prompt_in(state: State, sight: Sight, *, patient: bool = True) -> Prompt | None:
    """The prompt for commands that a program without marks shows, if it shows one."""
    # A line that has been edited could not be typed back as it was.
    if not state.is_unmarked or not state.dialogue.draft.plain:
        return None
    known = [_probed(shell.prompt, state.probe) for shell in state.shells if shell.prompt]
    run = next(filter(None, (shell.command for shell in state.shells[:0:-1])), None)
    in_run = run is not None and not run.interrupted
    found = find_prompt(sight, state.dialogue, known, patient=patient, in_run=in_run)
    return _probed(found, state.probe) if found and prompts.is_for_commands(state, found) else None


def route(state: State, seen: Prompt | None) -> Route | None:
    """How a run can be handed over now, given the prompt that shows. None if it has to wait.

    A prompt counts only once it is the innermost shell's, which is the one that replies name.
    """
    shell = state.shells[INNERMOST]
    if state.ready:
        return Route.HOOKS
    if seen is None or shell.prompt != seen or shell.command:
        return None
    return Route.TYPED_SCRIPT if seen.dialect else Route.REPL if seen.repl else Route.PROBE


def _probed(prompt: Prompt, probe: Probe) -> Prompt:
    """A remote program is a shell if it has answered the probe, and a REPL if it has not."""
    if prompt.is_local or prompt.repl not in ("", UNKNOWN_REPL):
        return prompt
    if probe.dialect and (probe.nonce or not prompt.repl):
        return replace(prompt, repl="", dialect=probe.dialect)
    return replace(prompt, repl=UNKNOWN_REPL) if probe.nonce else prompt
