"""patsynth review"""

import os
import sys

import click

from patsynth.commands.options import by_option
from patsynth.commands.upgrade import upgraded


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@by_option
def review(port: int | None, no_browser: bool, by: str | None) -> None:
    """Label and correct patents in a page on this machine."""
    from patsynth.review.server import serve

    serve(upgraded(), port, by, open_browser=not no_browser)
    # The learner may be inside native code, which aborts if the interpreter shuts down under it.
    sys.stderr.flush()
    os._exit(0)
