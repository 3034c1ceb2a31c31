"""Any draft, checked against its paper."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from patsynth.drafting.judge import Judge
from patsynth.drafting.llm import open_llm
from patsynth.project.outputs import check_destination, safe_output
from patsynth_core.progress import note
from patsynth_draft.escaping import without_emphasis
from patsynth_draft.readers import read_description, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review
from patsynth_draft.sections import Section
from patsynth_draft.settings import WriterSettings


def check_draft(
    draft_file: Path, paper_file: Path, page: Path | None, llm: WriterSettings | None = None
) -> list[dict[str, object]]:
    """A record for each sentence. Omitted results go to the page, or else to standard error."""
    if page:
        check_destination(page, (".html", ".htm"), draft_file, paper_file)
    draft, checker = _read_draft(draft_file), Checker(read_paper(paper_file))
    with _open_judge(checker, llm, page) if llm else nullcontext() as judge:
        review = Review(checker, draft, judge=judge)
    note(review.summary())
    if page:
        save_page(page, review.page())
        note(f"Wrote {page}")
    else:
        for omission in review.omissions:
            note(f"Left out ({omission.source.title}): {omission.source.statement.text}")
    return [each.record() for each in review.checked]


def preview_check(
    draft_file: Path, paper_file: Path, page: Path | None, llm: WriterSettings
) -> str:
    """What judging the draft would take. Nothing is sent."""
    draft, checker = _read_draft(draft_file), Checker(read_paper(paper_file))
    paragraphs = (text for section in draft for text in section.paragraphs)
    sentences = [each for text in paragraphs for each in checker.check_paragraph(text)]
    with _open_judge(checker, llm, page) as judge:
        return f"{judge.estimate(sentences)} Nothing was sent."


def _read_draft(path: Path) -> list[Section]:
    return [
        replace(section, paragraphs=tuple(map(without_emphasis, section.paragraphs)))
        for section in read_description(path)
    ]


@contextmanager
def _open_judge(checker: Checker, llm: WriterSettings, page: Path | None) -> Iterator[Judge]:
    shown = "Sentences of the draft and passages of the paper"
    with open_llm(llm, page.parent if page else Path(), shown) as (engine, _):
        yield Judge(checker, engine, llm)


def save_page(path: Path, html: str) -> None:
    with safe_output(path) as draft:
        draft.write_text(html, encoding="utf-8", newline="\n")
