"""The typed clients, blocking and asyncio, which have the same methods."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, ParamSpec, Self, overload

from dinotty.api import blocks, events, keyboard, output, overview, runs, screens, tabs
from dinotty.api.declaration import Done, OnBlock, Request
from dinotty.client import endpoints
from dinotty.client.async_connection import AsyncConnection
from dinotty.client.connection import Connection
from dinotty.client.verbs import Awaiting, Blocking, Items, Verb

if TYPE_CHECKING:
    from dinotty.client.endpoints import Endpoint, File

P = ParamSpec("P")


class _Opener(Verb[P, Any]):
    """A method that opens a pane, and gives that pane."""

    if TYPE_CHECKING:

        @overload  # type: ignore[no-overload-impl]
        def __get__(self, owner: Blocking, kind: type) -> Callable[P, "Pane"]: ...
        @overload
        def __get__(self, owner: Awaiting, kind: type) -> Callable[P, Awaitable["AsyncPane"]]: ...

    def _finish(self, owner: Any, raw: Any) -> object:
        return (Pane if isinstance(owner, Blocking) else AsyncPane)(owner.connection, raw["pane"])


class _PaneVerbs:
    run = Verb(runs.run, runs.Run, runs.Outcome)
    stream = Items(runs.stream, runs.Stream, runs.Progress)
    wait_for_block = Verb(runs.wait_for_block, runs.WaitForBlock, runs.Outcome)
    interrupt = Verb(runs.interrupt, OnBlock, Done)
    send = Verb(keyboard.send, keyboard.Send, keyboard.Sent)
    type = Verb(keyboard.type_keys, keyboard.Type, keyboard.Typed)
    wait = Verb(output.wait, output.Wait, output.Waited)
    output = Verb(output.read_output, output.ReadOutput, output.Output)
    read = Verb(screens.read_pane, screens.ReadPane, screens.PaneText)
    read_block = Verb(blocks.read_block, blocks.ReadBlock, blocks.BlockText)
    search_block = Verb(blocks.search_block, blocks.SearchBlock, blocks.Matches)
    blocks = Verb(blocks.list_blocks, blocks.ListBlocks, blocks.Blocks)
    events = Items(events.subscribe, events.Subscribe, events.Notification)
    split = _Opener(tabs.split_pane, tabs.SplitPane, tabs.NewSplit)
    resize = Verb(tabs.resize_pane, tabs.ResizePane, Done)
    activate = Verb(tabs.activate_pane, Request, Done)
    close = Verb(tabs.close_pane, Request, Done)

    def __init__(self, connection: Any, target: str) -> None:
        self.connection = connection
        self.id = target
        self.bound = {"pane": target}

    def __repr__(self) -> str:
        return f"<{self.__class__.__name__} {self.id}>"


class Pane(_PaneVerbs, Blocking):
    """A pane. `id` is its id, or the label or suffix by which it was asked for."""


class AsyncPane(_PaneVerbs, Awaiting):
    """A pane whose methods are awaited."""


class _ClientVerbs:
    open_pane = _Opener(tabs.create_tab, tabs.CreateTab, tabs.NewTab)
    list = Verb(overview.list_workspace, overview.ListWorkspace, overview.Tree)
    events = Items(events.subscribe, events.Subscribe, events.Notification)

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
        self._endpoint: Endpoint = endpoints.resolve(daemon, token_file=token_file, tls_ca=tls_ca)
        if token is not None:
            self._endpoint.token = token
        self._prepare()

    def _prepare(self) -> None:
        """The asyncio client connects on entry instead."""


class Client(_ClientVerbs, Blocking):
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


class AsyncClient(_ClientVerbs, Awaiting):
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
