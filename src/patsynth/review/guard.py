"""Keeping other users of this machine, other host names and other sites out of the page."""

import secrets
from typing import Any

from flask import Response, redirect, request

COOKIE = "patsynth"
HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NO_SECRET = "Open the address that `patsynth review` printed. It is new at every start."


class Guard:
    """The secret in the printed address becomes a cookie.

    Browsers send a host's cookies to all its ports, where other users may listen. So the page and
    its cookie lie under a random `path`, which only the secret reveals.
    """

    def __init__(self, port: int) -> None:
        self._secret, self._cookie = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.path = f"/{secrets.token_hex(8)}"
        self.url = f"http://{HOSTS[0]}:{port}/?token={self._secret}"
        self._hosts = {host if port == 80 else f"{host}:{port}" for host in HOSTS}

    def check(self) -> Any:
        """The answer to a request that goes no further, or None."""
        host = request.headers.get("Host", "").lower()
        if host not in self._hosts:
            return _refusal("This page answers only as 127.0.0.1 or localhost.")
        is_reading = request.method in ("GET", "HEAD")
        if (
            request.headers.get("Origin", f"http://{host}" if is_reading else "")
            != f"http://{host}"
        ):
            return _refusal("Requests from other sites are refused.")
        is_visit = is_reading and request.path in ("/", f"{self.path}/")
        if not is_visit and request.headers.get("Sec-Fetch-Site", "none") not in (
            "same-origin",
            "none",
        ):
            return _refusal("Requests from other sites are refused.")
        if request.path == "/" and _is(request.args.get("token"), self._secret):
            response = redirect(f"{self.path}/", 303)
            response.set_cookie(COOKIE, self._cookie, path=self.path, httponly=True, samesite="Lax")
            return response
        if not any(_is(each, self._cookie) for each in request.cookies.getlist(COOKIE)):
            return _refusal(NO_SECRET)
        return None


def with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _is(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


def _refusal(reason: str) -> Response:
    return Response(f"{reason}\n", 403, mimetype="text/plain")
