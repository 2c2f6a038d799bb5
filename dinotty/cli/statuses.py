"""The exit statuses, and which error or command status gives which."""

from __future__ import annotations

from dinotty.cli import output
from dinotty.errors import (
    Ambiguous,
    DinottyError,
    Forbidden,
    InvalidRequest,
    LimitReached,
    NotFound,
    Unreachable,
    UnusableFile,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DONE, FAILED, MALFORMED, NO_SUCH_TARGET, NO_DAEMON, INTERRUPTED = 0, 1, 2, 3, 4, 130
# What a shell reports of a program that SIGPIPE ended.
CUT_SHORT = 141

MEANINGS = {
    DONE: "Done.",
    FAILED: "The call failed or timed out. Standard error has `Error: <message>`.",
    MALFORMED: "The command line is malformed, or a file that it names cannot be used.",
    NO_SUCH_TARGET: "No pane, tab, window, block or token has that name, or several do.",
    NO_DAEMON: "No daemon could be reached.",
    INTERRUPTED: "Interrupted by Ctrl+C.",
}


class UsageError(InvalidRequest):
    """The fault is in the command line, and not in a request that the daemon refused."""


def of_error(error: DinottyError) -> int:
    if isinstance(error, UsageError | UnusableFile):
        return MALFORMED
    if isinstance(error, NotFound | Ambiguous):
        return NO_SUCH_TARGET
    return NO_DAEMON if isinstance(error, Unreachable) else FAILED


def explain(error: DinottyError) -> str:
    """Refusals share a status with every other failure, so their text begins with their code."""
    if isinstance(error, Forbidden | LimitReached):
        return f"Error: {error.code}: {error}"
    return f"Error: {error}"


def note_surprises(reply: dict[str, Any]) -> None:
    """Say what a run's output and status do not."""
    if code := (reply.get("finished") or reply).get("programExitCode"):
        output.note(f"The last program exited with {code}, which PowerShell does not pass on.")
    if reply.get("invalidUtf8"):
        output.note("Warning: bytes that were not UTF-8 became U+FFFD. --pipes alone keeps them.")
    if reply.get("shellRestarted"):
        output.note("The pane has a new shell, in the same folder.")
    for note in reply.get("jobNotes", ()):
        output.note(note)
    if ended := reply.get("endedContext"):
        output.note(f"{ended['program']} has ended. Runs now go to {reply['context']['program']}.")


def of_command(exit_code: int | None) -> int:
    """The status that stands for a command's own, with a note if it has none to pass on."""
    if exit_code is None or exit_code == -1:
        output.note("The command's exit code is not known.")
    elif exit_code < 0:
        output.note(f"The command's exit code is {exit_code}, which no exit status can hold.")
    else:
        return min(exit_code, 255)
    return FAILED
