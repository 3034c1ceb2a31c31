"""The review page: one HTML file with no scripts, which opens offline."""

from dataclasses import dataclass

from patsynth_draft.bullets import missed_bullets
from patsynth_draft.review.support import Checked, Checker, main_passages
from patsynth_draft.sections import NOTICE, Paper, Section, Sections, count_words
from patsynth_draft.templates import render
from patsynth_draft.text import sentences

PASSAGES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Reviewed:
    section: Section
    paragraphs: list[list[Checked]]
    missed_bullets: list[str]


class Review:
    def __init__(self, paper: Paper, outline: Sections, draft: Sections) -> None:
        self._paper, self._checker = paper, Checker(paper, outline)
        self.words = count_words(draft)
        self.sections = [
            Reviewed(
                planned,
                [list(map(self._checker.check, sentences(each))) for each in written.paragraphs],
                missed_bullets(planned.bullets, written.text),
            )
            for planned, written in zip(outline, draft, strict=True)
        ]
        checked = [each for part in self.sections for text in part.paragraphs for each in text]
        self.sentences = len(checked)
        self.unsupported = sum(not each.supported for each in checked)
        self.strange_numbers = sum(len(each.strange_numbers) for each in checked)
        self.missed_bullets = sum(len(part.missed_bullets) for part in self.sections)

    def sources(self, paragraph: list[Checked]) -> list[tuple[str, str]]:
        """The passages behind a paragraph, each with the title of its section."""
        passages = [self._checker.passages[n] for n in main_passages(paragraph, PASSAGES_SHOWN)]
        titles = [*(each.title for each in self._paper.sections), "Title and abstract"]
        return [(titles[each.section] or "Opening", each.text) for each in passages]

    def page(self, model: str) -> str:
        return render("review.html", review=self, paper=self._paper, model=model, notice=NOTICE)
