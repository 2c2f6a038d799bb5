"""The checks that use the trial daemon. A feature adds its own module, and one line here."""

from collections.abc import Callable

from dinotty.doctor import new_shell_probe, secret_probe, shell_probes, system_checks
from dinotty.doctor.history_check import check_history
from dinotty.doctor.relay_check import check_relay
from dinotty.doctor.report import Finding
from dinotty.doctor.sandbox_check import check_sandbox
from dinotty.doctor.shell_trial import Probe
from dinotty.doctor.trial import Trial

# Each runs once, on a thread of its own. One that raises DinottyError or is late counts as failed.
CHECKS: dict[str, Callable[[Trial], Finding]] = {
    "socket": system_checks.check_sockets,
    "pty": system_checks.check_pty,
    "history": check_history,
    "sandbox": check_sandbox,
    "nested pipes": check_relay,
}

# These run in each shell, in order, until one fails. So those that runs depend on come first.
SHELL_PROBES = (
    Probe("start", shell_probes.start),
    Probe("output", shell_probes.output),
    Probe("exit codes", shell_probes.exit_codes),
    Probe("Unicode", shell_probes.unicode),
    Probe("state", shell_probes.state),
    Probe("env", shell_probes.env),
    Probe("pipes", shell_probes.pipes),
    Probe("secrets", secret_probe.masked_secret, "warning"),
    Probe("question", shell_probes.question, "warning"),
    Probe("nested shell", shell_probes.nested_shell, "warning"),
    Probe("Ctrl+C", shell_probes.interrupt, "warning"),
    Probe("Ctrl+C in a script", shell_probes.interrupt_script, "warning"),
    Probe("new shell", new_shell_probe.new_shell, "warning"),
)
