"""The person's methods for secrets. None of them gives a value back."""

from collections.abc import AsyncIterator

from dinotty.api.declaration import Call, Route, method
from dinotty.api.watching import on_access_changes
from dinotty.errors import NotFound
from dinotty.protocol.base import Done, Request
from dinotty.protocol.secrets import NamesSecret, SecretInfo, Secrets, SetSecret


def _listing(call: Call) -> Secrets:
    tokens = call.services.tokens.live()
    return Secrets(
        [
            SecretInfo(name, place, [token.id for token in tokens if name in token.secrets])
            for name, place in sorted(call.services.secrets.locations().items())
        ]
    )


def _audit(call: Call, action: str, **details: object) -> None:
    call.services.audit.record(call.principal, action, details=details, outcome="ok")


async def store_secret(call: Call, name: str, value: str) -> None:
    await call.services.secrets.put(name, value)
    _audit(call, "secret.set", name=name)


@method("secret.list", None, Route("GET", "/api/secrets"), example={})
async def list_secrets(call: Call, request: Request) -> Secrets:
    """List the secrets' names, and the tokens that may use each."""
    return _listing(call)


@method("secret.watch", None, example={})
async def watch_secrets(call: Call, request: Request) -> AsyncIterator[Secrets]:
    """Follow the secrets: the list now, and again after each change."""
    return on_access_changes(call, _listing)


@method(
    "secret.set",
    None,
    Route("PUT", "/api/secrets/{name}"),
    example={"name": "NPM_TOKEN", "value": "npm_8Hq2xWv7", "tokens": ["build"]},
)
async def set_secret(call: Call, request: SetSecret) -> SecretInfo:
    """Store a secret in the OS keyring, say which tokens may use it, or both."""
    name, tokens = request.name, call.services.tokens
    users = [tokens.find(target) for target in request.tokens or ()]
    if request.value is not None:
        await store_secret(call, name, request.value)
    elif name not in call.services.secrets.locations():
        raise NotFound(f"there is no secret named {name}: give it a value")
    if request.tokens is not None:
        _audit(call, "secret.grant", name=name, tokens=[token.name for token in users])
        for token in tokens.live():
            if (token in users) != (name in token.secrets):
                await tokens.update(token, secrets=sorted(set(token.secrets) ^ {name}))
    return next(info for info in _listing(call).secrets if info.name == name)


@method(
    "secret.delete", None, Route("DELETE", "/api/secrets/{name}"), example={"name": "NPM_TOKEN"}
)
async def delete_secret(call: Call, request: NamesSecret) -> Done:
    """Delete a secret. Its value is no longer masked."""
    await call.services.secrets.delete(request.name)
    _audit(call, "secret.delete", name=request.name)
    return Done()
