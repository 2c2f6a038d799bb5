"""Giving a pane keys and mouse events."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from dinotty.protocol.base import (
    DEFAULT_TIMEOUT,
    MAX_OUTPUT,
    CursorText,
    Done,
    OnPane,
    Timeout,
    about,
)
from dinotty.protocol.requests import CONSENT_TIMEOUT, ConsentTimeout
from dinotty.protocol.runs import (
    Context,
    Details,
    ExitCode,
    MaxOutput,
    OutcomeMethod,
    RunKey,
    Until,
)
from dinotty.protocol.secrets import SecretName


class Input(OnPane, kw_only=True):
    data: Annotated[str, about("Written as UTF-8, with nothing added. Enter is a carriage return.")]
    by_hand: Annotated[bool, about("A person typed it: blocks name them, not the operator.")] = (
        False
    )


class Send(OnPane):
    command: str
    timeout: ConsentTimeout = CONSENT_TIMEOUT


class Answer(OnPane, kw_only=True):
    """Input, and whether to wait for what comes of it."""

    block_id: Annotated[str | None, about("Type nothing, and fail, unless this block runs.")] = None
    wait: Annotated[bool, about("Return at the next question or the end, as a run does.")] = False
    until: Until = None
    timeout: Timeout = DEFAULT_TIMEOUT
    max_output: MaxOutput = MAX_OUTPUT
    since: Annotated[str | None, about("A cursor: give the output from there, not from now.")] = (
        None
    )
    run_key: Annotated[RunKey | None, about("A unique name for this wait, for `resumed`.")] = None


class Type(Answer):
    text: Annotated[str, about("Typed first.")] = ""
    paste: Annotated[bool, about("Give the text as a paste, bracketed if the program asks.")] = (
        False
    )
    keys: Annotated[
        list[str],
        about("Pressed after the text: `Enter`, `C-c`, `Up`, `F5`, `M-x`.", max_length=10_000),
    ] = field(default_factory=list)
    secret: Annotated[
        SecretName | None, about("Type this stored secret and Enter, at a prompt that hides input.")
    ] = None
    resumed: Annotated[
        bool, about("Type nothing, and go on with the wait of `run_key`, which a restart cut off.")
    ] = False


class Mouse(Answer):
    row: Annotated[int, about("From 0. A wheel needs no place.", ge=0, le=1000)] | None = None
    col: Annotated[int, about("From 0.", ge=0, le=1000)] | None = None
    on: Annotated[
        Annotated[str, Meta(min_length=1)] | None,
        about("In place of row and col: text that the screen shows once, or once in `row`."),
    ] = None
    button: Literal["left", "middle", "right", "wheel_up", "wheel_down"] = "left"
    count: Annotated[int, about("Clicks, or notches of the wheel.", ge=1, le=1000)] = 1


class Sent(Done, kw_only=True):
    """The command was typed."""

    pane_id: str


class Typed(Details):
    """With `wait`, an outcome with only the new output. Keys that start no command have no block.

    Without it, `cursor` is where the output stood before the input, and nothing else is set.
    """

    pane_id: str
    cursor: CursorText
    exit_code: ExitCode | UnsetType = UNSET
    stdout: str | UnsetType = UNSET
    stderr: str | UnsetType = UNSET
    duration: int | UnsetType = UNSET
    method: OutcomeMethod | UnsetType = UNSET
    block_id: str | UnsetType = UNSET
    truncated: bool | UnsetType = UNSET
    cwd: str | UnsetType | None = UNSET
    context: Context | UnsetType = UNSET
