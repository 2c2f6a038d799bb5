"""One wait across panes, in which each end, question and line comes once."""

import sys

import pytest

from tests.harness.daemon import GLOBAL
from tests.harness.programs import need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")


def news(daemon, panes=None, token=GLOBAL, **fields):
    body = {"pane_ids": panes, "timeout": 45_000, **fields}
    found = daemon.ok("POST", "/api/wait", body, token=token)["panes"]
    return [(each["pane_id"], each["method"], each["exit_code"], each["stdout"]) for each in found]


def after(path):
    return f"until [ -e {path} ]; do sleep 0.02; done"


def test_ends_questions_and_matches_come_once_and_through_a_restart(module_daemon, tmp_path):
    daemon = module_daemon
    panes = build, ask, log = [daemon.open_pane(cwd=tmp_path) for _ in range(3)]
    daemon.run(build, f"echo up; {after('a')}; echo failed; (exit 2)", until="up\n")
    daemon.run(ask, f"echo up; {after('b')}; read -p 'Sure? '", until="up\n")
    daemon.run(log, f"echo old error; {after('c')}; echo new error; sleep 99", until="error\n")
    assert news(daemon, panes, until="error", timeout=100) == []

    (tmp_path / "a").touch()
    daemon.until_at_prompt(build)
    daemon.hand_over()
    assert news(daemon, panes) == [(build, "shell_integration", 2, "failed\n")]
    (tmp_path / "b").touch()
    assert news(daemon, panes) == [(ask, "waiting_input", -1, "Sure? ")]
    (tmp_path / "c").touch()
    assert news(daemon, panes, until="error\n") == [(log, "match", -1, "new error\n")]
    assert news(daemon, panes, until="error", timeout=300) == []
    daemon.type(ask, "y\r")
    assert news(daemon, panes) == [(ask, "shell_integration", 0, "y\n")]


def test_a_sent_command_and_a_run_in_a_nested_shell_are_followed(module_daemon, bash, tmp_path):
    daemon = module_daemon
    daemon.ok("POST", f"/api/sessions/{bash}/send", {"command": "echo sent; false"})
    assert news(daemon, [bash]) == [(bash, "shell_integration", 1, "sent\n")]
    daemon.run(bash, need("dash"))
    daemon.run(bash, f"echo one; {after(tmp_path / 'go')}; echo two; (exit 5)", until="one\n")
    (tmp_path / "go").touch()
    assert [each[2:] for each in news(daemon, [bash])] == [(5, "two\n")]
    assert news(daemon, [bash], timeout=300) == []


def test_a_token_waits_on_its_own_panes_and_on_none_that_it_may_not_read(module_daemon, bash):
    daemon = module_daemon
    scopes = {"terminal:read": ["own"], "terminal:write": ["own"]}
    token = daemon.agent_token("read", "write", "create", scopes=scopes)
    assert daemon.request("POST", "/api/wait", {}, token=token).status == 404
    assert daemon.request("POST", "/api/wait", {"pane_ids": [bash]}, token=token).status == 403
    own = daemon.ok("POST", "/api/tabs", {"shell": need("bash")}, token=token)["pane_id"]
    daemon.run(bash, "read", return_on_input=True)
    daemon.ok("POST", f"/api/sessions/{own}/send", {"command": "echo mine"}, token=token)
    assert news(daemon, token=token) == [(own, "shell_integration", 0, "mine\n")]
