"""A call's entry in the audit log: its request before it acts, and then its outcome."""

from contextlib import suppress

from dinotty.access.audit import Fields
from dinotty.api.auditing import followups
from dinotty.api.auditing.details import Details
from dinotty.api.declaration import Call
from dinotty.errors import Busy, DinottyError, InvalidRequest, Unauthenticated, Unreachable
from dinotty.history.blocks import Block
from dinotty.pane.pane import Pane
from dinotty.protocol.audit import AuditOutcome
from dinotty.protocol.base import Request
from dinotty.protocol.runs import Command


def record_refusal(
    call: Call, action: str, request: Request, panes: list[Pane], error: BaseException
) -> None:
    """For a call that ended before it could begin."""
    pane = _only(panes)
    details = Details(request, pane)
    with suppress(DinottyError):
        call.services.audit.record(
            call.principal,
            action,
            **_naming(pane),
            details=details.fields(),
            outcome="refused" if isinstance(error, DinottyError) else "never_ran",
            error=_wording(error, details),
        )


class AuditedCall:
    def __init__(self, call: Call, action: str, request: Request, panes: list[Pane]) -> None:
        """Writes the entry. If that raises, the call must not go on."""
        pane = _only(panes)
        self._call = call
        self._details = Details(request, pane)
        self._pane = pane
        self._is_run = self._is_queued = isinstance(request, Command)
        # That of its run, and that of the typed command whose outcome the entry has.
        self._run: Block | None = None
        self._typed: Block | None = None
        is_new_run = isinstance(request, Command) and not request.resumed
        self._entry = call.services.audit.record(
            call.principal,
            action,
            **_naming(pane),
            details=self._details.fields(),
            queued=is_new_run or None,
        )
        call.on_hand_over, call.on_typed_command = self._on_hand_over, self._on_typed_command
        if pane:
            followups.follow_text(call.services, self._entry, pane, self._details)

    def end(self, result: object, error: BaseException | None) -> None:
        call, services, entry = self._call, self._call.services, self._entry
        if self._typed:
            return
        # Without `call.block` the call was cut short, perhaps just after the hand-over.
        run = call.block or (self._run and call.pane.history.blocks.get(self._run.id))
        if self._is_run and run:
            followups.follow_command(services, entry, call.pane, run)
        elif error is None:
            opened = getattr(result, "new_pane_id", None) or getattr(result, "pane_id", "")
            pane = call.workspace.panes.get(opened)
            followups.amend(services, entry, outcome="ok", **_naming(pane))
            is_new = pane is not None and pane is not self._pane
            if pane and is_new and not pane.state.is_shell and (program := pane.history.latest):
                followups.follow_command(services, entry, pane, program)
        else:
            wording = _wording(error, self._details)
            followups.amend(services, entry, outcome=self._outcome_of(error), error=wording)

    def _on_hand_over(self, block: Block) -> None:
        """A run is about to be given to a prompt, so its text is a command."""
        was_hidden, self._details.hides_command = self._details.hides_command, False
        details = self._details.fields() if was_hidden else None
        self._call.services.audit.amend(self._entry, block_id=block.id, details=details)
        self._is_queued, self._run = False, block

    def _on_typed_command(self, block: Block) -> None:
        """Of several lines, the entry has the outcome of the first that fails, or of the last."""
        services, earlier = self._call.services, self._typed
        if self._pane is None or (earlier and earlier.exit_code):
            return
        for follower in services.audit_followers.get(earlier.id, ()) if earlier else ():
            follower.cancel()
        self._typed = block
        followups.follow_command(services, self._entry, self._pane, block)

    def _outcome_of(self, error: BaseException) -> AuditOutcome:
        is_switched_off = isinstance(error, DinottyError) and error.reason == "switchOff"
        is_put_out = is_switched_off or isinstance(error, Unauthenticated | Unreachable)
        if is_put_out or not isinstance(error, Exception):
            return "never_ran" if self._is_queued else "unknown"
        if type(error) is DinottyError or not isinstance(error, DinottyError):
            return "failed"
        return "never_ran" if self._is_queued and isinstance(error, Busy) else "refused"


def _wording(error: BaseException, details: Details) -> str:
    if not isinstance(error, DinottyError):
        return "internal error" if isinstance(error, Exception) else "the caller went away"
    # A complaint about a request can quote it.
    may_quote_secret = isinstance(error, InvalidRequest) and details.is_withheld
    return "the request is not valid" if may_quote_secret else str(error)


def _only(panes: list[Pane]) -> Pane | None:
    return panes[0] if len(panes) == 1 else None


def _naming(pane: Pane | None) -> Fields:
    return {"pane_id": pane.id, "pane_label": pane.label} if pane else {}
