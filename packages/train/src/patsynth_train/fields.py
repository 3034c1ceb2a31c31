"""Which parts of a patent a classifier reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from patsynth_core.documents import Document
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_train.settings import TrainingSettings

SYMBOL = re.compile(r"\b[A-HY]\d\d[A-Z](?: ?\d+)?")


@dataclass(frozen=True)
class Fields:
    """What a classifier reads beyond title, abstract and claim: further text, and codes."""

    extra: bool = False
    codes: bool = False

    @classmethod
    def of(cls, settings: TrainingSettings) -> "Fields":
        return cls(settings.use_extra, settings.use_codes)

    def prose(self, document: Document) -> str:
        return (
            f"{document.text}\n{document.extra}" if self.extra and document.extra else document.text
        )

    def text(self, document: Document) -> str:
        """The prose after a word for each level of the codes. There no length limit cuts those."""
        if not (self.codes and document.codes):
            return self.prose(document)
        levels = (
            level
            for code in document.codes
            for level in (code[:4], code.partition("/")[0], code.replace("/", "_"))
        )
        return f"{' '.join(dict.fromkeys(levels))}\n{self.prose(document)}"


def _symbols(label: Label) -> tuple[str, ...]:
    """Its id as a code would be written, and any code in its name, as in "Endoscopes (A61B 1)"."""
    found = [label.id, *SYMBOL.findall(f"{label.id}; {label.name}")]
    return tuple(symbol.replace(" ", "").upper() for symbol in found)


def codes_are_answers(patents: Sequence[Document], taxonomy: Taxonomy) -> bool:
    """Whether the labels were made from the codes, which a classifier then must not read."""
    symbols = {label.id: _symbols(label) for label in taxonomy}
    copied = [
        any(code.startswith(symbols[label]) for code in patent.codes)
        for patent in patents
        if patent.codes
        for label in taxonomy.most_specific(patent.labels)
    ]
    return sum(copied) > len(copied) / 2
