"""What the audit log says that an agent did, and finding it there."""

import json

import pytest

from tests.harness.daemon import RpcError, until
from tests.harness.programs import need
from tests.harness.systems import posix_only


@pytest.fixture
def daemon(module_daemon):
    """The shared daemon, with no pane and an empty log."""
    for session in module_daemon.call("session.list")["sessions"]:
        module_daemon.call("pane.close", {"pane": session["pane"]})
    (module_daemon.user_home / ".bashrc").unlink(missing_ok=True)
    (module_daemon.home / "audit.log").unlink(missing_ok=True)
    return module_daemon


def listed(daemon, *fields, **filters):
    entries = daemon.call("audit.list", filters)["entries"]
    return [tuple(entry[name] for name in fields) for entry in reversed(entries)]


def test_what_an_agent_does_is_audited_and_what_the_operator_does_is_not(daemon):
    token = daemon.agent_token("read", "write", "create", "kill", name="builder")
    daemon.run(daemon.open_pane(), "echo operator")
    assert daemon.call("audit.list")["entries"] == []

    tab = daemon.ok("POST", "/api/tabs", {"shell": need("bash"), "label": "work"}, token=token)
    pane = tab["pane_id"]
    ran = daemon.run(pane, "echo one; (exit 3)", env={"KEY": "hunter2"}, token=token)
    daemon.ok("POST", f"/api/sessions/{pane}/send", {"command": "echo two"}, token=token)
    until(lambda: listed(daemon, "result")[-1] == ("exit 0",))
    sent = daemon.ok("GET", f"/api/sessions/{pane}/blocks", token=token)["blocks"][0]
    daemon.ok("DELETE", f"/api/tabs/{tab['tab_id']}", token=token)

    assert (
        listed(daemon, "tokenName", "pane", "paneLabel", "outcome")
        == [("builder", pane, "work", "ok")] * 4
    )
    assert listed(daemon, "action", "exitCode", "durationMs", "block") == [
        ("tab.create", None, None, None),
        ("pane.run", 3, ran["duration"], ran["block_id"]),
        ("pane.send", 0, sent["duration_ms"], sent["id"]),
        ("tab.close", None, None, None),
    ]
    text = (daemon.home / "audit.log").read_text()
    assert {json.loads(line)["token_name"] for line in text.splitlines()} == {"builder"}
    assert ("echo two" in text, token in text, "hunter2" in text) == (True, False, False)


@posix_only
def test_each_entry_says_how_it_ended(daemon):
    pane, token = daemon.open_pane("bash"), daemon.agent_token("write")
    reader = daemon.agent_token("read", name="reader")
    daemon.run(pane, "true")
    daemon.until_at_prompt(pane)

    def run(command, secret=token, **fields):
        body = {"command": command, "timeout": 200, **fields}
        return daemon.request("POST", f"/api/sessions/{pane}/run", body, token=secret).status

    assert (run("rm -r x", reader), run("true", cwd="/missing")) == (403, 400)
    assert daemon.request("GET", "/api/tokens", token=reader).status == 403
    assert (run("until test -e go; do sleep 0.05; done; false"), run("echo never")) == (200, 409)
    assert [
        (details.get("command", "")[:5], *rest)
        for details, *rest in listed(daemon, "details", "outcome", "exitCode")
    ] == [
        ("rm -r", "refused", None),
        ("true", "refused", None),
        ("", "refused", None),
        ("until", "pending", None),
        ("echo ", "never_ran", None),
    ]
    assert "terminal:write" in listed(daemon, "error")[0][0]
    (daemon.user_home / "go").touch()
    until(lambda: listed(daemon, "outcome", "exitCode")[3] == ("ok", 1))


