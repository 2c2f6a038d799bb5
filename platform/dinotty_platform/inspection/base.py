"""The interface that each system's process inspection implements."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum
from typing import Final, Literal

InputKind = Literal["line", "secret", "keys"]


@dataclass(frozen=True)
class Program:
    """A process on a terminal. `name` has no folder and no `.exe`."""

    pid: int
    name: str
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Reader:
    """A process that waits for the terminal's input. `evidence` names the signal that shows it."""

    program: Program
    kind: InputKind
    evidence: str


class Unknown(Enum):
    """The answer of a system that cannot tell."""

    UNKNOWN = "unknown"


UNKNOWN: Final = Unknown.UNKNOWN


class Inspector(ABC):
    """Looks at one terminal's processes. No method raises when they or the terminal have gone."""

    @abstractmethod
    def foreground(self) -> Program | None:
        """The program that has the terminal now."""

    @abstractmethod
    def reader(self) -> Reader | Unknown | None:
        """The program that waits for input, or None when it is certain that none does."""

    @abstractmethod
    def hides_input(self) -> bool:
        """Whether the terminal is set as for a password: whole lines, with no echo."""

    def is_raw(self) -> bool:
        """Whether Ctrl+C or the processing of output is off. A line editor leaves both on."""
        return False

    @abstractmethod
    def read_size(self, program: Program) -> int | None:
        """How many bytes the program is asking for, if it can be seen to be blocked in a read."""

    @abstractmethod
    def working_folder(self, pid: int = 0) -> str | None:
        """The working directory of a process: by default, the one that the terminal started."""

    def may_read_keys(self) -> bool:
        """False if the terminal is known to hand its input over in whole lines."""
        return True

    def job(self) -> list[int]:
        """The ids of the foreground job's processes, its leader first, if the system has jobs."""
        return []

    def is_running(self, pid: int) -> bool:
        """Whether a process is seen to be running, and not asleep."""
        return False

    def is_working(self) -> bool:
        """Whether a process of the foreground job is running."""
        return any(map(self.is_running, self.job()))
