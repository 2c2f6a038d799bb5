"""What a caller still needs of the person. A change to its token or a secret can settle it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from dinotty.access import allow_list
from dinotty.access.principal import Principal
from dinotty.access.requests import Intent, PendingRequest
from dinotty.api.services import Services


class Needs(NamedTuple):
    consent: bool
    # Secrets that have no value, and secrets that the caller may not use.
    missing: list[str]
    ungranted: list[str]


def needs_of(services: Services, caller: Principal, intent: Intent, *, is_allowed: bool) -> Needs:
    """`is_allowed`: the person has allowed it, which also grants its secrets for this once."""
    subject, parts = intent
    missing = [name for name in subject.secrets if name not in services.secrets.values]
    if is_allowed or caller.is_operator:
        return Needs(False, missing, [])
    consent = caller.ask and (parts is None or bool(allow_list.uncovered(parts, caller.allow)))
    return Needs(consent, missing, [name for name in subject.secrets if name not in caller.secrets])


def caller_of(services: Services, request: PendingRequest) -> Principal | None:
    """None if its token has been revoked or has expired."""
    subject, tokens = request.subject, services.tokens
    if request.caller_kind != "agent":
        return Principal(request.caller_kind, subject.token_id, subject.token_name)
    live = (tokens.principal_of(token) for token in tokens.live() if token.id == subject.token_id)
    return next(live, None)


def unanswered(services: Services) -> list[tuple[PendingRequest, Principal, Needs]]:
    """The requests that the person has yet to deal with, oldest first."""
    found = []
    for request in services.requests:
        if not request.is_refused and (caller := caller_of(services, request)):
            needs = needs_of(services, caller, request.intent, is_allowed=bool(request.answer))
            found += [(request, caller, needs)] if any(needs) else []
    return found


@asynccontextmanager
async def keeping_requests(services: Services) -> AsyncIterator[None]:
    """Take over the previous daemon's requests, and drop each when its pane or token has gone."""

    def drop_orphans() -> None:
        for request in services.requests:
            pane_id = request.subject.pane_id
            is_placed = pane_id is None or pane_id in services.workspace.panes
            if not (is_placed and caller_of(services, request)):
                services.requests.remove(request)

    async def follow_panes() -> None:
        with services.access_changes.followed() as changes:
            async for _ in changes:
                while any(services.requests):
                    drop_orphans()
                    await services.workspace.events.changed.wait()

    services.requests.load()
    following = asyncio.create_task(follow_panes())
    try:
        with services.access_changes.heard_by(drop_orphans):
            yield
    finally:
        following.cancel()
