"""The requests that wait for the person, and the answers that no caller has used yet.

The holder keeps both in its memory, so they outlast a restart or a crash, as the shells do.
"""

import hashlib
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from dinotty.access.principal import Principal
from dinotty.errors import LimitReached
from dinotty.protocol.requests import RequestKind
from dinotty_platform.holder.client import Holder

# Of one token. Past this, its oldest request for which no caller waits gives way.
MAX_REQUESTS = 50
# Seconds for which an answer waits for its caller to ask again.
ANSWER_LIFETIME = 3600
_ID_PREFIX = "request:"


class Subject(Struct, frozen=True, kw_only=True):
    """What the person is asked about. An answer holds only for a subject that is equal to it."""

    token_id: str
    token_name: str
    kind: RequestKind
    command: str
    pane_id: str | None = None
    cwd: str | None = None
    host: str
    profile: str | None = None
    # The shell, REPL or command that takes the text, and what tells it from a later one like it.
    program: str = ""
    instance: str = ""
    # The text before the cursor, where keys go to a line that may not be empty.
    line: str = ""
    env: tuple[str, ...] = ()
    # The start of the command's input, with a note if there is more.
    stdin: str | None = None
    # Of what is not shown whole: the variables' values and the input.
    digest: str = ""
    secrets: tuple[str, ...] = ()


class Intent(NamedTuple):
    subject: Subject
    # The words of its simple commands. None if no allow list can cover it.
    parts: list[list[str]] | None


class Answer(Struct):
    allow: bool
    reason: str
    given_at: float


class PendingRequest(Struct, kw_only=True):
    id: str
    intent: Intent
    caller_kind: Literal["owner", "global", "session", "agent", "remote"]
    created_at: float
    answer: Answer | None = None

    @property
    def subject(self) -> Subject:
        return self.intent.subject

    @property
    def is_refused(self) -> bool:
        return self.answer is not None and not self.answer.allow

    @property
    def has_expired(self) -> bool:
        return self.answer is not None and time.time() - self.answer.given_at > ANSWER_LIFETIME


class PendingRequests:
    def __init__(self, holder: Holder, on_change: Callable[[], None]) -> None:
        self._holder = holder
        self._on_change = on_change
        self._by_subject: dict[Subject, PendingRequest] = {}
        # How many calls wait for each request, by its id.
        self.waiting: Counter[str] = Counter()

    def load(self) -> None:
        stored = []
        for name, data in self._holder.stored.items():
            if name.startswith(_ID_PREFIX):
                with suppress(ValueError):  # Its caller asks again.
                    stored.append(msgspec.msgpack.decode(data, type=PendingRequest))
        stored.sort(key=lambda request: request.created_at)
        self._by_subject = {request.subject: request for request in stored}

    def __iter__(self) -> Iterator[PendingRequest]:
        """Oldest first."""
        return iter([each for each in self._by_subject.values() if not each.has_expired])

    def get(self, subject: Subject) -> PendingRequest | None:
        request = self._by_subject.get(subject)
        if request and request.has_expired:
            self.remove(request)
            return None
        return request

    def add(self, caller: Principal, intent: Intent) -> PendingRequest:
        own = [r for r in self._by_subject.values() if r.subject.token_id == caller.id]
        if len(own) >= MAX_REQUESTS:
            oldest = next((request for request in own if not self.waiting[request.id]), None)
            if oldest is None:
                raise LimitReached(f"a token may wait for {MAX_REQUESTS} requests at once")
            self.remove(oldest)
        request = self._by_subject[intent.subject] = PendingRequest(
            id=f"{_ID_PREFIX}{uuid.uuid4()}",
            intent=intent,
            caller_kind=caller.kind,
            created_at=time.time(),
        )
        self._save(request)
        return request

    def answer(self, request: PendingRequest, *, allow: bool, reason: str) -> None:
        request.answer = Answer(allow, reason, time.time())
        # Its caller has already gone on if the answer stored a secret, or added an entry.
        if self._by_subject.get(request.subject) is request:
            self._save(request)

    def remove(self, request: PendingRequest) -> None:
        if self._by_subject.get(request.subject) is request:
            del self._by_subject[request.subject]
            self._holder.store(request.id, b"")
            self._on_change()

    @contextmanager
    def awaited(self, request: PendingRequest) -> Iterator[None]:
        self.waiting[request.id] += 1
        self._on_change()
        try:
            yield
        finally:
            self.waiting -= Counter([request.id])
            self._on_change()

    def _save(self, request: PendingRequest) -> None:
        self._holder.store(request.id, msgspec.msgpack.encode(request))
        self._on_change()


def digest_of(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
