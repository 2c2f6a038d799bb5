"""An agent's work, through the official client and a real `dinotty mcp`."""

import asyncio
import base64
import json
import re
import sys

import jsonschema
import pytest

from dinotty.access.principal import Capability
from dinotty.agents.mcp_server import describe
from dinotty.agents.mcp_tools import DEFAULT_OUTPUT, MAX_RESULT, TOOLS, TYPES
from dinotty.api.catalog import METHODS
from tests.harness.mcp_agent import ALL, agent_of
from tests.harness.programs import need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")


async def test_a_day_s_work(daemon, tmp_path):
    need("vim")
    (tmp_path / "page.txt").write_text("draft\n")
    (tmp_path / "old.txt").touch()
    async with agent_of(daemon, *ALL) as agent:
        server, work = [await agent.pane(cwd=str(tmp_path)) for _ in range(2)]
        serve = f"{sys.executable} -m http.server 0 --bind 127.0.0.1"
        started = await agent("run", pane_id=server, command=serve, until=r"http://[\d.:]+/")
        assert (started["method"], "exit_code" in started) == ("match", False)
        url = re.search(r"http://[\d.:]+/", started["text"])[0]
        (tmp_path / "test_page.py").write_text(
            "import unittest, urllib.request\n"
            "class Page(unittest.TestCase):\n"
            "    def test_is_final(self):\n"
            "        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))\n"
            f"        page = opener.open('{url}page.txt').read()\n"
            "        self.assertEqual(page, b'final\\n')\n"
        )
        tests = f"{sys.executable} -m unittest"
        failed = await agent("run", pane_id=work, command=tests)
        assert failed["exit_code"] == 1
        found = await agent("search_block", block_id=failed["block_id"], regex="^AssertionError")
        assert "draft" in found["text"]

        asked = await agent("run", pane_id=work, command="rm -i old.txt")
        assert (asked["method"], asked["input"]["kind"]) == ("waiting_input", "line")
        assert "old.txt" in asked["input"]["prompt"]
        assert (await agent("send_keys", pane_id=work, text="y", keys=["Enter"]))["exit_code"] == 0
        assert not (tmp_path / "old.txt").exists()

        editing = await agent("run", pane_id=work, command="vim --clean page.txt")
        assert (editing["method"], editing["input"]["kind"]) == ("waiting_input", "keys")
        assert (editing["program"][:3], editing["text"][:6]) == ("vim", "draft\n")
        changed = await agent("send_keys", pane_id=work, text="cwfinal", keys=["Escape"])
        assert changed["text"].startswith("final\n")
        assert (await agent("read_screen", pane_id=work))["text"].startswith("final\n")
        assert (await agent("send_keys", pane_id=work, text=":wq\r"))["exit_code"] == 0
        assert (await agent("run", pane_id=work, command=tests))["exit_code"] == 0

        assert (await agent("read_new_output", pane_id=server))["text"].count("GET /page.txt") == 2
        assert await agent("read_new_output", pane_id=server) == {"text": ""}
        stopped = await agent("interrupt", pane_id=server)
        assert (stopped["ended"], stopped["exit_code"]) == (True, 0)
        rest = await agent("wait_for_command", block_id=started["block_id"])
        assert (rest["exit_code"], "GET" in rest["text"]) == (0, False)
        await agent("close_pane", pane_id=server)
        assert [pane["pane_id"] for pane in (await agent("list_panes"))["panes"]] == [work]
    audited = json.dumps(daemon.call("audit.list")["entries"])
    assert all(text in audited for text in ("rm -i old.txt", "pane.close"))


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
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
        assert len(json.dumps(listed)) <= 9_997
        long = await agent("run", pane_id=pane, command="seq 100000")
        assert len(long["text"]) < DEFAULT_OUTPUT + 100
        head, first, last, tail = re.fullmatch(
            r"(?s)(.*)\[Lines (\d+) to (\d+) are left out.*read_block.*?\]\n(.*)", long["text"]
        ).groups()
        kept = [*range(1, int(first)), *range(int(last) + 1, 100001)]
        assert (head + tail).split() == list(map(str, kept))
        part = await agent("read_block", block_id=long["block_id"], from_line=50000, lines=1)
        assert part["text"] == "50000\n"

        await agent("run", pane_id=pane, command="printf '%0999d\\n' {1..600}")
        wide = await agent.client.call_tool("read_screen", {"pane_id": pane, "scrollback": 500})
        assert len(wide.content[0].text) < MAX_RESULT + 100
        assert "at most" in await agent.refusal("run", pane_id=pane, command=":", max_output=10**6)
        assert "pane_id is required" in await agent.refusal("run", command="true")
        assert "timout" in await agent.refusal("run", pane_id=pane, command="true", timout=1)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_tool_speaks_of_no_parameter_that_it_lacks(tool):
    described = describe(tool)
    text = described.description + json.dumps(described.input_schema)
    unlisted = (
        set(tool.request_type.__struct_fields__) - described.input_schema["properties"].keys()
    )
    assert not [name for name in unlisted if f"`{name}`" in text]
    assert "Null" not in text


def test_the_tools_have_the_catalog_s_types_and_capabilities():
    assert {name: (METHODS[name].request, METHODS[name].result) for name in TYPES} == TYPES
    for tool in TOOLS.values():
        needs = METHODS[tool.method_name].needs
        assert tool.only_reads == (needs in (Capability.LIST, Capability.READ))


