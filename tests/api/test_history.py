"""The record of commands, as a daemon keeps it: what it has, who sees it, and what removes it."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.cli import Cli
from tests.harness.daemon import RpcError, until
from tests.harness.sshd import HOST, running_sshd
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.fixture
def daemon(module_daemon):
    module_daemon.call("history.forget", {"all": True})
    yield module_daemon
    module_daemon.call("settings.update", {"history": {"enabled": True, "output": False}})


def store_output(daemon):
    daemon.call("settings.update", {"history": {"output": True}})


def commands(daemon, **query):
    return [each["command"] for each in daemon.ok("GET", "/api/history", **query)["blocks"]][::-1]


def on_disk(daemon):
    return b"".join(path.read_bytes() for path in daemon.home.glob("history.db*"))


def test_commands_are_found_by_text_failure_token_pane_and_time(daemon):
    left, right = (daemon.open_pane("bash", label=label) for label in ("left", "right"))
    token = daemon.agent_token("write", name="ann")
    daemon.run(left, "echo Äpfel [1]*")
    failed = daemon.run(right, "(exit 3)", token=token)
    daemon.run(left, "false")
    daemon.call("token.revoke", {"token": "ann"})
    daemon.call("pane.close", {"pane": right})

    last, middle, first = daemon.ok("GET", "/api/history")["blocks"]
    assert middle.items() >= daemon.ok("GET", f"/api/sessions/{right}/blocks")["blocks"][0].items()
    assert (middle["id"], middle["exit_code"]) == (failed["block_id"], 3)
    assert (middle["pane_label"], middle["host"]) == ("right", os.uname().nodename)
    for text in ("äPFEL", "[1]*", "Ä"):
        assert commands(daemon, text=text) == [first["command"]]
    assert commands(daemon, text="e?ho") == []
    assert commands(daemon, failed="true") == ["(exit 3)", "false"]
    for name in ("ann", middle["token_id"], middle["token_id"][-6:]):
        found = daemon.ok("GET", f"/api/history?token={name}")["blocks"]
        assert [each["id"] for each in found] == [middle["id"]]
    assert commands(daemon, pane="right") == commands(daemon, pane=right[-6:]) == ["(exit 3)"]
    assert commands(daemon, since=middle["started_at"]) == ["(exit 3)", "false"]
    assert commands(daemon, until=last["started_at"][:16] + "Z") == commands(daemon)
    assert commands(daemon, before=last["id"], limit=1) == ["(exit 3)"]
    assert commands(daemon, output="pfel") == [first["command"]]
    blank = daemon.request("GET", "/api/history?text=&failed=&token=&pane=&since=")
    assert len(blank.body["blocks"]) == 3
    assert "since" in daemon.request("GET", "/api/history", since="yesterday").body["error"]


def test_a_command_in_an_ssh_session_has_that_host(daemon, tmp_path):
    pane = daemon.open_pane("bash")
    with running_sshd(tmp_path) as sshd:
        daemon.run(pane, sshd.command("-t", "dash"))
        daemon.run(pane, "false")
        inner, outer = daemon.call("history.list")["blocks"]
        daemon.call("pane.close", {"pane": pane})
    assert (inner["host"], inner["exitCode"]) == (HOST, 1)
    assert (outer["host"], outer["state"]) == (os.uname().nodename, "running")


def test_what_is_private_never_reaches_the_disk(daemon):
    store_output(daemon)
    pane = daemon.open_pane("bash")
    private = daemon.open_pane("bash", env={"DINOTTY_NO_HISTORY": "1"}, label="hidden-label")
    daemon.run(private, "echo hidden-pane")
    daemon.run(pane, "HISTCONTROL=ignorespace", env={"KEY": "hidden-value"})
    daemon.until_at_prompt(pane)
    daemon.call("pane.type", {"pane": pane, "text": " echo hidden-space\r", "wait": True})
    daemon.run(pane, "read -s word", return_on_input=True)
    daemon.call("pane.type", {"pane": pane, "text": "hidden-input\r", "wait": True})
    daemon.call("settings.update", {"history": {"enabled": False}})
    daemon.run(pane, "echo hidden-off")
    assert commands(daemon) == ["HISTCONTROL=ignorespace", "read -s word"]
    assert commands(daemon, output="hidden") == []
    assert b"hidden" not in on_disk(daemon)
    assert {path.stat().st_mode & 0o077 for path in daemon.home.glob("history.db*")} == {0}


@pytest.mark.parametrize(
    ("shell", "setup"),
    [("bash", "HISTCONTROL=ignoreboth"), ("zsh", "setopt histignorespace"), ("fish", "true")],
)
def test_a_run_that_the_shell_keeps_out_of_its_history_is_not_recorded(daemon, shell, setup):
    pane = daemon.open_pane(shell)
    for command in (setup, " echo hidden", "echo twice", "echo twice"):
        daemon.run(pane, command)
    for _ in range(2):
        daemon.until_at_prompt(pane)
        daemon.call("pane.type", {"pane": pane, "text": "echo typed\r", "wait": True})
    assert commands(daemon) == [setup, *["echo twice"] * 2, *["echo typed"] * 2]


def test_a_token_sees_what_its_scopes_allow_and_can_remove_nothing(make_daemon):
    daemon = make_daemon()
    own = {f"terminal:{each}": ["own"] for each in ("read", "write", "create")}
    ann, bob = (daemon.agent_token("read", "write", "create", name=n, scopes=own) for n in "ab")
    kept, taken = (
        daemon.ok("POST", "/api/tabs", {"shell": "bash"}, token=ann)["pane_id"] for _ in range(2)
    )
    block = daemon.run(kept, "echo kept", token=ann)["block_id"]
    daemon.run(taken, "echo taken", token=ann)
    daemon.call("pane.take", {"pane": taken})
    for _ in range(2):
        assert (commands(daemon, token=ann), commands(daemon, token=bob)) == (["echo kept"], [])
        reads = [daemon.request("GET", f"/api/blocks/{block}", token=each) for each in (ann, bob)]
        assert [reply.status for reply in reads] == [200, 403]
        assert daemon.request("GET", f"/api/blocks/{block[-8:]}", token=bob).status == 404
        daemon.restart()
    assert daemon.request("GET", "/api/history", token=daemon.agent_token("write")).status == 403
    with daemon.connect() as control:
        control.call("auth.login", {"token": ann})
        with pytest.raises(RpcError, match="operator"):
            control.call("history.forget", {"all": True})


def test_a_token_with_a_profile_sees_only_that_profiles_panes_once_they_are_closed(daemon):
    daemon.call("settings.update", {"profiles": {"plain": {"command": ["env"]}}})
    token = daemon.agent_token("read", name="confined", profile="plain")
    for command, fields in (("echo inside", {"profile": "plain"}), ("echo outside", {})):
        daemon.run(pane := daemon.open_pane("bash", **fields), command)
        daemon.call("pane.close", {"pane": pane})
    daemon.hand_over()
    assert commands(daemon, token=token) == ["echo inside"]


def test_forgetting_removes_the_bytes_and_leaves_the_audit_log(daemon):
    store_output(daemon)
    pane, token = daemon.open_pane("bash"), daemon.agent_token("write", name="forgetful")
    block = daemon.run(pane, "echo hunter2-xyzzy; false", token=token)["block_id"]
    daemon.run(pane, "echo kept")
    assert (len(commands(daemon)), b"hunter2-xyzzy" in on_disk(daemon)) == (2, True)
    cli = Cli(daemon)
    cli.fails(2, "history", "forget")
    assert "block not found" in cli.fails(3, "history", "forget", "0000aaaa")
    assert cli.ok("history", "forget", "--text", "hunter2") == "Forgot 1 command.\n"
    assert not any(part in on_disk(daemon) for part in (b"hunter2", b"yzz"))
    assert daemon.request("GET", f"/api/blocks/{block}").status == 404
    assert "hunter2" not in cli.ok("history")
    (entry,) = daemon.call("audit.list", {"token": "forgetful"})["entries"]
    assert (entry["exitCode"], "hunter2" in entry["details"]["command"]) == (1, True)


def test_stored_output_is_whole_though_the_pane_holds_only_its_ends(daemon):
    store_output(daemon)
    pane, lines = daemon.open_pane("bash"), 1_000_000
    block = daemon.run(pane, f"seq {lines}", max_output=0)["block_id"]
    daemon.run(pane, "true")
    text = daemon.call("block.read", {"block": block})
    assert text["output"] == "".join(f"{n + 1}\n" for n in range(lines))
    assert (text["totalLines"], text["next"], text["missing"]) == (lines, None, None)
    middle = daemon.call("block.read", {"block": block, "fromLine": 500_000, "maxOutput": 16})
    assert (middle["output"], middle["next"]["fromLine"]) == ("500000\n500001\n", 500_002)
    found = daemon.call("block.search", {"block": block, "regex": "^654321$", "context": 1})
    assert found["matches"] == [
        {"line": 654_321, "text": "654321", "before": ["654320"], "after": ["654322"]}
    ]
    assert "    654321: 654321\n" in Cli(daemon).ok("history", "--output", "^654321$")


def test_the_record_outlasts_a_crash_a_stop_and_a_power_cut(make_daemon):
    daemon = make_daemon()
    pane, ran = daemon.open_pane("bash"), [f"echo {n}; (exit {n})" for n in range(30)]
    unstored = daemon.run(pane, ran[0])["block_id"]
    store_output(daemon)
    for command in ran[1:]:
        daemon.run(pane, command)
    spanning = daemon.run(pane, "echo before; read; echo after", until="before")["block_id"]
    daemon.call("history.list")
    daemon.crash()
    daemon.start()
    daemon.call("pane.type", {"pane": pane, "keys": ["Enter"], "wait": True})
    listed = daemon.call("block.list", {"pane": pane, "limit": 100})["blocks"]
    assert [each["exitCode"] for each in listed[::-1]] == [*range(30), 0]
    assert [each["kind"] for each in daemon.call("daemon.status")["notices"]] == ["crash"]
    daemon.hand_over()
    daemon.restart()

    cli = Cli(daemon)
    assert commands(daemon)[:-1] == ran
    assert cli.ok("block", "read", listed[1]["id"][-8:]) == f"{ran[-1]}\n29\n"
    assert daemon.call("block.read", {"block": unstored})["missing"] == "not_stored"
    head = daemon.call("block.read", {"block": spanning})
    rest = daemon.call("block.read", {"block": spanning, **head["next"]})
    assert (head["output"], rest["missing"], rest["output"]) == ("before\n", "lost", "\nafter\n")
    assert cli.ok("status").count("after a crash") == 1

    daemon.run(daemon.open_pane("bash"), "sleep 60", timeout=1000)
    until(lambda: commands(daemon, running="true"))
    daemon.kill()
    cut = daemon.start().call("history.list")
    assert [cut["blocks"][0][name] for name in ("state", "exitCode")] == ["finished", None]
    assert "power cut" in cut["notices"][0]["message"]


def test_output_that_a_crash_took_is_marked_and_a_run_key_still_counts(make_daemon):
    daemon = make_daemon()
    pane = daemon.open_pane("bash")
    runs = (daemon.run(pane, "echo $((n += 1))", run_key=f"k{number}") for number in range(80))
    *_, earlier, last = (each["block_id"] for each in runs)
    daemon.crash()
    daemon.start()
    text = daemon.call("block.read", {"block": earlier})
    assert (text["missing"], "crashed" in text["note"]) == ("lost", True)

    def again(key, **fields):
        body = {"command": "echo $((n += 1))", "run_key": key, **fields}
        return daemon.request("POST", f"/api/sessions/{pane}/run", body)

    daemon.call("history.forget", {"text": "nothing"})
    assert [again("k0", resumed=resumed).status for resumed in (True, False)] == [404, 404]
    assert again("k79").body["block_id"] == last
    assert again("never sent", resumed=True).body["stdout"] == "81\n"

    # Without the record, nothing says that a key is new.
    daemon.crash()
    for path in daemon.home.glob("history.db*"):
        path.unlink()
    daemon.start()
    assert again("k0", resumed=True).status == 404
    assert daemon.run(pane, "echo $n")["stdout"] == "81\n"


def test_a_crash_during_a_slow_prompt_stores_no_output_twice(make_daemon):
    daemon = make_daemon()
    store_output(daemon)
    pane = daemon.open_pane("bash")
    daemon.run(pane, "PS1='$(while [ -e slow ]; do sleep 0.01; done)> '")
    block = daemon.run(pane, "touch slow; echo one; sleep 0.1; echo two")["block_id"]
    daemon.call("history.list")
    daemon.crash()
    text = daemon.start().call("block.read", {"block": block})
    assert (text["output"], text["next"], text["missing"]) == ("one\ntwo\n", None, None)


def test_calls_with_one_run_key_share_one_run(daemon):
    pane = daemon.open_pane("bash")
    daemon.run(pane, "sleep 0.3", timeout=1000)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(daemon.run, pane, "echo $((n += 1))", run_key="k") for _ in range(4)]
    assert [call.result()["stdout"] for call in calls] == ["1\n"] * 4
    other = daemon.request("POST", f"/api/sessions/{pane}/run", {"command": "ls", "run_key": "k"})
    assert (other.status, "another command" in other.body["error"]) == (400, True)


def test_a_damaged_file_is_moved_aside_and_the_person_is_told(make_daemon):
    daemon = make_daemon(start=False)
    (daemon.home / "history.db").write_bytes(b"no database" * 1000)
    daemon.start().run(daemon.open_pane("bash"), "true", run_key="k")
    page = daemon.call("history.list")
    assert [each["command"] for each in page["blocks"]] == ["true"]
    assert [each["kind"] for each in page["notices"]] == ["damaged"]
    assert (daemon.home / "history.db.damaged").read_bytes().startswith(b"no database")


def test_a_command_typed_ahead_is_credited_to_its_typist(daemon):
    pane, token = daemon.open_pane("bash"), daemon.agent_token("write", name="ahead")
    daemon.run(pane, "read; until [ -e go ]; do sleep 0.02; done; rm go", return_on_input=True)

    def send(line):
        daemon.ok("POST", f"/api/sessions/{pane}/send", {"command": line}, token=token)

    send("answer")
    daemon.type(pane, "echo first\r")
    send("(exit 5)")
    daemon.type(pane, "echo last\r")
    (daemon.user_home / "go").touch()
    until(lambda: len(commands(daemon)) == 4)
    blocks = daemon.call("history.list", {"limit": 3})["blocks"]
    assert [each["actor"] for each in blocks] == ["operator", "ahead", "operator"]
    entries = daemon.call("audit.list", {"token": "ahead"})["entries"]
    assert [each["result"] for each in entries] == ["exit 5", "sent"]


def test_the_audit_log_has_the_outcome_of_keys_programs_and_repl_lines(daemon):
    token = daemon.agent_token("read", "write", "create", name="Varied")
    pane = daemon.open_pane("bash")

    def results(**filters):
        entries = daemon.call("audit.list", {"token": "Varied", **filters})["entries"]
        return [(each["result"], each["exitCode"]) for each in entries[::-1]]

    daemon.ok("POST", "/api/tabs", {"argv": ["sh", "-c", "exit 3"]}, token=token)
    keys = {"text": "(exit 4)", "keys": ["Enter"], "wait": True}
    daemon.ok("POST", f"/api/sessions/{pane}/keys", keys, token=token)
    daemon.run(pane, f"{sys.executable} -q", token=token)
    daemon.run(pane, "1 + 1", token=token)
    expected = [("exit 3", 3), ("exit 4", 4), ("running", None), ("ended", None)]
    until(lambda: results() == expected)
    assert results(text="EXIT 4") == [("exit 4", 4)]
    assert results(text="varied") == expected
    minute = daemon.call("audit.list", {"limit": 1})["entries"][0]["time"][:16] + "Z"
    assert results(since=minute, until=minute)[-1] == expected[-1]
    daemon.call("token.revoke", {"token": "Varied"})
    daemon.call("pane.close", {"pane": pane})
    names = daemon.call("audit.names")
    assert (names["tokens"][0]["name"], names["panes"][0]["id"]) == ("Varied", pane)
