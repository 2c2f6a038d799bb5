"""The typed clients, blocking and asyncio, which have the same methods."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, ParamSpec, Self, overload

from dinotty.client import addresses
from dinotty.client.async_connection import AsyncConnection
from dinotty.client.connection import Connection
from dinotty.client.methods import Awaiting, Blocking, Streaming, Unary
from dinotty.protocol import (
    blocks,
    events,
    history,
    keyboard,
    output,
    overview,
    ownership,
    requests,
    runs,
    screens,
    secrets,
    tabs,
)
from dinotty.protocol.base import Done, Request

if TYPE_CHECKING:
    from dinotty.client.endpoints import Endpoint, File

P = ParamSpec("P")


class _Opener(Unary[P, Any]):
    """A method that opens a pane, and gives that pane."""

    if TYPE_CHECKING:

        @overload  # type: ignore[no-overload-impl]
        def __get__(self, owner: Blocking, kind: type) -> Callable[P, "Pane"]: ...
        @overload
        def __get__(self, owner: Awaiting, kind: type) -> Callable[P, Awaitable["AsyncPane"]]: ...

    def _finish(self, owner: Any, raw: Any) -> object:
        return (Pane if isinstance(owner, Blocking) else AsyncPane)(owner.connection, raw["pane"])


class _PaneMethods:
    run = Unary("pane.run", runs.Run, runs.Outcome)
    stream = Streaming("pane.stream", runs.Stream, runs.Progress)
    wait_for_block = Unary("block.wait", runs.WaitForBlock, runs.Outcome)
    interrupt = Unary("block.interrupt", runs.Interrupt, runs.Interrupted)
    write = Unary("block.write", runs.Write, runs.Written)
    send = Unary("pane.send", keyboard.Send, keyboard.Sent)
    type = Unary("pane.type", keyboard.Type, keyboard.Typed)
    mouse = Unary("pane.mouse", keyboard.Mouse, keyboard.Typed)
    wait = Unary("pane.wait", output.Wait, output.Waited)
    output = Unary("pane.output", output.ReadOutput, output.Output)
    read = Unary("pane.read", screens.ReadPane, screens.PaneText)
    screenshot = Unary("pane.screenshot", Request, screens.Screenshot)
    read_block = Unary("block.read", blocks.ReadBlock, blocks.BlockText)
    search_block = Unary("block.search", blocks.SearchBlock, blocks.Matches)
    blocks = Unary("block.list", blocks.ListBlocks, blocks.Blocks)
    events = Streaming("events.subscribe", events.Subscribe, events.Notification)
    split = _Opener("pane.split", tabs.SplitPane, tabs.NewSplit)
    resize = Unary("pane.resize", tabs.ResizePane, Done)
    activate = Unary("pane.activate", Request, Done)
    give = Unary("pane.give", ownership.Give, Done)
    take = Unary("pane.take", Request, Done)
    hold = Unary("pane.hold", Request, Done)
    release = Unary("pane.release", Request, Done)
    close = Unary("pane.close", Request, Done)

    def __init__(self, connection: Any, target: str) -> None:
        self.connection = connection
        self.id = target
        self.bound = {"pane": target}

    def __repr__(self) -> str:
        return f"<{self.__class__.__name__} {self.id}>"


class Pane(_PaneMethods, Blocking):
    """A pane. `id` is its id, or the label or suffix by which it was asked for."""


class AsyncPane(_PaneMethods, Awaiting):
    """A pane whose methods are awaited."""


class _ClientMethods:
    open_pane = _Opener("tab.create", tabs.CreateTab, tabs.NewTab)
    list = Unary("workspace.list", overview.ListWorkspace, overview.Tree)
    read_block = Unary("block.read", blocks.ReadBlock, blocks.BlockText)
    forget_history = Unary("history.forget", history.ForgetHistory, history.Forgotten)
    history = Unary("history.list", history.ListHistory, history.HistoryPage)
    answer_request = Unary("request.answer", requests.AnswerRequest, Done)
    requests = Unary("request.list", Request, requests.Requests)
    set_secret = Unary("secret.set", secrets.SetSecret, secrets.SecretInfo)
    delete_secret = Unary("secret.delete", secrets.NamesSecret, Done)
    secrets = Unary("secret.list", Request, secrets.Secrets)
    wait_for_any = Unary("workspace.wait", output.WaitForAny, output.AnyWaited)
    events = Streaming("events.subscribe", events.Subscribe, events.Notification)

    def __init__(
        self,
        daemon: "File | None" = None,
        *,
        token: str | None = None,
        token_file: "File | None" = None,
        tls_ca: "File | None" = None,
    ) -> None:
        """`daemon`, `token_file` and `tls_ca` are as on the command line.

        On the local socket the caller is the owner or, given an agent's `token`, only that agent.
        """
        self.bound: dict[str, Any] = {}
        self._endpoint: Endpoint = addresses.resolve(daemon, token_file=token_file, tls_ca=tls_ca)
        if token is not None:
            self._endpoint.token = token
        self._prepare()

    def _prepare(self) -> None:
        """The asyncio client connects on entry instead."""


class Client(_ClientMethods, Blocking):
    """A connection to a running daemon, for one thread. Failures are those of `dinotty.errors`."""

    def _prepare(self) -> None:
        self.connection = Connection(self._endpoint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Panes stay open, and their commands carry on."""
        self.connection.close()

    def pane(self, target: str) -> Pane:
        """The pane with this id, label or id suffix."""
        return Pane(self.connection, target)

    def call(self, method: str, params: dict[str, Any] | None = None) -> Any:
        """Call any method of the control API, with plain JSON values."""
        return self.connection.call(method, params)


class AsyncClient(_ClientMethods, Awaiting):
    """A connection for `async with`, on which calls may run side by side."""

    async def __aenter__(self) -> Self:
        self.connection = await AsyncConnection.open(self._endpoint)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.connection.close()

    def pane(self, target: str) -> AsyncPane:
        """The pane with this id, label or id suffix."""
        return AsyncPane(self.connection, target)

    async def call(self, method: str, params: dict[str, Any] | None = None) -> Any:
        """Call any method of the control API, with plain JSON values."""
        return await self.connection.call(method, params)
