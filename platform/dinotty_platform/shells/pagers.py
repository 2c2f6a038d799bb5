"""Which pager variables a run sets to `cat`, since nobody is there to page through its output."""

import re
import sys

from dinotty_platform.environment import CAT_COMMAND
from dinotty_platform.shells.base import Run

NO_PAGER = "cat"
# Each of the others outranks PAGER, and the setting in its program's configuration file.
VARIABLES = (
    "PAGER",
    "AWS_PAGER",
    "BAT_PAGER",
    "DELTA_PAGER",
    "GH_PAGER",
    "GIT_PAGER",
    "MANPAGER",
    "PSQL_PAGER",
    "SYSTEMD_PAGER",
)

# Windows has no `cat`, outside Git Bash. These programs take that word for "no pager" without
# starting it. The others get a command that `install_launcher` puts on each pane's PATH.
_KNOW_CAT = ("BAT_PAGER", "DELTA_PAGER", "GH_PAGER", "GIT_PAGER")

# In the syntax of the Bourne shells, PowerShell and fish.
_ASSIGNMENT = re.compile(r"""(?<![\w${])([A-Z_]{0,8}PAGER)(?:=| += *| +)['"]?([\w/$~.-]*)""")
_UNSET = re.compile(r"\b(?:unset|set +-\w*e\w*)((?: +[-\w]+){1,20})")
_GIT_SETTING = re.compile(r"-c +['\"]?(?:core\.pager|pager\.\w+)=")
# What a person goes on to use would inherit the variables.
_SESSION = re.compile(
    r"\s*(?:exec +)?(?:\S*/)?(?:(?:ba|da|k|z|fi)?sh|pwsh|\$SHELL|tmux|screen)(?: +-[il]+)*\s*"
)


def silenced(run: Run) -> tuple[str, ...]:
    """All but those that the run sets itself. If it names a PAGER, none may outrank that."""
    if _SESSION.fullmatch(run.command):
        return ()
    own = dict(run.env)
    if "PAGER" in run.command:
        own |= dict.fromkeys(" ".join(_UNSET.findall(run.command)).split(), "")
        own |= {
            found[1]: found[2]
            for found in _ASSIGNMENT.finditer(run.command)
            if "=" in found[0] or _follows_set(run.command, found.start())
        }
    if own.get("PAGER", "") not in ("", NO_PAGER):
        return ()
    if "pager" in run.command and _GIT_SETTING.search(run.command):
        own["GIT_PAGER"] = ""
    return tuple(name for name in VARIABLES if name not in own)


def replacements(run: Run) -> dict[str, str]:
    """The values of the `silenced` variables, for a shell that may run on Windows."""
    stand_in = CAT_COMMAND if sys.platform == "win32" else NO_PAGER
    return {name: NO_PAGER if name in _KNOW_CAT else stand_in for name in silenced(run)}


def _follows_set(command: str, position: int) -> bool:
    return re.search(r"\bset(?: +-\S+)* +\Z", command[max(0, position - 40) : position]) is not None
