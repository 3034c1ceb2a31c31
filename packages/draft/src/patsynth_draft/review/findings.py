"""What the check says of a sentence."""

from dataclasses import dataclass
from typing import Literal

from patsynth_draft.review.sources import Source

Status = Literal["supported", "phrasing", "not_in_paper", "contradicts"]


@dataclass(frozen=True, slots=True)
class Finding:
    """A reason to mark a sentence. `span` is the part of it at fault, if it is not the whole."""

    status: Status
    reason: str
    source: Source | None = None
    span: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Checked:
    """`sources` are the sentences of the paper that come closest."""

    text: str
    status: Status
    findings: tuple[Finding, ...] = ()
    sources: tuple[Source, ...] = ()

    @property
    def marked(self) -> bool:
        return bool(self.findings)

    @property
    def label(self) -> str:
        return "Contradicts the paper" if self.status == "contradicts" else "Not in the paper"

    @property
    def reasons(self) -> list[str]:
        return [each.reason for each in self.findings]

    def record(self) -> dict[str, object]:
        """The line that `patsynth check` prints."""
        return {
            "sentence": self.text,
            "supported": not self.marked,
            "status": self.status,
            "reasons": self.reasons,
            "passages": [
                {"section": each.title, "text": each.statement.text} for each in self.sources
            ],
        }

    def comment(self) -> str:
        """The reasons and the passages, as the text of a comment in Word."""
        quoted = (f"The paper ({each.title}): “{each.statement.text}”" for each in self.sources)
        return "\n".join([f"{self.label}. {' '.join(self.reasons)}", *quoted])

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is at fault."""
        pieces, done = [], 0
        for start, end in sorted({each.span for each in self.findings if each.span}):
            if start >= done:
                pieces += [(self.text[done:start], False), (self.text[start:end], True)]
                done = end
        return [*pieces, (self.text[done:], False)]
