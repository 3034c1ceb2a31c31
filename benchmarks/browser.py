"""A real browser for the tests and benchmarks of pages: the Chromium that is on PATH."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    """Starting takes a second or two, so a test file shares one through a fixture."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    assert program, "These tests need Chromium on PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def reviewing(project, *options):
    """Yield the process of `patsynth review`, and the address that it printed."""
    command = ["patsynth", "review", "--no-browser", *map(str, options)]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def new_page(browser, width=1280, height=800, **options):
    """A page with no cookies or storage. A script's uncaught error fails the test at the end."""
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    errors = []
    context.on("weberror", lambda event: errors.append(event.error))
    try:
        yield context.new_page()
    finally:
        context.close()
    assert not errors
