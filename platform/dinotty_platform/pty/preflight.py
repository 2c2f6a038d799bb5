"""Checks a launch and finds its program, so that a refusal names its cause on every system."""

import errno
import os
import sys
from collections.abc import Mapping

from dinotty_platform.pty.base import Launch


def find_program(launch: Launch, cwd: str) -> str:
    """The absolute path of the program, as a shell in `cwd` with that environment would find it."""
    _check_text(launch, cwd)
    if not os.path.isdir(cwd):
        raise FileNotFoundError(errno.ENOENT, "No such folder", cwd)
    name = launch.argv[0]
    folders = [""] if os.path.dirname(name) else os.get_exec_path(launch.env)
    places = [os.path.join(cwd, folder, name) for folder in folders]
    files = [path for place in places for path in _spellings(place) if os.path.isfile(path)]
    for path in files:
        if os.access(path, os.X_OK):
            return os.path.abspath(path)
    if files:
        raise PermissionError(errno.EACCES, "Not executable", files[0])
    raise FileNotFoundError(errno.ENOENT, "No such program", name)


def _check_text(launch: Launch, cwd: str) -> None:
    if not launch.argv or not launch.argv[0]:
        raise ValueError("No program is named")
    texts: Mapping[str, str] = {
        "The folder's name": cwd,
        **{f"Argument {number}": text for number, text in enumerate(launch.argv)},
        **{f"The variable {name!r}": name + value for name, value in launch.env.items()},
    }
    for what, text in texts.items():
        if "\0" in text:
            raise ValueError(f"{what} contains a NUL character")
        try:
            os.fsencode(text)
        except UnicodeEncodeError as error:
            raise ValueError(f"{what} is not valid text: {error.reason}") from None
    for name in launch.env:
        # Windows keeps each drive's current folder in a variable such as `=C:`.
        if not name or "=" in name[1:]:
            raise ValueError(f"{name!r} cannot be the name of a variable")


def _spellings(path: str) -> list[str]:
    if sys.platform == "win32":
        # Of the kinds in PATHEXT, these are the ones that start without a file association.
        kinds = (".com", ".exe", ".bat", ".cmd")
        return [path] if path.lower().endswith(kinds) else [path + kind for kind in kinds]
    return [path]
