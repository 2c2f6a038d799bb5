"""What can happen to a pane."""

from msgspec import Struct

from dinotty.detection.prompt_finder import Prompt
from dinotty.detection.shell_activity import ShellActivity
from dinotty.history.blocks import Actor
from dinotty.terminal import Mark


class Event(Struct, frozen=True):
    pass


class ProgramStarted(Event, frozen=True):
    """`secret` is given for a shell with hooks, and `command` for a pane that runs `argv`."""

    pid: int
    secret: str | None
    command: str | None
    actor: Actor


class ProgramExited(Event, frozen=True):
    """`status` is None if the pane is being closed."""

    status: int | None
    is_killed: bool = False


class RunStaged(Event, frozen=True):
    """The keys that start a run went to the innermost shell. Its number is `State.count + 1`."""

    text: str
    actor: Actor
    # Of the run's marks. None if it has none, as in a REPL, and so begins at once.
    secret: str | None
    # What was erased from the prompt's line to make room.
    erased: str = ""


class ReplRunEnded(Event, frozen=True):
    """The innermost REPL is back at its prompt after all of its run, or has exited."""

    # None if it has exited.
    prompt: Prompt | None


class MarkSeen(Event, frozen=True):
    mark: Mark


class ShellFound(Event, frozen=True):
    """The pane's own shell is this process, and the program that was started only wraps it."""

    pid: int


class FolderReported(Event, frozen=True):
    path: str


class KeysTyped(Event, frozen=True):
    keys: bytes
    typist: Actor
    # Seconds since the keys before.
    pause: float
    # Whether the running command takes input. None if that cannot be seen.
    wanted: bool | None = None
    # Of a program without marks: the cursor's line, and whether that is a prompt for commands.
    line: str = ""
    at_prompt: bool = False
    # The terminal is set as for a password.
    is_hidden: bool = False


class QueryAnswered(Event, frozen=True):
    """The terminal has written its answer to a program's query."""


class PromptSeen(Event, frozen=True):
    """A program without marks waits at this prompt."""

    prompt: Prompt
    # False at first sight, when the mark that ends the running command may be on its way.
    is_confirmed: bool
    # Those processes of the state's shells that have ended.
    dead: frozenset[int] = frozenset()


class ProbeSent(Event, frozen=True):
    nonce: str
    erased: str


class TimerFired(Event, frozen=True):
    activity: ShellActivity
    # Seconds since the last output.
    silence: float
    # Output has ended a line since the last run was staged, and since the last Enter.
    line_was_ended: bool = True


class ContextReported(Event, frozen=True):
    """A reply has told this caller where the next run goes."""

    caller: Actor
