"""What `doctor` tries in each shell, as a caller of `run` would."""

import os
import re
from contextlib import closing

from dinotty.doctor.shell_trial import Fault, NotApplicable, ShellTrial
from dinotty_platform.shells import shell_type
from dinotty_platform.shells.probes import VARIABLE

# Seconds for the first prompt.
START_TIME = 20
_UNICODE = "é東京"
# Milliseconds for the sleep to be under way.
_SETTLE_TIME = 300


def start(shell: ShellTrial) -> None:
    waited = shell.pane.wait(prompt=True, timeout=shell.trial.timeout(START_TIME))
    if waited.reason == "exit":
        shell.exits_at_start = True
        raise Fault(f"exits at its start, with status {waited.exit_code}")
    if waited.reason != "prompt":
        raise Fault("shows no prompt: it is slow, asks a question or starts another program")
    # Another shell would need other probes, and would put them in its history.
    if (answering := shell.run("").context.program) != shell_type(shell.program):
        shell.successor = answering
        raise Fault(f"hands over to {answering} at its start, and so runs go without hooks")
    # Only the number, since the user's hooks may print anything beside it.
    number = re.search(r"\d+(\.\d+){1,3}", shell.run(shell.commands.print_version).stdout)
    shell.version = number[0] if number else ""


def output(shell: ShellTrial) -> None:
    if shell.run(shell.commands.print_two_lines).stdout != "one\ntwo\n":
        raise Fault("gives other output than the command wrote")


def exit_codes(shell: ShellTrial) -> None:
    commands = (shell.commands.exit_with_7, shell.commands.print_two_lines)
    if (codes := [shell.run(command).exit_code for command in commands]) != [7, 0]:
        raise Fault(f"gives the exit codes {codes[0]} and {codes[1]} for 7 and 0")


def unicode(shell: ShellTrial) -> None:
    if shell.run(shell.commands.print_text.format(_UNICODE)).stdout != f"{_UNICODE}\n":
        raise Fault("garbles text that is not ASCII, as it may if its locale is not UTF-8")


def state(shell: ShellTrial) -> None:
    shell.cwd /= "inner"
    shell.cwd.mkdir()
    shell.run(shell.commands.change_state)
    outcome = shell.run(shell.commands.print_variable)
    if outcome.stdout != "kept\n":
        raise Fault("does not keep a variable from one run to the next")
    reported = outcome.cwd or ""
    # WSL has a path of its own for the folder, such as /mnt/c/...
    is_seen_from_wsl = reported.endswith(f"/{shell.cwd.parent.name}/inner")
    if not is_seen_from_wsl and os.path.realpath(reported) != os.path.realpath(shell.cwd):
        raise Fault("does not keep or report its folder")


def env(shell: ShellTrial) -> None:
    given = shell.run(shell.commands.print_exported, env={VARIABLE: _UNICODE})
    if given.stdout != f"{_UNICODE}\n":
        raise Fault("does not get the variables that are given with a run")


def pipes(shell: ShellTrial) -> None:
    if shell.commands.use_three_streams is None:
        raise NotApplicable
    outcome = shell.run(shell.commands.use_three_streams, stdin="piped\n")
    if (outcome.stdout.split(), outcome.stderr.split()) != (["one"], ["two"]):
        raise Fault("does not give the two outputs of a run with pipes")
    if shell.run(shell.commands.print_variable).stdout != "piped\n":
        raise Fault("does not get the input of a run with pipes")


def question(shell: ShellTrial) -> None:
    shell.answer(shell.ask())


def nested_shell(shell: ShellTrial) -> None:
    if shell.commands.start_nested_shell is None:
        raise NotApplicable
    shell.run(shell.commands.start_nested_shell)
    if shell.run(shell.commands.exit_with_7).exit_code != 7:
        raise Fault("does not give the exit code of a command in a nested shell")
    shell.run("exit")
    if shell.run(shell.commands.print_variable).stdout != "Ada\n":
        raise Fault("does not take the runs again when a nested shell has ended")


def interrupt(shell: ShellTrial) -> None:
    _interrupt(shell, shell.commands.sleep, "a command")


def interrupt_script(shell: ShellTrial) -> None:
    script = shell.commands.sleeping_script
    (shell.cwd / script.name).write_bytes(script.text.encode())
    _interrupt(shell, script.command, "a script file")


def _interrupt(shell: ShellTrial, command: str, what: str) -> None:
    pane, timeout = shell.pane, shell.trial.timeout
    with closing(pane.stream(command)) as progress:
        block = next(progress).block_id
    pane.wait(text="asleep", timeout=timeout())
    pane.wait(quiet=_SETTLE_TIME, timeout=timeout())
    pane.type(keys=["C-c"])
    ended = shell.finish(block)
    if ended.shell_restarted is True:
        raise Fault("itself ends at Ctrl+C, where only its command should")
    if ended.method == "timeout" or ended.exit_code == 0 or "awake" in ended.stdout:
        raise Fault(f"does not end {what} at Ctrl+C")
