"""Puts a daemon together from its home folder, serves it, and takes it apart in order."""

import asyncio
import gc
import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dinotty import settings
from dinotty.access.audit import AuditLog
from dinotty.access.changes import Changes
from dinotty.access.gate import Gate
from dinotty.access.grants import Grants
from dinotty.access.live_settings import LiveSettings
from dinotty.access.requests import PendingRequests
from dinotty.access.secrets import StoredSecrets
from dinotty.access.sessions import Sessions
from dinotty.access.tokens import AgentTokens
from dinotty.access.vault import Vault
from dinotty.api.consent.needs import keeping_requests
from dinotty.api.permission import disown_ended_tokens
from dinotty.api.recording import recording
from dinotty.api.services import Addresses, Services
from dinotty.errors import Busy, DinottyError, InvalidRequest
from dinotty.history.record.record import Record
from dinotty.server import ports
from dinotty.server.connections import Connections
from dinotty.server.control import TlsServer, serve_local, tls_context
from dinotty.server.handover import handover
from dinotty.server.home import HomeLock
from dinotty.server.outbox import Outbox
from dinotty.server.tidying import tidy_forever
from dinotty.server.web.http import serve_http
from dinotty.workspace import Workspace
from dinotty_platform import event_loop, inherited_sockets, paths
from dinotty_platform.environment import own_environment
from dinotty_platform.files.watch import watch_forever
from dinotty_platform.holder.client import Holder
from dinotty_platform.processes import replace_process
from dinotty_platform.shells.staging import load_scripts

# Time for the calls that a stop ended to say so, before their connections close.
LAST_WORDS = 0.01
# That takes several turns of the loop, which one pause would not give a process that was held up.
_LAST_TURNS = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Options:
    # None takes the one in the settings, and 0 any that is free.
    port: int | None = None
    # HOST:PORT for remote clients, which needs the three files.
    listen: str | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    access_file: Path | None = None


class _Remote:
    """What the TLS listener needs, all of it checked before the port is opened."""

    def __init__(self, options: Options, changes: Changes) -> None:
        if not (options.listen and options.tls_cert and options.tls_key and options.access_file):
            raise InvalidRequest(
                "--listen, --tls-cert, --tls-key and --access-file only work all together: "
                "remote clients are never served in cleartext or without tokens"
            )
        self.context = tls_context(options.tls_cert, options.tls_key)
        self.grants = Grants(options.access_file, changes.announce)
        self.listener = ports.listen_on(options.listen)
        self.address = f"{options.listen.rpartition(':')[0]}:{ports.port_of(self.listener)}"


