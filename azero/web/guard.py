"""Keep other web sites from using a server that has no password."""

import contextlib
import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

_HEADERS = {
    # The page runs only its own scripts, whatever a record's text holds, and cannot be framed.
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # an upgrade must not mix old scripts with new ones
}


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def guard(app: Flask, listening_on: str) -> None:
    """Make `app` refuse requests with a foreign Host or Origin."""

    @app.before_request
    def check() -> None:
        if not _is_own_name(request.headers.get("Host", ""), listening_on):
            abort(403, "unknown Host: open the address that azero printed")
        own_origin = f"{request.scheme}://{request.host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "requests from other sites are refused")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _is_own_name(host_header: str, listening_on: str) -> bool:
    """A site can point its own name at this machine (DNS rebinding), but not a bare address.

    The port is left free, so that `ssh -L` may use another.
    """
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return False
    if is_loopback(name) or is_loopback(listening_on):
        return is_loopback(name)
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return name in (listening_on.lower(), socket.gethostname().lower())
