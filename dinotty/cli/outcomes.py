"""Prints what came of a command, and turns that into an exit status."""

from __future__ import annotations

from dinotty.cli import output, statuses
from dinotty.cli.live_output import labelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ASKED_FOR = {"line": "a line", "secret": "a secret", "keys": "keys"}
_ANSWERED_BY = {
    "line": "dinotty send {0} --enter --wait -- TEXT",
    # Among `send`'s arguments it would show in `ps`, and stay in the shell's history.
    "secret": "type it in the viewer, or in dinotty attach {0}",
    "keys": "dinotty send {0} --key KEY, or dinotty attach {0}",
}


def print_outcome(outcome: dict[str, Any]) -> None:
    """The output, or the screen of a program that draws on it."""
    if "screen" in outcome:
        output.write(outcome["screen"] + "\n")
    else:
        output.write(_with_gap(outcome["stdout"], outcome.get("omitted"), outcome.get("block", "")))
    if outcome.get("stderr"):
        errors = _with_gap(outcome["stderr"], outcome.get("stderrOmitted"), outcome["block"])
        output.write(errors, output.STDERR)
    if outcome.get("interrupted"):
        output.note("Ctrl+C has ended the command.")
    elif outcome["method"] == "timeout" and "block" in outcome:
        output.note(f"The command carries on: dinotty wait {output.short(outcome['block'])}")


def print_labelled(outcome: dict[str, Any], label: str) -> None:
    """For one of several panes: both outputs, with the label before each line."""
    block = outcome["block"]
    output.write(labelled(_with_gap(outcome["stdout"], outcome.get("omitted"), block), label))
    errors = _with_gap(outcome["stderr"], outcome.get("stderrOmitted"), block)
    output.write(labelled(errors, label), output.STDERR)


def summary(outcome: dict[str, Any]) -> str:
    """How a command stands, in a few words."""
    if "error" in outcome:
        return f"error: {outcome['error']['message']}"
    match outcome.get("method"):
        case "timeout" if outcome.get("interrupted"):
            return "timed out, and was interrupted"
        case "timeout":
            return f"timed out, and carries on: dinotty wait {output.short(outcome['block'])}"
        case "match":
            return "matched"
        case "waiting_input":
            return asks(outcome["input"])
    return "exit code not known" if outcome["exitCode"] == -1 else f"exit {outcome['exitCode']}"


def _with_gap(text: str, gap: dict[str, Any] | None, block: str) -> str:
    if gap is None:
        return text
    head, first, last = text[: gap["at"]], gap["fromLine"], gap["toLine"]
    note = gap["note"] if gap.get("lost") else f"Lines {first} to {last} are cut."
    if gap["readable"]:
        lines = f"--from {first} --lines {last - first + 1}"
        note += f" To read them: dinotty block read {output.short(block)} --output {lines}"
    line_end = "" if head[-1:] in ("", "\n") else "\n"
    return f"{head}{line_end}[{note}]\n{text[gap['at'] :]}"


def status_of(outcome: dict[str, Any]) -> int:
    """The exit status for a reply of `pane.run`, `block.wait` or `pane.type`."""
    statuses.note_surprises(outcome)
    only_edited_a_line = outcome["method"] == "waiting_input" and "input" not in outcome
    if outcome["method"] == "match" or only_edited_a_line:
        return statuses.DONE
    if outcome["method"] == "timeout":
        raise TimeoutError
    if outcome["method"] == "waiting_input":
        output.note(how_to_answer(outcome["input"], outcome["pane"]))
        if "editor" in outcome:
            output.note(f"{outcome['program']} is an editor. {outcome['editor']}")
        return statuses.FAILED
    return statuses.of_command(outcome["exitCode"])


def how_to_answer(wanted: dict[str, str], pane: str) -> str:
    target = f"--pane {output.short(pane)}"
    way = _ANSWERED_BY[wanted["kind"]].format(target)
    return f"The command {asks(wanted)}\nTo answer: {way}"


def asks(wanted: dict[str, str]) -> str:
    verb = "seems to be" if wanted.get("guess") else "is"
    asked = f"{verb} waiting for {_ASKED_FOR[wanted['kind']]}"
    return f"{asked}: {wanted['prompt']}" if wanted["prompt"] else asked
