"""What differs between the consoles of Windows, macOS and Linux."""

import io
import os
import shlex
import subprocess
import sys


def use_utf8() -> None:
    """Write UTF-8 to files and pipes. Windows would use a code page that lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def shell_words(*words: str | os.PathLike[str]) -> str:
    """Quote words so that they can be pasted into this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([os.fspath(word) for word in words])
