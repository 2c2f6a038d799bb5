"""Pausing and changing a token, who can type in a pane, and calls by a token that has ended."""

import json

import pytest

from tests.harness.cli import Cli, pane_info, until_running
from tests.harness.daemon import RpcError
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.fixture
def daemon(module_daemon):
    yield module_daemon
    for token in module_daemon.call("token.list")["tokens"]:
        module_daemon.call("token.revoke", {"token": token["id"]})


def run(daemon, token, pane, command="true"):
    return daemon.request("POST", f"/api/sessions/{pane}/run", {"command": command}, token=token)


def test_a_pause_stops_a_token_everywhere_and_ends_its_queued_run(daemon, bash):
    token, cli = daemon.agent_token("read", "write", "create", name="busy"), Cli(daemon)
    with daemon.connect() as control:
        control.call("auth.login", {"token": token})
        control.send("pane.run", {"pane": bash, "command": "read line"})
        until_running(daemon, bash)
        queued = control.send("pane.run", {"pane": bash, "command": "echo late"})
        control.call("pane.get", {"pane": bash})
        cli.ok("token", "pause", "busy")
        with pytest.raises(RpcError, match="paused"):
            control.result(queued)
        assert daemon.request("POST", "/api/tabs", {}, token=token).status == 409
        assert "[paused]" in cli.ok("token", "list")
        daemon.type(bash, "\r")
        cli.ok("token", "resume", "busy")
        assert control.call("pane.run", {"pane": bash, "command": "echo on"})["stdout"] == "on\n"
    assert "late" not in daemon.screen(bash)


def test_typists_are_the_tokens_whose_keys_the_pane_takes(daemon, bash):
    def typists():
        return [each["name"] for each in pane_info(daemon, bash)["typists"]]

    daemon.agent_token("write", name="anywhere")
    daemon.agent_token("write", name="own", scopes={"terminal:write": "own"})
    daemon.agent_token("read", name="reader")
    assert typists() == ["anywhere"]
    with pytest.raises(RpcError, match="could not type"):
        daemon.call("pane.give", {"pane": bash, "token": "reader"})
    daemon.call("pane.give", {"pane": bash, "token": "own"})
    assert typists() == ["anywhere", "own"]
    daemon.call("token.pause", {"token": "anywhere"})
    assert typists() == ["own"]
    daemon.call("pane.hold", {"pane": bash})
    assert typists() == []


def test_update_adds_and_removes_entries(daemon):
    cli = Cli(daemon)
    cli.ok("token", "create", "careful", "--ask", "--allow", "git status", "--secret", "NPM")
    cli.ok("token", "update", "careful", "--allow", "npm test")
    token = cli.json("token", "update", "careful", "--remove", "--secret", "NPM")
    assert (token["ask"], token["allow"], token["secrets"]) == (
        True,
        ["git status", "npm test"],
        [],
    )
    assert "allow list" in cli.fails(1, "token", "update", "careful", "--allow", "a; b")


def test_a_pause_and_ended_tokens_outlast_a_stop_and_old_files_still_open(make_daemon):
    daemon = make_daemon()
    paused, revoked = (daemon.agent_token("write", name=name) for name in ("paused", "revoked"))
    # Without any of the newer fields, an entry is what the first release wrote.
    [first, _] = json.loads((daemon.home / "tokens.json").read_text())["tokens"]
    assert " ".join(first) == "id name sha256 capabilities scopes created_at expires_at stored"
    daemon.call("token.pause", {"token": "paused"})
    daemon.call("token.revoke", {"token": "revoked"})
    pane = daemon.restart().open_pane("bash")
    assert run(daemon, paused, pane).status == 409
    assert run(daemon, revoked, pane, "echo still here").status == 401
    with daemon.connect() as control, pytest.raises(RpcError, match="revoked"):
        control.call("auth.login", {"token": revoked})
    entries = daemon.call("audit.list", {"token": "revoked"})["entries"]
    assert sorted((each["action"], each["outcome"]) for each in entries) == [
        ("auth.login", "refused"),
        ("pane.run", "refused"),
    ]
