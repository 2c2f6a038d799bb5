"""Where the next run goes, and where each caller takes it to go.

The rule: a run lands where its caller's last reply said, or in a program that the caller has itself
started there since. Otherwise it is refused once, and the refusal says where runs go now.
"""

from typing import NamedTuple

from dinotty.detection.prompt_finder import Prompt
from dinotty.detection.repls import UNKNOWN_REPL
from dinotty.history.blocks import PERSON, Actor
from dinotty.pane.machine.events import ContextReported
from dinotty.pane.machine.state import Expectation, Shell, State
from dinotty.pane.machine.transition import INNERMOST, Transition
from dinotty.protocol.runs import Context

# Callers whose expectations a pane remembers. The one that has been silent longest is forgotten.
_MAX_CALLERS = 64


class Surprise(NamedTuple):
    """A run would not land in the `expected` context."""

    expected: Context
    # False if it is still there, but someone else has started another in it.
    has_ended: bool


def context_of(state: State, prompt: Prompt | None) -> Context:
    """Of the program that shows this prompt or, for None, of the pane's own."""
    if prompt is None:
        return Context("shell", state.program)
    if is_repl(prompt):
        return Context("repl", prompt.repl)
    if not prompt.is_local:
        return Context("remote", prompt.program)
    return Context("shell" if prompt.pid == state.pid else "nested", prompt.program)


def current(state: State) -> Context:
    """Where the next run goes."""
    return context_of(state, state.shells[INNERMOST].prompt)


def is_repl(prompt: Prompt) -> bool:
    """A remote program that ignores the probe takes runs as a REPL does, but may be any shell."""
    return prompt.repl not in ("", UNKNOWN_REPL)


def expectations_of(state: State, caller: Actor) -> list[Expectation]:
    """The caller's own, and the latest of anyone, from whom it may have taken over."""
    own = [each for each in state.expectations if _is_same(each.caller, caller)]
    return [*own, *state.expectations[-1:]]


def surprise(state: State, caller: Actor, expectations: list[Expectation]) -> Surprise | None:
    numbers = [shell.number for shell in state.shells]
    for each in expectations:
        if each.shell not in numbers:
            return Surprise(context_of(state, each.prompt), has_ended=True)
        above = state.shells[numbers.index(each.shell) + 1 :]
        is_own = _is_same(each.caller, caller)
        if is_own and any(_is_foreign(state, shell, caller) for shell in above):
            return Surprise(context_of(state, each.prompt), has_ended=False)
    return None


def expect(t: Transition, caller: Actor, *, took_run: bool, depth: int = INNERMOST) -> None:
    """Take note that the caller now expects the shell at this depth."""
    state, shell = t.state, t.shell(depth)
    # A shell without hooks shows a prompt above the pane's own entry, but is the same shell.
    shell = state.own if context_of(state, shell.prompt).kind == "shell" else shell
    others = [each for each in state.expectations if not _is_same(each.caller, caller)]
    own = (each for each in state.expectations if _is_same(each.caller, caller))
    took_run = took_run or any(each.took_run and each.shell == shell.number for each in own)
    latest = Expectation(shell.number, shell.prompt, caller, took_run)
    expectations = (*others, latest)[-_MAX_CALLERS:]
    if expectations != state.expectations or state.restart_is_unreported:
        t.update(expectations=expectations, restart_is_unreported=False)


def report_context(t: Transition, event: ContextReported) -> None:
    expect(t, event.caller, took_run=False)


def expect_exit(t: Transition, typist: Actor) -> None:
    """A caller that types `exit` at a prompt where it has never run anything knows what follows."""
    number = t.shell(INNERMOST).number
    for each in t.state.expectations:
        if _is_same(each.caller, typist) and each.shell == number and not each.took_run:
            expect(t, typist, took_run=False, depth=INNERMOST - 1)


def _is_foreign(state: State, shell: Shell, caller: Actor) -> bool:
    """Whether it is another context than the pane's own, and someone else has opened it."""
    is_own = _is_same(shell.opener or caller, caller)
    return not is_own and context_of(state, shell.prompt).kind != "shell"


def _is_same(one: Actor, other: Actor) -> bool:
    """Without an agent's token, the command line and HTTP are one caller: scripts mix them."""
    return one.token_id == other.token_id and (one == PERSON) == (other == PERSON)
