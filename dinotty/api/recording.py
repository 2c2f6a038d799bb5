"""Reports each pane's commands to the record, unless they are not to be stored."""

import asyncio
import hashlib
import shlex
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import PurePath

from dinotty.api.services import Services
from dinotty.detection.prompts import ssh_target
from dinotty.history.blocks import Actor, Block
from dinotty.history.record.output_copy import OutputCopy
from dinotty.history.record.record import Record
from dinotty.history.record.tables import CommandRow, KeyRow, PaneRow
from dinotty.pane.pane import Pane
from dinotty.workspace import Workspace

_NO_HISTORY = "DINOTTY_NO_HISTORY"


def key_digest(actor: Actor, run_key: str) -> bytes:
    """Each caller has its own keys. Only a digest is stored, since `forget` leaves it."""
    return hashlib.sha256(f"{actor.token_id or actor.name} {run_key}".encode()).digest()[:16]


class PaneLog:
    """One pane's `BlockLog`."""

    def __init__(self, services: Services, pane: Pane, env: Mapping[str, str]) -> None:
        self._record, self._workspace, self._pane = services.record, services.workspace, pane
        self._is_private = bool(env.get(_NO_HISTORY))
        self.is_waiting = self._record.is_waiting

    def note(self, block: Block, *, is_adopted: bool = False) -> None:
        record, pane = self._record, self._pane
        if block.run_id:
            digest, time = key_digest(block.actor, block.run_id), round(block.started_at * 1000)
            record.put_key(KeyRow(digest, pane.recorder.keys.series, block.id, time))
        # A command that was recorded as running gets its end, whatever has been turned off since.
        if not block.ended or block.output is None or is_adopted:
            block.is_private |= self._is_private or not record.settings.enabled
        if block.is_private:
            return
        if not (block.ended or is_adopted):
            block.host = _host(pane)
        record.put_command(_command_row(pane.id, block), _pane_row(self._workspace, pane))
        if not block.ended and block.output is not None:
            record.copy_output(OutputCopy(block, block.output, is_adopted=is_adopted), pane.active)


@asynccontextmanager
async def recording(services: Services) -> AsyncIterator[None]:
    """Enter it before any pane is opened or adopted, and leave it after the last has gone."""
    record, workspace = services.record, services.workspace

    def attach(pane: Pane, env: Mapping[str, str]) -> None:
        pane.recorder.log = PaneLog(services, pane, env)

    workspace.on_new_pane = attach
    following = asyncio.create_task(_follow_panes(record, workspace))
    try:
        with services.access_changes.heard_by(
            lambda: record.configure(services.settings.current.history)
        ):
            yield
    finally:
        following.cancel()
        await record.close()


async def _follow_panes(record: Record, workspace: Workspace) -> None:
    """Keep each pane's label and owner up to date, for the time when it is gone."""
    known: dict[str, PaneRow] = {}
    while True:
        await workspace.rearranged.wait()
        panes = workspace.panes | workspace.recently_closed.panes
        earlier, known = known, {key: _pane_row(workspace, pane) for key, pane in panes.items()}
        for pane_id, row in known.items():
            if row != earlier.get(pane_id):
                record.update_pane(row)


def _pane_row(workspace: Workspace, pane: Pane) -> PaneRow:
    owner = workspace.owners.get(pane.id)
    return PaneRow(
        pane.id, pane.label, owner.id if owner else None, workspace.profiles.get(pane.id)
    )


def _command_row(pane_id: str, block: Block) -> CommandRow:
    started_at = int(block.started_at * 1000)
    return CommandRow(
        block.id,
        pane_id,
        block.actor.name,
        block.actor.token_id,
        not block.ended,
        block.exit_code,
        block.program_exit_code,
        started_at,
        started_at + block.duration_ms if block.ended else None,
        block.method,
        block.crashes,
        block.host,
        # The name of a folder or program need not be UTF-8.
        block.cwd and block.cwd.encode(errors="replace").decode(),
        block.command.encode(errors="replace").decode(),
    )


def _host(pane: Pane) -> str | None:
    """Where the pane's innermost shell runs. Behind a relay, only ssh's destination is known."""
    shells = pane.state.shells
    for depth in range(len(shells) - 1, 0, -1):
        if (prompt := shells[depth].prompt) and not prompt.is_local:
            outer = shells[depth - 1].running
            return _ssh_destination(outer.text) if outer else None
    return _local_host()


def _ssh_destination(command: str) -> str | None:
    with suppress(ValueError):
        words = shlex.split(command)
        start = [PurePath(word).stem for word in words].index("ssh")
        destination = ssh_target(words[start:])[0]
        return destination and destination.rpartition("@")[2]
    return None


_local_host = cache(socket.gethostname)
