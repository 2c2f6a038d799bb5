"""A pane's state: plain, frozen data that msgspec can encode."""

from enum import StrEnum, auto

from msgspec import Struct

from dinotty.detection.dialogue import Dialogue
from dinotty.detection.prompt_finder import Prompt
from dinotty.history.blocks import PERSON, Actor
from dinotty_platform.shells.typed import Dialect


class Phase(StrEnum):
    UNMARKED = auto()  # The shell is starting, or prints no marks at its prompt.
    PROMPTING = auto()  # It is drawing a fresh prompt.
    AT_PROMPT = auto()
    CONTINUING = auto()  # A person has entered part of a command.
    RUNNING = auto()
    EXITED = auto()


class Command(Struct, frozen=True):
    """A command in progress. Its number ties it to its marks and its block."""

    number: int
    # Only the end of a long text, which is all that the rules for prompts read.
    text: str
    # False for a command that was typed, and for a pane's own program.
    is_run: bool = False
    # The run is nothing but `exit`.
    is_exit: bool = False
    # Since it was staged or typed: it was sent any keys, Ctrl+C, or Enter.
    took_keys: bool = False
    interrupted: bool = False
    line_entered: bool = False
    # The end of a prompt has been marked, though the command's own end has not.
    prompt_marked: bool = False
    # Who gave it.
    actor: Actor | None = None


class Line(Struct, frozen=True):
    """What someone has typed for a shell's prompt and not yet entered."""

    typist: Actor | None = None
    # A run has the terminal, and the line is due back at the next prompt.
    is_set_aside: bool = False
    # Text to type back. A hooked shell keeps that itself.
    text: str = ""
    # Keys that were typed for this line during the run.
    held: bytes = b""


class Shell(Struct, frozen=True):
    """The pane's own shell, or a nested shell, remote shell or REPL that the one below started."""

    number: int = 0
    # Where it was last seen to wait. None for the pane's own shell.
    prompt: Prompt | None = None
    # Marks that carry this are its own. A shell that has no hooks gets a new one with each run.
    secret: str | None = None
    phase: Phase = Phase.UNMARKED
    # A run that was handed to it and has not begun.
    staged: Command | None = None
    running: Command | None = None
    cwd: str | None = None
    line: Line = Line()
    # Who started it. None for the pane's own shell.
    opener: Actor | None = None

    @property
    def command(self) -> Command | None:
        return self.running or self.staged


class Keyboard(Struct, frozen=True):
    """What is known of the keys that were sent."""

    # The pane's own shell has taken them all in.
    settled: bool = True
    # Its line editor certainly holds no text.
    line_is_clear: bool = True
    # Of the latest keys: who typed them, and whether they ended with Enter or were held back.
    typist: Actor = PERSON
    ended_with_enter: bool = False
    were_held: bool = False
    # Ctrl+C was pressed, and no command has begun since. It discards what is in transit.
    interrupted: bool = False


class IdleCheck(Struct, frozen=True):
    """The timer is set, to find out whether the pane's own shell waits at its prompt."""

    # In seconds: until the timer fires, and from the start of the check until then.
    delay: float
    elapsed: float
    seen_waiting: bool = False


class Probe(Struct, frozen=True):
    """The line that detects a remote shell's dialect: its nonce, and the answer."""

    nonce: str | None = None
    dialect: Dialect | None = None


class Expectation(Struct, frozen=True):
    """The shell or REPL where a caller takes the next run to go."""

    shell: int
    # None for the pane's own shell.
    prompt: Prompt | None
    caller: Actor
    # False while the caller has only been told that its prompt shows.
    took_run: bool


class State(Struct, frozen=True):
    program: str
    # 0 until the program has started.
    pid: int = 0
    # Outermost first, and never empty.
    shells: tuple[Shell, ...] = (Shell(),)
    # False for a pane that runs `argv`, whose program is one command from start to exit.
    is_shell: bool = True
    has_prompted: bool = False
    # The pane's own shell has begun a run that its hooks were given.
    hooks_work: bool = False
    # The latest D of the pane's own shell ended a run that was not a plain `exit`.
    prompt_follows_run: bool = False
    # The pane has a new shell, and no reply has said so.
    restart_is_unreported: bool = False
    # The last number that was given to a command or a shell.
    count: int = 0
    keyboard: Keyboard = Keyboard()
    idle_check: IdleCheck | None = None
    probe: Probe = Probe()
    dialogue: Dialogue = Dialogue()
    # One for each caller, the latest last.
    expectations: tuple[Expectation, ...] = ()

    @property
    def own(self) -> Shell:
        return self.shells[0]

    @property
    def ready(self) -> bool:
        """Whether keys sent now reach the pane's own shell at a fresh, marked prompt."""
        own = self.shells[0]
        return own.phase is Phase.AT_PROMPT and self.keyboard.settled and own.staged is None

    @property
    def is_unmarked(self) -> bool:
        """Whether the terminal may be that of a program that does not mark its prompt."""
        return self.shells[0].phase in (Phase.RUNNING, Phase.UNMARKED)

    @property
    def command(self) -> Command | None:
        """The innermost command in progress."""
        for shell in reversed(self.shells):
            if command := shell.command:
                return command
        return None

    @property
    def local_cwd(self) -> str | None:
        """The last folder that was reported by the innermost shell on this machine."""
        local = (each for each in reversed(self.shells) if not each.prompt or each.prompt.is_local)
        return next((shell.cwd for shell in local if shell.cwd), None)
