"""The folder that a pane is in, also while a command such as `cd project && server` runs."""

import os
from contextlib import suppress

from dinotty.pane.machine.state import State
from dinotty_platform.inspection import Inspector

# Their location is not their process's working directory.
_KEEP_OWN_LOCATION = frozenset({"pwsh", "powershell", "nu"})


def local_folder(state: State, inspector: Inspector) -> str | None:
    """That of the innermost shell on this machine. A shell reports it only at its prompt."""
    reported = state.local_cwd
    if not reported:
        return inspector.working_folder(state.pid)
    shell = next(each for each in reversed(state.shells) if each.cwd == reported)
    pid, name = (
        (shell.prompt.pid, shell.prompt.program) if shell.prompt else (state.pid, state.program)
    )
    actual = inspector.working_folder(pid) if shell.running else None
    if actual and name not in _KEEP_OWN_LOCATION:
        # The shell's own spelling keeps the symbolic links that led there.
        with suppress(OSError):
            return reported if os.path.samefile(actual, reported) else actual
    return reported
