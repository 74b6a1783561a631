"""The middleware that every request passes: it checks the Host header, and sets the identity cookies."""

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

#: This URL parameter carries the owner's key.
KEY_PARAMETER = "key"
#: This URL parameter takes the place of a key that was wrong.
WRONG_KEY_PARAMETER = "wrong_key"
#: Browsers keep a cookie for at most 400 days. Each visit starts that time again.
_COOKIE_SECONDS = 400 * 24 * 3600
_DEFAULT_HTTP_PORT = 80


class AccessMiddleware:
    """Refuse unexpected hosts, exchange the owner's key for a cookie, and give each guest a cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request here, or pass it on to the app."""
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        is_get = scope.get("method") == "GET"
        handler = self._app
        if not _is_expected_host(request):
            handler = _host_refusal(scope)
        elif is_get and KEY_PARAMETER in request.query_params:
            handler = _exchange_key_for_cookie(request)
        elif is_get:
            send = _with_cookies(request, send)
        return await handler(scope, receive, send)


def is_loopback(host: str | None) -> bool:
    """Return whether a host name or IP address can be reached only from this machine."""
    if host is None:
        return False
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _is_expected_host(request: HTTPConnection) -> bool:
    """Guard a server on loopback against DNS rebinding.

    A web page can make its own name resolve to 127.0.0.1, but its requests then carry that name. They also
    carry this server's port, which tells them from requests that a proxy passes on under a base path.
    """
    header = request.headers.get("host")
    if header is None or not is_loopback(st.get_option("server.address")):
        return True
    try:
        address = urlsplit(f"//{header}")
        host = address.hostname or ""
        port = address.port or _DEFAULT_HTTP_PORT
    except ValueError:
        return False
    if is_loopback(host):
        return True
    if any(fnmatch(host, pattern) for pattern in st.get_option("server.allowedHosts")):
        return True
    own_port = request.scope["server"][1]
    has_base_path = bool(st.get_option("server.baseUrlPath").strip("/"))
    return has_base_path and port != own_port


def _host_refusal(scope: Scope) -> ASGIApp:
    if scope["type"] == "websocket":
        return WebSocketClose()
    text = _(
        "This app answers only to 127.0.0.1 and localhost. To serve another name through a proxy, start it "
        "with --server.allowedHosts NAME."
    )
    return PlainTextResponse(text, status_code=403)


def _exchange_key_for_cookie(request: HTTPConnection) -> Response:
    """Redirect to the same address without the key, and set the owner's cookie if the key is right."""
    query = [(name, value) for name, value in request.query_params.multi_items() if name != KEY_PARAMETER]
    is_right = identity.is_owner_key(request.query_params[KEY_PARAMETER])
    if not is_right:
        query.append((WRONG_KEY_PARAMETER, "1"))
    # An address that starts with two slashes would name another host.
    address = "/" + quote(request.scope["path"].lstrip("/"))
    if query:
        address += f"?{urlencode(query)}"
    response = RedirectResponse(address, status_code=303, headers={"cache-control": "no-store"})
    if is_right:
        response.headers.append("set-cookie", _cookie_header(request, *identity.owner_cookie()))
    return response


def _with_cookies(request: HTTPConnection, send: Send) -> Send:
    """Wrap ``send`` so that each page renews the browser's cookies, or gives it a new guest cookie."""

    async def send_with_cookies(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_page = headers.get("content-type", "").startswith("text/html")
            is_cached_page = message["status"] == 304 and "text/html" in request.headers.get("accept", "")
            if is_page or is_cached_page:
                _add_cookies(request, headers)
        await send(message)

    return send_with_cookies


def _add_cookies(request: HTTPConnection, headers: MutableHeaders) -> None:
    secret = identity.guest_secret(request.cookies) or identity.new_secret()
    headers.append("set-cookie", _cookie_header(request, identity.GUEST_COOKIE, secret))
    if identity.is_owner(request.cookies):
        headers.append("set-cookie", _cookie_header(request, *identity.owner_cookie()))


def _cookie_header(request: HTTPConnection, name: str, value: str) -> str:
    # With SameSite=Strict, a link from another site would arrive without the cookie, and create a new guest.
    header = f"{name}={value}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
    if request.scope["scheme"] == "https":
        header += "; Secure"
    return header
