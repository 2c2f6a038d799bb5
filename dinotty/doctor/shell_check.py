"""Runs the probes in one shell, with the user's own start-up files, and words what went wrong."""

from dataclasses import dataclass, field

from dinotty.client import Client
from dinotty.doctor.checks import SHELL_PROBES
from dinotty.doctor.report import REPORT_IT, Finding, Status
from dinotty.doctor.shell_trial import Fault, NotApplicable, ShellTrial
from dinotty.doctor.trial import Trial
from dinotty.errors import DinottyError
from dinotty_platform.shells import shell_type
from dinotty_platform.shells.probes import (
    CAN_HIDE_STARTUP_FILES,
    Probes,
    leaving_no_trace,
    probes_for,
    without_startup_files,
)

# Wide, so that no line of a prompt or an error is broken on the screen that a report quotes.
_COLUMNS = 500


@dataclass
class _Result:
    shell: ShellTrial | None = None
    probes: dict[str, bool] = field(default_factory=dict)
    fault: str | None = None
    status: Status = "failed"
    screen: str = ""


def check_shell(
    trial: Trial, program: str, working: list[ShellTrial], *, is_default: bool
) -> Finding:
    """A shell that passes is left at its prompt, and added to `working`."""
    name, commands = shell_type(program), probes_for(program)
    if commands is None:
        cause = f"{program} is not a shell that Dinotty knows, so it was not tried."
        return Finding(name, "warning", cause, "Set `shell` in config.toml to one of the others.")

    result = _attempt(trial, program, commands, bare=False)
    shell = result.shell
    title = f"{program} {shell.version if shell else ''}".strip()
    if shell and result.fault is None:
        working.append(shell)
        return Finding(name, "ok", f"{title}: {', '.join(result.probes)}", probes=result.probes)

    failed = list(result.probes)[-1]
    cause, files = f"{title} {result.fault}.", commands.startup_files
    if shell and shell.successor:
        cure = f"Set `shell` in config.toml to {shell.successor}, if that is the one you want."
        return Finding(name, "warning", cause, cure, probes=result.probes)
    files_are_the_cause = CAN_HIDE_STARTUP_FILES and (
        _attempt(trial, program, commands, bare=True).probes.get(failed)
    )
    if files_are_the_cause:
        cause += " Without your start-up files it passes."
        cure = f"Find the lines in {files} that do it, and skip them when $DINOTTY_PANE is set."
    elif CAN_HIDE_STARTUP_FILES:
        cause += " It also fails without your start-up files."
        cure = f"Check that the shell works in another terminal. If it does: {REPORT_IT}"
    else:
        cure = f"Try again without {files}. If that is not the cause: {REPORT_IT}"
    # Such a program only has a shell's name, and no pane gets it unless it is asked for.
    is_no_shell = shell and shell.exits_at_start and not files_are_the_cause and not is_default
    status: Status = "warning" if is_no_shell else result.status
    return Finding(name, status, cause, cure, result.screen, result.probes)


def _attempt(trial: Trial, program: str, commands: Probes, *, bare: bool) -> _Result:
    """The first probe that fails ends it, as the pane may then be stuck."""
    cwd = trial.new_folder()
    env = leaving_no_trace(commands, cwd) | (without_startup_files(cwd) if bare else {})
    with Client(trial.address) as client:
        try:
            pane = client.open_pane(shell=program, cwd=str(cwd), env=env, cols=_COLUMNS)
        except DinottyError as error:
            return _Result(probes={"start": False}, fault=f"cannot be started: {error}")
        shell = ShellTrial(trial, program, commands, pane, cwd)
        result = _Result(shell)
        for probe in SHELL_PROBES:
            try:
                probe.attempt(shell)
            except NotApplicable:
                continue
            except Fault as fault:
                result.fault = str(fault)
            except DinottyError:
                result.fault = f"has ended, is stuck or refuses a run, at the check of {probe.name}"
            result.probes[probe.name] = result.fault is None
            if result.fault:
                result.status, result.screen = probe.on_fault, "\n".join(pane.read().lines)
                pane.close()
                break
        return result
