"""Running a command, and its outcome."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from dinotty.protocol.base import (
    DEFAULT_TIMEOUT,
    MAX_OUTPUT,
    CursorText,
    Done,
    OnBlock,
    OnPane,
    PatternText,
    Timeout,
    about,
)
from dinotty.protocol.blocks import BlockInfo, InputWanted, ProgramExitCode
from dinotty.protocol.secrets import SecretName

ExitCode = Annotated[int, about("The command's status, or -1 when it is not known.")]
MaxOutput = Annotated[
    int, about("Characters. Of more, the head and the tail are kept.", ge=0, le=MAX_OUTPUT)
]
StripAnsi = Annotated[bool, about("False keeps colours.")]
ReturnOnInput = Annotated[bool, about("Return as soon as the command waits for input.")]
Until = Annotated[PatternText | None, about("Return once the output matches this RE2 pattern.")]
RunKey = Annotated[str, Meta(max_length=64)]
Place = Annotated[str, Meta(pattern=r"^([0-9]{1,9}\.){3}[0-9]{1,6}\.[0-9]{1,10}$")]
Encoding = Literal["utf-8", "base64"]
OutcomeMethod = Literal[
    "shell_integration", "prompt_detection", "timeout", "waiting_input", "match"
]


class Pipes(OnPane, kw_only=True):
    pipes: Annotated[
        bool, about("Give the command pipes, not the terminal: stdout and stderr apart and exact.")
    ] = False
    stdin: Annotated[str | None, about("The command's input. Implies `pipes`.")] = None
    encoding: Annotated[Encoding | None, about("Of stdin, stdout and stderr. Implies `pipes`.")] = (
        None
    )


class Command(Pipes):
    command: Annotated[str, about("Up to 1 MiB. It means what it would in a script.")]
    cwd: Annotated[str | None, about("The folder for this command only.")] = None
    env: Annotated[dict[str, str] | None, about("Variables for this command only.")] = None
    secrets: Annotated[list[SecretName], about("Stored secrets to give it as variables.")] = field(
        default_factory=list
    )
    run_key: Annotated[RunKey | None, about("A unique name for this run, for `resumed`.")] = None
    resumed: Annotated[
        bool,
        about("This repeats a call that a restart cut off: if that run has begun, join it."),
    ] = False


class Run(Command, kw_only=True):
    timeout: Timeout = DEFAULT_TIMEOUT
    strip_ansi: StripAnsi = True
    max_output: MaxOutput = MAX_OUTPUT
    return_on_input: ReturnOnInput = False
    until: Until = None
    interrupt_on_timeout: Annotated[bool, about("Press Ctrl+C at the timeout.")] = False
    interrupt_on_cancel: Annotated[
        bool, about("Press Ctrl+C if the caller cancels the call or goes away.")
    ] = False


class Stream(Command, kw_only=True):
    timeout: Annotated[Timeout | None, about("How long to wait for the pane to be free.")] = None
    stdin_open: Annotated[
        bool, about("More input follows `stdin`, by `block.write`. Implies `pipes`.")
    ] = False
    place: Annotated[Place | None, about("With `resumed`: that of the last item.")] = None


class Write(OnBlock, kw_only=True):
    stdin: Annotated[str, about("In the run's `encoding`.")] = ""
    end: Annotated[bool, about("No more follows.")] = False


class Written(Struct):
    """What came of the input."""

    taken: Annotated[bool, about("False if the command has ended, or its input is not open.")]


class Interrupt(OnBlock, kw_only=True):
    timeout: Annotated[Timeout, about("How long to wait for the command to end.")] = 2000


class WaitForBlock(OnBlock, kw_only=True):
    since: Annotated[
        str | None,
        about(
            "A cursor. With a block, give its output from there on. Without one, wait for the "
            "command that the input at that cursor started."
        ),
    ] = None
    timeout: Annotated[Timeout | None, about("Null waits without limit.")] = DEFAULT_TIMEOUT
    strip_ansi: StripAnsi = True
    max_output: MaxOutput = MAX_OUTPUT
    return_on_input: ReturnOnInput = False
    until: Until = None
    waited: Annotated[
        int, about("Milliseconds ago that the call began which a restart cut off.", ge=0, le=2**53)
    ] = 0


class Omission(Struct):
    """The part of the output that was left out. Lines count from 1, as in `block.read`."""

    at: Annotated[int, about("The index in `stdout` where it belongs; with base64, in its bytes.")]
    from_line: int
    from_column: int
    to_line: int
    note: str
    readable: Annotated[bool, about("`block.read` has these lines. Not so with pipes.")] = True
    lost: Annotated[bool | UnsetType, about("Nothing has them, as after a crash.")] = UNSET


class Context(Struct, frozen=True):
    """The shell or REPL that takes a pane's runs."""

    kind: Annotated[
        Literal["shell", "nested", "remote", "repl"],
        about("The pane's own shell, one started in it, one behind ssh or the like, or a REPL."),
    ]
    program: Annotated[str, about("Such as `bash`, `ssh` or `python`.")]


