"""What each error becomes: an HTTP status, a JSON-RPC code and a code on `/ws/events`."""

import logging
from typing import NamedTuple

from dinotty import errors
from dinotty.errors import DinottyError

_log = logging.getLogger(__name__)


class Codes(NamedTuple):
    http: int
    rpc: int
    events: str


CODES = {
    errors.InvalidRequest.code: Codes(400, -32602, "INVALID_REQUEST"),
    errors.Ambiguous.code: Codes(400, -32005, "AMBIGUOUS"),
    errors.Unauthenticated.code: Codes(401, -32001, "UNAUTHENTICATED"),
    errors.Forbidden.code: Codes(403, -32003, "FORBIDDEN"),
    errors.NotFound.code: Codes(404, -32004, "NOT_FOUND"),
    errors.Busy.code: Codes(409, -32006, "BUSY"),
    errors.UnusableFile.code: Codes(409, -32009, "UNUSABLE_FILE"),
    errors.TooLarge.code: Codes(413, -32007, "TOO_LARGE"),
    errors.LimitReached.code: Codes(429, -32008, "RATE_LIMITED"),
    errors.DinottyError.code: Codes(500, -32000, "FAILED"),
    errors.Unreachable.code: Codes(503, -32010, "UNAVAILABLE"),
}


def tellable(error: Exception) -> DinottyError:
    """The error as the caller is told it. Any other kind is a bug, and is logged as one."""
    if isinstance(error, DinottyError):
        return error
    _log.error("A call failed unexpectedly", exc_info=error)
    return DinottyError(f"internal error ({type(error).__name__}): the daemon's log has more")
