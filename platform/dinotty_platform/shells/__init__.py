"""Finds shells, and the injector that goes with each."""

import os
import re
import shutil
import sys
from pathlib import Path

from dinotty_platform.shells.base import Injector
from dinotty_platform.shells.bash import Bash
from dinotty_platform.shells.cmd import Cmd
from dinotty_platform.shells.fish import Fish
from dinotty_platform.shells.nushell import Nushell
from dinotty_platform.shells.powershell import PowerShell
from dinotty_platform.shells.zsh import Zsh

_INJECTORS: dict[str, type[Injector]] = {
    "bash": Bash,
    "cmd": Cmd,
    "fish": Fish,
    "nu": Nushell,
    "powershell": PowerShell,
    "pwsh": PowerShell,
    "zsh": Zsh,
}


def shell_type(program: str) -> str:
    """A program's name without folder, version or extension: `/opt/bin/bash-4.4` is `bash`."""
    name = Path(program).name.lower().removesuffix(".exe")
    return re.sub(r"(?<=[a-z])(-preview|-?[0-9][0-9.]*)$", "", name)


def injector_for(program: str) -> type[Injector] | None:
    return _INJECTORS.get(shell_type(program))


def hooked_shell_names() -> list[str]:
    return list(_INJECTORS)


def find_shell(name: str | None) -> str:
    """The path of a shell given by name or path or, for None, of the user's own."""
    candidates = _defaults() if name is None else _places(name)
    for candidate in candidates:
        if "\0" not in candidate and (path := shutil.which(os.path.expanduser(candidate))):
            return os.path.abspath(path)
    raise FileNotFoundError(f"shell not found: {' or '.join(map(repr, candidates))}")


if sys.platform == "win32":
    from dinotty_platform.shells.windows_places import places as _places

    def _defaults() -> list[str]:
        return ["pwsh", "powershell", "cmd"]

else:
    import pwd

    def _defaults() -> list[str]:
        try:
            account = pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            account = ""
        return [shell for shell in (os.environ.get("SHELL"), account, "/bin/sh") if shell]

    def _places(name: str) -> list[str]:
        return [name]
