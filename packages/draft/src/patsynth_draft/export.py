"""Saving a draft or an outline as Markdown or Word."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from patsynth_core.files import replacing, write_text
from patsynth_draft.escaping import escaped
from patsynth_draft.review.statements import checked_pieces
from patsynth_draft.sections import Section, Sections, to_markdown
from patsynth_draft.writing.cleaning import CONTROLS

ENDINGS = (".md", ".markdown", ".txt", ".docx")


class Comment(NamedTuple):
    text: str
    author: str = "patsynth"


Comments = Mapping[str, Comment]


def save(
    path: Path, sections: Sections, notice: str = "", comments: Comments | None = None
) -> None:
    """Save as Markdown or Word. In Word, each sentence that is in `comments` gets its comment."""
    if path.suffix.lower() == ".docx":
        _save_word(path, sections, notice, comments or {})
    else:
        text = to_markdown(list(map(_escaped, sections)))
        write_text(path, (notice and f"*{notice}*\n\n") + text.rstrip() + "\n")


def _escaped(section: Section) -> Section:
    return Section(
        section.level,
        escaped(section.title, "# "),
        tuple(map(escaped, section.paragraphs)),
        tuple(escaped(bullet, "- ") for bullet in section.bullets),
    )


def _save_word(path: Path, sections: Sections, notice: str, comments: Comments) -> None:
    import docx

    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "patsynth", notice
    if notice:
        run = document.add_paragraph().add_run(notice)
        run.italic = True
        if notice in comments:
            _add_comment(document, run, comments[notice])
    for section in sections:
        if section.level:
            document.add_heading(CONTROLS.sub(" ", section.title), section.level)
        for text in section.paragraphs:
            _add_paragraph(document, text, comments)
        for text in section.bullets:
            document.add_paragraph(CONTROLS.sub(" ", text), "List Bullet")
    with replacing(path) as draft:
        document.save(str(draft))


def _add_paragraph(document: Any, text: str, comments: Comments) -> None:
    paragraph, done = document.add_paragraph(), 0
    for sentence in filter(comments.__contains__, checked_pieces(text)):
        start = text.index(sentence, done)
        paragraph.add_run(CONTROLS.sub(" ", text[done:start]))
        run = paragraph.add_run(CONTROLS.sub(" ", sentence))
        _add_comment(document, run, comments[sentence])
        done = start + len(sentence)
    paragraph.add_run(CONTROLS.sub(" ", text[done:]))


def _add_comment(document: Any, run: Any, comment: Comment) -> None:
    document.add_comment(run, CONTROLS.sub(" ", comment.text), comment.author)
