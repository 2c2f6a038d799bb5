"""The file in which a shell leaves its folder and exported variables, in case a run ends it.

Its fields end in NUL: the run's number, the folder, and then NAME=VALUE for each variable.
"""

import os
from pathlib import Path

from dinotty_platform.files import read_regular
from dinotty_platform.shells.base import ShellState

FILE_NAME = "final"
# A new shell sets these for itself.
_OWN = frozenset(("_", "PWD", "SHLVL"))


def read(folder: Path, run_number: int) -> ShellState | None:
    """What was left during an earlier run still has the best known variables, but no folder."""
    try:
        fields = os.fsdecode(read_regular(folder / FILE_NAME)).split("\0")[:-1]
    except OSError:
        return None
    if len(fields) < 3:
        return None
    number, cwd, *variables = fields
    pairs = (variable.partition("=") for variable in variables)
    env = {name: value for name, _, value in pairs if name and name not in _OWN}
    return ShellState(cwd if cwd and number == str(run_number) else None, env)
