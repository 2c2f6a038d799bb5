"""The signals that can show that a program waits for input, strongest first."""

from enum import StrEnum
from typing import Final

from dinotty_platform.inspection.base import Program

# These give a child of theirs a terminal of its own.
LOCAL_RELAYS: Final = ("sudo", "su", "runuser", "script")
# These read the keyboard for a program elsewhere, whether or not that program wants it.
RELAYS: Final = frozenset(
    {
        *("ssh", "dbclient", "plink", "mosh-client", "et", "telnet", "wsl"),
        *("docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus", "adb"),
        *("tmux", "screen", "zellij"),
        *LOCAL_RELAYS,
    }
)


class Evidence(StrEnum):
    READ = "read"
    """A program is blocked in a read of the terminal."""

    POLL = "poll"
    """A program sleeps until the terminal has input, with no timer and no socket to wake it."""

    WATCH = "watch"
    """A program would take input, but has other things to wake it. So does a dev server."""

    TERMIOS = "termios"
    """The program cannot be inspected, but has turned echo or line editing off."""

    RELAY = "relay"
    """A program such as ssh passes keys on to one that cannot be seen."""

    PROMPT = "prompt"
    """The system tells nothing, but output has stopped at something like a question."""


CONCLUSIVE: Final = frozenset({Evidence.READ, Evidence.POLL})


def is_relay(program: Program) -> bool:
    return program.name in RELAYS
