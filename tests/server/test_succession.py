"""Shells outlive the daemon: what a restart and a crash keep, and what ends a holder."""

import shutil
import socket
import sys
from contextlib import suppress

import psutil
import pytest

from tests.harness.cli import Cli
from tests.harness.daemon import RpcError, until
from tests.harness.programs import REPOSITORY, need
from tests.harness.pty_session import is_gone
from tests.harness.systems import posix_only

pytestmark = posix_only

WAIT = "head -n 1 > /dev/null"


def begin(daemon, pane, command):
    """The block of a run that has printed `begun`, and gone on to the command."""
    reply = daemon.run(pane, f"echo begun; {command}", until="begun\n")
    return reply["block_id"]


def finish(daemon, block):
    return daemon.call("block.wait", {"block": block, "timeout": 45_000})


def come_back(daemon, how):
    if how == "restart":
        daemon.hand_over()
    else:
        daemon.crash()
        daemon.start()


def arrangement(daemon):
    facts = ("pane", "tab", "label", "pid", "size", "owner", "held")
    panes = (pane for tab in daemon.call("tab.list")["tabs"] for pane in tab["panes"])
    described = (daemon.call("pane.get", {"pane": pane["pane"]}) for pane in panes)
    return [[pane[fact] for fact in facts] for pane in described]


def test_a_restart_keeps_everything_in_every_shell(daemon):
    panes = {name: daemon.open_pane(name) for name in ("bash", "zsh", "fish", "pwsh")}
    assign = {"fish": "set kept yes", "pwsh": "$kept = 'yes'"}
    blocks = {}
    for name, pane in panes.items():
        daemon.run(pane, assign.get(name, "kept=yes"))
        daemon.run(pane, "seq 500")
        blocks[name] = begin(daemon, pane, f"sh -c 'seq 3; {WAIT}; echo end; exit 7'")
        daemon.until_on_screen(pane, "begun\n1\n2\n3")

    def facts(pane):
        listed = daemon.call("block.list", {"pane": pane})["blocks"]
        texts = [daemon.call("block.read", {"block": each["id"]})["output"] for each in listed]
        scrollback = daemon.ok("GET", f"/api/sessions/{pane}/scrollback", lines=1000)
        return [each["id"] for each in listed], texts, daemon.screen(pane), scrollback

    before = arrangement(daemon), list(map(facts, panes.values()))
    cursor = daemon.call("pane.output", {"pane": panes["bash"]})["cursor"]
    daemon.hand_over()
    assert (arrangement(daemon), list(map(facts, panes.values()))) == before
    for name, pane in panes.items():
        daemon.type(pane, "\r")
        answer = finish(daemon, blocks[name])
        assert (answer["stdout"], answer["exitCode"]) == ("begun\n1\n2\n3\n\nend\n", 7)
        assert not answer["truncated"]
    new = daemon.call("pane.output", {"pane": panes["bash"], "since": cursor})
    assert new["text"] == "\nend\n"
    assert [daemon.run(pane, "echo $kept")["stdout"] for pane in panes.values()] == ["yes\n"] * 4


@pytest.mark.parametrize("how", ["restart", "crash"])
def test_the_layout_nested_shells_repls_and_sign_ins_come_through(daemon, how):
    pane = daemon.open_pane("bash")
    repl = daemon.call("pane.split", {"pane": pane, "shell": "bash", "label": "py"})["pane"]
    exited = daemon.open_pane(argv=["sh", "-c", "exit 5"])
    daemon.run(pane, need("dash"))
    daemon.run(repl, f"{sys.executable} -q")
    inner = begin(daemon, pane, f"kept=yes; {WAIT}; (exit 4)")
    daemon.until_at_prompt(repl)
    entry = daemon.run(repl, "kept = input('?'); print('end')", timeout=300)["block_id"]
    daemon.call("pane.hold", {"pane": exited})
    cookie = daemon.request("POST", "/api/auth", {"token": daemon.token}, token=None).headers
    before = arrangement(daemon)
    come_back(daemon, how)
    assert arrangement(daemon) == before
    assert daemon.call("pane.get", {"pane": exited})["exitCode"] == 5
    daemon.type(pane, "\r")
    assert finish(daemon, inner)["exitCode"] == 4
    answer = daemon.run(pane, "echo $kept")
    assert (answer["stdout"], answer["context"]["kind"]) == ("yes\n", "nested")
    daemon.type(repl, "6\r")
    assert finish(daemon, entry)["stdout"].endswith("end\n")
    assert daemon.run(repl, "kept * 2")["stdout"] == "'66'\n"
    signed_in = {"Cookie": cookie["Set-Cookie"].partition(";")[0].replace("\n", "")}
    if how == "restart":  # The cookie's name has the port in it, which a new start here changes.
        assert daemon.request("GET", "/api/tokens", token=None, headers=signed_in).status == 200


