"""Reads the times that bound a search of the history or the audit log."""

from datetime import datetime

from dinotty.errors import InvalidRequest
from dinotty.time_units import last_unit_ms


def first_ms(name: str, text: str | None) -> int | None:
    """Milliseconds since 1970. A time without a zone is the daemon's local time."""
    try:
        return None if text is None else round(datetime.fromisoformat(text).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise InvalidRequest(f"`{name}` must be a time such as 2027-01-02T09:30:00Z") from None


def last_ms(name: str, text: str | None) -> int | None:
    """The end of the day, hour, minute or second that is named: 17:35 includes 17:35:59."""
    start = first_ms(name, text)
    return None if start is None else start + last_unit_ms(text or "") - 1
