"""`dinotty mcp`: serves the tools on standard input and output, acting under an agent token."""

import asyncio
from itertools import count
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from dinotty import __version__
from dinotty.agents.mcp_conversation import Conversation
from dinotty.agents.mcp_tools import TOOLS, Tool
from dinotty.client import addresses
from dinotty.client.async_connection import AsyncConnection
from dinotty.client.endpoints import Local
from dinotty.errors import DinottyError, NotFound, Unauthenticated

INSTRUCTIONS = (
    "These tools drive real shells on the user's machine, which the user can watch. Open a pane "
    "with open_pane, then use run: it gives the command's exact output and exit code, and returns "
    "early when the command waits for input. A result is a line of JSON, then the terminal's text. "
    "Its `news` tells of commands that you left running in other panes."
)
# In seconds.
_PROGRESS_INTERVAL = 2


class _Session:
    """Connects on first use and again after a loss, so the daemon may start or restart at will."""

    def __init__(self, token_name: str, daemon: str | None) -> None:
        self._token_name = token_name
        self._daemon = daemon
        self._connection: AsyncConnection | None = None
        self._connecting = asyncio.Lock()

    async def call(self, method: str, params: dict[str, Any]) -> Any:
        async with self._connecting:
            if self._connection is None or not self._connection.is_open:
                await self.close()
                self._connection = await self._connect()
            connection = self._connection
        try:
            return await connection.call(method, params)
        except Unauthenticated:
            # A new token may have been stored under the same name.
            await connection.close()
            raise

    def is_local(self) -> bool:
        return isinstance(addresses.resolve(self._daemon), Local)

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _connect(self) -> AsyncConnection:
        endpoint = addresses.resolve(self._daemon)
        connection = await AsyncConnection.open(endpoint)
        if endpoint.token is None:
            try:
                secret = await connection.call("token.secret", {"name": self._token_name})
                await connection.call("auth.login", secret)
            except BaseException as error:
                await connection.close()
                if isinstance(error, NotFound):
                    advice = "the user can make it with `dinotty agent setup --mcp`"
                    raise Unauthenticated(f"{error}; {advice}") from None
                raise
        return connection


def serve(token_name: str, daemon: str | None) -> int:
    asyncio.run(_serve(_Session(token_name, daemon)))
    return 0


async def _serve(session: _Session) -> None:
    conversation = Conversation(session.call, session.is_local)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[describe(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(call.name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"no such tool: {call.name[:80]}")
        progress = asyncio.create_task(_report_progress(context))
        try:
            return await _result(conversation, tool, call.arguments or {})
        finally:
            progress.cancel()

    server: Server[Any] = Server(
        "dinotty",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        await session.close()


def describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema(),
        annotations=types.ToolAnnotations(read_only_hint=True)
        if tool.only_reads
        else types.ToolAnnotations(destructive_hint=True),
    )


async def _result(
    conversation: Conversation, tool: Tool, arguments: dict[str, Any]
) -> types.CallToolResult:
    try:
        reply = await conversation.use(tool, arguments)
    except DinottyError as error:
        text = f"{_told(error)}\n{await conversation.news()}".rstrip()
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
    if reply.picture:
        image = types.ImageContent(data=reply.picture, mime_type="image/png")
        return types.CallToolResult(content=[image])
    text = reply.with_facts(news=await conversation.news()).text()
    return types.CallToolResult(content=[types.TextContent(text=text)])


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    """The library sends these only to a client that has asked for them."""
    for seconds in count(_PROGRESS_INTERVAL, _PROGRESS_INTERVAL):
        await asyncio.sleep(_PROGRESS_INTERVAL)
        await context.session.report_progress(seconds, message=f"Waiting for {seconds} s")


def _told(error: DinottyError) -> str:
    if error.reason == "switchOff":
        return f"{error}; the user can turn it on in the tray or with `dinotty enable`"
    return str(error)
