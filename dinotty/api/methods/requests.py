"""The person's methods for requests."""

from collections.abc import AsyncIterator

from dinotty.access import allow_list
from dinotty.access.principal import Principal
from dinotty.access.requests import PendingRequest
from dinotty.access.tokens import MIN_SUFFIX
from dinotty.api.consent.needs import Needs, unanswered
from dinotty.api.consent.wording import entries_for, request_info
from dinotty.api.declaration import Call, Route, method
from dinotty.api.methods.secrets import store_secret
from dinotty.api.watching import on_access_changes
from dinotty.errors import Ambiguous, InvalidRequest, NotFound
from dinotty.protocol.base import Done, Request
from dinotty.protocol.requests import AnswerRequest, Requests


def _listing(call: Call) -> Requests:
    return Requests([request_info(call.services, *each) for each in unanswered(call.services)])


@method("request.list", None, Route("GET", "/api/requests"), example={})
async def list_requests(call: Call, request: Request) -> Requests:
    """List what waits for the person's consent, or for a secret."""
    return _listing(call)


@method("request.watch", None, example={})
async def watch_requests(call: Call, request: Request) -> AsyncIterator[Requests]:
    """Follow the requests: the list now, and again after each change."""
    return on_access_changes(call, _listing)


@method(
    "request.answer",
    None,
    Route("POST", "/api/requests/{request_id}"),
    example={"request": "9f2c", "allow": False, "reason": "Use the staging database."},
)
async def answer_request(call: Call, request: AnswerRequest) -> Done:
    """Allow or refuse a request. If its caller is not waiting, the answer is kept for an hour."""
    services = call.services
    pending, caller, needs = _find(call, request.request_id)
    entries = entries_for(pending, caller, needs) if request.entries is None else request.entries
    _check(request, caller, needs, entries)
    subject = pending.subject
    details = {"request_id": pending.id, "token": subject.token_name, "allow": request.allow}
    details |= {"reason": request.reason} if request.reason else {}
    # Typed text may be a password. The token's own entry has it, if it is known not to be one.
    details |= {"command": subject.command} if subject.kind != "input" else {}
    details |= {"secrets": list(subject.secrets)} if subject.secrets else {}
    details |= {"always": entries} if request.always else {}
    services.audit.record(
        call.principal, "request.answer", pane_id=subject.pane_id, details=details, outcome="ok"
    )
    for name, value in request.values.items():
        await store_secret(call, name, value)
    if request.always:
        await services.tokens.update(
            services.tokens.find(caller.id),
            allow=list(dict.fromkeys([*caller.allow, *entries])),
            secrets=list(dict.fromkeys([*caller.secrets, *needs.ungranted])),
        )
    services.requests.answer(pending, allow=request.allow, reason=request.reason)
    return Done()


def _find(call: Call, target: str) -> tuple[PendingRequest, Principal, Needs]:
    waiting = unanswered(call.services) if len(target) >= MIN_SUFFIX else []
    found = [each for each in waiting if each[0].id.endswith(target)]
    if len(found) > 1:
        raise Ambiguous("\n".join(["several requests match:", *(each[0].id for each in found)]))
    if not found:
        raise NotFound("request not found", "it may have been answered or withdrawn")
    return found[0]


def _check(answer: AnswerRequest, caller: Principal, needs: Needs, entries: list[str]) -> None:
    if not answer.allow and (answer.always or answer.values):
        raise InvalidRequest("a refusal takes neither `always` nor `values`")
    if unasked := answer.values.keys() - needs.missing:
        raise InvalidRequest(f"the request does not lack a value for {min(unasked)}")
    if answer.allow and (missing := needs.missing - answer.values.keys()):
        name = min(missing)
        raise InvalidRequest(f"the secret {name} has no value yet: dinotty secret set {name}")
    if answer.always:
        if caller.kind != "agent":
            raise InvalidRequest("only an agent token can be allowed something from now on")
        if needs.consent and not (entries or needs.ungranted):
            raise InvalidRequest("no allow list can cover this request, so allow it once instead")
        for entry in entries:
            allow_list.check_entry(entry)
