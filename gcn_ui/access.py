"""What every request passes first: the check of its Host header, and the cookies that say who it is."""

import ipaddress
from fnmatch import fnmatch
from urllib.parse import quote, urlencode, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gcn_core.storage import identity
from gcn_core.text.translation import _

#: In an address: the owner's key, and the mark that takes the place of a wrong one.
KEY, WRONG_KEY = "key", "wrong_key"
#: The longest that browsers keep a cookie. Each visit starts the time again.
_COOKIE_SECONDS = 400 * 24 * 3600


class AccessMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        is_get = scope.get("method") == "GET"
        app = self._app
        if not _is_expected_host(request):
            app = WebSocketClose() if scope["type"] == "websocket" else _refusal()
        elif is_get and KEY in request.query_params:
            app = _trade_key(request)
        elif is_get:
            send = _with_cookies(request, send)
        return await app(scope, receive, send)


def is_loopback(host: str | None) -> bool:
    if host is None:
        return False
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _is_expected_host(request: HTTPConnection) -> bool:
    """A web page can make its own name resolve to 127.0.0.1. Its requests then carry that name.

    They also carry our own port, which tells them from those that a proxy passes on under a base path.
    """
    header = request.headers.get("host")
    if header is None or not is_loopback(st.get_option("server.address")):
        return True
    try:
        named = urlsplit(f"//{header}")
        host, port = named.hostname or "", named.port or 80
    except ValueError:
        return False
    if is_loopback(host) or any(fnmatch(host, each) for each in st.get_option("server.allowedHosts")):
        return True
    own_port = request.scope["server"][1]
    return bool(st.get_option("server.baseUrlPath").strip("/")) and port != own_port


def _refusal() -> Response:
    text = _(
        "This app answers only to 127.0.0.1 and localhost. To serve another name through a proxy, start it "
        "with --server.allowedHosts NAME."
    )
    return PlainTextResponse(text, status_code=403)


def _trade_key(request: HTTPConnection) -> Response:
    """Sends the browser to the same address without the key, as the owner if the key is right."""
    query = [(name, value) for name, value in request.query_params.multi_items() if name != KEY]
    is_right = identity.is_owner_key(request.query_params[KEY])
    if not is_right:
        query.append((WRONG_KEY, "1"))
    path = "/" + quote(request.scope["path"].lstrip("/"))  # two slashes would name another host
    address = f"{path}?{urlencode(query)}" if query else path
    response = RedirectResponse(address, status_code=303, headers={"cache-control": "no-store"})
    if is_right:
        response.headers.append("set-cookie", _cookie(request, *identity.owner_cookie()))
    return response


def _with_cookies(request: HTTPConnection, send: Send) -> Send:
    """Each page gives the browser a guest's cookie if it has none, and renews those that it has."""

    async def send_with_cookies(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_page = headers.get("content-type", "").startswith("text/html")
            is_cached_page = message["status"] == 304 and "text/html" in request.headers.get("accept", "")
            if is_page or is_cached_page:
                secret = identity.guest_secret(request.cookies) or identity.new_secret()
                headers.append("set-cookie", _cookie(request, identity.GUEST_COOKIE, secret))
                if identity.is_owner(request.cookies):
                    headers.append("set-cookie", _cookie(request, *identity.owner_cookie()))
        await send(message)

    return send_with_cookies


def _cookie(request: HTTPConnection, name: str, value: str) -> str:
    """With SameSite=Strict, a link from another site would arrive without it, and make a new guest."""
    cookie = f"{name}={value}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
    return f"{cookie}; Secure" if request.scope["scheme"] == "https" else cookie
