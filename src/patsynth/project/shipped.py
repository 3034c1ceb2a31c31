"""What the last run shipped: how accurate it is, and a quick learner that trains like it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patsynth import project
from patsynth.project.decisions.label_history import LabelHistory
from patsynth.project.params import Params
from patsynth.project.store import open_experiment
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embed
from patsynth_core.errors import PatsynthError
from patsynth_core.splits import place_of
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.ranker import Added, Ranker
from patsynth_train.settings import KernelRidgeSettings


@dataclass(frozen=True)
class LabelAccuracy:
    tested: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """`sampled` has the count, F1 and interval of the patents that were drawn at random."""

    tested: int
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    labels: dict[str, LabelAccuracy]
    sampled: tuple[int, float, tuple[float, float]] | None

    def sentence(self) -> str:
        return f"Precision is {self.precision:.0%} and recall {self.recall:.0%}. {self.measured()}"

    def measured(self) -> str:
        text = (
            f"That is a micro F1 of {self.f1:.2f} ({self.interval[0]:.2f} to "
            f"{self.interval[1]:.2f}), measured on {self.tested:,} held-out patents."
        )
        if not self.sampled:
            return text
        count, f1, (low, high) = self.sampled
        return f"{text} On the {count:,} drawn at random it is {f1:.2f} ({low:.2f} to {high:.2f})."


def last_accuracy(root: Path = Path()) -> Accuracy | None:
    """None before a run, and where too few labels could test the model."""
    if not (root / project.VERDICT).exists():
        return None
    stored = load_json(root / project.VERDICT)
    if not stored["ratios"] or "micro_precision" not in stored["ratios"][0]["best"]["test"]:
        return None
    verdict = stored["ratios"][0]
    test, sampled = verdict["best"]["test"], verdict.get("sampled")
    rows = map(LabelAccuracy, verdict["positives"], test["precision"], test["recall"], test["f1"])
    return Accuracy(
        tested=verdict["tested"],
        precision=test["micro_precision"],
        recall=test["micro_recall"],
        f1=test["micro_f1"],
        interval=tuple(verdict["best"]["interval"]),
        labels=dict(zip(stored["labels"], rows, strict=True)),
        sampled=sampled and (sampled["patents"], sampled["micro_f1"], sampled["interval"]),
    )


def quick_settings(params: Params) -> KernelRidgeSettings:
    """The grid's fast classifier, or else the default one on the same embedder."""
    listed = [params.classifiers[name] for name in params.grid.classifiers]
    own = (each for each in listed if isinstance(each, KernelRidgeSettings))
    return next(own, None) or KernelRidgeSettings(embedder=listed[0].embedder)


def open_ranker(
    params: Params,
    labels: LabelHistory,
    taxonomy: Taxonomy,
    patents: Sequence[Document],
    embed: Embed,
) -> Ranker:
    """With the variant, and the LLM's rows and descriptions, that the last run shipped."""
    rows, weights, chosen = list[SyntheticDocument](), list[float](), None
    # Without a run that fits today's settings, it learns from people's labels alone.
    with suppress(OSError, LookupError, ValueError, PatsynthError):
        about = load_json(project.MODEL / "model.json")["about"]
        chosen = about["chosen"]
        if about["uses_llm"]:
            experiment = open_experiment(params)
            run = experiment.shipped().run
            for source, weight in zip(run.sources, about["added_weights"], strict=True):
                for row in experiment.rows(source, run):
                    now = tuple(x for x in labels.follow(row.labels) if x in taxonomy.column)
                    if isinstance(row, SyntheticDocument):
                        rows.append(replace(row, labels=now))
                        weights.append(weight)
                if source.describes:
                    taxonomy = taxonomy.described(
                        {x.id: x.description for x in experiment.described}
                    )
    return Ranker(taxonomy, patents, embed, quick_settings(params), chosen, Added(rows, weights))


def folds_of(labelled: Sequence[Document], params: Params) -> list[int]:
    """Those of a run, as far as the families are known without comparing texts."""
    places: dict[str, float] = {}
    return [
        int(params.split.folds * places.setdefault(x.family or x.text, place_of(x, params.split)))
        for x in labelled
    ]
