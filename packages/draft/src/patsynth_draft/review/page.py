"""A whole draft's check, and its page: one HTML file with no scripts, which opens offline."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from patsynth_draft.bullets import missed_bullets
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.findings import Checked
from patsynth_draft.review.omissions import omitted_results
from patsynth_draft.review.sources import Source, Sources
from patsynth_draft.sections import NOTICE, Section, Sections, count_words
from patsynth_draft.templates import render

PASSAGES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Reviewed:
    section: Section
    paragraphs: list[list[Checked]]
    missed_bullets: list[str]


class Review:
    """`outline` has the draft's headings, with the bullets that it was written from."""

    def __init__(self, checker: Checker, draft: Sections, outline: Sections = ()) -> None:
        self._paper, self.words = checker.paper, count_words(draft)
        self.sections = [
            Reviewed(
                planned,
                list(map(checker.check_paragraph, written.paragraphs)),
                missed_bullets(planned.bullets, written.text) if planned.bullets else [],
            )
            for planned, written in zip(outline or draft, draft, strict=True)
        ]
        self.checked = [each for part in self.sections for own in part.paragraphs for each in own]
        self.counts = Counter(each.status for each in self.checked)
        self.missed_bullets = sum(len(part.missed_bullets) for part in self.sections)
        self.omissions = list(omitted_results(checker.sources, Sources(draft)))

    def summary(self) -> str:
        return (
            f"Of {len(self.checked):,} sentences, {self.counts['contradicts']:,} contradict the "
            f"paper and {self.counts['not_in_paper']:,} are not in it. Results of the paper that "
            f"the draft leaves out: {len(self.omissions):,}."
        )

    def comments(self) -> dict[str, str]:
        """For each marked sentence, what a comment on it should say."""
        return {each.text: each.comment() for each in self.checked if each.marked}

    def passages(self, paragraph: list[Checked]) -> list[Source]:
        """One source for each of the passages that most of the supported sentences lean on."""
        sources = [own for each in paragraph if each.status == "supported" for own in each.sources]
        by_passage = {each.passage: each for each in sources}
        votes = Counter(each.passage for each in sources)
        return [by_passage[passage] for passage, _ in votes.most_common(PASSAGES_SHOWN)]

    def page(self, model: str = "", replaced: Mapping[str, str] | None = None) -> str:
        """`replaced` has the earlier wording of each sentence that was asked for again."""
        title = NOTICE if model else "A draft, checked against its paper"
        values = {"model": model, "replaced": replaced or {}, "title": title}
        return render("review.html", review=self, paper=self._paper, **values)
