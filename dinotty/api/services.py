"""The parts of a running daemon that methods act on."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from dinotty.access.audit import AuditLog
from dinotty.access.changes import Changes
from dinotty.access.gate import Gate
from dinotty.access.live_settings import LiveSettings
from dinotty.access.requests import PendingRequests
from dinotty.access.secrets import StoredSecrets
from dinotty.access.sessions import Sessions
from dinotty.access.tokens import AgentTokens
from dinotty.access.vault import Vault
from dinotty.history.record.record import Record
from dinotty.workspace import Workspace


@dataclass(frozen=True)
class Addresses:
    """Where the daemon is."""

    home: Path
    socket: str
    port: int
    # HOST:PORT of the TLS listener, if there is one.
    tls: str | None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@dataclass
class Services:
    workspace: Workspace
    gate: Gate
    audit: AuditLog
    record: Record
    settings: LiveSettings
    vault: Vault
    tokens: AgentTokens
    secrets: StoredSecrets
    requests: PendingRequests
    sessions: Sessions
    access_changes: Changes
    addresses: Addresses
    # Whoever hosts the daemon waits for this, and then shuts it down.
    stop_requested: asyncio.Event = field(default_factory=asyncio.Event)
    # Tasks that wait to add to an entry of the audit log, by the id of their pane or block.
    audit_followers: dict[str, list[asyncio.Task[None]]] = field(default_factory=dict)
    # By the digest of a run key: held until that run has been handed over.
    run_key_locks: WeakValueDictionary[bytes, asyncio.Lock] = field(
        default_factory=WeakValueDictionary
    )
    # Searches of stored output take long, and must leave worker threads for everything else.
    history_search: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    started_at: float = field(default_factory=time.time)
    # For a restart: the command that starts the program which is to take over.
    successor: list[str] | None = None
    # False in a program that only hosts the daemon, and so cannot be replaced.
    owns_process: bool = False
    # Runs in progress, by principal id.
    runs: Counter[str] = field(default_factory=Counter)
    # Viewers that the person is looking at.
    attending: int = 0
