"""What some shells need in order to start with a read-only home, or in a pid namespace."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dinotty_platform.sandbox.plan import Access, Plan
from dinotty_platform.shells import shell_type

# By shell, the name of the folders in which it keeps its settings and its history.
_FOLDERS = {"fish": "fish", "pwsh": "powershell", "nu": "nushell"}


def add_shell_folders(plan: Plan, program: str, env: Mapping[str, str]) -> None:
    """Make the folders that the shell writes to, and keep what it writes there private."""
    if (name := _FOLDERS.get(shell_type(program))) is None:
        return
    settings = Path(env.get("XDG_CONFIG_HOME") or f"{env['HOME']}/.config", name)
    data = Path(env.get("XDG_DATA_HOME") or f"{env['HOME']}/.local/share", name)
    folders: dict[Path, Access] = {settings: "copy", data: "private"}
    if name == "powershell":
        folders = {settings: "read", data / "Modules": "read", data / "PSReadLine": "private"}
    for folder, access in folders.items():
        if plan.access(real := Path(os.path.realpath(folder))) == "read":
            with suppress(OSError):
                real.mkdir(parents=True, exist_ok=True)
                plan.rules[real] = access


def arguments(argv: Sequence[str]) -> Sequence[str]:
    """As dash ends, it hands the terminal back to the process group that it began in.

    That fails if the group is outside the pid namespace. An interactive bash makes one inside.
    """
    is_dash = len(argv) == 1 and shell_type(argv[0]) in ("sh", "dash") and sys.platform == "linux"
    if is_dash and (bash := shutil.which("bash")):
        return [bash, "--norc", "-ic", 'exec "$0"', argv[0]]
    return argv
