"""The interface to each way of running a command. dinotty.runs.runners implements it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from dinotty.history.blocks import Block
from dinotty.pane.saved_pane import RunnerKind
from dinotty.terminal import Mark, Transcript
from dinotty_platform.pipes import Deliver, Pipes
from dinotty_platform.shells.base import NoticeFinder, Run, ShellState


class Abilities(NamedTuple):
    """What a runner can do. A run that asks for more is refused before anything is typed."""

    # It can apply a run's `cwd` and `env`.
    scope: bool
    # Its folders are this machine's, so that `cwd` can be checked beforehand.
    local: bool
    # It can redirect a run's standard streams to pipes of the daemon's.
    pipes: bool = False


class Runner(ABC):
    """One for a pane's hooked shell lasts as long as that shell. The others last for one run."""

    # How the next daemon knows which class is to load what `save` gave.
    kind: ClassVar[RunnerKind]
    abilities: Abilities
    # Of the marks that give a run's start and exit code. None if there are none.
    secret: str | None = None
    # What `start` erases from the prompt's line, to be typed back after the run.
    erased = ""

    @abstractmethod
    def start(self, run: Run, block: Block) -> None:
        """Hand the run over. Raises ValueError, naming the cause, if it cannot be taken."""

    def make_pipes(self, deliver: Deliver, *, has_input: bool) -> Pipes:
        """For the run that is about to start. Called only if `abilities.pipes` says so."""
        raise NotImplementedError

    @property
    def owns_keyboard(self) -> bool:
        """Whether its run's input travels over the terminal, where other keys would spoil it."""
        return False

    @abstractmethod
    def save(self) -> dict[str, Any]:
        """What the next daemon must know: the fields of a struct that the runner declares."""

    def on_adopted(self, block: Block) -> None:  # noqa: B027
        """This command was in progress when the daemon before this one ended."""

    def record(self) -> Transcript | None:
        """The run's transcript from here on, if it is not the pane's terminal that gives it."""
        return None

    def job_notices(self, block: Block, jobs: str | None) -> NoticeFinder | None:
        """What finds the shell's job notices, given `jobs=` of a run's C, and later of its D."""
        return None

    def on_begin(self, block: Block) -> None:  # noqa: B027
        """A run has begun or, in a hooked shell, a typed command."""

    def on_end(self, block: Block) -> None:  # noqa: B027
        """It has ended, or will never begin."""

    def on_keys(self, keys: bytes) -> None:  # noqa: B027
        """Keys from outside have been sent."""

    def on_output(self, data: bytes) -> bytes:
        """Returns what the terminal is to be given."""
        return data

    def on_question(self, mark: Mark) -> None:  # noqa: B027
        """The shell has printed a Q mark, whose secret has not been checked."""

    def on_idle(self) -> None:  # noqa: B027
        """The pane has fallen silent during a run that has no marks."""

    def shows_prompt(self) -> bool:
        """Whether a run that has no marks is at its program's prompt."""
        return False


class OwnRunner(Runner):
    """The runner of a pane's own shell, which has Dinotty's hooks."""

    kind = "own"

    @abstractmethod
    def load(self, saved: dict[str, Any]) -> None:
        """Go on from what an earlier daemon's `save` gave."""

    @abstractmethod
    def restore_line(self) -> None:
        """Bring back the half-typed line that the last run set aside."""

    @abstractmethod
    def wake(self) -> None:
        """Have the shell go on to its prompt, where Ctrl+C has left it waiting short of one."""

    @abstractmethod
    def final_state(self) -> ShellState | None:
        """The folder and exported variables with which the shell ended, if they are known."""

    @abstractmethod
    def close(self) -> None:
        """The shell has ended."""
