"""Any draft, checked against its paper."""

from dataclasses import replace
from pathlib import Path

from patsynth.project.outputs import check_output, safe_output
from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_draft.escaping import without_emphasis
from patsynth_draft.readers import read_description, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review


def check_draft(draft_file: Path, paper_file: Path, page: Path | None) -> list[dict[str, object]]:
    """A record for each sentence. Omitted results go to the page, or else to standard error."""
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page} cannot be written: end --out in .html.")
    if page:
        check_output(page)
    draft = [
        replace(section, paragraphs=tuple(map(without_emphasis, section.paragraphs)))
        for section in read_description(draft_file)
    ]
    review = Review(Checker(read_paper(paper_file)), draft)
    note(review.summary())
    if page:
        save_page(page, review.page())
        note(f"Wrote {page}")
    else:
        for omission in review.omissions:
            note(f"Left out ({omission.source.title}): {omission.source.statement.text}")
    return [each.record() for each in review.checked]


def save_page(path: Path, html: str) -> None:
    with safe_output(path) as draft:
        draft.write_text(html, encoding="utf-8", newline="\n")
