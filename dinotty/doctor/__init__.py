"""`dinotty doctor`: tries what runs depend on, on this machine and with this user's shells."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from dinotty.doctor import system_checks
from dinotty.doctor.checks import CHECKS
from dinotty.doctor.report import REPORT_IT, Finding, Report
from dinotty.doctor.restart_check import check_restart
from dinotty.doctor.shell_check import check_shell
from dinotty.doctor.shell_trial import ShellTrial
from dinotty.doctor.trial import Trial
from dinotty.doctor.trial_daemon import NoDaemon, start_daemon
from dinotty.errors import DinottyError
from dinotty_platform import paths
from dinotty_platform.shells import find_shell, shell_type
from dinotty_platform.shells.probes import installed_shells

# Seconds from the start. Each step has a limit of its own, so only a very slow machine comes near.
TIME_LIMIT = 150
KEYRING_TIME = 20
# For a check to report that its time has run out.
_GRACE = 3
_RESTART_TIME = 30


def examine() -> Report:
    """Call it on the main thread."""
    start, home = time.monotonic(), Path(paths.home())
    folder = Path(tempfile.mkdtemp(prefix="dinotty-")).resolve()
    try:
        keyring = _Check(
            partial(system_checks.check_keyring, home, folder / "keyring"),
            system_checks.keyring_unusable("The OS keyring does not answer, and may be locked."),
        )
        of_settings, settings = system_checks.check_settings(home)
        of_daemon = system_checks.check_users_daemon(home, settings.port)
        of_runs = list(_check_runs(folder, home, settings.shell, start + TIME_LIMIT))
        of_keyring = keyring.finding(start + KEYRING_TIME)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return Report([of_settings, of_daemon, of_keyring, system_checks.check_tray(), *of_runs])


def _check_runs(
    folder: Path, users_home: Path, chosen_shell: str | None, deadline: float
) -> Iterator[Finding]:
    shells, own = installed_shells(), None
    try:
        own = find_shell(chosen_shell)
        shells = [own, *(each for each in shells if not os.path.samefile(each, own))]
    except FileNotFoundError:
        cause = "The shell for new panes is not installed, or not on PATH."
        cure = "Install it, or change `shell` in config.toml."
        yield Finding("shell", "failed", cause, cure, chosen_shell or "")
    with ExitStack() as stack:
        try:
            address = stack.enter_context(start_daemon(folder / "home"))
        except NoDaemon as error:
            cure = f"Try again on an idle machine, then reinstall Dinotty. Or else: {REPORT_IT}"
            yield Finding("socket", "failed", str(error), cure, error.log)
            return
        trial = Trial(address, folder / "home", users_home, deadline)
        working: list[ShellTrial] = []
        work = [(name, partial(check, trial)) for name, check in CHECKS.items()]
        for shell in shells:
            check_it = partial(check_shell, trial, shell, working, is_default=shell == own)
            work.append((shell_type(shell), check_it))
        yield from _side_by_side(work, deadline + _GRACE)
        trial.deadline += _RESTART_TIME
        restart = partial(check_restart, trial, working)
        yield from _side_by_side([("restart", restart)], trial.deadline + _GRACE)


def _side_by_side(
    work: Sequence[tuple[str, Callable[[], Finding]]], deadline: float
) -> list[Finding]:
    cause = "The daemon that was started for this check has refused a call, or stopped answering."
    checks = [_Check(each, Finding(name, "failed", cause, REPORT_IT)) for name, each in work]
    return [check.finding(deadline) for check in checks]


class _Check:
    """Runs on a thread that the process does not wait for, since a check may never return."""

    def __init__(self, work: Callable[[], Finding], unanswered: Finding) -> None:
        self._unanswered = unanswered
        self._outcome: Future[Finding] = Future()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def finding(self, deadline: float) -> Finding:
        try:
            return self._outcome.result(deadline - time.monotonic())
        except (TimeoutError, DinottyError):
            return self._unanswered

    def _run(self, work: Callable[[], Finding]) -> None:
        try:
            self._outcome.set_result(work())
        except Exception as error:
            self._outcome.set_exception(error)
