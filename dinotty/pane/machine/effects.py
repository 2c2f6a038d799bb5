"""What the state machine asks the pane to do, in order."""

from enum import Enum, auto

from msgspec import Struct

from dinotty.history.blocks import Actor
from dinotty.protocol.blocks import BlockMethod, BlockState


class Effect(Struct, frozen=True):
    pass


class OpenBlock(Effect, frozen=True):
    """Make the block of a command that is no run. Without `text`, its echo gives that."""

    number: int
    text: str | None
    actor: Actor


class BeginBlock(Effect, frozen=True):
    """Output from here on is this block's."""

    number: int
    is_own_shell: bool
    # What the mark says of the background jobs.
    jobs: str | None = None


class EndBlock(Effect, frozen=True):
    number: int
    exit_code: int | None
    state: BlockState = "finished"
    # Set where a prompt, and no mark, showed the end.
    method: BlockMethod | None = None
    jobs: str | None = None
    program_exit_code: int | None = None


class Recording(Enum):
    """What the output of the pane's own shell is, outside its commands."""

    NOTHING = auto()  # A command has ended, and the prompt has not begun.
    PROMPT = auto()
    REDRAW = auto()  # An idle shell draws its prompt again, as after a resize.
    ECHO = auto()
    HANDOVER = auto()  # The shell takes a run, and shows its text.
    BACKGROUND = auto()  # Nobody types at the prompt, so only background jobs write.
    UNMARKED = auto()  # Without marks, all of it is output.


class Record(Effect, frozen=True):
    recording: Recording


class SendKeys(Effect, frozen=True):
    keys: bytes
    # They were typed during a run, when the terminal had other modes than it has now.
    were_held: bool = False


class RestoreLine(Effect, frozen=True):
    """Bring back the line that a run set aside: type `text`, or else ask the hooked shell."""

    text: str | None


class WakeShell(Effect, frozen=True):
    """Have the pane's own shell go on, after Ctrl+C has left it waiting short of a prompt."""


class SetTimer(Effect, frozen=True):
    """Replace the timer that gives `TimerFired`. None cancels it."""

    delay: float | None


class ForgetPrompts(Effect, frozen=True):
    """Every program without marks has ended."""


class PublishFolder(Effect, frozen=True):
    path: str


class RestartShell(Effect, frozen=True):
    """A run has ended the pane's shell, which was last known to be in `cwd`."""

    # Of that run. None if its block has ended already.
    number: int | None
    cwd: str | None
