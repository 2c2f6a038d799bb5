"""The blocks of a closed pane stay readable for a while, to those who could read them before."""

import pytest

from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.mark.parametrize("restart", [False, True])
def test_blocks_are_listed_read_searched_and_awaited_but_the_pane_is_gone(module_daemon, restart):
    daemon, pane = module_daemon, module_daemon.open_pane("bash")
    block = daemon.run(pane, "seq 3; false")["block_id"]
    daemon.call("pane.close", {"pane": pane})
    if restart:
        daemon.hand_over()
    assert [each["id"] for each in daemon.call("block.list", {"pane": pane})["blocks"]] == [block]
    assert daemon.call("block.read", {"block": block[-8:]})["output"] == "1\n2\n3\n"
    assert daemon.call("block.search", {"block": block, "regex": "2"})["matches"][0]["line"] == 2
    answer = daemon.call("block.wait", {"block": block})
    assert (answer["stdout"], answer["exitCode"]) == ("1\n2\n3\n", 1)
    assert daemon.request("GET", f"/api/sessions/{pane}/screen").status == 404
    assert daemon.request("POST", f"/api/blocks/{block}/interrupt", {}).status == 404


def test_scopes_hold_as_they_did(module_daemon):
    daemon = module_daemon
    own = {f"terminal:{each}": ["own"] for each in ("read", "write", "create")}
    owner, other = (
        daemon.agent_token("read", "write", "create", name=name, scopes=own) for name in "ab"
    )
    pane = daemon.ok("POST", "/api/tabs", {"shell": "bash"}, token=owner)["pane_id"]
    block = daemon.run(pane, "echo mine", token=owner)["block_id"]
    daemon.call("pane.close", {"pane": pane})
    daemon.hand_over()
    replies = [daemon.request("GET", f"/api/blocks/{block}", token=each) for each in (owner, other)]
    assert [reply.status for reply in replies] == [200, 403]
    daemon.call("token.revoke", {"token": "a"})
    assert daemon.request("GET", f"/api/blocks/{block}", token=other).status == 403


def test_the_oldest_give_way_to_the_budget(module_daemon):
    daemon, blocks = module_daemon, []
    for _ in range(3):
        pane = daemon.open_pane("bash")
        command = "head -c 2500000 /dev/urandom | base64"
        blocks.append(daemon.run(pane, command, max_output=0)["block_id"])
        daemon.call("pane.close", {"pane": pane})
    assert daemon.call("block.read", {"block": blocks[-1], "lines": 1})["totalLines"] > 40_000
    assert daemon.call("block.read", {"block": blocks[0]})["missing"] == "not_stored"
