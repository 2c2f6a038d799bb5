"""Tells those who care that something may have changed."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager


class Changes:
    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def announce(self) -> None:
        for listener in self._listeners:
            listener()

    @contextmanager
    def heard_by(self, listener: Callable[[], object]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @contextmanager
    def followed(self) -> Iterator[AsyncIterator[None]]:
        """Gives a turn at once, and then one for however many changes came since the last."""
        changed = asyncio.Event()

        async def turns() -> AsyncIterator[None]:
            while True:
                changed.clear()
                yield
                await changed.wait()

        with self.heard_by(changed.set):
            yield turns()
