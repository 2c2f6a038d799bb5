"""Watching files for changes."""

import asyncio
import threading

from dinotty_platform.files import watch
from tests.harness.daemon import DEADLINE


async def test_an_observer_that_does_not_stop_holds_nothing_up(tmp_path, monkeypatch):
    """As in watchdog's winapi.py, whose `stop` can wait for the folder's next change."""
    released = threading.Event()

    class Stuck(watch.Observer):
        def stop(self):
            released.wait(DEADLINE)
            released.set()
            super().stop()

    monkeypatch.setattr(watch, "Observer", Stuck)
    path, seen = tmp_path / "file", asyncio.Queue()
    watching = asyncio.create_task(watch.watch_forever([path], lambda: seen.put(path.exists())))
    assert not await seen.get()
    path.write_text("new")
    assert await seen.get()
    watching.cancel()
    await asyncio.wait([watching])
    assert not released.is_set()
    released.set()
