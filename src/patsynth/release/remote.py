"""The DVC remote that holds a repository's releases."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from patsynth.project.tools import dvc


class Remote(NamedTuple):
    name: str
    url: str


def find_remote(folder: Path, origin: str, name: str | None) -> Remote | None:
    """The remote `name`, or else the default one. `folder` is `origin`, or a clone of it.

    A relative path is looked for in the clone, since git may carry the remote's files, and then
    beside the origin.
    """
    lines = dvc(folder, "config", "--list").splitlines()
    settings = {key: value for key, _, value in (line.partition("=") for line in lines)}
    name = name or settings.get("core.remote", "")
    if not (url := settings.get(f"remote.{name}.url")):
        return None
    if "://" in url or Path(url).is_dir():
        return Remote(name, url)
    local = url2pathname(urlsplit(origin).path) if origin.startswith("file://") else origin
    beside = Path(local, os.path.relpath(url, folder)).resolve()
    return Remote(name, str(beside) if beside.is_dir() else url)
