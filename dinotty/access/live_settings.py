"""The settings of a running daemon, and among them the switch."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dinotty import settings
from dinotty.edited_file import FollowedFile
from dinotty.errors import UnusableFile
from dinotty.settings import Settings


class LiveSettings:
    """An edit by hand counts from the next use on. While the file is broken, nothing changes."""

    def __init__(self, path: Path, on_change: Callable[[], None]) -> None:
        self._file = FollowedFile(path, settings.load, on_change)
        self._writing = asyncio.Lock()

    @property
    def current(self) -> Settings:
        self._file.refresh()
        return self._file.value

    @property
    def fault(self) -> str | None:
        """What is wrong with the file, if anything."""
        self._file.refresh()
        return self._file.fault

    def checked(self) -> Settings:
        if fault := self.fault:
            raise UnusableFile(fault)
        return self._file.value

    async def update(self, changes: Mapping[str, Any]) -> None:
        # A thread cannot be cancelled, so what follows it must not be either.
        await asyncio.shield(self._update(changes))

    async def _update(self, changes: Mapping[str, Any]) -> None:
        async with self._writing:
            await asyncio.to_thread(settings.update, self._file.path, changes)
            self._file.reload()
