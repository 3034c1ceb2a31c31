"""A Word document, with tracked changes taken as accepted."""

import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.table import Table
from docx.text.paragraph import Paragraph

from patsynth_core.errors import InputError
from patsynth_draft.readers.limits import MAX_FILE_BYTES
from patsynth_draft.readers.plain import could_be_heading, heading
from patsynth_draft.sections import Paper, Section, gather

HEADING_STYLE = re.compile(r"heading (\d)", re.IGNORECASE)
TEXT = {qn("w:t"): None, qn("m:t"): None, qn("w:noBreakHyphen"): "-"}
TEXT |= {qn("w:tab"): " ", qn("w:br"): " "}


def read(path: Path) -> Paper:
    document = _opened(path)
    titles = [each for each in document.paragraphs if _style(each) == "Title"]
    return Paper(_text(titles[0]) if titles else "", sections=tuple(gather(_blocks(document))))


def outline(path: Path) -> list[Section]:
    return gather(_blocks(_opened(path)))


def _opened(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= 2 * MAX_FILE_BYTES:
            return docx.Document(str(path))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path} is no readable Word document: save it again as .docx, without a password."
        ) from error
    raise InputError(f"{path} unpacks to {unpacked / 1e6:,.0f} MB: save it without its images.")


def _blocks(document: Any) -> Iterator[Section | str]:
    for item in document.iter_inner_content():
        if isinstance(item, Table):
            for row in item.rows:
                yield " | ".join(" ".join(map(_text, cell.paragraphs)) for cell in row.cells)
            continue
        text, style = _text(item), _style(item)
        if not text or style == "Title":
            continue
        if styled := HEADING_STYLE.fullmatch(style):
            yield Section(min(6, int(styled[1])), text)
        elif could_be_heading(text) and _is_bold(item):
            yield heading(text)
        else:
            yield text


def _style(paragraph: Paragraph) -> str:
    return str(paragraph.style.name) if paragraph.style is not None else ""


def _is_bold(paragraph: Paragraph) -> bool:
    return {run.bold for run in paragraph.runs if run.text.strip()} == {True}


def _text(paragraph: Paragraph) -> str:
    """A paragraph's text, with the insertions and formulas that `Paragraph.text` leaves out."""
    text = ""
    for raised, elements in groupby(paragraph._p.iter(*TEXT), _is_raised):
        part = "".join(TEXT[each.tag] or each.text or "" for each in elements)
        # Without the caret, ten to the power of three would read as 103.
        text += f"^{part}" if raised and part.strip() else part
    return " ".join(text.split())


def _is_raised(element: Any) -> bool:
    run = element.getparent()
    alignment = run.find(f"{qn('w:rPr')}/{qn('w:vertAlign')}")
    if alignment is None:
        return bool(run.getparent().tag == qn("m:sup"))
    return bool(alignment.get(qn("w:val")) == "superscript")
