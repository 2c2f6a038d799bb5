"""Command blocks, and the requests that list, read and search them."""

from typing import Annotated, Literal

from msgspec import UNSET, Struct, UnsetType

from dinotty.protocol.base import MAX_OUTPUT, Count, OnBlock, OnPane, PatternText, about

BlockMethod = Literal["shell_integration", "prompt_detection"]
BlockState = Literal["pending", "running", "finished", "superseded"]

Missing = Literal["lost", "dropped", "not_stored"]
InputKind = Literal["line", "secret", "keys"]

ProgramExitCode = Annotated[
    int | UnsetType,
    about("In PowerShell, the code with which the last program failed, if `exit_code` differs."),
]


class InputWanted(Struct):
    """The input that a command is waiting for."""

    kind: InputKind
    prompt: str
    evidence: Annotated[str, about("The signal that shows that it waits.")]
    guess: Annotated[bool | UnsetType, about("True if that signal is no proof.")] = UNSET


class BlockInfo(Struct):
    """One command, run by a caller or typed by a person."""

    id: str
    pane_id: str
    command: str
    state: Annotated[BlockState, about("`superseded`: the shell went on without running it.")]
    exit_code: Annotated[int | None, about("Null until it ends, and when it is not known.")]
    duration_ms: int
    started_at: str
    cwd: str | None
    actor: Annotated[str, about("The token's name, `owner`, `operator`, or `person` if typed.")]
    actor_kind: Annotated[
        Literal["person", "operator", "token"], about("A token can have any name.")
    ]
    method: BlockMethod
    program_exit_code: ProgramExitCode = UNSET


class ListBlocks(OnPane, kw_only=True):
    limit: Count = 20


class ReadBlock(OnBlock, kw_only=True):
    from_line: Annotated[
        int, about("From 1; a negative one counts back from the end.", ge=-(2**53), le=2**53)
    ] = 1
    from_column: Annotated[int, about("Characters of that line to skip.", ge=0, le=2**53)] = 0
    lines: Annotated[Count | None, about("At most this many lines.")] = None
    max_output: Annotated[int, about("Characters.", ge=1, le=MAX_OUTPUT)] = MAX_OUTPUT


class SearchBlock(OnBlock):
    regex: Annotated[PatternText, about("RE2 syntax; `^` and `$` match at each line.")]
    from_line: Count = 1
    limit: Annotated[int, about("At most this many lines.", ge=1, le=1000)] = 50
    context: Annotated[int, about("Lines to give before and after each.", ge=0, le=20)] = 0


class Blocks(Struct):
    """Newest first."""

    blocks: list[BlockInfo]


class Continuation(Struct):
    """Where to read on from."""

    from_line: int
    from_column: int


class BlockText(Struct):
    """A block, with a range of its output."""

    block: BlockInfo
    prompt: Annotated[str, about("The prompt, with the command after it.")]
    output: str
    from_line: Annotated[int, about("Later than asked for if those lines are no longer held.")]
    total_lines: int
    next: Annotated[Continuation | None, about("Null if the range reaches the end.")]
    missing: Annotated[
        Missing | None,
        about(
            "Why output that was asked for is not here. `lost`: in a crash. `dropped`: it gave way "
            "to a size limit. `not_stored`: its pane no longer holds it, and it was never stored."
        ),
    ] = None
    note: Annotated[str | None, about("That, as a sentence to show.")] = None


class MatchingLine(Struct):
    """A line of output and, with `context`, its neighbours. Each is cut to 2,000 characters."""

    line: int
    text: str
    before: Annotated[list[str] | UnsetType, about("Less those that the last match gave.")] = UNSET
    after: Annotated[list[str] | UnsetType, about("It stops short of the next match.")] = UNSET


class Matches(Struct):
    """The lines that match."""

    block_id: str
    matches: list[MatchingLine]
    more: Annotated[bool, about("More follow: search again from the line after the last.")]
