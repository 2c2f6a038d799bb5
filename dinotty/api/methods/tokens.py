"""The operator's methods for tokens."""

import re
from collections.abc import AsyncIterator

from dinotty.access.allow_list import check_entry
from dinotty.access.token_file import AgentToken
from dinotty.api.declaration import Call, Route, method
from dinotty.api.shapes import timestamp
from dinotty.api.watching import on_access_changes
from dinotty.errors import Forbidden, InvalidRequest
from dinotty.protocol.base import Done, Request
from dinotty.protocol.ownership import OWN
from dinotty.protocol.tokens import (
    Access,
    CreateToken,
    NewToken,
    OnToken,
    Secret,
    StoredToken,
    TokenInfo,
    Tokens,
    UpdateToken,
)
from dinotty_platform.secrets import Location

_PAUSE = "/api/tokens/{token_id}/pause"
_PANE_ID = re.compile(r"pane:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def _infos(call: Call, tokens: list[AgentToken]) -> list[TokenInfo]:
    locations = call.services.vault.locations()
    return [_info(token, locations.get(token.name) if token.stored else None) for token in tokens]


def _info(token: AgentToken, stored_in: Location | None) -> TokenInfo:
    return TokenInfo(
        id=token.id,
        name=token.name,
        capabilities=token.capabilities,
        scopes=token.scopes,
        created_at=timestamp(token.created_at),
        expires_at=None if token.expires_at is None else timestamp(token.expires_at),
        stored=token.stored,
        stored_in=stored_in,
        profile=token.profile,
        paused=token.paused,
        ask=token.ask,
        allow=token.allow,
        secrets=token.secrets,
    )


@method(
    "token.create",
    None,
    Route("POST", "/api/tokens", status=201),
    example={"name": "monitor", "capabilities": ["terminal:read"], "expiresIn": 86400},
)
async def create_token(call: Call, request: CreateToken) -> NewToken:
    """Make an agent token."""
    if request.name.isspace():
        raise InvalidRequest("a token's name cannot be blank")
    if not request.name.isprintable():
        raise InvalidRequest("a token's name cannot hold control characters")
    for entry in request.allow:
        check_entry(entry)
    scopes = {}
    for capability, targets in (request.scopes or {}).items():
        if capability not in request.capabilities:
            raise InvalidRequest(f"`scopes` has {capability}, which `capabilities` lacks")
        listed = [OWN] if isinstance(targets, str) else targets
        scopes[capability] = [_pane_id(call, target) for target in listed]
    if request.profile is not None:
        call.workspace.known_profiles.get(request.profile)
    capabilities = list(dict.fromkeys(request.capabilities))
    secret, token = await call.services.tokens.create(
        request.name,
        capabilities,
        scopes,
        request.expires_in,
        request.store,
        profile=request.profile,
        ask=request.ask,
        allow=request.allow,
        secrets=request.secrets,
    )
    return NewToken(secret, *_infos(call, [token]))


def _pane_id(call: Call, target: str) -> str:
    """A label is resolved now, so that moving it to another pane later widens no token."""
    if target == OWN or _PANE_ID.fullmatch(target):
        return target
    return call.finder.pane(target).id


@method("token.list", None, Route("GET", "/api/tokens"), example={})
async def list_tokens(call: Call, request: Request) -> Tokens:
    """List the agent tokens."""
    return Tokens(_infos(call, call.services.tokens.live()))


@method(
    "token.update",
    None,
    Route("PUT", "/api/tokens/{token_id}"),
    example={"token": "build", "allow": ["git status", "npm test"]},
)
async def update_token(call: Call, request: UpdateToken) -> TokenInfo:
    """Change what an agent token needs consent for, and which secrets it may use.

    A list replaces the earlier one, and what is left out stays.
    """
    token = call.services.tokens.find(request.token_id)
    for entry in request.allow or ():
        check_entry(entry)
    terms = {"ask": request.ask, "allow": request.allow, "secrets": request.secrets}
    given = {name: value for name, value in terms.items() if value is not None}
    await call.services.tokens.update(token, **given)
    return _infos(call, [token])[0]


@method("token.pause", None, Route("PUT", _PAUSE), example={"token": "build"})
async def pause_token(call: Call, request: OnToken) -> Done:
    """Refuse an agent token's calls in every pane. Its waits and queued runs end at once."""
    tokens = call.services.tokens
    await tokens.pause(tokens.find(request.token_id))
    return Done()


@method("token.resume", None, Route("DELETE", _PAUSE), example={"token": "build"})
async def resume_token(call: Call, request: OnToken) -> Done:
    """End an agent token's pause."""
    tokens = call.services.tokens
    await tokens.update(tokens.find(request.token_id), paused=False)
    return Done()


@method("token.revoke", None, Route("DELETE", "/api/tokens/{token_id}"), example={"token": "build"})
async def revoke_token(call: Call, request: OnToken) -> Done:
    """Revoke an agent token. Its connections and waits end at once."""
    tokens = call.services.tokens
    await tokens.revoke(tokens.find(request.token_id))
    return Done()


@method("token.secret", None, example={"name": "build"})
async def stored_secret(call: Call, request: StoredToken) -> Secret:
    """Read the secret of an agent token that was made with `store`. Only on the local socket."""
    _require_owner(call)
    return Secret(await call.services.tokens.stored_secret(request.name))


@method("token.global", None, example={})
async def global_secret(call: Call, request: Request) -> Secret:
    """Read the global token. Only on the local socket."""
    _require_owner(call)
    return Secret(await call.services.vault.global_token())


def _require_owner(call: Call) -> None:
    if call.principal.kind != "owner":
        raise Forbidden("secrets are given only to the owner, on the local socket")


@method("access.watch", None, example={})
async def watch_access(call: Call, request: Request) -> AsyncIterator[Access]:
    """Follow the switch and the agent tokens: their state now, and again after each change."""
    return on_access_changes(call, _access)


def _access(call: Call) -> Access:
    settings, tokens = call.services.settings, _infos(call, call.services.tokens.live())
    return Access(settings.current.open_api.enabled, settings.fault, tokens)
