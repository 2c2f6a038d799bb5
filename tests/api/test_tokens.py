"""Agent tokens through their whole life, on a real daemon."""

import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.harness.daemon import RpcError, until

READ = ["terminal:read"]


def create(daemon, name="agent", **fields):
    return daemon.request("POST", "/api/tokens", {"name": name, "capabilities": READ, **fields})


def works(daemon, token):
    return {200: True, 401: False}[daemon.request("GET", "/api/tabs", token=token).status]


def on_disk(daemon):
    return "".join(path.read_text() for path in daemon.home.glob("*.json"))


def test_a_token_is_shown_once_and_stored_as_its_hash(module_daemon):
    status, made, _ = create(module_daemon, "monitor", expires_in=86400)
    assert status == 201
    assert re.fullmatch("dnt_[0-9a-f]{64}", made["token"])
    info = made["token_info"]
    assert (info["name"], info["capabilities"], info["scopes"]) == ("monitor", READ, {})
    made_at, ends_at = (datetime.fromisoformat(info[key]) for key in ("created_at", "expires_at"))
    assert (ends_at - made_at).total_seconds() == pytest.approx(86400, abs=0.01)

    listing = module_daemon.ok("GET", "/api/tokens")
    hashed = hashlib.sha256(made["token"].encode()).hexdigest()
    assert info in listing["tokens"]
    assert hashed not in json.dumps(listing)
    assert hashed in on_disk(module_daemon)
    assert made["token"] not in on_disk(module_daemon) + json.dumps(listing)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"name": ""}, 400, "name"),
        ({"name": "x" * 101}, 400, "name"),
        ({"name": "a\x1b[2J"}, 400, "control characters"),
        ({"capabilities": ["terminal:all"]}, 400, "terminal:all"),
        ({"capabilities": "terminal:read"}, 400, "capabilities"),
        ({"expires_in": 0}, 400, "expires_in"),
        ({"expires_in": -5}, 400, "expires_in"),
        ({"expires_in": 10**30}, 400, "expires_in"),
        ({"scopes": {"terminal:write": []}}, 400, "terminal:write"),
        ({"scopes": {"terminal:read": "pane:1"}}, 400, "scopes"),
        ({"scopes": {"terminal:read": ["nowhere"]}}, 404, "pane not found"),
    ],
    ids=str,
)
def test_a_bad_request_makes_no_token(module_daemon, fields, status, cause):
    before = module_daemon.ok("GET", "/api/tokens")
    reply = create(module_daemon, **fields)
    assert (reply.status, cause in reply.body["error"]) == (status, True), reply.body
    assert module_daemon.ok("GET", "/api/tokens") == before


def test_a_token_is_revoked_by_id_suffix_or_name_but_not_by_a_shared_name(module_daemon):
    by_id, by_suffix, by_name = (create(module_daemon, "triplet").body for _ in range(3))
    ambiguous = module_daemon.request("DELETE", "/api/tokens/triplet")
    assert ambiguous.status == 400
    assert by_name["token_info"]["id"] in ambiguous.body["error"]
    for made, target in [
        (by_id, by_id["token_info"]["id"]),
        (by_suffix, by_suffix["token_info"]["id"][-8:]),
        (by_name, "triplet"),
    ]:
        assert works(module_daemon, made["token"])
        assert module_daemon.ok("DELETE", f"/api/tokens/{target}") == {"ok": True}
        assert not works(module_daemon, made["token"])
        assert module_daemon.request("DELETE", f"/api/tokens/{target}").status == 404


def test_a_scope_confines_one_capability_to_its_panes(module_daemon):
    mine, other = module_daemon.open_pane(), module_daemon.open_pane()
    token = module_daemon.agent_token("read", "write", scopes={"terminal:write": [mine[-8:]]})
    assert module_daemon.run(mine, "echo hi", token=token)["stdout"] == "hi\n"
    for action in ("run", "send"):
        path = f"/api/sessions/{other}/{action}"
        assert module_daemon.request("POST", path, {"command": "cd"}, token=token).status == 403
    assert module_daemon.request("GET", f"/api/sessions/{other}/read", token=token).status == 200


def test_an_empty_scope_covers_no_pane(module_daemon):
    pane = module_daemon.open_pane()
    token = module_daemon.agent_token("read", scopes={"terminal:read": []})
    assert module_daemon.request("GET", f"/api/sessions/{pane}/read", token=token).status == 403


def test_a_stored_secret_is_handed_to_the_owner_until_it_is_revoked(module_daemon):
    secret = create(module_daemon, "tool", store=True).body["token"]
    assert module_daemon.call("token.secret", {"name": "tool"}) == {"token": secret}
    assert create(module_daemon, "tool", store=True).status == 409
    module_daemon.call("token.revoke", {"token": "tool"})
    assert secret not in on_disk(module_daemon)
    with pytest.raises(RpcError, match="no token is stored under the name 'tool'"):
        module_daemon.call("token.secret", {"name": "tool"})


def test_no_name_reaches_the_global_token(module_daemon):
    create(module_daemon, "global-token", store=True)
    module_daemon.call("token.revoke", {"token": "global-token"})
    assert module_daemon.token in on_disk(module_daemon)


def test_an_expired_token_stops_working_and_leaves_no_secret_behind(module_daemon):
    made = create(module_daemon, "brief", expires_in=0.2, store=True).body
    until(lambda: not works(module_daemon, made["token"]))
    until(lambda: made["token"] not in on_disk(module_daemon))
    path = module_daemon.home / "tokens.json"
    until(lambda: "brief" not in [each["name"] for each in json.loads(path.read_text())["tokens"]])


def test_tokens_made_at_once_all_survive_a_restart_and_revoked_ones_do_not(daemon):
    global_token = daemon.token
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda n: create(daemon, f"t{n}").body["token"], range(16)))
        list(pool.map(lambda n: daemon.ok("DELETE", f"/api/tokens/t{n}"), range(8)))
    daemon.restart()
    assert daemon.token == global_token
    assert [works(daemon, token) for token in made] == [False] * 8 + [True] * 8


def test_watching_gives_the_state_now_and_after_each_change(daemon):
    with daemon.connect() as control:
        states = (
            (state["enabled"], [token["name"] for token in state["tokens"]])
            for state in control.subscribe("access.watch")
        )
        assert next(states) == (True, [])
        create(daemon, "a")
        assert next(states) == (True, ["a"])
        daemon.ok("PUT", "/api/settings", {"port": 9000})
        daemon.switch(False)
        assert next(states) == (False, ["a"])
        daemon.ok("DELETE", "/api/tokens/a")
        assert next(states) == (False, [])
