"""Lines of a text file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_readers.limits import LONG_RECORD, MAX_RECORD_CHARACTERS

SAMPLE_BYTES = 64_000_000
CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
# What patent databases and spreadsheets write. Offered every code page, chardet takes a few
# accents in English text for Baltic or Maltese.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "iso8859-1", "cp1251", "gb18030", "big5", "cp932", "cp949"),
)


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
    # Loading chardet takes longer than reading most files, so plain UTF-8 does without it.
    with suppress(UnicodeDecodeError):
        if len(sample.translate(None, CONTROLS)) == len(sample):
            return "utf-8-sig" if sample.decode().startswith("\ufeff") else "utf-8"
    import chardet

    found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            f"{path} is not text, whatever its name says. Give it its true ending, such as "
            ".xlsx, or save it as CSV UTF-8."
        )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"].lower()


def lines_of(path: Path, encoding: str) -> Iterator[str]:
    number = 0
    with path.open(encoding=encoding) as file:
        try:
            while line := file.readline(MAX_RECORD_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_RECORD_CHARACTERS:
                    raise InputError(f"{path}, line {number}: {LONG_RECORD}.")
                yield line
        except UnicodeError as error:
            raise InputError(
                f"{path}, after line {number}: the text stops being {encoding}. "
                "Save the whole file as UTF-8."
            ) from error
