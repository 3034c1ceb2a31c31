"""All that a report draws on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.imbalance import Balance
from patsynth_core.rounds import TEST
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_experiment.arms import CONTROL, corpus_key, title
from patsynth_experiment.runs import WRITE
from patsynth_experiment.spending import Spent
from patsynth_experiment.study_result import StudyResult
from patsynth_experiment.verdict import JudgedArm, Verdict
from patsynth_gen.funnel import Funnel
from patsynth_train.settings import ScreeningSettings

ANALYSIS = "analysis"


@dataclass(frozen=True, kw_only=True)
class LabelRow:
    """Precision, recall and F1 are the shipped arm's; `gain` is the main use's over the control."""

    label: Label
    training: int
    tested: int
    precision: float
    recall: float
    f1: float
    gain: float | None


@dataclass(frozen=True, kw_only=True)
class Findings:
    """`verdicts` has one entry per ratio. `real` and `corpus` are those of the first.

    `recorded` names the uses and generators whose answers came with the demo.
    """

    verdicts: Sequence[Verdict]
    taxonomy: Taxonomy
    split: Split
    real: Sequence[Document]
    balances: Mapping[str, Balance]
    funnels: Sequence[Funnel]
    corpus: Sequence[SyntheticDocument]
    seeds: int
    warnings: Sequence[str]
    demo: bool
    studies: Mapping[str, StudyResult]
    spent: Mapping[str, Spent]
    screening: ScreeningSettings
    has_pool: bool
    recorded: Collection[str]
    failed_requests: int

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[0]

    @property
    def cross_validated(self) -> bool:
        return self.split.rounds[-1].test != TEST

    @property
    def tried_an_llm(self) -> bool:
        return bool(self.verdict.uses or self.verdict.empty or self.funnels)

    def rows(self) -> list[tuple[str, str, JudgedArm]]:
        """Each arm's name and title. Of several corpora, each follows written text."""
        rows, corpora = [], self.verdict.corpora
        for name, arm in self.verdict.arms.items():
            rows.append((name, title(name) + " (recorded)" * (name in self.recorded), arm))
            for generator, own in corpora.items() if name == WRITE and len(corpora) > 1 else ():
                origin = "" if not self.recorded else "written now"
                origin = "a large LLM" if generator in self.recorded else origin
                heading = f"- {generator}" + f" ({origin})" * bool(origin)
                rows.append((corpus_key(generator), heading, own))
        return rows

    @property
    def main_use(self) -> str | None:
        """The use of an LLM that is shipped, or else the one that gained most."""
        uses, shipped = self.verdict.uses, self.verdict.shipped
        return (
            shipped if shipped in uses else max(uses, key=lambda use: uses[use].gain, default=None)
        )

    def label_rows(self) -> list[LabelRow]:
        verdict = self.verdict
        best, control = verdict.best.test, verdict.arms[CONTROL].test
        use = verdict.arms[self.main_use].test if self.main_use else None
        return [
            LabelRow(
                label=label,
                training=self.balances[verdict.ratio].counts[column],
                tested=verdict.positives[column],
                precision=best.precision[column],
                recall=best.recall[column],
                f1=best.f1[column],
                gain=use.f1[column] - control.f1[column] if use else None,
            )
            for column, label in enumerate(self.taxonomy)
        ]
