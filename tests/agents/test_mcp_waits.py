"""An agent that leaves commands running in several panes, and reads and waits on them."""

import asyncio
import json
import subprocess
import sys

import pytest
from mcp import MCPError

from dinotty.agents import mcp_conversation
from dinotty.agents.mcp_tools import TOOLS
from dinotty.client.async_connection import AsyncConnection
from dinotty.client.endpoints import Local
from tests.harness.cli import pane_info
from tests.harness.mcp_agent import ALL, agent_of
from tests.harness.programs import need

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are bash's")


@pytest.fixture(scope="module")
def daemon(module_daemon):
    module_daemon.agent_token(*ALL, name="mcp", store=True)
    return module_daemon


def after(path):
    return f"until [ -e {path} ]; do sleep 0.02; done"


async def test_output_after_a_clear_is_read_and_an_old_success_does_not_match(daemon, tmp_path):
    async with agent_of(daemon) as agent:
        pane, go = await agent.pane(), tmp_path / "go"
        watcher = rf"printf '0 errors\n\n'; {after(go)}; clear; printf '1 error\n\n'; sleep 99"
        await agent("run", pane_id=pane, command=watcher, until=r"errors\n\n")
        go.touch()
        await asyncio.to_thread(daemon.until, lambda: daemon.screen(pane).startswith("1 error"))
        stale = await agent("wait_for", pane_id=pane, text="0 errors", timeout=50)
        assert (stale["reason"], stale["text"].strip()) == ("timeout", "1 error")
        await agent("interrupt", pane_id=pane)
        assert (await agent("read_new_output", pane_id=pane))["exit_code"] == 130
        assert await agent("read_new_output", pane_id=pane) == {"text": ""}


async def test_each_end_and_question_elsewhere_is_told_once(daemon, tmp_path):
    async with agent_of(daemon) as agent:
        server, work = await agent.pane(label="server"), await agent.pane()
        command = f"echo up; {after(tmp_path / 'ask')}; read -p 'Retry? '; echo down; (exit 3)"
        await agent("run", pane_id=server, command=command, until="up\n")
        assert "news" not in await agent("run", pane_id=work, command="true")

        (tmp_path / "ask").touch()
        await asyncio.to_thread(daemon.until, lambda: pane_info(daemon, server)["input"])
        news = (await agent("run", pane_id=work, command="true"))["news"]
        assert news.startswith("In server, `echo up")
        assert news.endswith("is waiting for input: Retry?")
        assert "news" not in await agent("list_panes")

        daemon.type(server, "\r")
        await asyncio.to_thread(daemon.until_at_prompt, server)
        assert (await agent("list_panes"))["news"].endswith("has ended with exit code 3.")
        assert "news" not in await agent("list_panes")
        ended = await agent("wait_for_any")
        assert (ended["pane_id"], ended["exit_code"]) == ("server", 3)
        assert ended["text"] == "Retry? \ndown\n"
        assert (await agent("wait_for_any", timeout=50))["method"] == "timeout"


async def test_an_editor_that_a_command_opens_is_pointed_out(daemon, tmp_path):
    need("git")
    async with agent_of(daemon) as agent:
        pane = await agent.pane(cwd=str(tmp_path), env={"GIT_EDITOR": need("vim")})
        commit = "git init -q && git -c user.name=A -c user.email=a@b commit --allow-empty"
        assert ":wq" in (await agent("run", pane_id=pane, command=commit))["note"]
        assert (await agent("send_keys", pane_id=pane, text=":q!\r"))["exit_code"] == 1
        assert "note" not in await agent("run", pane_id=pane, command="vim --clean")


async def test_a_key_in_an_editor_gives_only_the_rows_that_changed(daemon, tmp_path):
    (tmp_path / "text").write_text("".join(f"line {n} {'x' * 40}\n" for n in range(90)))
    async with agent_of(daemon) as agent:
        pane = await agent.pane(cwd=str(tmp_path))
        await agent("run", pane_id=pane, command=f"{need('vim')} -u NONE text")
        changed = await agent("send_keys", pane_id=pane, text="jjD")
        assert changed["text"].split("\n")[1:2] == ["2|"]
        assert len(changed["text"]) < 200
        assert (await agent("send_keys", pane_id=pane, text="G"))["text"].count("\nline") > 25


async def test_a_failure_in_a_closed_pane_is_found_and_opened(daemon):
    async with agent_of(daemon) as agent:
        pane = await agent.pane(label="gone")
        ran = await agent("run", pane_id=pane, command="echo 'no such widget'; (exit 9)")
        await agent("close_pane", pane_id=pane)
        found = await agent("search_history", failed=True, pane="gone", output="such w.dget")
        row, match = found["text"].splitlines()
        wanted = {"block_id": ran["block_id"], "exit_code": 9, "by": "mcp"}
        assert (json.loads(row).items() >= wanted.items(), match) == (True, "1:no such widget")
        assert (await agent("read_block", block_id=ran["block_id"]))["text"] == "no such widget\n"


async def test_a_wait_sends_progress_and_an_unknown_tool_is_a_protocol_error(daemon):
    async with agent_of(daemon) as agent:
        pane = await agent.pane()

        async def on_progress(progress, total, message):
            daemon.type(pane, "\r")

        call = {"pane_id": pane, "command": "read; echo told", "return_on_input": False}
        result = await agent.client.call_tool("run", call, progress_callback=on_progress)
        assert result.content[0].text.endswith("told\n")
        with pytest.raises(MCPError, match="no such tool"):
            await agent.client.call_tool("dance", {})


async def test_a_long_timeout_is_answered_early_and_still_kept(daemon, monkeypatch):
    monkeypatch.setattr(mcp_conversation, "LONGEST_WAIT", 300)
    pane = daemon.open_pane()
    daemon.until_at_prompt(pane)
    connection = await AsyncConnection.open(Local(daemon.address))
    conversation = mcp_conversation.Conversation(connection.call, lambda: True)
    call = {"pane_id": pane, "command": "sleep 99", "timeout": 1500, "interrupt_on_timeout": True}
    early = (await conversation.use(TOOLS["run"], call)).facts
    assert (early["method"], "still running" in early["note"]) == ("timeout", True)
    ended = await connection.call("block.wait", {"block": early["block_id"]})
    assert ended["exitCode"] == 130
    await connection.close()


def test_the_server_loads_nothing_of_the_daemon():
    code = "import sys, dinotty.agents.mcp_server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dinotty.api.catalog", "dinotty.terminal", "aiohttp", "psutil"} & set(loaded)
