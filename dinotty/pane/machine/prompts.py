"""Transitions for the prompts of programs that do not mark them: nested shells, ssh and REPLs."""

from msgspec.structs import replace

from dinotty.detection import prompts
from dinotty.detection.prompt_finder import Prompt
from dinotty.pane.machine import commands, contexts, dialogue, idleness, keys, timer
from dinotty.pane.machine.effects import Record, Recording
from dinotty.pane.machine.events import ProbeSent, PromptSeen
from dinotty.pane.machine.state import Command, Phase, Probe, Shell, State
from dinotty.pane.machine.transition import INNERMOST, OWN, Transition


def shell_command(state: State) -> tuple[int, Command] | None:
    """The innermost command that a shell is running, and that shell's depth."""
    outermost = OWN if state.is_shell else OWN + 1
    for depth in range(len(state.shells) - 1, outermost - 1, -1):
        if command := state.shells[depth].command:
            return depth, command
    return None


def is_for_commands(state: State, prompt: Prompt) -> bool:
    """False if the shell that runs a command seems to be reading for that command."""
    if (found := shell_command(state)) is None:
        return True
    depth, command = found
    if state.shells[depth].staged or not _is_of_outer_shell(state, depth, prompt):
        return True
    is_plain = (
        prompt.repl or prompts.is_only_for_shells(prompt.text) or prompts.sets_prompt(command.text)
    )
    has_left = prompt.is_proven and bool(is_plain) and not prompts.reads(command.text)
    return has_left or prompts.leaves(command.text)


def ends_command(state: State, prompt: Prompt) -> bool:
    """Whether the prompt comes after the running command, and is not one that it has opened."""
    if (found := shell_command(state)) is None:
        return False
    depth, command = found
    shell = state.shells[depth]
    if shell.staged or _is_of_outer_shell(state, depth, prompt) or prompts.leaves(command.text):
        return True
    if _is_back_on_earlier_host(state, prompt) and not prompts.opens_prompt(command.text):
        return depth == len(state.shells) - 1
    # Ctrl+C has discarded the mark of a remote command's end.
    return (
        command.interrupted
        and shell is state.shells[INNERMOST]
        and shell.prompt is not None
        and prompt.text == shell.prompt.text
        and not prompt.is_local
    )


def see_prompt(t: Transition, event: PromptSeen) -> None:
    if not t.state.is_unmarked:
        return
    if ends_command(t.state, event.prompt):
        if event.is_confirmed:
            _end_unmarked(t)
        return
    if event.is_confirmed:
        _enter_shell(t, event)
    shell = t.shell(INNERMOST)
    if shell.prompt and not shell.command and _is_same_shell(shell.prompt, event.prompt):
        keys.restore_line(t, INNERMOST)


def send_probe(t: Transition, event: ProbeSent) -> None:
    line = t.shell(INNERMOST).line
    t.update_shell(INNERMOST, line=replace(line, is_set_aside=True, text=line.text + event.erased))
    t.update(probe=Probe(event.nonce))
    dialogue.begin_run(t, "")


def _end_unmarked(t: Transition) -> None:
    """The command has ended with no mark, as after `exec`."""
    found = shell_command(t.state)
    assert found
    depth, command = found
    commands.end_shells_above(t, depth, None)
    if depth != OWN:
        commands.end_running(t, depth, None, "prompt_detection")
        commands.drop_staged(t, depth, "prompt_detection")
        t.update_shell(depth, cwd=None)
    elif command.prompt_marked:
        idleness.settle(t)
    else:
        t.emit(Record(Recording.NOTHING))
        commands.end_running(t, OWN, None, "prompt_detection")
        t.update_shell(OWN, phase=Phase.UNMARKED, cwd=None)
        t.emit(Record(Recording.UNMARKED))
        keys.abandon_line(t)
        timer.restart(t)


def _enter_shell(t: Transition, event: PromptSeen) -> None:
    """Make the program that shows the prompt the innermost shell."""
    prompt = event.prompt
    while (inner := t.shell(INNERMOST)).prompt and not inner.command:
        if _is_back_on_earlier_host(t.state, prompt):
            t.update(shells=t.state.shells[:INNERMOST], probe=Probe())
            continue
        if _is_on_further_host(t.state, inner.prompt, prompt):
            break
        if _is_same_shell(inner.prompt, prompt):
            if prompt != inner.prompt:
                t.update_shell(INNERMOST, prompt=prompt)
            return
        if not _has_ended(t.state, inner.prompt, event):
            break
        t.update(shells=t.state.shells[:INNERMOST])
    opener = inner.command.actor if inner.command else t.state.keyboard.typist
    shell = Shell(t.next_number(), prompt, opener=opener)
    t.update(shells=(*t.state.shells, shell))
    timer.restart(t)


def _is_same_shell(known: Prompt, seen: Prompt) -> bool:
    """Behind a relay every program has the relay's process id."""
    return known.pid == seen.pid and (
        seen.is_local or contexts.is_repl(known) == contexts.is_repl(seen)
    )


def _is_on_further_host(state: State, known: Prompt, seen: Prompt) -> bool:
    """Whether a line such as `ssh inner`, typed at a remote prompt, has led to another prompt."""
    command = state.dialogue.command if state.dialogue.was_typed else ""
    has_changed = not seen.is_local and known.pid == seen.pid and not seen.text.endswith(known.text)
    is_shell = not (contexts.is_repl(known) or contexts.is_repl(seen))
    return (
        has_changed and is_shell and prompts.opens_prompt(command) and not prompts.leaves(command)
    )


def _is_back_on_earlier_host(state: State, seen: Prompt) -> bool:
    """No mark says that such a shell has ended: only the prompt at which it was typed does."""
    if len(state.shells) <= 1 or seen.is_local:
        return False
    outer, inner = state.shells[-2:]
    if outer.command or outer.prompt is None or inner.prompt is None:
        return False
    return outer.prompt.pid == seen.pid and outer.prompt.text == seen.text != inner.prompt.text


def _has_ended(state: State, known: Prompt, event: PromptSeen) -> bool:
    """Whether an idle shell has given way to the prompt, and has not started its program."""
    seen = event.prompt
    if known.pid == seen.pid:
        return contexts.is_repl(known)
    return known.pid in event.dead or _is_of_outer_shell(state, len(state.shells) - 2, seen)


def _is_of_outer_shell(state: State, depth: int, prompt: Prompt) -> bool:
    """Whether the prompt is that of the local shell at this depth, or of one below it."""
    pids = (shell.prompt.pid if shell.prompt else state.pid for shell in state.shells[: depth + 1])
    return prompt.is_local and prompt.pid in pids
