"""The operator's methods for reading the audit log."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import starmap

from dinotty.access.tokens import MIN_SUFFIX
from dinotty.api.declaration import Call, method
from dinotty.api.moments import first_ms, last_ms
from dinotty.errors import Ambiguous, NotFound
from dinotty.protocol.audit import (
    AuditedPane,
    AuditedToken,
    AuditEntries,
    AuditEntry,
    AuditNames,
    ListAudit,
)
from dinotty.protocol.base import Done, Request


@method("audit.list", None, example={"limit": 20, "pane": "build"})
async def list_audit(call: Call, request: ListAudit) -> AuditEntries:
    """List what tokens have typed, created and closed or were refused, and how each ended."""
    audit, since = call.services.audit, first_ms("since", request.since)
    found = await audit.find(_filter(call, request), request.limit + 1, since)
    return AuditEntries(found[: request.limit], len(found) > request.limit, str(audit.path))


@method("audit.names", None, example={})
async def list_names(call: Call, request: Request) -> AuditNames:
    """List the tokens and panes that the audit log names, revoked and closed ones too."""

    def gather(entries: Iterator[AuditEntry]) -> AuditNames:
        tokens, labels = dict[str, str](), dict[str, str | None]()
        for entry in entries:
            tokens.setdefault(entry.token_id, entry.token_name)
            if entry.pane_id and not labels.get(entry.pane_id):
                labels[entry.pane_id] = entry.pane_label
        return AuditNames(
            list(starmap(AuditedToken, tokens.items())), list(starmap(AuditedPane, labels.items()))
        )

    return await call.services.audit.read(gather)


@method("audit.watch", None, example={})
async def watch_audit(call: Call, request: Request) -> AsyncIterator[Done]:
    """Send an item now, and another whenever `audit.list` has something new."""
    additions = call.cleanup.enter_context(call.services.audit.additions.followed())
    return (Done() async for _ in additions)


def _filter(call: Call, request: ListAudit) -> Callable[[AuditEntry], bool]:
    since, until = first_ms("since", request.since), last_ms("until", request.until)
    token, pane, text = request.token_id, request.pane, (request.text or "").casefold()
    # A label also finds what was done in its pane before that had it.
    open_pane = None
    with suppress(NotFound, Ambiguous):
        open_pane = pane and call.finder.pane(pane).id

    def matches(entry: AuditEntry) -> bool:
        return (
            (request.before is None or entry.id < request.before)
            and (token is None or _names(token, entry.token_id, entry.token_name))
            and (
                pane is None
                or _names(pane, entry.pane_id, entry.pane_label)
                or (open_pane is not None and entry.pane_id == open_pane)
            )
            and (since is None or _ms_of(entry) >= since)
            and (until is None or _ms_of(entry) <= until)
            and (not text or text in _words(entry).casefold())
        )

    return matches


def _ms_of(entry: AuditEntry) -> int:
    return round(datetime.fromisoformat(entry.time).timestamp() * 1000)


def _names(target: str, full_id: str | None, name: str | None) -> bool:
    if target in (full_id, name):
        return True
    suffix = target.rpartition(":")[2]
    return len(suffix) >= MIN_SUFFIX and full_id is not None and full_id.endswith(suffix)


def _words(entry: AuditEntry) -> str:
    """All that a row of the viewer or the command line shows of it."""
    values = (
        *(entry.token_name, entry.action, entry.result, entry.outcome, entry.error),
        *(f"in {entry.pane_label}" if entry.pane_label else None, entry.pane_id),
        *entry.details.values(),
    )
    texts = (" ".join(map(str, each)) if isinstance(each, list) else each for each in values)
    return "\n".join(each for each in texts if isinstance(each, str))
