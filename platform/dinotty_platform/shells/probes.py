"""Which shells `dinotty doctor` tries, and its commands in the language of each."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from dinotty_platform.shells import find_shell, hooked_shell_names, injector_for, shell_type
from dinotty_platform.shells.windows_places import has_wsl_distribution

# Windows finds a profile through the registry, which no variable changes.
CAN_HIDE_STARTUP_FILES = sys.platform != "win32"
_XDG_FOLDERS = {"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share"}
# The variable that the commands set and print.
VARIABLE = "dinotty_probe"


class Script(NamedTuple):
    name: str
    text: str
    command: str


_SLEEP = "echo asleep; sleep 30; echo awake"
_CMD_SLEEP = "echo asleep& ping -n 30 127.0.0.1 >nul\necho awake"
_SH_SCRIPT = Script("sleeper.sh", _SLEEP, "sh sleeper.sh")
_BATCH_FILE = Script(
    "sleeper.cmd", f"@echo off\n{_CMD_SLEEP}".replace("\n", "\r\n"), r".\sleeper.cmd"
)


@dataclass(frozen=True, kw_only=True)
class Probes:
    # Where the user's own start-up code is, in words.
    startup_files: str
    # The name of its own folders under the XDG base directories.
    xdg_name: str | None = None
    print_version: str
    # These print `{}`, and `one` and `two` on a line each.
    print_text: str = "echo '{}'"
    print_two_lines: str = "echo one; echo two"
    exit_with_7: str
    # The first enters the folder `inner` and sets a variable to `kept`. The second prints it.
    change_state: str
    print_variable: str = "echo $dinotty_probe"
    print_exported: str = "echo $dinotty_probe"
    # Reads a line into the variable, and prints `one` to stdout and `two` to stderr.
    # None if the shell cannot give a run pipes.
    use_three_streams: str | None = "read dinotty_probe; echo one; echo two >&2"
    # A shell that takes `exit_with_7` too.
    start_nested_shell: str | None = "sh"
    # Reads a line into the variable, and prints it after `got `.
    ask: str
    # These print `asleep`, sleep for half a minute, and print `awake`.
    sleep: str = _SLEEP
    sleeping_script: Script = _SH_SCRIPT


_SH = Probes(
    startup_files="the file that $ENV names",
    print_version='echo "${KSH_VERSION-}"',
    exit_with_7="sh -c 'exit 7'",
    change_state="cd ./inner; dinotty_probe=kept",
    ask="printf 'Name? '; read -r dinotty_probe; echo \"got $dinotty_probe\"",
)
_PWSH = Probes(
    startup_files="the file that $PROFILE names",
    xdg_name="powershell",
    print_version='"$($PSVersionTable.PSVersion)"',
    exit_with_7="cmd /d /c exit 7" if sys.platform == "win32" else _SH.exit_with_7,
    change_state="Set-Location inner; $dinotty_probe = 'kept'",
    print_exported="$env:dinotty_probe",
    use_three_streams=(
        "$dinotty_probe = [Console]::In.ReadLine(); 'one'; [Console]::Error.WriteLine('two')"
    ),
    start_nested_shell=None if sys.platform == "win32" else "sh",
    ask="$dinotty_probe = Read-Host 'Name'; \"got $dinotty_probe\"",
    sleeping_script=_BATCH_FILE if sys.platform == "win32" else _SH_SCRIPT,
    sleep="'asleep'; Start-Sleep 30; 'awake'",
)
_WITH_HOOKS = {
    "bash": replace(
        _SH, startup_files="~/.bashrc and ~/.bash_profile", print_version="echo $BASH_VERSION"
    ),
    "zsh": replace(
        _SH, startup_files="~/.zshrc, ~/.zprofile and ~/.zshenv", print_version="echo $ZSH_VERSION"
    ),
    "fish": replace(
        _SH,
        startup_files="~/.config/fish",
        xdg_name="fish",
        print_version="echo $version",
        change_state="cd ./inner; set -g dinotty_probe kept",
        ask="read -P 'Name? ' dinotty_probe; echo \"got $dinotty_probe\"",
    ),
    "pwsh": _PWSH,
    "powershell": _PWSH,
    "cmd": Probes(
        startup_files=r"the AutoRun value of HKCU\Software\Microsoft\Command Processor",
        print_version="ver",
        print_text="echo {}",
        print_two_lines="echo one& echo two",
        exit_with_7="cmd /d /c exit 7",
        change_state="cd inner& set dinotty_probe=kept",
        print_variable="echo %dinotty_probe%",
        ask="set /p dinotty_probe=Name? \necho got %dinotty_probe%",
        print_exported="echo %dinotty_probe%",
        use_three_streams="(set /p dinotty_probe=& echo one& echo two>&2)",
        start_nested_shell="cmd /d /k prompt %PROMPT%",
        sleep=_CMD_SLEEP,
        sleeping_script=_BATCH_FILE,
    ),
}
_PROBES = _WITH_HOOKS | dict.fromkeys(("sh", "ash", "dash", "ksh", "mksh"), _SH)
_PROBES["wsl"] = replace(
    _SH, startup_files="~/.bashrc and ~/.profile inside WSL", print_version="uname -r"
)


def probes_for(program: str) -> Probes | None:
    name, injector = shell_type(program), injector_for(program)
    if injector is None or name in _PROBES:
        return _PROBES.get(name)
    return Probes(**{**vars(_SH), **injector.doctor_commands})


def installed_shells() -> list[str]:
    """The paths of those that Dinotty has hooks for, and of WSL if it is set up."""
    found = []
    has_wsl = has_wsl_distribution()
    for name in [*_WITH_HOOKS, *hooked_shell_names(), *(["wsl"] if has_wsl else [])]:
        with suppress(FileNotFoundError):
            found.append(find_shell(name))
    # Without Git, `bash` leads to WSL too.
    return [path for path in dict.fromkeys(found) if has_wsl or shell_type(path) != "wsl"]


def leaving_no_trace(probes: Probes, scratch: Path) -> dict[str, str]:
    """Variables with which a shell reads the user's files, but writes into `scratch`."""
    # HISTFILE is for the shells that have no hooks to heed the other.
    variables = {"DINOTTY_NO_HISTORY": "1", "HISTFILE": str(scratch / "history")}
    variables["WSLENV"] = "HISTFILE/p"
    if probes.xdg_name and sys.platform != "win32":
        # Without this, fish would make completions from every manual page in the background.
        (scratch / "fish/generated_completions").mkdir(parents=True)
        variables["XDG_CACHE_HOME"] = str(scratch)
        for name, default in _XDG_FOLDERS.items():
            # A shell that has never been started would set itself up there.
            if not Path(os.environ.get(name) or Path.home() / default, probes.xdg_name).exists():
                variables[name] = str(scratch)
    return variables


def without_startup_files(scratch: Path) -> dict[str, str]:
    """Variables that hide the user's start-up files from a shell, if `CAN_HIDE_STARTUP_FILES`."""
    return dict.fromkeys(("HOME", "ZDOTDIR", *_XDG_FOLDERS), str(scratch)) | {"ENV": os.devnull}