def test_a_whole_number_may_have_a_decimal_point_as_on_the_other_interfaces():
    request = TOOLS["run"].request({"pane_id": "p", "command": "ls", "timeout": 1500.0})
    assert request["timeout"] == 1500


async def test_a_result_has_only_what_is_news(daemon):
    person = daemon.open_pane()
    async with agent_of(daemon, *ALL) as agent:
        pane = await agent.pane(label="work")
        assert "in use" in await agent.refusal("open_pane", label="Work")
        assert daemon.call("tab.list")["activePane"] == person
        listed = (await agent("list_panes"))["panes"][1]
        assert listed == {
            "pane_id": pane,
            "label": "work",
            "shell": "bash",
            "cwd": str(daemon.home),
            "owner": "mcp",
        }

        plain = await agent.client.call_tool("run", {"pane_id": "work", "command": "echo hi"})
        assert plain.structured_content is None
        (content,) = plain.content
        assert re.fullmatch(r'{"exit_code":0,"block_id":"\w{8}"}\nhi\n', content.text)
        assert (await agent("run", pane_id=pane, command="cd /"))["cwd"] == "/"
        assert "cwd" not in await agent("run", pane_id=pane, command="true")
        nested = await agent("run", pane_id=pane, command=f"{need('dash')}")
        inner = await agent("run", pane_id=pane, command="true")
        assert (nested | inner)["context"] == {"kind": "nested", "program": "dash"}
        assert (await agent("run", pane_id=pane, command="exit"))["context"]["kind"] == "shell"


async def test_a_failure_shows_its_errors_and_a_wait_does_not_outlast_its_command(daemon):
    async with agent_of(daemon, *ALL) as agent:
        pane = await agent.pane()
        build = "seq 9000; echo 'error: no type'; echo '  at a.c:7'; seq 9000; false"
        assert (
            "9001:error: no type\n9002-  at a.c:7\n"
            in (await agent("run", pane_id=pane, command=build))["text"]
        )
        ticks = "echo tick; read; echo tick; echo crashed; (exit 4)"
        await agent("run", pane_id=pane, command=ticks)
        assert (await agent("wait_for", pane_id=pane, text="tick", timeout=50))[
            "reason"
        ] == "timeout"
        await agent("send_keys", pane_id=pane, keys=["Enter"], wait=False)
        assert (await agent("wait_for", pane_id=pane, text="tick"))["text"] == "\ntick\n"
        failed = await agent("wait_for", pane_id=pane, text="ready")
        assert (failed["exit_code"], failed["text"]) == (4, "crashed\n")


async def test_cancelling_a_run_presses_ctrl_c(daemon, tmp_path):
    async with agent_of(daemon, *ALL) as agent:
        pane, begun = await agent.pane(), tmp_path / "begun"
        running = asyncio.create_task(agent("run", pane_id=pane, command=f">{begun}; sleep 99"))
        await asyncio.to_thread(daemon.until, begun.exists)
        running.cancel()
        assert (await agent("run", pane_id=pane, command="echo next"))["text"] == "next\n"


async def test_a_pane_is_resized_and_pictured(daemon):
    async with agent_of(daemon, *ALL) as agent:
        pane = await agent.pane()
        await agent("resize_pane", pane_id=pane, cols=50, rows=10)
        assert (await agent("run", pane_id=pane, command="stty size"))["text"] == "10 50\n"
        (image,) = (await agent.client.call_tool("screenshot", {"pane_id": pane})).content
        assert (image.mime_type, base64.b64decode(image.data)[:4]) == ("image/png", b"\x89PNG")


async def test_the_switch_scopes_and_revocation_apply(daemon):
    mine, other = daemon.open_pane(), daemon.open_pane()
    async with agent_of(daemon, "write", scopes={"terminal:write": [mine]}) as agent:
        assert (await agent("run", pane_id=mine, command="echo hi"))["text"] == "hi\n"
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
        assert "start one with `dinotty`" in await agent.refusal("list_panes")
        daemon.start()
        assert (await agent("list_panes"))["panes"] == []


async def test_a_run_and_keys_are_answered_across_a_restart(daemon, tmp_path):
    async with agent_of(daemon, *ALL) as agent:
        pane, go = await agent.pane(), tmp_path / "go"
        command = f"echo begun$?; until [ -e {go} ]; do sleep 0.05; done; echo end; (exit 3)"
        running = asyncio.create_task(agent("run", pane_id=pane, command=command))
        await asyncio.to_thread(daemon.until_on_screen, pane, "begun0")
        await asyncio.to_thread(daemon.hand_over)
        go.touch()
        answer = await running
        assert (answer["text"], answer["exit_code"]) == ("begun0\nend\n", 3)

        go.unlink()
        await agent("wait_for", pane_id=pane, prompt=True)
        command = command.replace("begun", "again")
        typing = asyncio.create_task(agent("send_keys", pane_id=pane, text=command, keys=["Enter"]))
        await asyncio.to_thread(daemon.until_on_screen, pane, "again3")
        await asyncio.to_thread(daemon.hand_over)
        go.touch()
        answer = await typing
        assert (answer["text"], answer["exit_code"]) == ("again3\nend\n", 3)
