"""patsynth review"""

import os
import sys

import click

from patsynth.commands.upgrade import upgraded


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def review(port: int | None, no_browser: bool) -> None:
    """Label and correct patents in a page on this machine."""
    from patsynth.review.serving import serve

    upgraded()
    serve(port, open_browser=not no_browser)
    # The learner may be inside native code, which aborts if the interpreter shuts down under it.
    sys.stderr.flush()
    os._exit(0)
