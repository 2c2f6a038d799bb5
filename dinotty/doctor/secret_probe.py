"""Gives a run a stored secret, and checks that its value comes back masked."""

import secrets

from dinotty.doctor.shell_trial import Fault, NotApplicable, ShellTrial
from dinotty.errors import DinottyError
from dinotty_platform.shells.probes import VARIABLE


def masked_secret(shell: ShellTrial) -> None:
    # Shells are tried side by side, so each has a secret of its own.
    name, daemon = f"{VARIABLE}_{secrets.token_hex(4)}", shell.pane.connection
    try:
        # It is wider than the pane, since Windows's console may break a long line itself.
        daemon.call("secret.set", {"name": name, "value": secrets.token_hex(80)})
    except DinottyError:
        raise NotApplicable from None  # The check of the keyring says why.
    try:
        outcome = shell.run(shell.commands.print_exported.replace(VARIABLE, name), secrets=[name])
    finally:
        daemon.call("secret.delete", {"name": name})
    if outcome.stdout != f"[secret:{name}]\n":
        raise Fault("does not get a run's secret, or prints it in a way that is not masked")
