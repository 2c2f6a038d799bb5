"""What a new pane runs, where, and with which variables, checked before anything starts."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dinotty.errors import InvalidRequest


@dataclass(frozen=True)
class Startup:
    """`shell` gets shell integration; `argv` runs as given; with neither, the default shell."""

    shell: str | None = None
    argv: Sequence[str] | None = None
    cwd: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    label: str | None = None
    profile: str | None = None
    # For a pane that comes back with a new shell: the id that it had, if that was saved.
    pane_id: str | None = None
    is_restored: bool = False

    def folder(self, near: str | None) -> str:
        """Where to start: `cwd`, or else the neighbouring pane's folder, or else the home."""
        base = near if near and os.path.isdir(near) else None
        return existing_folder("." if self.cwd is None else self.cwd, base)


def existing_folder(path: str, base: str | None) -> str:
    """The absolute form of a folder that can be entered. A relative path starts from `base`."""
    if "\0" in path or not path:
        raise InvalidRequest(f"cwd is not a path: {path!r}")
    folder = os.path.abspath(
        os.path.join(base or os.path.expanduser("~"), os.path.expanduser(path))
    )
    if not os.path.isdir(folder):
        raise InvalidRequest(f"cwd is not an existing folder: {folder}")
    if not os.access(folder, os.X_OK):
        raise InvalidRequest(f"cwd cannot be entered: {folder}")
    return folder


def check_variables(env: Mapping[str, str]) -> None:
    for name, value in env.items():
        if not name or "=" in name or "\0" in name:
            raise InvalidRequest(f"env has an impossible variable name: {name!r}")
        if "\0" in value:
            raise InvalidRequest(f"env has a NUL character in the value of {name}")
