"""Where a shell's name leads on Windows, where `bash` may be Git's or WSL's launcher."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath

_WSL_KEY = r"Software\Microsoft\Windows\CurrentVersion\Lxss"
_GIT_KEY = r"Software\GitForWindows"


def places(name: str) -> list[str]:
    """The names and paths to try, in order."""
    if name.lower() in ("bash", "bash.exe"):
        git = shutil.which("git")
        # Git's `cmd` folder is on PATH, and its `bin` is not.
        roots = [_registry_value(_GIT_KEY, "InstallPath"), git and Path(git).parent.parent]
        gits = [str(Path(root, "bin", "bash.exe")) for root in roots if root]
    else:
        gits = []
    # WSL's bash cannot read the hooks at a Windows path, so it is driven as `wsl` is.
    return [*gits, "wsl" if is_wsl_launcher(shutil.which(name) or name) else name]


def is_wsl_launcher(program: str) -> bool:
    path = PureWindowsPath(program.lower())
    return path.name == "bash.exe" and path.parent.name in ("system32", "sysnative", "windowsapps")


def has_wsl_distribution() -> bool:
    """wsl.exe is there on every Windows, if only to offer its installation."""
    return _registry_value(_WSL_KEY, "DefaultDistribution") is not None


def _registry_value(key: str, name: str) -> str | None:
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(root, key) as opened:
                return str(winreg.QueryValueEx(opened, name)[0])
    return None
