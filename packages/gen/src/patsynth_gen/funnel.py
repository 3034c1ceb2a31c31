"""The funnel of a corpus, and how far its label pairs drift from the real ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from patsynth_core.arrays import Bools
from patsynth_core.documents import Document
from patsynth_core.taxonomy import Taxonomy
from patsynth_gen.samples import Sample


@dataclass(frozen=True, kw_only=True)
class LabelCount:
    """`asked` and `kept` count samples that carry the label. `shortfall` is against its target."""

    asked: int
    kept: int
    shortfall: int


@dataclass(frozen=True, kw_only=True)
class Funnel:
    generator: str
    ratio: str
    asked: int
    kept: int
    rejected: dict[str, int]
    labels: dict[str, LabelCount]
    cooccurrence_drift: float | None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0

    @property
    def reasons(self) -> str:
        counts = [f"{count:,} {name.replace('_', ' ')}" for name, count in self.rejected.items()]
        return ", ".join(counts)

    def line(self) -> str:
        rejected = f" (rejected: {self.reasons})" if self.rejected else ""
        short = sum(count.shortfall > 0 for count in self.labels.values())
        missed = f"; labels short of their target: {short}" if short else ""
        return f"{self.generator}: kept {self.kept:,} of {self.asked:,} samples{rejected}{missed}"


def cooccurrence_drift(real: Bools, synthetic: Bools) -> float:
    """The Frobenius distance between the shares of documents that carry each pair of labels."""
    shares = [rows.T.astype(np.float32) @ rows / len(rows) for rows in (real, synthetic)]
    return float(np.linalg.norm(shares[0] - shares[1]))


def count_funnel(
    samples: Sequence[Sample],
    shortfalls: Mapping[str, int],
    *,
    generator: str,
    ratio: str,
    real: Sequence[Document],
    taxonomy: Taxonomy,
) -> Funnel:
    asked = taxonomy.matrix([sample.document for sample in samples])
    kept = asked[np.array([sample.rejection is None for sample in samples], dtype=bool)]
    counts = zip(taxonomy.ids, asked.sum(axis=0).tolist(), kept.sum(axis=0).tolist(), strict=True)
    return Funnel(
        generator=generator,
        ratio=ratio,
        asked=len(asked),
        kept=len(kept),
        rejected=dict(Counter(each.rejection for each in samples if each.rejection).most_common()),
        labels={
            label: LabelCount(asked=made, kept=left, shortfall=shortfalls.get(label, 0))
            for label, made, left in counts
        },
        cooccurrence_drift=cooccurrence_drift(taxonomy.matrix(real), kept) if len(kept) else None,
        prompt_tokens=sum(each.prompt_tokens for each in samples),
        completion_tokens=sum(each.completion_tokens for each in samples),
        cached_tokens=sum(each.cached_tokens for each in samples),
    )
