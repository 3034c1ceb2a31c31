"""patsynth review"""

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def review(port: int, no_browser: bool) -> None:
    """Label and correct patents in a page on this machine."""
    raise click.ClickException("The review page is not built yet.")
