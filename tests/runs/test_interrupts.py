"""Ctrl+C while a shell is at work wedges no pane, and gives no false status."""

import os
import random
import time

import pytest

from tests.harness.shells import Shell

# More make it a soak test.
TRIES = int(os.environ.get("DINOTTY_TEST_INTERRUPTS", "25"))
# In turn, so that a status which is left over from the run before shows. Ctrl+C may come after
# the end of the short ones.
COMMANDS = [("sh -c 'sleep 0.03; exit 7'", 7), ("echo hi", 0), ("sh -c 'exit 5'", 5), ("cd .", 0)]


@pytest.mark.timeout(120 + TRIES)
@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "fish-4", "pwsh"])
def test_an_early_interrupt_gives_the_commands_status_or_130(open_shell, name):
    shell, delays = open_shell(name), random.Random(name)
    shell.output("")
    with shell.daemon.connect() as control:
        for attempt in range(TRIES):
            assert shell.call("pane.wait", prompt=True, timeout=20_000)["reason"] == "prompt"
            command, status = COMMANDS[attempt % len(COMMANDS)]
            request = {"pane": shell.pane, "command": command, "timeout": 20_000}
            run = control.send("pane.run", request)
            time.sleep(delays.uniform(0.001, 0.009))
            control.call("pane.input", {"pane": shell.pane, "data": "\x03"})
            reply = control.result(run)
            assert reply["method"] != "timeout", (attempt, shell.screen())
            # The terminal's driver discards output at Ctrl+C, and a command's last mark with it.
            is_end_lost = (reply["method"], reply["exitCode"]) == ("prompt_detection", -1)
            is_right = reply["exitCode"] in (status, 130) or (is_end_lost and status != 7)
            assert is_right, (attempt, reply, shell.screen())
    assert shell.run("sh -c 'echo well; exit 3'") == (3, "well\n")


# A shell that works, deaf to Ctrl+C, until the test lets it start its program.
STARTING = "trap '' INT; echo started; until [[ -e go ]]; do :; done; trap - INT; sleep 99"
PATIENT = "import dinotty.runs.input; dinotty.runs.input._SHELL_PATIENCE = 60"


def test_an_interrupt_reaches_the_program_that_a_shell_is_starting(make_daemon, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PATIENT)
    daemon = make_daemon(env={"PYTHONPATH": tmp_path})
    for name, command in [("bash", STARTING), ("bash", f"({STARTING})"), ("zsh", STARTING)]:
        shell = Shell(daemon, name, tmp_path, rc="")
        block = shell.start(command)
        with daemon.connect() as control:
            interrupt = control.send("block.interrupt", {"block": block, "timeout": 20_000})
            control.call("tab.list")
            (tmp_path / "go").touch()
            reply = control.result(interrupt)
        assert (reply["ended"], reply["exitCode"]) == (True, 130), (name, command)
        (tmp_path / "go").unlink()
