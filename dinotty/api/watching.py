"""Subscriptions to a state that changes with the tokens, the secrets or the requests."""

from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from dinotty.api.declaration import Call

T = TypeVar("T")


def on_access_changes(call: Call, state_of: Callable[[Call], T]) -> AsyncIterator[T]:
    """The state now, and again each time that it has changed."""
    changes = call.cleanup.enter_context(call.services.access_changes.followed())

    async def states() -> AsyncIterator[T]:
        told = None
        async for _ in changes:
            if (state := state_of(call)) != told:
                yield (told := state)

    return states()
