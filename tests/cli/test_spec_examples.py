"""The shell examples of the control API's specification, as typed but for the name."""

import os
import select

import pytest

from tests.harness.daemon import until
from tests.harness.programs import need, shared
from tests.harness.systems import posix_only

pytestmark = [posix_only, pytest.mark.parametrize("shell", ["bash", "zsh"])]

SPEC = shared("spec/control-api.txt").read_text("utf-8").replace("contour", "dinotty")


def example(start):
    """The paragraph that starts so."""
    return next(part for part in SPEC.split("\n\n") if part.startswith(start))


@pytest.fixture
def caller(cli, shell):
    """A pane of the shell, in a folder where `make` waits for a line and `make test` fails."""
    need("jq")
    tools = cli.daemon.user_home / "bin"
    tools.mkdir(exist_ok=True)
    (tools / "make").write_text(
        '#!/bin/sh\n[ $# = 0 ] && read s && exit $s\necho "2 failed"; exit 2'
    )
    (tools / "make").chmod(0o755)
    cli.daemon.call("settings.update", {"shell": need(shell)})
    # New panes have the daemon's PATH, which only their startup files can add to.
    for name in (".bashrc", ".bash_profile", ".zshrc"):
        (cli.daemon.user_home / name).write_text(f"PATH={tools}{os.pathsep}$PATH\n")
    return cli.daemon.open_pane(shell)


def test_running_the_tests_beside_you(cli, caller):
    split, send, read = example("pane=$(").splitlines()
    assert cli.daemon.run(caller, split)["exit_code"] == 0
    assert cli.daemon.run(caller, send)["exit_code"] == 2
    assert cli.daemon.run(caller, read)["stdout"] == "2 failed\n"


def test_sending_and_then_waiting(cli, caller, shell):
    worker = cli.daemon.open_pane(shell)
    cli.daemon.run(caller, f"export DINOTTY_PANE={worker}")
    with cli.daemon.connect() as control:
        command = example("dinotty send --enter 'make'")
        call = control.send("pane.run", {"pane": caller, "command": command})
        # Whenever the wait begins, the next command to end fails.
        until(
            lambda: (
                cli.daemon.type(worker, "" if "make" not in cli.daemon.screen(worker) else "3\r")
                or select.select([control.socket], [], [], 0.1)[0]
            )
        )
        assert control.result(call)["stdout"] == "make failed or took too long\n"


def test_following_events_through_jq(cli, caller, shell):
    worker = cli.daemon.open_pane(shell)
    cli.daemon.type(caller, example("dinotty events --follow") + "\r")
    until(
        lambda: cli.daemon.run(worker, "make test") and "2 make test" in cli.daemon.screen(caller)
    )


def test_labelling_and_setting_up_agents(cli, caller):
    assert cli.daemon.run(caller, f"dinotty label pane:{caller[-4:]} logs")["exit_code"] == 0
    reply = cli.daemon.run(caller, example("dinotty agent setup  "))
    assert reply["exit_code"] == 0
    assert (cli.daemon.user_home / ".agents/skills/dinotty/SKILL.md").exists()
