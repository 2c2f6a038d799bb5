"""The environment that a pane starts with, and the `dinotty` command on its PATH."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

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
        # `os.environ` has its names in upper case.
        for name in overrides:
            env.pop(name.upper(), None)
    elif not any(env.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG")):
        env["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    return env | dict(overrides)


def user_environment() -> dict[str, str]:
    """This process's environment, without the global token or PyInstaller's changes."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("_PYI_")}
    env.pop("DINOTTY_TOKEN", None)
    if bundle := getattr(sys, "_MEIPASS", None):
        env.pop("LD_LIBRARY_PATH_ORIG", None)
        for name in ("LD_LIBRARY_PATH", "PATH"):
            folders = env.pop(name, "").split(os.pathsep)
            if users := os.pathsep.join(f for f in folders if not Path(f).is_relative_to(bundle)):
                env[name] = users
    return env


def own_command() -> list[str]:
    """The arguments that start this same program."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    # -P: a folder named dinotty in the current one must not be taken for the program.
    return [sys.executable, "-P", "-m", "dinotty"]


def install_launcher(folder: Path) -> None:
    """Put a `dinotty` command in a folder of its own, to go on PATH without a venv's `python`."""
    make_private_folder(folder)
    launcher = folder / "dinotty"
    write_private(launcher, os.fsencode(f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n'))
    launcher.chmod(0o700)
