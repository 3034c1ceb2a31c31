"""A repository's default DVC remote."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from patsynth.project.tools import dvc


class Remote(NamedTuple):
    name: str
    url: str


def default_remote(folder: Path, origin: str) -> Remote | None:
    """`folder` is the repository `origin`, or a clone of it.

    A relative path is looked for in the clone, since git may carry the remote's files, and then
    beside the origin.
    """
    lines = dvc(folder, "config", "--list").splitlines()
    settings = {key: value for key, _, value in (line.partition("=") for line in lines)}
    name = settings.get("core.remote", "")
    if not (url := settings.get(f"remote.{name}.url")):
        return None
    if "://" in url or Path(url).is_dir():
        return Remote(name, url)
    local = url2pathname(urlsplit(origin).path) if origin.startswith("file://") else origin
    beside = Path(local, os.path.relpath(url, folder)).resolve()
    return Remote(name, str(beside) if beside.is_dir() else url)