class Daemon:
    """Serves from entry to exit, on the loop of whichever thread enters it.

    Entering raises Busy if the home already has a daemon, and another DinottyError for whatever
    else prevents the start.
    """

    services: Services

    def __init__(
        self,
        options: Options,
        on_start: Callable[[Services], AbstractAsyncContextManager[object]] = nullcontext,
    ) -> None:
        """`on_start` is entered before the first request is taken, and left after the last."""
        self._options = options
        self._on_start = on_start
        self._stack = AsyncExitStack()
        self._listeners: list[socket.socket] = []
        # The variable by which a successor finds the listeners.
        self._bequest: dict[str, str] = {}

    @property
    def url(self) -> str:
        return self.services.addresses.url

    @property
    def stop_requested(self) -> asyncio.Event:
        """Set by `daemon.stop` and `daemon.restart`. The host is then to leave the `async with`."""
        return self.services.stop_requested

    def take_over_process(self) -> None:
        """Take charge of the process's signals, log and memory, and say where it listens."""
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        self.services.owns_process = True
        event_loop.on_termination(self._on_termination)
        gc.freeze()  # What the imports made stays for good, and would lengthen every collection.
        self._stack.callback(asyncio.create_task(tidy_forever(self.services.workspace)).cancel)
        tls = self.services.addresses.tls
        also = f" and tls://{tls}" if tls else ""
        say(f"Dinotty is listening on {self.url}{also}")

    @property
    def arguments(self) -> list[str]:
        """The options with which a successor listens where this one does."""
        options, addresses = self._options, self.services.addresses
        values = {
            "--port": None if options.port is None else addresses.port,
            "--listen": addresses.tls,
            "--tls-cert": options.tls_cert,
            "--tls-key": options.tls_key,
            "--access-file": options.access_file,
        }
        return [word for name, value in values.items() if value for word in (name, str(value))]

    def give_way(self, arguments: list[str]) -> None:
        """Once it has been left: if a restart was asked for, this process becomes the successor."""
        if program := self.services.successor:
            replace_process([*program, *arguments], own_environment() | self._bequest)

    def _on_termination(self) -> None:
        if not self.services.gate.is_closed:
            self.services.successor = None
        self.stop_requested.set()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            try:
                await self._start(stack)
            except OSError as error:
                raise DinottyError(f"the daemon cannot start: {error}") from None
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        async with self._stack:
            self.services.gate.close(is_restarting=self.services.successor is not None)
            if self.services.successor:
                self.services.workspace.missed_events.on_subscriptions_ended()
                self._bequest = inherited_sockets.bequeath(self._listeners)
            for _ in range(_LAST_TURNS):
                await asyncio.sleep(LAST_WORDS / _LAST_TURNS)

    async def _start(self, stack: AsyncExitStack) -> None:
        options, changes, home = self._options, Changes(), Path(paths.home())
        lock = stack.enter_context(HomeLock(home))
        config = LiveSettings(home / settings.FILE_NAME, changes.announce)
        vault = Vault(home)
        tokens = AgentTokens(home / "tokens.json", vault, changes.announce)
        sessions = Sessions(changes.announce)
        is_live = {"agent": tokens.is_live, "session": sessions.is_live}
        remote = None
        if options.listen or options.tls_cert or options.tls_key or options.access_file:
            remote = _Remote(options, changes)
            stack.enter_context(remote.listener)
            is_live["remote"] = remote.grants.is_live
        gate = Gate(config.check_switch, is_live)
        stack.enter_context(changes.heard_by(gate.review))

        port = config.current.port if options.port is None else options.port
        listeners = [stack.enter_context(each) for each in ports.listen_on_loopback(port)]
        self._listeners = listeners
        addresses = Addresses(
            home=home,
            socket=paths.control_address(str(home)),
            port=ports.port_of(listeners[0]),
            tls=remote.address if remote else None,
        )
        await vault.open()
        scratch = home / "daemon.scratch"
        scratch_was_left = scratch.exists()  # A stop removes it.
        audit = stack.enter_context(closing(AuditLog(home / "audit.log")))
        load_scripts()
        holder = Holder(str(home))
        workspace = Workspace(
            holder,
            scratch,
            addresses.socket,
            lambda: config.current.shell,
            lambda: config.checked().profiles,
        )
        self.services = services = Services(
            workspace=workspace,
            gate=gate,
            audit=audit,
            record=Record(home, config.current.history),
            settings=config,
            vault=vault,
            tokens=tokens,
            secrets=StoredSecrets(vault, changes.announce),
            requests=PendingRequests(holder, changes.announce),
            sessions=sessions,
            access_changes=changes,
            addresses=addresses,
        )

        await services.secrets.open()  # Before any output of the adopted shells is read.
        await stack.enter_async_context(recording(services))
        await stack.enter_async_context(handover(services, follows_a_daemon=scratch_was_left))
        await stack.enter_async_context(keeping_requests(services))
        tokens.owners, tokens.profiles = workspace.owners, workspace.profiles
        stack.enter_context(changes.heard_by(lambda: disown_ended_tokens(workspace, tokens)))
        stack.push_async_callback(tokens.try_saving)
        stack.callback(asyncio.create_task(tokens.expire_forever()).cancel)
        await stack.enter_async_context(self._on_start(services))
        connections, outbox = Connections(), Outbox()
        local = serve_local(services, outbox, remote.grants if remote else None)
        restore_socket = await stack.enter_async_context(local)
        await stack.enter_async_context(serve_http(services, listeners, connections, outbox))
        if remote:
            tls = TlsServer(services, remote.context, remote.grants, connections, outbox)
            await stack.enter_async_context(tls.serving(remote.listener))

        async def follow_files() -> None:
            """Take in edits by hand, and make again what was deleted."""
            config.refresh()
            if remote:
                remote.grants.refresh()
            try:
                lock.restore()
                await restore_socket()
                workspace.restore_launcher()
            except (OSError, Busy) as error:
                _log.warning("A deleted file could not be made again: %s", error)

        watched = [home / settings.FILE_NAME, lock.path, scratch, Path(addresses.socket)]
        watched += [options.access_file] if options.access_file else []
        stack.callback(asyncio.create_task(watch_forever(watched, follow_files)).cancel)


def say(text: str) -> None:
    """Print, though whoever read the output of the daemon before a restart may have gone."""
    try:
        print(text, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run_daemon(options: Options) -> int:
    """Serve in the foreground until asked to stop. Raises DinottyError if it cannot start."""
    daemon = Daemon(options)
    event_loop.run(_serve(daemon))
    daemon.give_way(["daemon", *daemon.arguments])
    return 0


async def _serve(daemon: Daemon) -> None:
    async with daemon:
        daemon.take_over_process()
        await daemon.stop_requested.wait()
