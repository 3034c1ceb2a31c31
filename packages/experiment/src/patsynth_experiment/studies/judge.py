"""LLM judges grade each corpus. Real patents, rightly and wrongly labelled, grade the judges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from patsynth_core.documents import Document
from patsynth_eval.rating import CRITERIA, rate
from patsynth_experiment.generating import engine_of
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.gains import against_gain
from patsynth_experiment.studies.planning import NO_CORPUS, Plan
from patsynth_experiment.study_result import Chart, Row, StudyResult, Table
from patsynth_gen.settings import GeneratorSettings

TITLE = "LLM judges (model-labelled)"
METHOD = (
    "Grades run from 1 to 5, and are a model's opinion. A judge that wrote a corpus may favour it. "
    "Replies that are no grade are counted and left out."
)
REAL, MISLABELLED = "real patents", "real patents, wrong labels"
# By how many grades wrong labels must lower a judge's label consistency for it to be believed.
TELLING_GAP = 0.5


def _judges(params: ExperimentSettings) -> dict[str, GeneratorSettings]:
    """Unless some are named, the first generator that is a model."""
    named = params.study_settings.judge.judges
    entries = ((name, params.generators[name]) for name in named or params.grid.generators)
    models = [(name, each) for name, each in entries if isinstance(each, GeneratorSettings)]
    return dict(models if named else models[:1])


def plan(params: ExperimentSettings) -> Plan:
    if not params.grid.generators:
        return Plan.nothing(NO_CORPUS)
    if not _judges(params):
        return Plan.nothing("It needs a model: name a generator in study_settings.judge.judges.")
    return Plan()


def _sample(study: StudyContext, documents: Sequence[Document]) -> list[Document]:
    order = np.random.default_rng(0).permutation(len(documents))
    return [documents[row] for row in order[: study.params.study_settings.judge.samples]]


def _mislabelled(study: StudyContext, patents: Sequence[Document]) -> Iterator[Document]:
    random = np.random.default_rng(0)
    for patent in patents:
        if wrong := [each for each in study.prepared.taxonomy.leaves if each not in patent.labels]:
            yield replace(patent, labels=(wrong[random.integers(len(wrong))],))


def _graded(study: StudyContext, judge: str, settings: GeneratorSettings) -> Iterator[Row]:
    ratio, asked = study.params.grid.ratios[0], study.params.study_settings.judge
    real = _sample(study, study.prepared.real[ratio])
    sets: list[tuple[str, str | None, list[Document]]] = [
        (REAL, None, real),
        (MISLABELLED, None, list(_mislabelled(study, real))),
        *((name, part, _sample(study, rows)) for name, part, rows in study.corpora(ratio) if rows),
    ]
    rubric = {str(name): question for name, question in asked.rubric.items()}
    with engine_of(study, judge, settings) as engine:
        everything = [each for *_, documents in sets for each in documents]
        ratings = iter(rate(everything, study.prepared.taxonomy, engine, rubric, asked.words))
    for generator, strategy, documents in sets:
        grades = [rating for _ in documents if (rating := next(ratings))]
        columns = {name: [each[name] for each in grades] for name in CRITERIA}
        columns["mean_grade"] = [grade for each in grades for grade in each.values()]
        yield {
            "generator": generator,
            "strategy": strategy,
            "ratio": ratio,
            "judge": judge,
            "graded": len(grades),
            "unreadable": len(documents) - len(grades),
            **{name: float(np.mean(each)) if each else None for name, each in columns.items()},
            "source": "model-labelled",
        }


def _finding(real: Row, mislabelled: Row, *corpora: Row) -> str:
    right, wrong = real["label_consistency"], mislabelled["label_consistency"]
    graded = [row for row in corpora if row["graded"]]
    if not (isinstance(right, float) and isinstance(wrong, float) and graded):
        return f"The judge {real['judge']} gave too few grades that could be read."
    check = f"label consistency {right:.1f} with right labels and {wrong:.1f} with wrong ones"
    if right - wrong < TELLING_GAP:
        return f"Do not rely on the judge {real['judge']}: it gives real patents {check}."
    best = max(graded, key=lambda row: float(row["mean_grade"] or 0))
    return (
        f"The judge {real['judge']} grades {best['generator']} ({best['strategy']}) highest, at "
        f"{best['mean_grade']:.1f} of 5. Real patents get {real['mean_grade']:.1f}, and {check}."
    )


def run(study: StudyContext) -> StudyResult:
    by_judge = [list(_graded(study, *each)) for each in _judges(study.params).items()]
    rows = [row for own in by_judge for row in own]
    chart = Chart(
        kind="points", x="generator", y="mean_grade", series=("strategy",), panels=("judge",)
    )
    return StudyResult(
        title=TITLE,
        finding=" ".join(_finding(*own) for own in by_judge),
        method=METHOD,
        tables=[
            Table(name="grades", caption="Mean grades, model-labelled", rows=rows, chart=chart),
            *against_gain(study, rows, "judge", ("mean_grade", *CRITERIA)),
        ],
    )
