"""The parts of a running daemon that methods act on."""

from collections import Counter
from dataclasses import dataclass, field

from dinotty.access.audit import AuditLog
from dinotty.access.gate import Gate
from dinotty.workspace import Workspace


@dataclass
class Services:
    workspace: Workspace
    gate: Gate
    audit: AuditLog
    # Runs in progress, by principal id.
    runs: Counter[str] = field(default_factory=Counter)
