"""Reading a pane's new output, and waiting for something in it."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from dinotty.protocol.base import (
    DEFAULT_TIMEOUT,
    MAX_OUTPUT,
    Count,
    CursorText,
    OnPane,
    PatternText,
    Request,
    Timeout,
    about,
)
from dinotty.protocol.blocks import InputWanted
from dinotty.protocol.runs import MaxOutput, Outcome, Until

# Characters that a wait reads at most.
MAX_WAIT_OUTPUT = 1024 * 1024

WaitReason = Literal["match", "quiet", "prompt", "waiting_input", "exit", "timeout"]


class Since(OnPane, kw_only=True):
    since: Annotated[
        str | None, about("A cursor from an earlier reply. By default, the last input or run.")
    ] = None


class ReadOutput(Since, kw_only=True):
    max_output: Annotated[int, about("Characters.", ge=1, le=MAX_OUTPUT)] = 1024 * 1024
    filter: Annotated[
        PatternText | None, about("Only the lines that this RE2 pattern matches.")
    ] = None
    tail: Annotated[Count | None, about("Only the last so many lines.")] = None


class Wait(Since):
    text: Annotated[PatternText | None, about("Until this text appears.")] = None
    regex: Annotated[PatternText | None, about("Until this RE2 pattern matches.")] = None
    screen: Annotated[bool, about("Search the visible screen instead of new output.")] = False
    quiet: Annotated[Timeout | None, about("Until there is no output for this long.")] = None
    prompt: Annotated[bool, about("Until the shell is at its prompt.")] = False
    input: Annotated[bool, about("Until a command waits for input.")] = False
    exit: Annotated[bool, about("Until the pane's program exits, which ends any wait.")] = False
    timeout: Timeout = DEFAULT_TIMEOUT
    max_output: Annotated[
        int,
        about(
            "Also read the new output, to the end of the matching line. "
            "Of more characters than this, the last are given.",
            ge=0,
            le=MAX_WAIT_OUTPUT,
        ),
    ] = 0


class WaitForAny(Request, kw_only=True):
    pane_ids: Annotated[
        Annotated[list[str], Meta(min_length=1, max_length=512)] | None,
        about("Ids or labels. By default, your own panes."),
    ] = None
    besides: Annotated[
        str | None, about("The full id of a pane to leave out of that default: the one you run in.")
    ] = None
    until: Until = None
    timeout: Timeout = DEFAULT_TIMEOUT
    max_output: MaxOutput = MAX_OUTPUT
    since: Annotated[
        dict[str, str] | None,
        about("Cursors by full pane id. By default, that of the caller's last reply from each."),
    ] = None


class Output(Struct):
    """What commands and background jobs wrote, without prompts or the commands themselves."""

    pane_id: str
    text: str
    cursor: CursorText
    more: Annotated[bool, about("There is more already: read again from `cursor`.")]
    lost: Annotated[bool, about("Some of it was no longer held.")]
    exit_code: Annotated[
        int | UnsetType,
        about("That of the last command whose end this text reaches, or -1 if it is not known."),
    ] = UNSET


class Waited(Struct):
    """Why a wait ended."""

    pane_id: str
    reason: WaitReason
    match: Annotated[str | None, about("The text that matched.")]
    line: Annotated[str | None, about("The line that holds it.")]
    cursor: Annotated[
        str, about("Just after the match, or after `output`; else the end of the output.")
    ]
    input: InputWanted | None
    exit_code: Annotated[
        int | None,
        about(
            "The status of the pane's program, if it has exited. Else, if the text did not come, "
            "that of the command that ended instead."
        ),
    ]
    tail: Annotated[
        str | UnsetType, about("If the text did not come, the last lines that did.")
    ] = UNSET
    output: Annotated[Output | UnsetType, about("With `max_output`, what was new.")] = UNSET


class AnyWaited(Struct):
    """The commands that have ended, asked or matched. After a timeout there are none."""

    panes: Annotated[list[Outcome], about("One for each pane with news, with its new output.")]
