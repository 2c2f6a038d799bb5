"""The environment that a pane starts with, and the `dinotty` command on its PATH."""

import os
import shlex
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from dinotty_platform import paths
from dinotty_platform.files import make_private_folder, write_private

# These describe the terminal, multiplexer or shell that the daemon was started in, not a pane.
OUTER_TERMINAL = frozenset(
    {
        *("COLUMNS", "LINES", "TERMCAP", "COLORFGBG", "WINDOWID", "GPG_TTY", "SSH_TTY"),
        *("TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "INSIDE_EMACS", "NVIM", "VIM_TERMINAL"),
        *("TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR"),
        *("LC_TERMINAL", "LC_TERMINAL_VERSION", "VTE_VERSION", "XTERM_VERSION", "TILIX_ID"),
        *("WT_SESSION", "WT_PROFILE_ID", "VSCODE_INJECTION", "VSCODE_SHELL_INTEGRATION"),
        *("SHLVL", "OLDPWD", "PWD", "_"),
    }
)
OUTER_TERMINAL_PREFIXES = (
    *("ALACRITTY_", "CONEMU", "GHOSTTY_", "GNOME_TERMINAL_", "ITERM_", "KITTY_", "KONSOLE_"),
    *("TERMINATOR_", "WEZTERM_", "ZELLIJ_PANE_", "ZELLIJ_SESSION_"),
)

# On Windows, the pager of a run: see cat.py.
CAT_COMMAND = "dinotty-cat"


def pane_environment(overrides: Mapping[str, str], launcher_folder: Path) -> dict[str, str]:
    """The user's own environment, with `dinotty` on its PATH, and then the overrides."""
    env = {
        name: value
        for name, value in user_environment().items()
        if name not in OUTER_TERMINAL and not name.startswith(OUTER_TERMINAL_PREFIXES)
    }
    if env.get("DINOTTY_HOME"):
        env["DINOTTY_HOME"] = paths.home()
    env["DINOTTY_BIN"] = str(launcher_folder)
    if env["DINOTTY_BIN"] not in (folders := os.get_exec_path(env)):
        env["PATH"] = os.pathsep.join([*folders, env["DINOTTY_BIN"]])
    if sys.platform == "win32":
        env["DINOTTY_EXECUTABLE"] = own_command()[0]
        if modules := env.get("PSMODULEPATH"):
            env["PSMODULEPATH"] = without_pwsh_modules(modules)
        # `os.environ` has its names in upper case.
        overrides = {n.upper() if n.upper() in env else n: v for n, v in overrides.items()}
    elif not any(env.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG")):
        env["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    return env | dict(overrides)


def without_pwsh_modules(module_path: str) -> str:
    """`PSModulePath` as it was before an outer pwsh added its own folders, which it does each time.

    Windows PowerShell 5.1 would load pwsh's built-in modules from there, and lose its cmdlets.
    """

    def is_pwshs(folder: str) -> bool:
        parent = PureWindowsPath(folder).parent
        return parent.name.lower() == "powershell" or Path(parent.as_posix(), "pwsh.exe").exists()

    return ";".join(each for each in module_path.split(";") if not is_pwshs(each))


def user_environment() -> dict[str, str]:
    """This process's environment, without the global token or PyInstaller's changes."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("_PYI_")}
    env.pop("DINOTTY_TOKEN", None)
    if bundle := getattr(sys, "_MEIPASS", None):
        env.pop("LD_LIBRARY_PATH_ORIG", None)
        # Its hooks put the bundle on the search paths of GTK and others too.
        for name in [name for name, value in env.items() if bundle in value]:
            folders = env.pop(name).split(os.pathsep)
            if users := os.pathsep.join(f for f in folders if not Path(f).is_relative_to(bundle)):
                env[name] = users
    return env


def own_environment() -> dict[str, str]:
    """For a daemon that takes this one's place: the user's own, and the global token if given."""
    token = os.environ.get("DINOTTY_TOKEN")
    return user_environment() | ({} if token is None else {"DINOTTY_TOKEN": token})


def own_command() -> list[str]:
    """The arguments that start this same program."""
    executable = Path(sys.executable)
    if sys.platform == "win32" and executable.stem.lower().endswith("w"):
        # pythonw.exe and its like have no standard streams, but a twin that has.
        twin = executable.with_stem(executable.stem[:-1])
        executable = twin if twin.exists() else executable
    if getattr(sys, "frozen", False):
        return [str(executable)]
    # -P: a folder named dinotty in the current one must not be taken for the program.
    return [str(executable), "-P", "-m", "dinotty"]


def install_launcher(folder: Path) -> None:
    """Put a `dinotty` command in a folder of its own, to go on PATH without a venv's `python`."""
    make_private_folder(folder)
    launcher = folder / "dinotty"
    write_private(launcher, os.fsencode(f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n'))
    launcher.chmod(0o700)
    if sys.platform == "win32":  # where that one serves Git Bash
        _install_windows_launcher(folder)


def _install_windows_launcher(folder: Path) -> None:
    # The path comes in a variable, because cmd reads this file in whatever code page is current.
    words = ['@"%DINOTTY_EXECUTABLE%"', *own_command()[1:], "%*\r\n"]
    write_private(folder / "dinotty.cmd", " ".join(words).encode())
    cat = "--cat" if getattr(sys, "frozen", False) else "-P -m dinotty_platform.cat"
    write_private(folder / f"{CAT_COMMAND}.cmd", f"{words[0]} {cat} {words[-1]}".encode())
    # pip's launcher works from any folder, and is found first: cmd does not parse its arguments.
    installed = Path(sysconfig.get_path("scripts"), "dinotty.exe")
    with suppress(PermissionError):  # The copy from an earlier start is running.
        if installed.exists():
            write_private(folder / installed.name, installed.read_bytes())
        else:
            (folder / installed.name).unlink(missing_ok=True)
