"""Profiles: named ways to start a pane, through a command or in a sandbox."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, field

from dinotty.protocol.base import Request, about

ProfileName = Annotated[str, about("A profile's name.", min_length=1, max_length=100)]
_Path = Annotated[str, Meta(pattern=r"^(/|~$|~/|[A-Za-z]:[\\/])")]
Write = Annotated[list[_Path], about("The folders that can be changed, from `/` or `~`.")]
Hide = Annotated[list[_Path], about("Paths to put out of reach, besides the usual credentials.")]
Network = Annotated[bool, about("Whether the network can be used.")]
Words = Annotated[list[str], about("A command, which the shell's own words follow.", min_length=1)]


class Sandbox(Struct, forbid_unknown_fields=True):
    """What a sandboxed pane can change and reach."""

    write: Write = []
    hide: Hide = []
    network: Network = True


class Profile(Struct, forbid_unknown_fields=True):
    """A way to start a pane. It has either `command` or `sandbox`."""

    command: Words | None = None
    sandbox: Sandbox | None = None

    def __post_init__(self) -> None:
        if (self.command is None) == (self.sandbox is None):
            raise ValueError("A profile needs either `command` or `sandbox`, and not both")


class SandboxChange(Request, kw_only=True):
    """Changes to a profile's sandbox."""

    write: Write | UnsetType = UNSET
    hide: Hide | UnsetType = UNSET
    network: Network | UnsetType = UNSET


class ProfileChange(Request, kw_only=True):
    """Changes to a profile."""

    command: Words | UnsetType | None = UNSET
    sandbox: SandboxChange | UnsetType | None = UNSET


class MakeSandbox(Request, kw_only=True):
    name: Annotated[ProfileName, about("A number is added if another profile has this name.")]
    write: Write = field(default_factory=list)
    hide: Hide = field(default_factory=list)
    network: Network = True


class SavedProfile(Struct):
    """The profile that has the sandbox."""

    profile: ProfileName