@pytest.mark.parametrize("lines", [3, 1_000_000])
def test_a_command_that_ends_after_a_crash_keeps_its_exit_code(daemon, tmp_path, lines):
    pane, go, done = daemon.open_pane("bash"), tmp_path / "go", tmp_path / "done"
    script = f"until [ -e {go} ]; do sleep 0.01; done; seq {lines}; touch {done}; exit 9"
    block = begin(daemon, pane, f"sh -c '{script}'")
    daemon.crash()
    go.touch()
    until(done.exists)
    daemon.start()
    answer = finish(daemon, block)
    assert (answer["exitCode"], answer["truncated"]) == (9, True)
    assert answer["stdout"].endswith(f"\n{lines}\n")
    assert (answer["omitted"]["lost"], answer["omitted"]["readable"]) == (True, False)
    cut = daemon.call("block.wait", {"block": block, "maxOutput": 2})["omitted"]
    assert cut["readable"]
    assert "\n" in daemon.call("block.read", {"block": block, "maxOutput": 100})["output"]
    assert daemon.run(pane, "echo next")["stdout"] == "next\n"


def test_a_crash_before_the_next_prompt_keeps_the_exit_code(daemon):
    pane, home = daemon.open_pane("bash"), daemon.user_home
    daemon.run(pane, "PS1='$(while [ -e slow ]; do sleep 0.01; done)> '")
    block = daemon.run(pane, "touch slow; echo once >>log; sh -c 'exit 7'")["block_id"]
    come_back(daemon, "crash")
    assert finish(daemon, block)["exitCode"] == 7
    (home / "slow").unlink()
    assert daemon.run(pane, "cat log")["stdout"] == "once\n"


def test_what_was_written_during_one_crash_is_on_the_screen_after_the_next(daemon):
    pane, go = daemon.open_pane("bash"), daemon.user_home / "go"
    daemon.run(pane, need("dash"))
    block = begin(daemon, pane, "until [ -e go ]; do sleep 0.01; done; seq 20000; rm go")
    daemon.crash()
    go.touch()
    until(lambda: not go.exists())
    daemon.start()
    finish(daemon, block)
    until(lambda: daemon.screen(pane).rstrip().endswith(("#", "$")))
    screen = daemon.screen(pane)
    come_back(daemon, "crash")
    assert daemon.screen(pane) == screen
    assert daemon.run(pane, "echo next")["stdout"] == "next\n"


@pytest.mark.parametrize("how", ["restart", "crash"])
def test_a_piped_run_that_loses_its_pipes_says_so_and_the_pane_lives(daemon, how):
    pane = daemon.open_pane("bash")
    command = "echo begun$?; until [ -e go ]; do sleep 0.01; done; echo end"
    daemon.run(pane, "true")
    daemon.until_at_prompt(pane)
    block = daemon.run(pane, command, pipes=True, timeout=50)
    daemon.until_on_screen(pane, "begun0")
    if how == "restart":
        daemon.hand_over(force=True)
    else:
        come_back(daemon, how)
    (daemon.user_home / "go").touch()
    answer = finish(daemon, block["block_id"])
    assert (answer["exitCode"], answer["truncated"]) == (141, True)
    assert daemon.run(pane, "echo next")["stdout"] == "next\n"


