"""Notices when given files are made, saved, replaced or deleted, without polling."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

# Seconds for an editor or `rm -r` to finish before the result is looked at.
_SETTLING = 0.1
# Where Windows has its named pipes, which are in no folder and cannot be deleted.
_PIPES = r"\\.\pipe"
_EVENT_TYPES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    # Only Linux tells of a closing, which spares an event for each write to a neighbouring log.
    events.FileClosedEvent if sys.platform == "linux" else events.FileModifiedEvent,
]

_log = logging.getLogger(__name__)


async def watch_forever(paths: list[Path], on_change: Callable[[], Awaitable[None]]) -> None:
    """Call back at the start, and after each change. Neither paths nor parents need exist."""
    paths = [path for path in paths if path.drive.lower() != _PIPES]
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    while True:
        # Anew each time, since a link may now lead elsewhere, and a folder may be another.
        with _observing(paths, lambda: loop.call_soon_threadsafe(changed.set)):
            changed.clear()
            await on_change()
            await changed.wait()
        await asyncio.sleep(_SETTLING)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, paths: set[Path], notify: Callable[[], object]) -> None:
        self._paths = set(map(os.fspath, paths))
        self._notify = notify

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.src_path in self._paths or event.dest_path in self._paths:
            with suppress(RuntimeError):  # The loop has closed.
                self._notify()


@contextmanager
def _observing(paths: list[Path], notify: Callable[[], object]) -> Iterator[None]:
    entries = {entry for path in paths for entry in _entries(path)}
    folders = {entry.parent for entry in entries}
    observer, handler = Observer(), _Handler(entries | folders, notify)
    observer.start()
    try:
        for folder in folders:
            try:
                observer.schedule(handler, os.fspath(folder), event_filter=_EVENT_TYPES)
            except OSError as error:
                _log.warning("Changes in %s cannot be watched: %s", folder, error)
        yield
    finally:
        # Stopping joins the observer's threads. On Windows, one that was just about to read misses
        # the cancellation, and ends only at its folder's next change.
        threading.Thread(target=observer.stop, name="observer", daemon=True).start()


def _entries(path: Path) -> Iterable[Path]:
    """The path and its link's target, each cut off after its first part that is missing."""
    for entry in (Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path))):
        yield next((each for each in (entry, *entry.parents) if os.path.isdir(each.parent)), entry)
