"""Checks that the shell which replaces one that a run has ended gets its variables."""

from dinotty.doctor.shell_trial import Fault, NotApplicable, ShellTrial
from dinotty_platform.shells import shell_type


def new_shell(shell: ShellTrial) -> None:
    if shell_type(shell.program) not in ("bash", "zsh", "fish"):
        raise NotApplicable
    shell.run("export DINOTTY_KEPT=kept")
    if not shell.run("exec sh -c :").shell_restarted:
        raise Fault("is not replaced when a run ends it")
    if shell.run("echo $DINOTTY_KEPT").stdout != "kept\n":
        raise Fault("loses its variables when a run ends it")
