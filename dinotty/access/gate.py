"""Lets a caller in while its credential and the switch allow, and puts it out when they do not."""

import asyncio
from collections.abc import Callable, Mapping
from types import TracebackType

from dinotty.access.principal import Principal
from dinotty.errors import Busy, DinottyError, Unauthenticated, Unreachable


class Gate:
    def __init__(
        self, check_switch: Callable[[], None], is_live: Mapping[str, Callable[[Principal], bool]]
    ) -> None:
        """`is_live` has a test for each kind of principal whose credential can end."""
        self._check_switch = check_switch
        self._is_live = is_live
        self.is_closed = False
        self._is_restarting = False
        self.holds: set[Hold] = set()

    def check(self, principal: Principal, *, switched: bool) -> None:
        if self._is_restarting:
            raise Unreachable("the daemon is restarting", reason="restarting")
        if self.is_closed:
            raise Unreachable("the daemon is stopping")
        is_live = self._is_live.get(principal.kind)
        if is_live and not is_live(principal):
            raise Unauthenticated("the credential was revoked or has expired")
        if principal.paused:
            raise Busy("the person has paused this token, and has to resume it", reason="paused")
        if switched or principal.kind == "agent":
            self._check_switch()

    def hold(self, principal: Principal, *, switched: bool) -> "Hold":
        return Hold(self, principal, switched)

    def review(self) -> None:
        """End the holds that would now be refused."""
        # From the loop, since a task that cancels itself cannot take that back.
        asyncio.get_running_loop().call_soon(self._review)

    def close(self, *, is_restarting: bool = False) -> None:
        self.is_closed, self._is_restarting = True, is_restarting
        self.review()

    def _review(self) -> None:
        for hold in self.holds:
            hold.review()


class Hold:
    """Like `asyncio.timeout`: a refusal cancels the body, and is raised in place of that."""

    def __init__(self, gate: Gate, principal: Principal, switched: bool) -> None:
        self._gate = gate
        self._principal = principal
        self._switched = switched
        self._refusal: DinottyError | None = None

    def __enter__(self) -> None:
        self._gate.check(self._principal, switched=self._switched)
        task = asyncio.current_task()
        assert task is not None
        self._task = task
        self._cancelling = task.cancelling()
        self._gate.holds.add(self)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._gate.holds.remove(self)
        if self._refusal is None:
            return
        if self._task.uncancel() <= self._cancelling and kind is asyncio.CancelledError:
            raise self._refusal from None

    def review(self) -> None:
        if self._refusal is None:
            try:
                self._gate.check(self._principal, switched=self._switched)
            except DinottyError as refusal:
                self._refusal = refusal
                self._task.cancel()
