"""Runs a call's handler, and stops it just before it acts if that needs the person.

A run is checked as it is handed to a shell, and keys as they are typed, since only then is it known
where they go. If the check fails, the handler is unwound, and it is called again once the person
has answered. So the answer is always compared with what is about to happen, and where.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from dinotty.access.requests import Intent, PendingRequest
from dinotty.api.consent import keyboard, subjects
from dinotty.api.consent.needs import Needs, needs_of
from dinotty.api.declaration import Call, Handler
from dinotty.errors import Busy, Forbidden, InvalidRequest, NotFound
from dinotty.history.blocks import Actor, Block
from dinotty.protocol.base import Request
from dinotty.protocol.keyboard import Type
from dinotty.protocol.requests import CONSENT_TIMEOUT
from dinotty.protocol.runs import Command, Write
from dinotty.protocol.tabs import NewPane


class _NotYet(Exception):
    """Nothing has been done. Call the handler again after `wait`."""

    def __init__(self, wait: Callable[[], Awaitable[None]]) -> None:
        self.wait = wait


def secrets_named(request: Request) -> list[str]:
    if isinstance(request, Type) and request.secret:
        return [request.secret]
    return request.secrets if isinstance(request, Command) else []


class Guard:
    """For one call of a token that has `ask`, or that names a secret."""

    def __init__(self, call: Call, request: Request) -> None:
        self._call = call
        self._request = request
        self._requests = call.services.requests
        self._clock = asyncio.get_running_loop().time
        timeout = getattr(request, "timeout", CONSENT_TIMEOUT)
        self._deadline = None if timeout is None else self._clock() + timeout / 1000
        self._secrets: dict[str, str] = {}
        self._has_settled = False
        # The request that it last waited for, and the one whose consent it has used.
        self._awaited: PendingRequest | None = None
        self._used: PendingRequest | None = None

    async def run(self, handler: Handler) -> Any:
        call, request = self._call, self._request
        _check(call, request)
        call.guarded_typing = self._type
        if isinstance(request, Command):
            call.on_hand_over = partial(self._hand_over, request, call.on_hand_over)
        while True:
            try:
                return await self._attempt(handler, request)
            except _NotYet as not_yet:
                wait = not_yet.wait
            # Other runs take their turns meanwhile.
            call.cleanup.close()
            await wait()
            if call.has_left():
                raise asyncio.CancelledError
            call.authorize()
            if self._deadline is not None and hasattr(request, "timeout"):
                left = round((self._deadline - self._clock()) * 1000)
                request = replace(request, timeout=max(left, 1))

    async def _attempt(self, handler: Handler, request: Request) -> Any:
        call, stored = self._call, self._call.services.secrets
        if names := secrets_named(request):
            await stored.load()
            call.authorize()
            self._secrets = {name: stored.values[name] for name in names if name in stored.values}
        if isinstance(request, Command) and names:
            request = replace(request, env={**(request.env or {}), **self._secrets})
        if isinstance(request, NewPane) and (request.argv or request.shell or request.env):
            self._require(subjects.of_new_pane(call, request))
        return await handler(call, request)

    def _hand_over(self, request: Command, record: Callable[[Block], None], block: Block) -> None:
        self._require(subjects.of_run(self._call, request))
        record(block)

    async def _type(self, keys: bytes, actor: Actor) -> None:
        call, pane = self._call, self._call.pane
        names = secrets_named(self._request)
        if pane.exited or (not names and keyboard.only_signals(pane, keys, actor)):
            pane.type(keys, actor)
            return
        is_answer = keyboard.is_answer(pane, actor)
        if not (is_answer or self._has_settled or keyboard.is_settled(pane)):
            self._has_settled = True
            raise _NotYet(partial(keyboard.until, pane, partial(keyboard.is_settled, pane)))
        if names:
            self._type_secret(names[0], keys, actor, is_answer=is_answer)
        elif is_answer:
            self._withdraw()
            await keyboard.type_answer(pane, keys, actor, call.authorize)
        else:
            self._require(subjects.of_keys(call, keys, is_fresh_line=keyboard.is_fresh_line(pane)))
            pane.type(keys, actor)

    def _type_secret(self, name: str, keys: bytes, actor: Actor, *, is_answer: bool) -> None:
        pane = self._call.pane
        if keys not in (b"", b"\r"):
            raise InvalidRequest("a secret is typed with Enter, and with no other text or keys")
        if not keyboard.hides_input(pane):
            raise Busy("no prompt in the pane is hiding its input, so the secret was not typed")
        if not self._secrets.get(name, "").isprintable():
            raise InvalidRequest(
                f"{name} has a line break or control character, and cannot be typed"
            )
        intent = subjects.of_secret_answer(self._call, name)
        self._require(intent._replace(parts=[]) if is_answer else intent)
        pane.type(self._secrets[name].encode() + b"\r", actor)

    def _require(self, intent: Intent) -> None:
        """Return only if this may be done now."""
        services, principal = self._call.services, self._call.principal
        if self._used and self._used.subject == intent.subject:
            return  # A shell that ignores its first run is given it again.
        request = self._requests.get(intent.subject)
        if self._awaited is not request:
            self._withdraw()
        if request and request.is_refused:
            raise self._refusal(request)
        if any(needs_of(services, principal, intent, is_allowed=bool(request and request.answer))):
            self._awaited = request or self._requests.add(principal, intent)
            raise _NotYet(partial(self._wait_for, self._awaited, intent))
        if any(name not in self._secrets for name in intent.subject.secrets):
            raise _NotYet(services.secrets.load)  # It was stored while the run waited for its turn.
        if intent.subject.secrets:
            self._call.pane.flow.mask.add_known(intent.subject.secrets)
        if request:
            self._used = request
            self._requests.remove(request)

    async def _wait_for(self, request: PendingRequest, intent: Intent) -> None:
        services, principal, requests = self._call.services, self._call.principal, self._requests
        try:
            with requests.awaited(request), services.access_changes.followed() as changes:
                async with asyncio.timeout_at(self._deadline):
                    async for _ in changes:
                        if request.is_refused:
                            raise self._refusal(request)
                        needs = needs_of(
                            services, principal, intent, is_allowed=bool(request.answer)
                        )
                        if not any(needs) or requests.get(request.subject) is not request:
                            break
        except TimeoutError:
            raise _unanswered(request, needs) from None
        if request.subject.pane_id and request.subject.pane_id not in self._call.workspace.panes:
            raise NotFound("the pane was closed while the request waited")

    def _refusal(self, request: PendingRequest) -> Forbidden:
        """A refusal is told once, to all who wait. Whoever asks after that makes a new request."""
        self._requests.remove(request)
        reason = f": {request.answer.reason}" if request.answer and request.answer.reason else ""
        return Forbidden(f"the person refused this{reason}", reason="refused")

    def _withdraw(self) -> None:
        """The pane has moved on, so the request that this call waited for is about nothing."""
        if self._awaited and not self._requests.waiting[self._awaited.id]:
            self._requests.remove(self._awaited)
        self._awaited = None


def _check(call: Call, request: Request) -> None:
    if isinstance(request, Command) and (both := set(request.secrets) & set(request.env or ())):
        raise InvalidRequest(f"{min(both)} is in both `env` and `secrets`")
    block = (call.block or call.pane.running) if isinstance(request, Write) else None
    if block and block.actor.token_id != call.principal.id:
        raise Forbidden("a token that needs consent may give input only to its own command")


def _unanswered(request: PendingRequest, needs: Needs) -> Busy:
    wanted = [
        *(["allow this"] if needs.consent else []),
        *(f"enter the secret {name}" for name in needs.missing),
        *(f"grant the secret {name}" for name in needs.ungranted if name not in needs.missing),
    ]
    return Busy(
        f"the person has yet to {' and '.join(wanted)} ({request.id}), so nothing was done. "
        "Repeat the same call to go on waiting",
        reason="unanswered",
    )
