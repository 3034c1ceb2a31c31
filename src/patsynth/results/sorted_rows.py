"""A row with the labels that stand for it, and who decided them."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from patsynth.decisions.own_columns import PERSON
from patsynth_core.documents import Document, Picked
from patsynth_readers import Row
from patsynth_train.model import Prediction


class Decider(StrEnum):
    PERSON = PERSON
    CLASSIFIER = "classifier"
    LLM = "llm"


@dataclass(frozen=True, slots=True)
class SortedRow:
    """The row at `position` in its file, with its prediction and any decision on it.

    `predicted_by` gave the prediction's labels. `decision` is a person's, parents included.
    `ask_failed` says why the LLM, though asked, gave no answer. `picked` says how the row came
    before the reader.
    """

    position: int
    row: Row
    prediction: Prediction
    decision: tuple[str, ...] | None = None
    predicted_by: Decider = Decider.CLASSIFIER
    ask_failed: str | None = None
    picked: str = Picked.NOTICED

    @property
    def document(self) -> Document:
        return self.row.document

    @property
    def is_open(self) -> bool:
        """Whether the classifier could read it, and no person has decided it."""
        return self.decision is None and bool(self.prediction.scores)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.prediction.labels if self.decision is None else self.decision

    @property
    def decided_by(self) -> Decider:
        return self.predicted_by if self.decision is None else Decider.PERSON

    @property
    def status(self) -> str:
        if self.decision is None and not self.prediction.scores:
            return "unreadable language" if self.prediction.unreadable else "no text"
        if self.labels:
            return "labelled"
        return "off topic" if self.decision is None and self.prediction.off_topic else "no label"

    def json_row(self) -> dict[str, object]:
        """The prediction as it is, since people score models with it, and the decision apart."""
        who = {"decided_by": self.decided_by, "decision": self.decision}
        return asdict(self.prediction) | who | {"ask_failed": self.ask_failed}
