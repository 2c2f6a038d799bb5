"""A command never lands elsewhere than its caller thinks."""

import psutil
import pytest

from tests.harness.daemon import RpcError, until
from tests.harness.guests import Seat
from tests.harness.programs import need
from tests.harness.systems import linux_only, posix_only
from tests.harness.waiters import PYTHON

pytestmark = posix_only

OWN = {"kind": "shell", "program": "bash"}


def attempt(seat, route, **body):
    return seat.daemon.request("POST", f"/api/sessions/{seat.pane}/{route}", body)


def kill_child(seat):
    shell = psutil.Process(seat.daemon.call("pane.get", {"pane": seat.pane})["pid"])
    shell.children()[0].kill()


@pytest.mark.parametrize(
    ("place", "kind", "program"),
    [
        ("pane bash", "shell", "bash"),
        ("pane dash", "shell", "dash"),
        ("nested zsh", "nested", "zsh"),
        ("ssh bash", "remote", "ssh"),
    ],
)
def test_a_reply_names_its_context(sit, place, kind, program):
    assert sit(place).run("true")["context"] == {"kind": kind, "program": program}


@pytest.mark.parametrize("place", ["nested bash", "ssh bash"])
def test_the_run_after_a_drop_is_refused_once(sit, place, tmp_path):
    seat = sit(place)
    seat.run("true")
    kill_child(seat)
    until(lambda: seat.daemon.call("pane.get", {"pane": seat.pane})["running"] is None)
    refused = attempt(seat, "run", command="touch landed")
    assert (refused.status, "has ended" in refused.body["error"]) == (409, True)
    assert seat.run("echo here")["context"] == OWN
    assert not (tmp_path / "landed").exists()


def test_a_run_that_was_queued_for_a_session_is_refused_when_it_drops(sit, tmp_path):
    seat = sit("ssh bash")
    seat.run("true")
    with seat.daemon.connect() as control:
        first = control.send("pane.run", {"pane": seat.pane, "command": "echo $((6 * 7)); cat"})
        queued = control.send("pane.run", {"pane": seat.pane, "command": "touch landed"})
        seat.see("\n42")
        kill_child(seat)
        reply = control.result(first)
        assert (reply["exitCode"], reply["endedContext"]["kind"]) == (-1, "remote")
        with pytest.raises(RpcError, match="has ended"):
            control.result(queued)
    assert seat.result("echo here") == (0, "here\n")
    assert not (tmp_path / "landed").exists()


def test_a_session_that_an_answer_opened_is_named_and_then_missed(sit, sshd, tmp_path):
    seat = sit("pane bash")
    unknown_host = f"ssh -o UserKnownHostsFile={tmp_path}/hosts -F {sshd.config} far"
    assert "yes/no" in seat.enter(unknown_host)["input"]["prompt"]
    reply = attempt(seat, "keys", text="yes", keys=["Enter"], wait=True, timeout=45_000).body
    assert reply["context"] == {"kind": "remote", "program": "ssh"}
    kill_child(seat)
    until(lambda: seat.daemon.call("pane.get", {"pane": seat.pane})["running"] is None)
    assert attempt(seat, "run", command="touch landed").status == 409
    assert not (tmp_path / "landed").exists()


@pytest.mark.parametrize("drop", ["kill -9 $$", "sh -c 'sleep 0.3; kill -9 $0' $$ &"])
def test_a_further_host_that_keys_have_reached_is_missed_too(sit, sshd, drop):
    seat = sit("ssh bash")
    seat.run("PS1='first$ '")
    seat.wait(prompt=True)
    hop = sshd.command("-t", "PS1='second$ ' exec bash --norc")
    attempt(seat, "keys", text=hop, keys=["Enter"], wait=True, timeout=45_000)
    assert seat.result("echo $PS1") == (0, "second$\n")
    reply = seat.run(drop)
    seat.see_last_line("first$")
    if "ended_context" not in reply:
        assert attempt(seat, "run", command="true", timeout=45_000).status == 409
    assert seat.result("echo $PS1") == (0, "first$\n")


