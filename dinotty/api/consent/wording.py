"""Words a request for the person, so that every interface shows the same, and hides nothing."""

import re
from functools import lru_cache

from dinotty.access import allow_list
from dinotty.access.principal import Principal
from dinotty.access.requests import PendingRequest
from dinotty.api.consent.needs import Needs
from dinotty.api.services import Services
from dinotty.api.shapes import timestamp
from dinotty.protocol.requests import Detail, RequestInfo

# Letters and marks that Python takes for printable, though they are drawn as nothing.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0100-\U000e01ef]"
)
_UNUSUAL = re.compile(r"[^\n\t -~]")
# So much white space could push the rest of a command out of sight.
_PADDING = re.compile(r"[ \t]{80,}|\n(?:[ \t]{0,79}\n){3,}")
_ACTIONS = {"run": "Run in", "input": "Type into", "pane": "Open a pane"}


# Every listing words each request again, and a command may have a million characters.
@lru_cache(maxsize=256)
def visible(text: str) -> str:
    """The text with control, format and blank characters spelt out, and long gaps counted."""
    return _PADDING.sub(_counted, _UNUSUAL.sub(_spelt_out, text))


def entries_for(request: PendingRequest, caller: Principal, needs: Needs) -> list[str]:
    parts = allow_list.uncovered(request.intent.parts or [], caller.allow) if needs.consent else []
    return list(dict.fromkeys(map(allow_list.suggested_entry, parts)))


def request_info(
    services: Services, request: PendingRequest, caller: Principal, needs: Needs
) -> RequestInfo:
    subject = request.subject
    return RequestInfo(
        id=request.id,
        kind=subject.kind,
        command=subject.command,
        shown=visible(subject.command),
        details=_details(services, request, needs),
        token_id=subject.token_id,
        token_name=subject.token_name,
        pane_id=subject.pane_id,
        cwd=subject.cwd,
        host=subject.host,
        env=list(subject.env),
        secrets=list(subject.secrets),
        missing=needs.missing,
        ungranted=needs.ungranted,
        entries=entries_for(request, caller, needs),
        waiting=bool(services.requests.waiting[request.id]),
        created_at=timestamp(request.created_at),
    )


def _details(services: Services, request: PendingRequest, needs: Needs) -> list[Detail]:
    subject = request.subject
    pane = services.workspace.panes.get(subject.pane_id or "")

    def secret(name: str) -> str:
        notes = ["no value yet"] * (name in needs.missing) + ["not granted"] * (
            name in needs.ungranted
        )
        return f"{name} ({', '.join(notes)})" if notes else name

    texts = {
        "Asked by": subject.token_name,
        _ACTIONS[subject.kind]: subject.program or "with this program",
        "Pane": pane and f"{pane.label or ''} {pane.id}".lstrip(),
        "Folder": subject.cwd or "not known",
        "Host": subject.host,
        "Profile": subject.profile,
        "Line so far": subject.line,
        "Variables": ", ".join(subject.env),
        "Secrets": ", ".join(map(secret, subject.secrets)),
        "Input": subject.stdin,
    }
    # Only input has lines. In a folder's name, a line break could imitate the next detail.
    return [
        Detail(label, visible(text if label == "Input" else text.replace("\n", "<U+000A>")))
        for label, text in texts.items()
        if text
    ]


def _spelt_out(found: re.Match[str]) -> str:
    character = found[0]
    is_seen = character.isprintable() and not _BLANK.match(character)
    return character if is_seen else f"<U+{ord(character):04X}>"


def _counted(found: re.Match[str]) -> str:
    gap = found[0]
    lines = gap.count("\n") - 1
    return f"\n<{lines} empty lines>\n" if gap[0] == "\n" else f" <{len(gap)} spaces> "
