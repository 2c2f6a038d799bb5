"""The main workflow over the named pipe, in cmd and PowerShell."""

import json
import subprocess
import sys

import pytest

from tests.harness.cli import blocks, finish, pane_info
from tests.harness.daemon import until
from tests.harness.programs import need
from tests.harness.systems import WINE, not_under_wine, windows_only

pytestmark = windows_only

# Wine splits a shell's marks at the end of a row.
WIDE = 1000
ECHO_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.fixture(params=["cmd", "pwsh"])
def shell(request):
    return request.param


def test_running_the_tests_beside_you(cli, shell):
    first = cli.daemon.open_pane("cmd", cols=WIDE)
    pane = cli.json("split", "--below", "--no-focus", "--shell", need(shell))["pane"]
    assert cli.json("ls")["activePane"] == first
    command = 'cmd /c "echo 2 failed& exit 2"'
    assert cli("run", "--pane", pane, "--", command) == (2, "2 failed\n", "")
    # cmd has no way to tell the status of a command that was typed.
    status = cli("send", "--pane", pane, "--enter", "--wait", "--", command).status
    assert status == (1 if shell == "cmd" else 2)
    # It also puts an empty line before its prompt.
    assert cli.ok("block", "read", "--pane", pane, "--output").rstrip("\n") == "2 failed"
    cli.ok("label", pane, "日本é")
    assert "日本é" in cli.ok("ls")
    cli.ok("close", "--pane", "日本É")
    cli.fails(3, "pane", "capture", "--pane", pane)


def test_several_words_stay_arguments(cli, shell):
    cli.daemon.open_pane(shell, cols=WIDE)
    words = ["a b", "", "it's", 'say "x"', "$env:PATH", "a&b|c", "^", "(x)", "a b\\", "-D.x"]
    if not (WINE and shell == "cmd"):  # whose cmd expands variables a second time
        words.append("%PATH%")
    assert json.loads(cli.ok("run", "--", sys.executable, "-c", ECHO_ARGUMENTS, *words)) == words


def test_a_reader_that_leaves_ends_the_output_quietly(cli):
    with cli.started("api", "wit") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_waiting_on_the_callers_own_pane_is_refused(cli):
    reply = cli.daemon.run(cli.daemon.open_pane("cmd", cols=WIDE), "dinotty run echo hi")
    assert (reply["exit_code"], "dinotty split" in reply["stdout"]) == (1, True)


def test_attaching_and_detaching(cli):
    daemon = cli.daemon
    pane, terminal = daemon.open_pane("cmd", cols=WIDE), daemon.open_pane("cmd", cols=WIDE, rows=20)
    daemon.run(pane, "echo al^ready")
    daemon.run(terminal, "rem")
    daemon.type(terminal, f"dinotty attach --pane {pane} --detach-key C-q\r")
    daemon.until_on_screen(terminal, "already")
    assert pane_info(daemon, pane)["size"]["rows"] == 20
    daemon.type(terminal, "echo ty^ped\r")
    daemon.until_on_screen(terminal, "typed")
    daemon.type(terminal, "\x11")
    until(lambda: blocks(daemon, terminal)[0]["state"] == "finished")
    assert daemon.run(terminal, "echo back")["stdout"] == "back\n"


@not_under_wine("ends a program on Ctrl+C without running its handler")
def test_ctrl_c_interrupts_the_command(cli):
    daemon = cli.daemon
    pane, terminal = daemon.open_pane("pwsh", cols=WIDE), daemon.open_pane("pwsh", cols=WIDE)
    daemon.run(terminal, "$null")
    daemon.type(terminal, f"dinotty run --pane {pane} -- '6 * 7111; Start-Sleep 1000'\r")
    daemon.until_on_screen(terminal, "42666")
    daemon.type(terminal, "\x03")
    until(lambda: blocks(daemon, pane)[0]["state"] == "finished")


def test_the_signal_of_ctrl_c_is_forwarded_while_the_pipe_is_being_read(cli):
    pane = cli.daemon.open_pane("pwsh", cols=WIDE)
    code = (
        "import signal, sys, threading; from dinotty.cli.main import main; "
        "threading.Thread(target=lambda: input() and signal.raise_signal(signal.SIGINT)).start(); "
        "main()"
    )
    argv = [sys.executable, "-c", code, "run", "'up'; Start-Sleep 1000"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(argv, env=cli.env, **pipes) as process:
        assert process.stdout.readline() == b"up\n"
        assert "Error" not in finish(process, b"now\n").err
    assert blocks(cli.daemon, pane)[0]["state"] == "finished"
