"""What can be learnt about the processes on a terminal."""

from dataclasses import dataclass
from typing import Literal

InputKind = Literal["line", "secret", "keys"]


@dataclass(frozen=True)
class Program:
    """A process on a terminal. `name` has no folder and no `.exe`."""

    pid: int
    name: str
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """A process waits for the terminal's input. `evidence` names the signal that shows it."""

    program: Program
    kind: InputKind
    evidence: str
