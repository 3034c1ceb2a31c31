"""A PDF with a text layer. Headings show by their number, size or weight."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTFigure, LTItem, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage

from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_draft.readers.plain import could_be_heading, heading
from patsynth_draft.sections import Paper, Section, gather

MAX_PAGES = 300
# Less than this is a page number or a library's stamp on a scan.
FEWEST_LETTERS_ON_PAGE = 100
LARGER = 1.08
BOLD = re.compile(r"bold|black|medi|cmbx|\.b$", re.IGNORECASE)
UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")


@dataclass(frozen=True, slots=True)
class _Block:
    """Consecutive lines in one type."""

    text: str
    size: float
    bold: bool


def read(path: Path) -> Paper:
    pages = _without_running_heads(_pages(path))
    letters = [sum(map(str.isalpha, "".join(each.text for each in page))) for page in pages]
    blank = sum(count < FEWEST_LETTERS_ON_PAGE for count in letters)
    if blank == len(pages):
        raise InputError(
            f"{path} has no text layer, so it is probably a scan. Recognise its text first (with "
            "OCRmyPDF, for example), or give the paper as Word, Markdown or text."
        )
    if blank:
        note(f"{path}: {blank} of {len(pages)} pages have next to no text. Images are not read.")
    return Paper(sections=tuple(gather(_structured([block for page in pages for block in page]))))


def _pages(path: Path) -> list[list[_Block]]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    try:
        with path.open("rb") as file:
            if any(islice(PDFPage.get_pages(file), MAX_PAGES, None)):
                raise InputError(f"{path} is over the limit of {MAX_PAGES} pages: shorten it.")
        layout = LAParams(all_texts=True)
        return [list(_blocks(page)) for page in extract_pages(path, laparams=layout)]
    except InputError:
        raise
    except PDFEncryptionError as error:
        raise InputError(f"{path} needs a password: save a copy without one.") from error
    except Exception as error:  # A damaged file makes pdfminer raise nearly anything.
        raise InputError(f"{path} is no readable PDF ({error}): save it again.") from error


def _blocks(container: Iterable[LTItem]) -> Iterator[_Block]:
    for item in container:
        if isinstance(item, LTFigure):
            yield from _blocks(item)
        elif isinstance(item, LTTextBox):
            for (size, bold), lines in groupby(item, key=_type_of):
                text = UNKNOWN_GLYPH.sub("", "".join(line.get_text() for line in lines))
                yield _Block(" ".join(BROKEN_WORD.sub("", _unligated(text)).split()), size, bold)


def _unligated(text: str) -> str:
    """Spell out ligatures only, since normalising everything would turn 10² into 102."""
    return re.sub("[\ufb00-\ufb06]", lambda each: unicodedata.normalize("NFKC", each[0]), text)


def _type_of(line: LTTextLine) -> tuple[float, bool]:
    letters = [each for each in line if isinstance(each, LTChar)]
    sizes = Counter(round(each.size, 1) for each in letters)
    bold = all(BOLD.search(str(each.fontname)) for each in letters if each.get_text().isalpha())
    return max(sizes, key=sizes.__getitem__, default=0), bold


def _without_running_heads(pages: Sequence[Sequence[_Block]]) -> list[list[_Block]]:
    def shape(block: _Block) -> str:
        return re.sub(r"\d+", "", block.text).strip()

    seen = Counter(text for page in pages for text in set(map(shape, page)))
    most = max(2, len(pages) // 3)
    return [[each for each in page if shape(each) and seen[shape(each)] <= most] for page in pages]


def _structured(blocks: Sequence[_Block]) -> list[Section | str]:
    sizes: Counter[float] = Counter()
    for block in blocks:
        sizes[block.size] += len(block.text)
    ((body, _),) = sizes.most_common(1)

    def is_heading(block: _Block) -> bool:
        stands_out = block.size > LARGER * body or block.bold or block.text.isupper()
        return stands_out and could_be_heading(block.text)

    larger = sorted({each.size for each in blocks if is_heading(each)}, reverse=True)
    found: list[Section | str] = []
    for block in blocks:
        if is_heading(block):
            found.append(heading(block.text, min(6, 1 + larger.index(block.size))))
        elif found and isinstance(last := found[-1], str) and block.text[0].islower():
            found[-1] = BROKEN_WORD.sub("", f"{last}\n{block.text}")
        else:
            found.append(block.text)
    return found
