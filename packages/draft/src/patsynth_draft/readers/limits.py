"""What all readers share: the limits, and bytes as text."""

from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_readers.formats.text import encoding_of

MAX_FILE_BYTES = 100_000_000
MAX_CHARACTERS = 5_000_000


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}: check its name.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB: save it without its images."
        )


def check_length(path: Path, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"{path} is over the limit of {MAX_CHARACTERS:,} characters: keep only what concerns "
            "the invention."
        )


def text_of(path: Path) -> str:
    check_file(path)
    try:
        text = path.read_text(encoding_of(path)) if path.stat().st_size else ""
    except (InputError, UnicodeError) as error:
        raise InputError(
            f"{path} is not text, whatever its name says. Give it its true ending, such as .pdf "
            "or .docx, or save it as UTF-8."
        ) from error
    check_length(path, len(text))
    return text.lstrip("\ufeff")
