"""The "own" scope, giving a pane and taking it back, holds, and closing another's pane."""

import random

import pytest

from tests.harness.cli import Cli, pane_info, until_running
from tests.harness.daemon import RpcError, until
from tests.harness.systems import posix_only

pytestmark = posix_only

EVERYTHING = ("list", "read", "write", "create", "kill")
OWN = {"terminal:write": ["own"], "terminal:kill": ["own"]}


@pytest.fixture
def daemon(module_daemon):
    yield module_daemon
    for token in module_daemon.call("token.list")["tokens"]:
        module_daemon.call("token.revoke", {"token": token["id"]})


def status(daemon, token, pane, action="run", **body):
    path = f"/api/sessions/{pane}/{action}"
    return daemon.request("POST", path, body or {"command": "true"}, token=token).status


def close(daemon, token, pane, *, whole_tab=False):
    path = f"/api/tabs/{pane_info(daemon, pane)['tab']}" + ("" if whole_tab else f"/pane/{pane}")
    return daemon.request("DELETE", path, token=token).status


def opened_by(daemon, token):
    return daemon.ok("POST", "/api/tabs", {"shell": "bash"}, token=token)["pane_id"]


def test_own_covers_what_a_token_opens_or_splits_off_and_nothing_else(daemon):
    token = daemon.agent_token(*EVERYTHING, name="mine", scopes=OWN)
    namesake = daemon.agent_token(*EVERYTHING, name="mine", scopes=OWN)
    persons, own = daemon.open_pane("bash"), opened_by(daemon, token)
    path = f"/api/tabs/{pane_info(daemon, persons)['tab']}/pane"
    beside = daemon.ok("POST", path, {"pane_id": persons}, token=token)["new_pane_id"]

    assert [status(daemon, token, pane) for pane in (own, beside, persons)] == [200, 200, 403]
    assert status(daemon, namesake, own) == 403
    assert pane_info(daemon, own)["owner"]["name"] == "mine"
    assert pane_info(daemon, persons)["owner"] is None
    assert close(daemon, token, beside, whole_tab=True) == 403
    assert [close(daemon, token, pane) for pane in (own, beside, persons)] == [200, 200, 403]


def test_a_token_confined_to_its_own_in_everything_opens_tabs_and_hears_of_them_only(daemon):
    token = daemon.agent_token(*EVERYTHING, scopes={f"terminal:{c}": "own" for c in EVERYTHING})
    with daemon.connect() as control:
        control.call("auth.login", {"token": token})
        events = control.subscribe("events.subscribe")
        persons = daemon.open_pane("bash")
        own = control.call("tab.create")["pane"]
        assert next(events)["pane"] == own
        assert [tab["activePane"] for tab in control.call("tab.list")["tabs"]] == [own]
        with pytest.raises(RpcError, match="covers only some panes"):
            control.call("label.set", {"target": persons, "label": "x"})


def test_giving_and_taking_back_count_for_a_connection_that_is_open(daemon):
    token = daemon.agent_token(*EVERYTHING, name="helper", scopes=OWN)
    pane, cli = daemon.open_pane("bash"), Cli(daemon)
    run = {"pane": pane, "command": "echo given"}
    with daemon.connect() as control:
        control.call("auth.login", {"token": token})
        with pytest.raises(RpcError, match="only the operator"):
            control.call("pane.give", {"pane": pane, "token": "helper"})
        cli.ok("pane", "give", "helper", "--pane", pane)
        assert "[helper]" in cli.ok("ls")
        assert control.call("pane.run", run)["stdout"] == "given\n"
        cli.ok("pane", "take", "--pane", pane)
        with pytest.raises(RpcError, match="ask the person to give it"):
            control.call("pane.run", run)


def test_after_any_changes_a_token_types_exactly_where_it_owns_and_nobody_holds(daemon):
    tokens = {name: daemon.agent_token(*EVERYTHING, name=name, scopes=OWN) for name in "ab"}
    panes = [daemon.open_pane(argv=["cat"]) for _ in range(3)]
    chance, owners, held = random.Random(17), {}, set()
    for _ in range(100):
        pane, name = chance.choice(panes), chance.choice("ab")
        verb = chance.choice(["give", "give", "take", "hold", "release"])
        daemon.call(f"pane.{verb}", {"pane": pane} | ({"token": name} if verb == "give" else {}))
        if verb in ("give", "take"):
            owners[pane] = name if verb == "give" else None
        if verb != "take":
            held = held | {pane} if verb == "hold" else held - {pane}

        pane, name = chance.choice(panes), chance.choice("ab")
        expected = 403 if owners.get(pane) != name else 409 if pane in held else 200
        assert status(daemon, tokens[name], pane, "keys", text="x") == expected


