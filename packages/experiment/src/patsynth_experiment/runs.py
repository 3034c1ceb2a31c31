"""The description of a training run, for the grid, the studies and the shipped model alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy

ALL_STRATEGIES = "all"
# The uses of an LLM.
WRITE, LABEL, DESCRIBE, QUERY, ASK = "write", "label", "describe", "query", "ask"
# The field of a label that each of these uses fills in.
LABEL_FIELDS = {DESCRIBE: "description", QUERY: "query"}

Timing = Literal["mixed", "before", "after", "between", "steps_only"]
View = Callable[[Document], Document]


@dataclass(frozen=True, kw_only=True)
class Available:
    """What one fit may use of the real patents, and of a source's rows."""

    real: Sequence[Document]
    rows: Sequence[Document]
    share: float
    seed: int
    taxonomy: Taxonomy


@dataclass(frozen=True)
class Source:
    """Weighted training rows.

    `rows` gets them from the experiment and the run. A row names the labelled patents that it drew
    on, and is withheld from any fit that holds one of them out. `pick` chooses among what is left.
    Validation chooses one of `weights`, which default to the classifier's `synthetic_weights`.
    `timing` says when a classifier that takes steps learns the rows, relative to the real ones.
    A source with `label_texts` gives the labels that use's descriptions or queries. One that is
    `trusted` ships where there are too few labels to judge it.
    """

    description: str
    rows: Callable[[Any, "TrainingRun"], Sequence[Document]] | None = None
    pick: Callable[[Available], Sequence[Document]] = lambda available: available.rows
    share: float = 1.0
    weights: tuple[float, ...] | None = None
    timing: Timing = "mixed"
    replaces_real: bool = False
    per_corpus: bool = False
    trusted: bool = False
    label_texts: str | None = None


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """A classifier, the real patents at a ratio, and the sources added to them.

    `name` is that of its arm, or of its row in a study. `generator` and `strategy` say which corpus
    its sources mean. `changes` apply to the classifier's settings, and `view` to every document.
    """

    name: str = ""
    sources: tuple[Source, ...] = ()
    classifier: str = ""
    ratio: str = "original"
    generator: str | None = None
    strategy: str | None = None
    changes: Mapping[str, object] = field(default_factory=dict)
    view: View | None = None

    @property
    def place(self) -> dict[str, Any]:
        """Where in the grid it lies."""
        names = ("classifier", "ratio", "generator", "strategy")
        return {name: getattr(self, name) for name in names}

    @property
    def label_texts(self) -> tuple[str, ...]:
        """The uses whose descriptions or queries its labels get."""
        return tuple(each.label_texts for each in self.sources if each.label_texts)

    def at(self, other: "TrainingRun") -> "TrainingRun":
        return replace(self, **other.place)

    @property
    def condition(self) -> str:
        """Its place, in words."""
        strategy = None if self.strategy == ALL_STRATEGIES else self.strategy
        parts = (self.classifier, f"ratio {self.ratio}", self.generator, strategy)
        return ", ".join(filter(None, parts))

    @property
    def description(self) -> str:
        """What it trains on, in words."""
        corpus = f"{self.generator}" + f" ({self.strategy})" * (self.strategy != ALL_STRATEGIES)
        real = [] if any(each.replaces_real for each in self.sources) else ["real patents"]
        added = [each.description.replace("{corpus}", corpus) for each in self.sources]
        return f"{self.classifier}, {' + '.join([*real, *added])}"
