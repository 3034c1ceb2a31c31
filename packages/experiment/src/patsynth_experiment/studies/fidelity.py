"""How far each corpus lies from real patents, beside how far real patents lie from each other."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.rounds import TEST
from patsynth_core.words import word_count
from patsynth_eval.fidelity import distances
from patsynth_eval.fidelity.variety import variety
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.gains import against_gain
from patsynth_experiment.studies.planning import NO_CORPUS, Plan
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table

TITLE = "Fidelity"
METHOD = (
    "At one ratio, every row compares the same number of texts with the same real patents. The "
    "floor is other real patents. MMD is the unbiased estimate of its square, so the floor is "
    "near 0. Longer texts have a lower type-token ratio and a higher self-BLEU."
)
FLOOR, FEWEST_TEXTS = "real patents (floor)", 10


def plan(params: ExperimentSettings) -> Plan:
    return Plan() if params.grid.generators else Plan.nothing(NO_CORPUS)


def _shuffled(documents: Sequence[Document]) -> list[str]:
    return [documents[row].text for row in np.random.default_rng(0).permutation(len(documents))]


def _measured(study: StudyContext, ratio: str) -> Iterator[Row]:
    params, split = study.params, study.prepared.split
    settings = params.study_settings.fidelity
    real = _shuffled([each for each in split.documents if split.part_of[each.id] != TEST])
    sets: dict[tuple[str, str | None], list[str]] = {}
    for generator, strategy, rows in study.corpora(ratio):
        if min(len(rows), len(real) // 2) < FEWEST_TEXTS:
            study.skip(f"{generator}, {strategy}, at ratio {ratio}: too few texts to compare.")
        else:
            sets[generator, strategy] = _shuffled(rows)
    if not sets:
        return
    size = min(settings.samples, len(real) // 2, *map(len, sets.values()))
    for name in settings.embedders or [params.usual_embedder]:
        embed = Embedder(name, study.memo)
        reference = embed(real[:size])
        gamma = distances.median_gamma(reference)
        for (generator, part), texts in {(FLOOR, None): real[size:], **sets}.items():
            vectors = embed(texts[:size])
            yield {
                "generator": generator,
                "strategy": part,
                "ratio": ratio,
                "embedder": name.rpartition("/")[2],
                "texts": size,
                "mean_words": round(np.mean([word_count(text) for text in texts[:size]])),
                "mmd": distances.squared_mmd(reference, vectors, gamma),
                "frechet": distances.frechet_distance(reference, vectors),
                "centroid_cosine": distances.centroid_cosine(reference, vectors),
                "mauve": distances.mauve(reference, vectors),
                **asdict(variety(texts[:size])),
            }


def run(study: StudyContext) -> StudyResult | None:
    rows = [row for ratio in study.params.grid.ratios for row in _measured(study, ratio)]
    if not rows:
        return None
    floor = rows[0]
    alike = [
        row for row in rows[1:] if all(row[key] == floor[key] for key in ("ratio", "embedder"))
    ]
    best = min(alike, key=lambda row: float(row["mmd"] or 0))
    chart = Chart(
        kind="points", x="generator", y="mmd", series=("strategy",), panels=("embedder", "ratio")
    )
    return StudyResult(
        title=TITLE,
        finding=(
            f"The corpus closest to real patents is {best['generator']} ({best['strategy']}): its "
            f"MMD is {best['mmd']:.3f} and its MAUVE {best['mauve']:.2f}, where other real "
            f"patents get {floor['mmd']:.3f} and {floor['mauve']:.2f}. Its self-BLEU is "
            f"{best['self_bleu']:.2f} against their {floor['self_bleu']:.2f}."
        ),
        method=METHOD,
        tables=[
            Table(
                name="measures",
                caption="Distance from real patents, and variety",
                rows=rows,
                chart=chart,
            ),
            *against_gain(study, rows, "embedder", ("mmd", "frechet", "mauve")),
        ],
    )