ContextAfter = Annotated[Context, about("Where the pane's next run goes.")]
EndedContext = Annotated[Context | UnsetType, about("Took the last run, and has ended.")]
ShellRestarted = Annotated[
    bool | UnsetType,
    about("A new shell has the old one's folder and, if a run ended that, its exported variables."),
]
JobNotes = Annotated[
    list[str] | UnsetType,
    about("Of background jobs that have stopped, failed or may have written into this output."),
]
InvalidUtf8 = Annotated[
    bool | UnsetType, about("Bytes that were not UTF-8 became U+FFFD. `base64` keeps them.")
]


class Details(Struct, kw_only=True):
    """The fields of an outcome that are there only where they apply."""

    program_exit_code: ProgramExitCode = UNSET
    ended_context: EndedContext = UNSET
    shell_restarted: ShellRestarted = UNSET
    job_notes: JobNotes = UNSET
    omitted: Omission | UnsetType = UNSET
    stderr_omitted: Omission | UnsetType = UNSET
    invalid_utf8: InvalidUtf8 = UNSET
    input: InputWanted | UnsetType = UNSET
    match: Annotated[str | UnsetType, about("The text that `until` matched.")] = UNSET
    line: Annotated[str | UnsetType, about("The line that holds it.")] = UNSET
    screen: Annotated[
        str | UnsetType, about("The rows of a full-screen program or a menu, with «highlights».")
    ] = UNSET
    program: Annotated[str | UnsetType, about("The name of a full-screen program.")] = UNSET
    editor: Annotated[str | UnsetType, about("If that is an editor, how to leave it.")] = UNSET
    interrupted: Annotated[
        bool | UnsetType, about("Whether Ctrl+C at the timeout ended the command.")
    ] = UNSET


class Outcome(Details):
    """A command's output and exit code, or how far it has come."""

    exit_code: ExitCode
    stdout: Annotated[str, about("What the command wrote: without `pipes`, its errors too.")]
    stderr: Annotated[str, about("Empty without `pipes`: a terminal has one stream.")]
    duration: Annotated[int, about("Milliseconds.")]
    pane_id: str
    method: Annotated[
        OutcomeMethod,
        about("How its end was seen. After the last three the command carries on."),
    ]
    block_id: str
    truncated: bool
    cwd: Annotated[str | None, about("The shell's folder afterwards.")]
    cursor: CursorText
    context: ContextAfter


class Interrupted(Done, kw_only=True):
    """What came of Ctrl+C."""

    block_id: Annotated[str | None, about("Null if nothing was running.")]
    ended: Annotated[bool, about("False if the command carries on.")]
    exit_code: int | None


class Progress(Struct):
    """Take `erase` characters off the end of the output so far, then add `text`.

    With pipes, `stdout` and `stderr` have the next piece of each instead.
    """

    block_id: str
    erase: int = 0
    text: str = ""
    stdout: str | UnsetType = UNSET
    stderr: str | UnsetType = UNSET
    lost: Annotated[bool, about("Output before this text is no longer held.")] = False
    place: Annotated[str | UnsetType, about("Where to resume after a restart.")] = UNSET
    finished: Annotated[BlockInfo | None, about("Set on the last item.")] = None
    context: Annotated[Context | UnsetType, about("Likewise: where the next run goes.")] = UNSET
    ended_context: EndedContext = UNSET
    shell_restarted: ShellRestarted = UNSET
    job_notes: JobNotes = UNSET
    invalid_utf8: InvalidUtf8 = UNSET
