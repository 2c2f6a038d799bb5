"""The control API's JSON-RPC messages, apart from whatever carries them."""

from __future__ import annotations

from dinotty.client import quick_json
from dinotty.errors import DinottyError, InvalidRequest, Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, TypeAlias

    Params: TypeAlias = Mapping[str, object] | None
    Message: TypeAlias = dict[str, Any]

ITEM = "subscription.item"

_ERRORS = {kind.code: kind for kind in DinottyError.__subclasses__()}


def request(call_id: int | None, method: str, params: Params) -> bytes:
    """A line to send. Without an id it is a notification, which gets no answer."""
    message: Message = {"jsonrpc": "2.0", "method": method, "params": dict(params or {})}
    if call_id is not None:
        message["id"] = call_id
    try:
        return quick_json.dumps(message).encode() + b"\n"
    except UnicodeEncodeError:
        raise InvalidRequest("the request holds text that is not UTF-8") from None
    except (TypeError, ValueError) as error:
        raise InvalidRequest(f"the request cannot be written as JSON: {error}") from None


def parse(line: bytes | bytearray) -> Message:
    """An answer or a notification. Raises the error of a request too broken to have an id."""
    try:
        message = quick_json.loads(line.decode())
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Unreachable("the other end is not a Dinotty daemon")
    if message.get("id") is None:
        check(message)
    return message


def subscription_of(message: Message) -> int | None:
    """The subscription whose item or end this is."""
    number: int | None = message.get("params", {}).get("subscription")
    return number


def check(outcome: Message) -> None:
    """Raise the error in an answer, or in the `params` of a subscription's end, if it has one."""
    if error := outcome.get("error"):
        kind = _ERRORS.get(error.get("data", {}).get("code"), DinottyError)
        raise kind(error["message"])


def result_of(answer: Message) -> Any:
    check(answer)
    return answer["result"]
