"""Serving the page on loopback until the user stops it."""

import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click
from waitress import create_server

from patsynth.decisions.access import log_file_changes
from patsynth.decisions.log import login_name
from patsynth.project import Project, paths
from patsynth.review.guard import HOSTS, Guard
from patsynth.review.learner import Learner
from patsynth.review.routes import LARGEST_REQUEST, create_app
from patsynth.review.session import Session
from patsynth_core.errors import SettingsError
from patsynth_core.memo import stable_seed
from patsynth_core.progress import note
from patsynth_core.runtimes import check_runtime

USUAL_PORTS = range(20_000, 30_000)
# A request gives up the interpreter at each read and write. By default, the learner would then
# keep it for 5 ms each time.
SWITCH_SECONDS = 0.0002


def serve(project: Project, port: int | None, by: str | None, *, open_browser: bool) -> None:
    check_runtime(project.params.usual_embedder)
    with _listening(project, port) as listener, ExitStack() as stack:
        for line in log_file_changes(project):
            note(line)
        session, guard = Session(project, by or login_name()), Guard(listener.getsockname()[1])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            create_app(session, guard), sockets=[listener], max_request_body_size=LARGEST_REQUEST
        )
        sys.setswitchinterval(SWITCH_SECONDS)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=Learner(session).run, daemon=True).start()
        click.echo(guard.url)
        note("Open this address in a browser on this machine. Ctrl-C stops the page.")
        if open_browser:
            address = stack.enter_context(_forwarding_file(project, guard.url)).as_uri()
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()
    note("\nStopped. Next:\n  patsynth run")


def _listening(project: Project, port: int | None) -> socket.socket:
    """A project gets the same port each time, where the browser keeps a decision that is unsent."""
    if port is None:
        with suppress(OSError):
            usual = USUAL_PORTS[stable_seed(str(project.folder.absolute())) % len(USUAL_PORTS)]
            return socket.create_server((HOSTS[0], usual))
    try:
        return socket.create_server((HOSTS[0], port or 0))
    except OSError as error:
        raise SettingsError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Name another, or leave "
            "out --port."
        ) from None


@contextmanager
def _forwarding_file(project: Project, url: str) -> Iterator[Path]:
    """A private file that leads to the page, since other users can read a browser's arguments.

    It lies in the project, because a sandboxed browser has a temporary folder of its own.
    """
    handle, name = tempfile.mkstemp(".html", "open-", project / paths.DECISIONS)
    # Windows lets no other program read it while it is open here.
    with os.fdopen(handle, "w", encoding="utf-8") as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">\n')
    try:
        yield Path(name).absolute()
    finally:
        with suppress(OSError):
            Path(name).unlink()
