"""Saving a draft or an outline as Markdown or Word."""

from pathlib import Path

from patsynth_core.files import replacing, write_text
from patsynth_draft.escaping import escaped
from patsynth_draft.sections import Section, Sections, to_markdown
from patsynth_draft.writing.cleaning import CONTROLS

ENDINGS = (".md", ".markdown", ".txt", ".docx")


def save(path: Path, sections: Sections, notice: str = "") -> None:
    if path.suffix.lower() == ".docx":
        _save_word(path, sections, notice)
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


def _save_word(path: Path, sections: Sections, notice: str) -> None:
    import docx

    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "patsynth", notice
    if notice:
        document.add_paragraph().add_run(notice).italic = True
    for section in sections:
        if section.level:
            document.add_heading(CONTROLS.sub(" ", section.title), section.level)
        for style, texts in ((None, section.paragraphs), ("List Bullet", section.bullets)):
            for text in texts:
                document.add_paragraph(CONTROLS.sub(" ", text), style)
    with replacing(path) as draft:
        document.save(str(draft))
