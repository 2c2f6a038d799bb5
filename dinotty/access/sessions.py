"""Browser sessions, and the one-time codes that start them. Both end when the daemon does."""

import secrets
import time
import uuid
from collections.abc import Callable

from dinotty.access.digest import digest
from dinotty.access.principal import Principal

# Long enough to copy a printed link into a browser.
CODE_LIFETIME = 600
# Of each, the oldest gives way: a script that logs in for every request must not grow memory.
MAX_KEPT = 256


class Sessions:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._code_deadlines: dict[str, float] = {}
        self._by_hash: dict[str, Principal] = {}

    def new_code(self) -> str:
        code = secrets.token_urlsafe(24)
        self._code_deadlines[digest(code)] = time.time() + CODE_LIFETIME
        if len(self._code_deadlines) > MAX_KEPT:
            del self._code_deadlines[next(iter(self._code_deadlines))]
        return code

    def redeem(self, code: str) -> bool:
        return self._code_deadlines.pop(digest(code), 0) > time.time()

    def start(self, key: str = "") -> str:
        """The cookie of a new session, which counts only together with the key."""
        cookie = secrets.token_hex(32)
        principal = Principal("session", f"session:{uuid.uuid4()}", "operator")
        self._by_hash[digest(cookie + key)] = principal
        if len(self._by_hash) > MAX_KEPT:
            self.end(next(iter(self._by_hash.values())))
        return cookie

    def end(self, principal: Principal) -> None:
        self._by_hash = {key: each for key, each in self._by_hash.items() if each is not principal}
        self._on_change()

    def identify(self, cookie: str, key: str = "") -> Principal | None:
        return self._by_hash.get(digest(cookie + key))

    def is_live(self, principal: Principal) -> bool:
        return any(each is principal for each in self._by_hash.values())
