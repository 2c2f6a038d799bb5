"""Tells those who care that the switch or a credential may have changed."""

from collections.abc import Callable, Iterator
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
