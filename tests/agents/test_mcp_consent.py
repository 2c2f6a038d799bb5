"""Consent and secrets through MCP and the Python client."""

import pytest

from dinotty.client import Client
from dinotty.errors import Busy, Forbidden
from tests.harness.mcp_agent import ALL, agent_of
from tests.harness.systems import posix_only

pytestmark = posix_only


def answer(daemon, **fields):
    (request,) = daemon.call("request.list")["requests"]
    daemon.call("request.answer", {"request": request["id"], **fields})


async def test_an_agent_asks_again_and_never_sees_the_value(module_daemon):
    async with agent_of(module_daemon, *ALL, ask=True, allow=["read"]) as agent:
        pane = (await agent("open_pane"))["pane_id"]
        module_daemon.until_at_prompt(pane)
        run = {"pane_id": pane, "command": 'echo "$KEY"', "secrets": ["KEY"]}
        assert "Repeat the same call" in await agent.refusal("run", **run, timeout=50)
        answer(module_daemon, allow=True, always=True, values={"KEY": "open sesame"})
        assert (await agent("run", **run))["text"].strip() == "[secret:KEY]"
        await agent("run", pane_id=pane, command="read -s typed")
        assert (await agent("send_keys", pane_id=pane, secret="KEY"))["exit_code"] == 0
    assert module_daemon.run(pane, "echo ${#typed}")["stdout"] == "11\n"


def test_the_python_client_tells_a_refusal_from_no_answer(module_daemon, bash):
    token = module_daemon.agent_token("write", ask=True)
    with Client(module_daemon.address, token=token) as client:
        with pytest.raises(Busy) as unanswered:
            client.pane(bash).run("true", timeout=50)
        answer(module_daemon, allow=False)
        with pytest.raises(Forbidden) as refused:
            client.pane(bash).run("true")
    assert (unanswered.value.reason, refused.value.reason) == ("unanswered", "refused")
