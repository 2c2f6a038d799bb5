"""An agent that uses a real `dinotty mcp` through the official client."""

import json
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.harness.programs import need

ALL = ("read", "write", "create", "kill")


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        facts, _, text = result.content[0].text.partition("\n")
        return json.loads(facts) | {"text": text}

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
        command=sys.executable, args=["-m", "dinotty", "mcp"], env=daemon.env, cwd=daemon.home
    )
    async with Client(server) as client:
        yield Agent(client)
