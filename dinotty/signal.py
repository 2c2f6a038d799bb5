"""A wake-up call for any number of waiters, which costs next to nothing when none waits."""

import asyncio


class Signal:
    """Waiters look at their own condition again after each `fire`."""

    def __init__(self) -> None:
        # How often it has fired: tells a waiter whether it missed one while it was busy.
        self.count = 0
        self._waiters: list[asyncio.Future[None]] = []

    def fire(self) -> None:
        self.count += 1
        for waiter in self._waiters:
            _wake(waiter)

    async def wait(self, seconds: float | None = None) -> None:
        """Return at the next `fire`, or when `seconds` have passed."""
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        timer = None if seconds is None else loop.call_later(seconds, _wake, waiter)
        self._waiters.append(waiter)
        try:
            await waiter
        finally:
            self._waiters.remove(waiter)
            if timer:
                timer.cancel()


def _wake(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)
