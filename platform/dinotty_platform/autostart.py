"""Starting at login: a Run value on Windows, a LaunchAgent on macOS, an XDG entry elsewhere."""

import os
import re
import sys
from pathlib import Path

from dinotty_platform import paths
from dinotty_platform.environment import own_command

LAUNCH_AGENT_LABEL = "dev.dinotty.app"
MOVE_THE_APP = "Quit Dinotty, drag it to Applications in Finder, and open it there."


def is_temporary_place(program: str) -> bool:
    """Whether a Mac app has a path that will be gone, so that nothing may be set up to name it.

    Gatekeeper runs a downloaded app that Finder has not moved from a random read-only mount.
    """
    return "/AppTranslocation/" in program or program.startswith("/Volumes/Dinotty")


def _command() -> list[str]:
    return [*own_command(), "--background"]


def _variables() -> dict[str, str]:
    return {"DINOTTY_HOME": paths.home()} if os.environ.get("DINOTTY_HOME") else {}


def launch_agent(command: list[str], variables: dict[str, str]) -> bytes:
    import plistlib

    return plistlib.dumps(
        {
            "Label": LAUNCH_AGENT_LABEL,
            # System Settings then lists it as the app, and gives it the app's permissions.
            "AssociatedBundleIdentifiers": [LAUNCH_AGENT_LABEL],
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            # launchd otherwise throttles an agent's processor and disk, and its shells' too.
            "ProcessType": "Interactive",
        }
    )


def desktop_entry(command: list[str], variables: dict[str, str]) -> bytes:
    if variables:
        command = ["env", *(f"{name}={value}" for name, value in variables.items()), *command]
    # An Exec line is read twice: as a string with backslash escapes, then as quoted words.
    words = ['"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in command]
    line = " ".join(words).replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Dinotty\nExec={line}\n")


if sys.platform == "win32":
    import subprocess
    import winreg
    from contextlib import suppress

    # The installer's option sets the same value.
    _RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _VALUE = "Dinotty"

    def is_enabled() -> bool:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _VALUE)[0])
        return False

    def set_enabled(enabled: bool) -> None:
        program, *arguments = _command()
        windowless = Path(program).with_stem(Path(program).stem + "w")
        line = subprocess.list2cmdline([windowless if windowless.exists() else program, *arguments])
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if enabled:
                winreg.SetValueEx(key, _VALUE, 0, winreg.REG_SZ, line)
            elif is_enabled():
                winreg.DeleteValue(key, _VALUE)

else:

    def _entry() -> Path:
        if sys.platform == "darwin":
            return Path.home() / "Library/LaunchAgents" / f"{LAUNCH_AGENT_LABEL}.plist"
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        return Path(config, "autostart/dinotty.desktop")

    def is_enabled() -> bool:
        return _entry().exists()

    def set_enabled(enabled: bool) -> None:
        if not enabled:
            _entry().unlink(missing_ok=True)
            return
        if is_temporary_place(own_command()[0]):
            raise OSError(f"This copy of Dinotty will be gone at the next login. {MOVE_THE_APP}")
        write = launch_agent if sys.platform == "darwin" else desktop_entry
        _entry().parent.mkdir(parents=True, exist_ok=True)
        _entry().write_bytes(write(_command(), _variables()))
