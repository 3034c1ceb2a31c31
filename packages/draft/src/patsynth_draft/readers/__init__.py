"""A paper, an outline or a description, from whichever file the user has."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_draft.readers.limits import check_file, check_length
from patsynth_draft.sections import NOTICE, Paper, Section, Sections, lineages, to_markdown

PAPER_READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain",
    ".xml": "jats",
    ".nxml": "jats",
    ".pdf": "pdf",
    ".docx": "word",
    ".json": "dataset",
}
OUTLINE_READERS = {".md": "markdown", ".markdown": "markdown", ".txt": "markdown", ".docx": "word"}
DESCRIPTION_READERS = OUTLINE_READERS | {".txt": "plain", ".pdf": "pdf", ".json": "dataset"}
MAX_OUTLINE_LINES, MAX_BULLET_CHARACTERS = 5_000, 2_000
NUMBERED = r"([\dIVX]+\.?\s+)?"
BACK_MATTER = re.compile(
    NUMBERED + r"(references( and notes)?|bibliography|literature cited|acknowledge?ments?|funding"
    r"|(conflicts? of|competing) interests?|author contributions)\W*",
    re.IGNORECASE,
)
ABSTRACT = re.compile(r"\W*abstract\s*($|[.:*\u2013\u2014-]+\s*)", re.IGNORECASE)
ABSTRACT_ECHO = 80


def read_paper(path: Path) -> Paper:
    paper: Paper = import_module(_reader(path, PAPER_READERS, "a paper")).read(path)
    check_length(path, len(to_markdown(paper.sections)))
    paper = _with_front_matter(replace(paper, sections=_without_back_matter(paper.sections)))
    if not (paper.abstract or any(section.paragraphs for section in paper.sections)):
        raise InputError(f"{path} has no paragraphs of text: give the whole paper.")
    return paper


def read_outline(path: Path) -> list[Section]:
    """Read an outline. Every line under a heading is one of its bullets."""
    lines: Sections = import_module(_reader(path, OUTLINE_READERS, "an outline")).outline(path)
    if not lines:
        raise InputError(
            f"{path} is empty. Write headings (## BACKGROUND) with bullets (- describe the valve) "
            "in it, or leave out --outline to have an outline proposed."
        )
    if sum(1 + len(section.paragraphs) for section in lines) > MAX_OUTLINE_LINES:
        raise InputError(
            f"{path} is over the limit of {MAX_OUTLINE_LINES:,} headings and bullets: divide it."
        )
    for text in (text for each in lines for text in (each.title, *each.paragraphs)):
        if len(text) > MAX_BULLET_CHARACTERS:
            raise InputError(
                f'{path}: the line "{text[:40]}..." is over the limit of '
                f"{MAX_BULLET_CHARACTERS:,} characters. Divide it into several bullets."
            )
    return [Section(each.level, each.title, bullets=each.paragraphs) for each in lines]


def read_description(path: Path) -> list[Section]:
    """A draft or a patent, whole but for the notice that heads our own drafts."""
    reader = import_module(_reader(path, DESCRIPTION_READERS, "a description"))
    whole: Sections = getattr(reader, "description", lambda path: reader.read(path).sections)(path)
    check_length(path, len(to_markdown(whole)))
    sections = [
        replace(each, paragraphs=tuple(p for p in each.paragraphs if p.strip("*") != NOTICE))
        for each in whole
    ]
    if not any(section.paragraphs for section in sections):
        raise InputError(f"{path} has no paragraphs of text: give the whole description.")
    return [each for each in sections if each.level or each.paragraphs]


def _reader(path: Path, readers: dict[str, str], role: str) -> str:
    check_file(path)
    if (ending := path.suffix.lower()) not in readers:
        raise InputError(f"{path} cannot be read as {role}: save it as {', '.join(readers)}.")
    return f"{__name__}.{readers[ending]}"


def _without_back_matter(sections: Sections) -> tuple[Section, ...]:
    return tuple(
        lineage[-1]
        for lineage in lineages(sections)
        if not any(BACK_MATTER.fullmatch(each.title) for each in lineage)
    )


def _begins_with_title(sections: Sections) -> bool:
    """Whether the first heading is the title: it is above all others, or before the abstract."""
    if len(sections) < 2 or not sections[0].level:
        return False
    first, *rest = sections
    return first.level < min(each.level for each in rest) or bool(ABSTRACT.fullmatch(rest[0].title))


def _with_front_matter(paper: Paper) -> Paper:
    """Takes the title and the abstract out of the sections, where the format did not mark them."""
    sections, title, abstract = list(paper.sections), paper.title, paper.abstract
    if not title and _begins_with_title(sections):
        title, sections[0] = sections[0].title, Section(0, "", sections[0].paragraphs)
    for position, section in enumerate(sections[:3]):
        if abstract:
            break
        labelled = [text for text in section.paragraphs if ABSTRACT.match(text)]
        if ABSTRACT.fullmatch(section.title) and section.paragraphs:
            abstract, *others = section.paragraphs
            sections[position] = replace(section, paragraphs=tuple(others))
        elif labelled:
            abstract = ABSTRACT.sub("", labelled[0], count=1)
    if (echo := abstract.find(abstract[:ABSTRACT_ECHO], ABSTRACT_ECHO)) > 0:
        abstract = abstract[:echo].strip()
    return Paper(title, abstract, tuple(each for each in sections if each.level or each.paragraphs))
