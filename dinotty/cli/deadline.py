"""The time that --timeout leaves, which may be more than the daemon waits in one call."""

import time

LONGEST_CALL_MS = 3_600_000


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float | None:
        """In seconds, or None for no limit."""
        return None if self._end is None else max(self._end - time.monotonic(), 0)

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    @property
    def fits_one_call(self) -> bool:
        return self.next_call < LONGEST_CALL_MS

    @property
    def next_call(self) -> int:
        """The `timeout` of a request."""
        if (remaining := self.remaining) is None:
            return LONGEST_CALL_MS
        return min(int(remaining * 1000) + 1, LONGEST_CALL_MS)
