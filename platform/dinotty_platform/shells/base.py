"""What the daemon asks of a shell's integration, and the marks by which the shell answers.

A mark is `ESC ] 133 ; KIND [; STATUS] [; NAME=VALUE]... ESC \\`. In a value, `%`, `;` and control
characters are percent-encoded, and other text is UTF-8. Every mark has the field
`dinotty=SECRET`; without it the daemon takes no notice.

    A          A prompt begins. With `k=s` it is a continuation prompt: a command is half entered.
    B          The prompt has ended and the line editor takes keys. A redraw may repeat A and B.
    C          Output begins. `run=N` names a staged run; else `cmd=TEXT` is what a person typed.
               `private=1` says that the user's settings keep the command out of the history.
    D;STATUS   Output has ended; `cwd=PATH` is the shell's folder. STATUS is left out if unknown.
               A run's D has `run=N` too. On C and D, `jobs=` may describe background jobs.
               `aborted=1` says that an error or Ctrl+C has kept the run from reaching its end.
               `program=N` is the code with which the last program failed, if STATUS differs.
    Q          The shell asks for the part of the current run that `step=` names. Without the
               secret it marks a prompt in mid-run, where the shell may have given the run up.

D comes before every fresh prompt, the first included, even when no command ran: that is how a
fresh prompt is told from a redraw. Only the command's own output lies between C and the next D.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from dinotty_platform.pty.base import Launch

SECRET_FIELD = "dinotty"
RUN_FIELD = "run"
ABORTED_FIELD = "aborted"
PROGRAM_FIELD = "program"
PRIVATE_FIELD = "private"

# Gives the start and the end of each notice in a text, in order.
NoticeFinder = Callable[[str], list[tuple[int, int]]]


@dataclass(frozen=True)
class Redirect:
    """The paths of a run's standard streams. Without `has_input`, `stdin` is empty."""

    stdin: str
    stdout: str
    stderr: str
    has_input: bool

    @property
    def paths(self) -> list[str]:
        return [self.stdin, self.stdout, self.stderr]


@dataclass(frozen=True)
class Run:
    """One command to run. `cwd`, `env` and `redirect` hold for it alone."""

    number: int
    command: str
    cwd: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    redirect: Redirect | None = None
    # An earlier program has left the terminal raw, and the shell is to reset it first.
    resets_terminal: bool = False


@dataclass(frozen=True)
class ShellState:
    """What a shell that has ended leaves to the next, without the `cwd` and `env` of a run."""

    cwd: str | None = None
    # The new shell's environment. None gives it the one that the old shell was started with.
    env: Mapping[str, str] | None = None
    # Commands that bring back the rest. Only a shell of the same kind may be given them.
    code: bytes = b""


class Injector(ABC):
    """Starts one shell with Dinotty's hooks, and hands it runs without typing their text."""

    # Where the shell has no hook for it, the daemon takes Enter at a prompt as the C mark.
    marks_typed_commands: ClassVar[bool] = True
    # Those fields of `probes.Probes`, the commands of `dinotty doctor`, that differ from sh's.
    doctor_commands: ClassVar[Mapping[str, str | None]] = {}

    def __init__(self, program: str, folder: Path, secret: str) -> None:
        """`folder` is empty, owner-only and this pane's alone; the daemon removes it."""
        self.program = program
        self.folder = folder
        self.secret = secret
        # Set before `launch` if this shell takes the place of one that a run has ended.
        self.inherited: ShellState | None = None

    @abstractmethod
    def launch(self, env: Mapping[str, str]) -> Launch:
        """How to start the shell, given the environment that the pane should have."""

    @abstractmethod
    def stage(self, run: Run, *, line_is_clear: bool) -> bytes:
        """Put the run where the shell finds it, and return the keys that start it at a prompt.

        Unless `line_is_clear`, the line editor may hold text, which must neither run nor be lost.
        Raises ValueError, naming the cause, for a run that this shell cannot take.
        """

    @abstractmethod
    def withdraw(self) -> None:
        """Remove the staged run, so that its keys start nothing."""

    def forget_staged(self) -> None:
        """The shell has read the staged run, of which nothing may stay on disk."""
        self.withdraw()

    def proceed(self, step: str | None, *, interrupted: bool) -> bytes:
        """Keys that answer a Q mark. `step` is None if the shell rests at one without the secret.

        `interrupted` says that Ctrl+C was typed during the run.
        """
        return b""

    def repair(self, command: str) -> bytes:
        """Keys to follow a command that a person has typed, if it takes the marks away."""
        return b""

    def wake(self, cursor: tuple[int, int]) -> bytes:
        """Keys for a shell that Ctrl+C has left reading, short of its prompt.

        `cursor` is the row and the column, from 0. No run is staged.
        """
        return b""

    def job_notices(self, command: str, before: str, after: str | None) -> NoticeFinder | None:
        """What finds the shell's news of background jobs in a run's output, if there can be any.

        `before` and `after` are the `jobs=` of its C and D. `after` is None while it runs.
        """
        return None

    def final_state(self) -> ShellState | None:
        """What the shell had when it ended during a run. Read it before removing `folder`."""
        return None

    def resume(self) -> bytes:
        """Keys for the first prompt after a run, to bring back the text that `stage` set aside."""
        return b""

    def save(self) -> dict[str, Any]:
        """What the next daemon must know to go on with this shell, made from a declared struct."""
        return {}

    def load(self, saved: dict[str, Any]) -> None:  # noqa: B027
        """Go on with a running shell, in place of `launch`. `saved` is what `save` returned."""

    def close(self) -> None:  # noqa: B027
        """The shell has ended. Release whatever is held for it, other than `folder`."""
