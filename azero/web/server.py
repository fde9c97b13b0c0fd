"""Listen on a port, open the browser, and serve until Ctrl-C."""

import contextlib
import ipaddress
import logging
import os
import socket
import sys
import threading
import webbrowser

import waitress
from flask import Flask
from waitress.server import BaseWSGIServer

from azero.support.errors import InputError
from azero.web.app import MAX_RECORD_BYTES

USUAL_PORT = 8765
_THREADS = 6  # a browser opens at most six connections to one server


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
        max_request_body_size=MAX_RECORD_BYTES + 1,  # waitress refuses this size and more
        channel_request_lookahead=1,  # so that a search ends when its page no longer waits
    )


def open_browser(url: str) -> None:
    """Without a screen, `webbrowser` would start a text browser in this terminal."""
    has_screen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if has_screen or sys.platform in ("darwin", "win32"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
