"""An agent's work, through the official client and a real `dinotty mcp`."""

import json
import sys
from contextlib import asynccontextmanager

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from dinotty.agents.mcp_tools import DEFAULT_OUTPUT, MAX_RESULT, TOOLS
from tests.harness.programs import need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")
ALL = ("read", "write", "create", "kill")


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def pane(self, **arguments):
        return (await self("open_pane", shell=need("bash"), **arguments))["pane_id"]


@asynccontextmanager
async def agent_of(daemon, *capabilities, **options):
    if capabilities:
        daemon.agent_token(*capabilities, name="mcp", store=True, **options)
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "dinotty", "mcp"], env=daemon.env
    )
    async with Client(server) as client:
        yield Agent(client)


async def test_a_day_s_work(daemon, tmp_path):
    need("vim")
    (tmp_path / "page.txt").write_text("draft\n")
    (tmp_path / "old.txt").touch()
    async with agent_of(daemon, *ALL) as agent:
        server, work = [await agent.pane(cwd=str(tmp_path)) for _ in range(2)]
        serve = f"{sys.executable} -m http.server 0 --bind 127.0.0.1"
        started = await agent("run", pane_id=server, command=serve, timeout=700)
        assert started["method"] == "timeout"
        ready = await agent("wait_for", pane_id=server, regex=r"http://[\d.:]+/")
        (tmp_path / "test_page.py").write_text(
            "import unittest, urllib.request\n"
            "class Page(unittest.TestCase):\n"
            "    def test_is_final(self):\n"
            "        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))\n"
            f"        page = opener.open('{ready['match']}page.txt').read()\n"
            "        self.assertEqual(page, b'final\\n')\n"
        )
        tests = f"{sys.executable} -m unittest"
        failed = await agent("run", pane_id=work, command=tests)
        assert failed["exit_code"] == 1
        found = await agent("search_block", block_id=failed["block_id"], regex="^AssertionError")
        assert "draft" in found["matches"][0]["text"]

        asked = await agent("run", pane_id=work, command="rm -i old.txt")
        assert (asked["method"], asked["input"]["kind"]) == ("waiting_input", "line")
        assert "old.txt" in asked["input"]["prompt"]
        await agent("send_keys", pane_id=work, text="y", keys=["Enter"])
        assert (await agent("wait_for_command", block_id=asked["block_id"]))["exit_code"] == 0
        assert not (tmp_path / "old.txt").exists()

        editing = await agent("run", pane_id=work, command="vim --clean page.txt")
        assert (editing["method"], editing["input"]["kind"]) == ("waiting_input", "keys")
        assert (await agent("read_screen", pane_id=work))["lines"][0] == "draft"
        await agent("send_keys", pane_id=work, text="cwfinal", keys=["Escape"])
        await agent("send_keys", pane_id=work, text=":wq", keys=["Enter"])
        assert (await agent("wait_for_command", block_id=editing["block_id"]))["exit_code"] == 0
        assert (await agent("run", pane_id=work, command=tests))["exit_code"] == 0

        log = await agent("read_new_output", pane_id=server, since=ready["cursor"])
        assert log["text"].count("GET /page.txt") == 2
        await agent("interrupt", pane_id=server)
        stopped = await agent("wait_for_command", block_id=started["block_id"])
        assert (stopped["method"], stopped["exit_code"]) == ("shell_integration", 0)
        await agent("close_pane", pane_id=server)
        assert len((await agent("list_panes"))["tabs"]) == 1
    audited = json.dumps(daemon.call("audit.list")["entries"])
    assert all(text in audited for text in ("rm -i old.txt", "cwfinal", "pane.close"))


async def test_tools_are_described_and_their_output_is_bounded(daemon):
    async with agent_of(daemon, *ALL) as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        for tool in tools.values():
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            assert "$ref" not in str(tool.input_schema)
        assert tools["run"].input_schema["properties"]["return_on_input"]["default"] is True
        assert tools["run"].annotations.destructive_hint
        assert tools["read_screen"].annotations.read_only_hint

        pane = await agent.pane(cols=1000)
        long = await agent.client.call_tool("run", {"pane_id": pane, "command": "seq 100000"})
        text, omitted = long.content[0].text, long.structured_content["omitted"]
        assert len(text) < DEFAULT_OUTPUT + 1000
        assert text.endswith("100000\n")
        assert f"to {omitted['to_line']}, are left out" in text
        assert "read_block" in text
        block = long.structured_content["block_id"]
        part = await agent("read_block", block_id=block, from_line=50000, lines=1)
        assert part["output"] == "50000\n"

        await agent("run", pane_id=pane, command="printf '%0999d\\n' {1..600}")
        wide = await agent.client.call_tool("read_screen", {"pane_id": pane, "scrollback": 500})
        assert len(wide.content[0].text) < MAX_RESULT + 100
        assert "at most" in await agent.refusal("run", pane_id=pane, command=":", max_output=10**6)
        assert "pane_id is required" in await agent.refusal("run", command="true")
        assert "timout" in await agent.refusal("run", pane_id=pane, command="true", timout=1)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_tool_speaks_of_no_parameter_that_it_lacks(tool):
    described = tool.describe()
    text = described.description + json.dumps(described.input_schema)
    assert not [name for name in tool.hides if f"`{name}`" in text]
    assert "pane_id" not in tool.hides or "the pane's" not in text
    assert "Null" not in text


def test_a_whole_number_may_have_a_decimal_point_as_on_the_other_interfaces():
    params = TOOLS["run"].params({"pane_id": "p", "command": "ls", "timeout": 1500.0})
    assert params["timeout"] == 1500


async def test_a_listing_spends_no_context_on_layouts_or_empty_fields(daemon):
    async with agent_of(daemon, *ALL) as agent:
        await agent.pane(label="work")
        listed = await agent.client.call_tool("list_panes", {})
        (tab,) = json.loads(listed.content[0].text)["tabs"]
        assert tab["panes"][0]["label"] == "work"
        assert "layout" not in tab
        assert None not in tab["panes"][0].values()


async def test_the_switch_scopes_and_revocation_apply(daemon):
    mine, other = daemon.open_pane(), daemon.open_pane()
    async with agent_of(daemon, "write", scopes={"terminal:write": [mine]}) as agent:
        assert (await agent("run", pane_id=mine, command="echo hi"))["stdout"] == "hi\n"
        assert "does not cover" in await agent.refusal("run", pane_id=other, command="true")
        assert "terminal:create" in await agent.refusal("open_pane")
        daemon.switch(False)
        assert "dinotty enable" in await agent.refusal("run", pane_id=mine, command="true")
        daemon.switch(True)
        daemon.call("token.revoke", {"token": "mcp"})
        await agent.refusal("run", pane_id=mine, command="true")
        assert "agent setup --mcp" in await agent.refusal("run", pane_id=mine, command="true")


async def test_the_server_outlives_its_daemon(daemon):
    async with agent_of(daemon, *ALL) as agent:
        await agent.pane()
        daemon.stop()
        await agent.refusal("list_panes")
        assert "no daemon is running" in await agent.refusal("list_panes")
        daemon.start()
        assert (await agent("list_panes"))["tabs"] == []
