"""The control API's JSON-RPC messages, apart from whatever carries them."""

from __future__ import annotations

from dinotty.client import compact_json
from dinotty.errors import DinottyError, InvalidRequest, Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, TypeAlias

    Params: TypeAlias = Mapping[str, object] | None
    Message: TypeAlias = dict[str, Any]

ITEM = "subscription.item"
# JSON-RPC's own code.
_NO_SUCH_METHOD = -32601

_ERRORS = {kind.code: kind for kind in DinottyError.__subclasses__()}


def request(call_id: int | None, method: str, params: Params) -> bytes:
    """A line to send. Without an id it is a notification, which gets no answer."""
    message: Message = {"jsonrpc": "2.0", "method": method, "params": dict(params or {})}
    if call_id is not None:
        message["id"] = call_id
    try:
        return compact_json.dumps(message).encode() + b"\n"
    except UnicodeEncodeError:
        raise InvalidRequest("the request holds text that is not UTF-8") from None
    except (TypeError, ValueError) as error:
        raise InvalidRequest(f"the request cannot be written as JSON: {error}") from None


def parse(line: bytes | bytearray) -> Message:
    """An answer or a notification. Raises the error of a request too broken to have an id."""
    message = compact_json.loads(line.decode(errors="replace"))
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
        data = error.get("data", {})
        kind = _ERRORS.get(data.get("code"), DinottyError)
        if error.get("code") == _NO_SUCH_METHOD:
            raise kind(error["message"], reason="noSuchMethod")
        raise kind(error["message"], reason=data.get("reason"))


def result_of(answer: Message) -> Any:
    check(answer)
    return answer["result"]