def test_a_program_that_exits_after_a_crash_keeps_its_status_and_last_words(daemon):
    pane = daemon.open_pane(
        argv=["sh", "-c", "trap 'echo bye; exit 6' TERM; echo up; sleep 99 & wait"]
    )
    daemon.until_on_screen(pane, "up")
    program = psutil.Process(daemon.call("pane.get", {"pane": pane})["pid"])
    daemon.crash()
    program.terminate()
    until(lambda: is_gone(program.pid))
    daemon.start()
    assert until(lambda: daemon.call("pane.get", {"pane": pane})["exitCode"]) == 6
    assert daemon.screen(pane).split() == ["up", "bye"]


def test_a_start_that_fails_ends_no_shell(daemon):
    pane = daemon.open_pane("bash")
    daemon.run(pane, "kept=yes")
    daemon.crash()
    (socket := daemon.home / "control.sock").unlink()
    socket.mkdir()
    daemon.fail_to_start()
    socket.rmdir()
    assert daemon.start().run(pane, "echo $kept")["stdout"] == "yes\n"


def test_a_restart_that_cannot_work_is_refused(daemon):
    pane = daemon.open_pane("bash")
    with pytest.raises(RpcError, match="/no/such"):
        daemon.call("daemon.restart", {"program": ["/no/such"]})
    daemon.run(pane, "true")
    (daemon.home / "config.toml").write_text("port = ")
    with pytest.raises(RpcError, match=r"config\.toml"):
        daemon.call("daemon.restart")


def test_the_holders_death_ends_its_panes_and_new_ones_open(daemon):
    pane = daemon.open_pane("bash")
    block = begin(daemon, pane, "sleep 60")
    shell = daemon.call("pane.get", {"pane": pane})["pid"]
    psutil.Process(daemon.call("daemon.status")["holderPid"]).kill()
    assert finish(daemon, block)["exitCode"] == -1
    assert daemon.call("pane.get", {"pane": pane})["exitCode"] == 129
    assert "The holder has died" in daemon.log
    until(lambda: is_gone(shell))
    new = daemon.open_pane("bash")
    daemon.hand_over()
    assert daemon.run(new, "echo hi")["stdout"] == "hi\n"


@pytest.mark.parametrize("ending", ["last pane", "stop", "deleted home"])
def test_the_holder_is_never_left_behind(daemon, ending):
    pane = daemon.open_pane("bash")
    pids = daemon.call("daemon.status")["holderPid"], daemon.call("pane.get", {"pane": pane})["pid"]
    assert (daemon.home / "holder.sock").stat().st_mode & 0o077 == 0
    if ending == "last pane":
        daemon.call("pane.close", {"pane": pane})
    elif ending == "stop":
        daemon.call("daemon.stop")
    else:
        daemon.crash()
        shutil.rmtree(daemon.home)
    until(lambda: all(map(is_gone, pids)))


def another_version(change):
    """The command of a Dinotty in which this statement has changed something."""
    return [sys.executable, "-c", f"{change}; import runpy; runpy.run_module('dinotty')"]


def test_a_newer_daemon_adopts_an_older_holder_and_says_if_it_cannot_use_the_hooks(daemon):
    pane = daemon.open_pane("bash")
    block = begin(daemon, pane, f"{WAIT}; (exit 3)")
    newer = another_version(
        "from dinotty.runs.runners import hooked; hooked.HOOKS_VERSION += 1; "
        "from dinotty_platform.holder import client; client.VERSION += 1; "
        "from dinotty.terminal import terminal; terminal.SNAPSHOT_VERSION += 1"
    )
    daemon.hand_over(program=newer)
    daemon.type(pane, "\r")
    assert finish(daemon, block)["exitCode"] == 3
    refused = daemon.request("POST", f"/api/sessions/{pane}/run", {"command": "true"})
    assert (refused.status, "needs a new shell" in refused.body["error"]) == (409, True)
    assert daemon.run(daemon.open_pane("bash"), "echo hi")["stdout"] == "hi\n"


