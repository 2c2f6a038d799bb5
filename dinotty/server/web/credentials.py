"""Who sent an HTTP request, and whether another site's page could have made them send it."""

import asyncio
import secrets
from enum import Flag, auto
from weakref import WeakSet

from aiohttp import web
from msgspec import UNSET, UnsetType

from dinotty.access.digest import is_same
from dinotty.access.principal import GLOBAL, Principal
from dinotty.access.tokens import SECRET_PREFIX
from dinotty.api.services import Services
from dinotty.errors import Forbidden, Unauthenticated, Unreachable
from dinotty.protocol.base import Done, Request
from dinotty.server import wire
from dinotty.server.web.bodies import read_body, reply
from dinotty_platform import loopback_peer

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
# Every route that takes the cookie is below this, and other servers get it for no other path.
_COOKIE_PATH = "/api"


class Carrier(Flag):
    """Where a request may have its credential."""

    HEADER = auto()
    COOKIE = auto()
    QUERY = auto()
    # The header may also have a token that has ended: the route audits the call as it refuses it.
    ENDED = auto()


class Login(Request, kw_only=True):
    """The global token, unless it is in the Authorization header, or a viewer link's code."""

    token: str | None = None
    code: str | None = None
    takes_key: bool = False


class LoggedIn(Done):
    """`key` is what the viewer must add to its requests, if it takes one and one is needed."""

    key: str | UnsetType = UNSET


class Credentials:
    def __init__(self, services: Services) -> None:
        self._services = services
        port = services.addresses.port
        self._hosts = {f"{name}:{port}" for name in _LOOPBACK_NAMES}
        if port == 80:
            self._hosts.update(_LOOPBACK_NAMES)
        self._origins = {f"http://{host}" for host in self._hosts}
        # Browsers share a host's cookies among its ports, where other daemons may be.
        self.cookie_name = f"dinotty_session_{port}"
        self._own_connections: WeakSet[object] = WeakSet()

    def check_site(self, request: web.Request) -> None:
        """A foreign Host is DNS rebinding, and a foreign Origin is another site's script."""
        if request.headers.get("Host", "").lower() not in self._hosts:
            raise Forbidden("the Host header must be localhost, 127.0.0.1 or [::1], with the port")
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in self._origins:
            raise Forbidden("requests from another Origin are refused")

    async def identify(self, request: web.Request, carriers: Carrier) -> Principal:
        if (token := _bearer(request)) is not None:
            return self._holder(token, or_ended=Carrier.ENDED in carriers)
        if Carrier.QUERY in carriers and "token" in request.query:
            return self._holder(request.query["token"])
        if Carrier.COOKIE in carriers and self.cookie_name in request.cookies:
            return await self._session(request)
        raise Unauthenticated("a token is needed: send `Authorization: Bearer <token>`")

    async def log_in(self, request: web.Request) -> web.Response:
        """Trade the global token, or a one-time code, for the session cookie."""
        login = wire.convert(await read_body(request, wire.MAX_LOGIN), Login)
        if login.code is not None:
            await self._redeem(login.code, request)
        elif self._holder(login.token or _bearer(request) or "") is not GLOBAL:
            raise Forbidden("only the global token starts a session")
        # Browsers send the cookie to other users' ports too, but keep a page's storage by port.
        key = secrets.token_hex(32) if login.takes_key and not loopback_peer.CAN_TELL else ""
        response = reply(LoggedIn(key=key or UNSET))
        cookie = self._services.sessions.start(key, request.cookies.get(self.cookie_name, ""))
        response.set_cookie(
            self.cookie_name, cookie, path=_COOKIE_PATH, httponly=True, samesite="Strict"
        )
        return response

    async def log_out(self, request: web.Request, principal: Principal) -> web.Response:
        """End the session whose cookie this is."""
        if not principal.is_operator:
            raise Forbidden("only the operator has a session to end")
        self._services.sessions.end(principal)
        response = reply(Done())
        response.del_cookie(self.cookie_name, path=_COOKIE_PATH)
        return response

    async def _redeem(self, code: str, request: web.Request) -> None:
        if not self._services.sessions.redeem(code):
            raise Unauthenticated("the code is wrong, used or expired")
        # On Linux, every user can read a link in the arguments of the browser that opens it.
        await self._require_own_user(request, "a link")

    async def _require_own_user(self, request: web.Request, credential: str) -> None:
        if request.protocol not in self._own_connections:
            peer, port = request.get_extra_info("peername"), self._services.addresses.port
            if peer is None or await asyncio.to_thread(loopback_peer.is_stranger, peer[1], port):
                raise Forbidden(f"{credential} works only for the user who runs the daemon")
            self._own_connections.add(request.protocol)

    def _holder(self, token: str, *, or_ended: bool = False) -> Principal:
        global_secret = self._services.vault.global_secret
        if global_secret is not None and is_same(token, global_secret):
            return GLOBAL
        if principal := self._services.tokens.identify(token):
            return principal
        if or_ended and (principal := self._services.tokens.identify_ended(token)):
            return principal
        if global_secret is None and not token.startswith(SECRET_PREFIX):
            raise Unreachable(
                "the OS keyring has not given the global token yet: "
                "unlock it, and `dinotty token show` asks it again"
            )
        raise Unauthenticated("the token is wrong, revoked or expired")

    async def _session(self, request: web.Request) -> Principal:
        cookie, key = request.cookies[self.cookie_name], request.query.get("key", "")
        principal = self._services.sessions.identify(cookie, key)
        if principal is None:
            raise Unauthenticated("the session has ended")
        only_reads = request.method == "GET" and "Upgrade" not in request.headers
        if not only_reads and "Origin" not in request.headers:
            raise Forbidden("with the session cookie, this needs an Origin header")
        # Another user's server on this computer is sent the cookie too, and could pass it on.
        await self._require_own_user(request, "the session cookie")
        return principal


def _bearer(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
