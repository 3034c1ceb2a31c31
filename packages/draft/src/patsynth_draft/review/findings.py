"""What the check says of a sentence."""

from dataclasses import dataclass
from typing import Literal

from patsynth_draft.formulas import readable
from patsynth_draft.review.sources import Source

Status = Literal[
    "supported", "unconfirmed", "phrasing", "marked_above", "not_in_paper", "contradicts"
]
LABELS: dict[Status, str] = {
    "contradicts": "Contradicts the paper",
    "not_in_paper": "Not in the paper",
    "marked_above": "Uses a term that is marked above",
    "unconfirmed": "Nothing found, and not confirmed",
    "supported": "Confirmed",
    "phrasing": "Patent phrasing that claims no fact",
}


@dataclass(frozen=True, slots=True)
class Finding:
    """A reason to mark a sentence.

    `span` is the part of the readable sentence at fault, if it is not the whole. `term` is the key
    of the material or part that the paper lacks, if that is the reason.
    """

    status: Status
    reason: str
    source: Source | None = None
    span: tuple[int, int] | None = None
    term: str = ""


@dataclass(frozen=True, slots=True)
class Checked:
    """A sentence as the draft has it, with the result of its check.

    `sources` are the sentences of the paper that confirm it, or else those that come closest.
    """

    text: str
    status: Status
    findings: tuple[Finding, ...] = ()
    sources: tuple[Source, ...] = ()
    confirmed_by: Literal["wording", "judge"] | None = None

    @property
    def marked(self) -> bool:
        """Whether it has a mark of its own, rather than a share in an earlier one."""
        return self.status in ("contradicts", "not_in_paper")

    @property
    def label(self) -> str:
        how = {"wording": ": it repeats the paper", "judge": " by the judge", None: ""}
        return LABELS[self.status] + how[self.confirmed_by]

    @property
    def reasons(self) -> list[str]:
        return [each.reason for each in self.findings]

    def record(self) -> dict[str, object]:
        """The line that `patsynth check` prints."""
        return {
            "sentence": self.text,
            "supported": False if self.findings else self.status == "supported" or None,
            "status": self.status,
            "confirmed_by": self.confirmed_by,
            "reasons": self.reasons,
            "passages": [
                {"section": each.title, "text": each.statement.text} for each in self.sources
            ],
        }

    def comment(self) -> str:
        """The reasons and the passages, as the text of a comment in Word."""
        quoted = (f"The paper ({each.title}): “{each.statement.text}”" for each in self.sources)
        return "\n".join([" ".join([f"{self.label}.", *self.reasons]), *quoted])

    def pieces(self) -> list[tuple[str, Finding | None]]:
        """The readable text in pieces, each with the finding that faults it."""
        text, done = readable(self.text), 0
        pieces: list[tuple[str, Finding | None]] = []
        by_span = {each.span: each for each in self.findings if each.span}
        for start, end in sorted(by_span):
            if start >= done:
                pieces += [(text[done:start], None), (text[start:end], by_span[start, end])]
                done = end
        return [*pieces, (text[done:], None)]