def test_a_revoked_tokens_panes_are_the_persons_again(daemon):
    pane = opened_by(daemon, daemon.agent_token(*EVERYTHING, name="gone"))
    daemon.call("token.revoke", {"token": "gone"})
    assert pane_info(daemon, pane)["owner"] is None


def test_a_hold_stops_every_way_of_typing_and_closing_but_not_the_person(daemon):
    token = daemon.agent_token(*EVERYTHING)
    pane, cli = opened_by(daemon, token), Cli(daemon)
    cli.ok("pane", "hold", "--pane", pane)
    assert [
        status(daemon, token, pane),
        status(daemon, token, pane, "send"),
        status(daemon, token, pane, "keys", keys=["C-c"]),
        status(daemon, token, pane, "interrupt", pane_id=pane),
        close(daemon, token, pane),
        close(daemon, token, pane, whole_tab=True),
    ] == [409] * 6
    assert daemon.request("DELETE", f"/api/sessions/{pane}/hold", token=token).status == 403
    assert daemon.request("GET", f"/api/sessions/{pane}/read", token=token).status == 200
    assert cli.ok("run", "--pane", pane, "--", "echo mine") == "mine\n"
    cli.ok("pane", "release", "--pane", pane)
    assert status(daemon, token, pane) == 200


@pytest.mark.parametrize(("method", "refusal"), [("pane.hold", "busy"), ("pane.take", "forbidden")])
def test_a_queued_run_never_starts_once_the_person_has_stepped_in(daemon, method, refusal):
    token = daemon.agent_token(*EVERYTHING, scopes=OWN)
    pane = opened_by(daemon, token)
    with daemon.connect() as control:
        control.call("auth.login", {"token": token})
        first = control.send("pane.run", {"pane": pane, "command": "read line; echo $line"})
        until_running(daemon, pane)
        queued = control.send("pane.run", {"pane": pane, "command": "echo late"})
        control.call("pane.get", {"pane": pane})
        daemon.call(method, {"pane": pane})
        daemon.type(pane, "answer\r")
        assert control.result(first)["exitCode"] == 0
        with pytest.raises(RpcError) as error:
            control.result(queued)
    assert error.value.code == refusal
    assert "late" not in daemon.screen(pane)


@pytest.mark.parametrize(
    "line", ["sleep 601", "sleep 601 &", "(sleep 601 &)", "sleep 601 & sleep 0.2; kill -STOP $!"]
)
def test_no_token_closes_anothers_pane_while_anything_runs_in_it(daemon, line):
    token = daemon.agent_token(*EVERYTHING)
    persons, own = daemon.open_pane("bash"), opened_by(daemon, token)
    for pane in (persons, own):
        daemon.ok("POST", f"/api/sessions/{pane}/send", {"command": line})
        until(lambda: daemon.call("pane.jobs", {"pane": pane})["jobs"] == ["sleep 601"])  # noqa: B023
    assert [close(daemon, token, persons, whole_tab=whole) for whole in (True, False)] == [409, 409]
    assert close(daemon, token, own) == 200
    daemon.call("pane.close", {"pane": persons})


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "pwsh"])
def test_an_idle_shell_has_no_jobs_and_its_split_is_the_same_shell(daemon, shell):
    pane = daemon.open_pane(shell)
    daemon.run(pane, "echo hi")
    until(lambda: daemon.call("pane.jobs", {"pane": pane})["jobs"] == [])
    split = daemon.call("pane.split", {"pane": pane})["pane"]
    assert pane_info(daemon, split)["shellType"] == pane_info(daemon, pane)["shellType"]
    assert close(daemon, daemon.agent_token("kill"), pane) == 200


def test_new_tokens_from_setup_and_from_the_own_option_are_confined(daemon):
    cli = Cli(daemon)
    cli.ok("agent", "setup", "--mcp")
    cli.ok("token", "create", "script", "--own")
    scopes = {token["name"]: token["scopes"] for token in daemon.call("token.list")["tokens"]}
    assert scopes == {"mcp": OWN, "script": OWN}