def test_an_upgrade_in_place_changes_nothing_until_the_restart(make_daemon, tmp_path):
    site, skipped = tmp_path / "site", shutil.ignore_patterns("viewer")
    for package in (REPOSITORY / "dinotty", REPOSITORY / "platform/dinotty_platform"):
        shutil.copytree(package, site / package.name, ignore=skipped)
    daemon = make_daemon(env={"PYTHONPATH": site})
    cli, pane = Cli(daemon), daemon.open_pane("bash")
    block = begin(daemon, pane, f"{WAIT}; (exit 3)")
    for name, addition in {
        "dinotty/__init__.py": '__version__ = "9.0"',
        "dinotty/client/rejoining.py": '_RUNS |= {"tab.list"}',
        "dinotty_platform/shells/bash/startup.bash": "build=new",
    }.items():
        with (site / name).open("a") as file:
            file.write(addition + "\n")
    assert daemon.run(daemon.open_pane("bash"), "echo ${build-old}")["stdout"] == "old\n"
    assert "this is 9.0. To replace it" in cli.fails(1, "api", "call", "tab.list")
    assert "Dinotty 9.0 has taken over" in cli.ok("restart")
    daemon.type(pane, "\r")
    assert finish(daemon, block)["exitCode"] == 3
    assert daemon.run(pane, "echo ${build-old}")["stdout"] == "old\n"
    assert daemon.run(daemon.open_pane("bash"), "echo ${build-old}")["stdout"] == "new\n"


def test_an_http_run_is_joined_by_its_key_and_not_run_again(daemon, tmp_path):
    pane, log = daemon.open_pane("bash"), tmp_path / "log"
    command = f"echo once >> {log}; echo begun; {WAIT}; echo end"
    daemon.run(pane, command, run_key="k", until="begun")
    daemon.hand_over()
    daemon.type(pane, "\r")
    assert daemon.run(pane, command, run_key="k", resumed=True)["stdout"] == "begun\n\nend\n"
    assert log.read_text() == "once\n"
    unknown = {"command": command, "run_key": "other", "resumed": True}
    new = daemon.open_pane("bash")
    assert daemon.request("POST", f"/api/sessions/{new}/run", unknown).status == 404


def test_a_resumed_run_that_has_not_begun_keeps_to_its_timeout(daemon):
    pane = daemon.open_pane("bash")
    daemon.run(pane, "true")
    daemon.until_at_prompt(pane)
    shell = psutil.Process(daemon.call("pane.get", {"pane": pane})["pid"])
    shell.suspend()
    block = daemon.run(pane, "echo hi", run_key="k", timeout=50)["block_id"]
    daemon.hand_over()
    again = daemon.run(pane, "echo hi", run_key="k", resumed=True, timeout=50)
    assert (again["method"], again["block_id"]) == ("timeout", block)
    shell.resume()
    assert finish(daemon, block)["stdout"] == "hi\n"


def test_a_run_whose_block_a_crash_has_lost_is_not_run_again(daemon):
    pane = daemon.open_pane("bash")
    for number in range(10):
        daemon.run(pane, "((n += 1))", run_key=f"k{number}")
    daemon.crash()
    daemon.start()
    again = {"command": "((n += 1))", "run_key": "k0", "resumed": True}
    assert daemon.request("POST", f"/api/sessions/{pane}/run", again).status == 404
    assert daemon.run(pane, "echo $n")["stdout"] == "10\n"


def test_a_resumed_run_is_found_in_a_pane_that_has_closed(daemon):
    other, pane = daemon.open_pane("bash"), daemon.open_pane("bash")
    daemon.run(pane, "echo $DINOTTY_PANE", run_key="k")
    daemon.call("pane.close", {"pane": pane})
    daemon.hand_over()
    again = daemon.run(other, "echo $DINOTTY_PANE", run_key="k", resumed=True)
    assert again["stdout"] == f"{pane}\n"


def test_no_other_program_can_take_the_port_during_a_restart(daemon):
    earlier = daemon.call("daemon.status")["startedAt"]
    daemon.call("daemon.restart")

    def has_successor():
        with pytest.raises(OSError, match="in use"):
            socket.create_server(("127.0.0.1", daemon.port)).close()
        with suppress(OSError, EOFError, RpcError):
            return daemon.call("daemon.status")["startedAt"] != earlier

    until(has_successor)
    assert daemon.run(daemon.open_pane("bash"), "echo ${DINOTTY_LISTENERS-no}")["stdout"] == "no\n"
