"""Listen on a port, open the browser, and keep other sites out, since there is no password."""

import contextlib
import ipaddress
import logging
import os
import socket
import sys
import threading
import webbrowser
from urllib.parse import urlsplit

import waitress
from flask import Flask, Response, abort, request
from waitress.server import BaseWSGIServer

from azero.support.errors import InputError

USUAL_PORT = 8765
_THREADS = 6  # a browser opens at most six connections to one server
_HEADERS = {
    # The page runs only its own scripts, whatever a record's text holds, and cannot be framed.
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # an upgrade must not mix old scripts with new ones
}


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. With no `port`: the usual one, or any other if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with contextlib.suppress(InputError):
            return listen(host, USUAL_PORT)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "unknown address"
        raise InputError(
            f"cannot listen on {host!r}, port {port or 0} ({cause}): use another --host or --port"
        ) from None


def address(listener: socket.socket) -> str:
    """The URL at which a browser on this machine finds `listener`."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def create_server(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting a turn is no fault
    return waitress.create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"] + 1,  # the least that it refuses
        channel_request_lookahead=1,  # so that a search ends when its page no longer waits
    )


def open_browser(url: str) -> None:
    """Without a screen, `webbrowser` would start a text browser in this terminal."""
    has_screen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if has_screen or sys.platform in ("darwin", "win32"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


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