@posix_only
@pytest.mark.parametrize("crashes", [False, True])
def test_a_run_that_outlasts_the_daemon_gets_its_exit_code(daemon, crashes):
    pane, token = daemon.open_pane("bash"), daemon.agent_token("write")
    daemon.run(pane, "read; (exit 4)", token=token, return_on_input=True)
    if crashes:
        daemon.crash()
        daemon.start()
    else:
        daemon.hand_over()
    until(lambda: listed(daemon, "outcome") == [("pending",)])
    daemon.type(pane, "\r")
    until(lambda: listed(daemon, "outcome", "exitCode") == [("ok", 4)])


def test_filters_and_pages_reach_revoked_tokens_and_closed_panes(daemon):
    panes = [daemon.open_pane(label=label) for label in ("left", "right")]
    tokens = [daemon.agent_token("write", name=name) for name in ("ann", "bob")]
    for n in range(8):
        daemon.run(panes[n % 2], f"echo Step{n}", token=tokens[n // 4])
    daemon.call("token.revoke", {"token": "ann"})
    daemon.call("pane.close", {"pane": "left"})

    def steps(**filters):
        return "".join(each["command"][-1] for (each,) in listed(daemon, "details", **filters))

    times = [time for (time,) in listed(daemon, "time")]
    assert steps(token="ann") == "0123"
    assert steps(pane="left") == steps(pane=panes[0][-6:]) == "0246"
    assert steps(token="bob", pane=panes[1]) == "57"
    assert steps(text="step6") == "6"
    between = "".join(str(n) for n, time in enumerate(times) if times[2] <= time <= times[5])
    assert steps(since=times[2], until=times[5]) == between
    page = daemon.call("audit.list", {"limit": 5})
    assert (page["more"], steps(before=page["entries"][-1]["id"])) == (True, "012")
    with pytest.raises(RpcError, match="since"):
        steps(since="yesterday")


@posix_only
def test_the_command_line_inside_an_agents_command_acts_as_that_agent(daemon):
    inner, outer = daemon.open_pane("bash", label="inner"), daemon.open_pane("bash")
    token = daemon.agent_token("read", "write", name="builder")
    nested = "dinotty run --pane inner -- true"
    daemon.run(outer, nested, token=token)
    daemon.run(outer, nested)
    blocks = daemon.call("block.list", {"pane": inner})["blocks"]
    assert [each["actor"] for each in blocks] == ["owner", "builder"]
    assert listed(daemon, "tokenName", "via", "exitCode", pane=inner) == [("builder", outer, 0)]
    daemon.call("pane.hold", {"pane": inner})
    assert "holds this pane" in daemon.run(outer, nested, token=token)["stdout"]


@posix_only
@pytest.mark.parametrize(
    ("startup", "is_logged"),
    [("sleep 0.5; read -sp 'Password: '", False), ("stty -echo; sleep 0.5; stty echo", True)],
)
def test_text_for_a_new_shell_is_audited_by_what_takes_it(daemon, startup, is_logged):
    (daemon.user_home / ".bashrc").write_text(startup)
    token, pane = daemon.agent_token("write"), daemon.open_pane("bash")
    daemon.ok("POST", f"/api/sessions/{pane}/send", {"command": "hunter2"}, token=token)
    (entry,) = daemon.call("audit.list")["entries"]
    assert ("hunter2" in str(entry)) is is_logged


def test_watching_the_audit_log_tells_when_to_list_it_again(daemon):
    with daemon.connect() as control:
        turns = control.subscribe("audit.watch")
        next(turns)
        daemon.ok("POST", "/api/tabs", token=daemon.agent_token("create"))
        next(turns)
        assert [each["action"] for each in control.call("audit.list")["entries"]] == ["tab.create"]


def test_what_cannot_be_audited_does_not_happen(make_daemon):
    daemon = make_daemon()
    pane, token = daemon.open_pane(), daemon.agent_token("write")
    (daemon.home / "audit.log").mkdir()
    for action in ("run", "send"):
        path = f"/api/sessions/{pane}/{action}"
        reply = daemon.request("POST", path, {"command": "echo x > made"}, token=token)
        assert (reply.status, "audit log" in reply.body["error"]) == (500, True)
    daemon.run(pane, "cd")
    assert not (daemon.user_home / "made").exists()
