"""Each format turns a source into sheets of raw rows. A new one is a function and a line here."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_readers.formats import (
    delimited,
    hugging_face,
    json_lines,
    parquet,
    patent_xml,
    tagged,
    xls,
    xlsx,
)
from patsynth_readers.formats.sheet import Sheet
from patsynth_readers.limits import check_size

FORMATS: dict[str, Callable[[Path], list[Sheet]]] = {
    ".csv": delimited.sheets,
    ".tsv": delimited.sheets,
    ".txt": lambda path: tagged.sheets(path) or delimited.sheets(path),
    ".ris": tagged.ris_sheets,
    ".xlsx": xlsx.sheets,
    ".xlsm": xlsx.sheets,
    ".xls": xls.sheets,
    ".jsonl": json_lines.sheets,
    ".ndjson": json_lines.sheets,
    ".json": json_lines.sheets,
    ".parquet": parquet.sheets,
    ".xml": patent_xml.sheets,
}
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def is_hub_name(source: str) -> bool:
    """Whether `source` is `owner/name` on the Hugging Face Hub, and not a path or a slip in one."""
    path = Path(source)
    return (
        HUB_NAME.fullmatch(source) is not None
        and path.suffix.lower() not in FORMATS
        and not path.parent.exists()
    )


def open_sheets(source: str) -> list[Sheet]:
    path = Path(source)
    with explaining_failures(source):
        if is_hub_name(source):
            return hugging_face.sheets(source)
        if not path.exists():
            raise InputError(f"{source} does not exist. Check the path.")
        if path.is_dir():
            return hugging_face.sheets(str(path.resolve()))
        if path.suffix.lower() not in FORMATS:
            raise InputError(
                f"{source}: unknown kind of file. Unpack it or save it as one of "
                f"{', '.join(FORMATS)}."
            )
        if not path.stat().st_size:
            raise InputError(f"{source} is empty. Export it again.")
        check_size(source, path.stat().st_size)
        return FORMATS[path.suffix.lower()](path)


@contextmanager
def explaining_failures(source: str) -> Iterator[None]:
    """Parsers of damaged files raise almost any type, so all are caught."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        if is_hub_name(source):
            remedy = "It is no path here: check the path, or the dataset's name and the network."
        elif Path(source).is_dir():
            remedy = "A folder must hold a Hugging Face dataset: otherwise name a file in it."
        else:
            remedy = "Check that it opens, has no password and has the right ending."
        raise InputError(f"{source} cannot be read ({cause}). {remedy}") from error