def test_a_run_is_refused_once_in_a_repl_that_a_person_has_started_since(sit):
    seat = sit("pane bash")
    seat.run("true")
    seat.daemon.call("pane.input", {"pane": seat.pane, "data": f"{PYTHON} -q\r", "byHand": True})
    refused = attempt(seat, "run", command="1", timeout=45_000)
    assert (refused.status, "someone else" in refused.body["error"]) == (409, True)
    assert seat.run("6 * 7")["stdout"] == "42\n"


@pytest.mark.parametrize("place", ["pane bash", "nested dash"])
def test_the_folder_follows_a_command_that_is_still_running(sit, place, tmp_path):
    seat = sit(place)
    (tmp_path / "project").mkdir()
    seat.run("true")
    assert seat.run("cd project && echo up && cat", until="up")["cwd"] == str(tmp_path / "project")
    assert seat.daemon.call("pane.get", {"pane": seat.pane})["cwd"] == str(tmp_path / "project")


@linux_only
def test_a_shell_inside_a_sandbox_is_still_the_panes_own(module_daemon, tmp_path):
    wrapper = tmp_path / "bash"
    sandbox = f"{need('bwrap')} --dev-bind / / --unshare-pid --proc /proc"
    wrapper.write_text(f'#!/bin/sh\nexec {sandbox} {need("bash")} "$@"\n')
    wrapper.chmod(0o755)
    seat = Seat(module_daemon, module_daemon.open_pane(wrapper))
    asked = seat.enter("cd /usr; read -p 'Name: ' name")
    assert asked["cwd"] == "/usr"
    seat.type("Ada\r")
    seat.finish(asked)
    reply = seat.run("echo $name")
    assert (reply["stdout"], reply["context"]) == ("Ada\n", OWN)
    seat.close()


def test_a_repl_that_exits_gives_its_status_and_says_that_it_has_ended(sit):
    seat, python = sit("pane bash"), {"kind": "repl", "program": "python"}
    assert seat.run(f"{PYTHON} -q")["context"] == python
    reply = seat.run("import os; os._exit(3)")
    assert (reply["exit_code"], reply["context"], reply["ended_context"]) == (3, OWN, python)
    assert "ended_context" not in seat.run("true")


def test_a_repl_that_a_person_leaves_is_missed_by_the_next_run(sit):
    seat = sit("pane dash")
    seat.type(f"{PYTHON} -q\r")
    seat.see(">>>")
    seat.run("1")
    seat.type("exit()\r")
    assert attempt(seat, "run", command="print(2)", timeout=20_000).status == 409
    assert seat.result("echo here") == (0, "here\n")


def test_keys_for_a_block_that_has_ended_are_not_typed(sit):
    seat = sit("pane bash")
    block = seat.enter("read -p 'Name: ' x; echo $x")["block_id"]
    assert attempt(seat, "keys", text="kiwi\r", block_id=block).status == 200
    assert seat.finish({"block_id": block})["stdout"] == "Name: kiwi\nkiwi\n"
    assert attempt(seat, "keys", text="late\r", block_id=block).status == 409
    assert "late" not in seat.screen()


@linux_only
@pytest.mark.parametrize(
    ("name", "rc"),
    [
        ("bash", "EDITOR='vim -u NONE'"),
        (
            "zsh",
            "EDITOR='vim -u NONE'; bindkey -e; autoload edit-command-line\n"
            "zle -N edit-command-line; bindkey '^X^E' edit-command-line",
        ),
    ],
)
def test_the_pane_is_busy_while_a_key_binding_has_an_editor_open(open_shell, name, rc):
    need("vim")
    shell = open_shell(name, rc=rc)
    shell.output("")
    shell.type("\x18\x05", "~\n~")
    before = shell.screen()
    with pytest.raises(RpcError, match=r"vim.*did not run"):
        shell.call("pane.run", command="echo intruder", timeout=3000)
    assert shell.screen() == before
    shell.type(":q\r")
    assert shell.run("echo after") == (0, "after\n")
