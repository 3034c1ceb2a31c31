"""What each part of a real patent adds, as the study asked of its DWPI fields."""

from collections.abc import Collection
from dataclasses import replace

from patsynth_core.documents import Document
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import (
    Groups,
    count_cells,
    groups_at,
    summarise,
    train_groups,
)
from patsynth_experiment.studies.planning import Plan, real_places
from patsynth_experiment.study_result import StudyResult
from patsynth_train.fields import codes_are_answers

TITLE = "Extra fields"
METHOD = "Real patents only. A field is added or removed in training and in testing alike."
PLAIN = {"use_extra": False, "use_codes": False}


def _title_only(document: Document) -> Document:
    return replace(document, abstract="", claim="") if document.title else document


TEXT = [
    TrainingRun("title, abstract and claim", changes=PLAIN),
    TrainingRun("title only", changes=PLAIN, view=_title_only),
]
EXTRA = TrainingRun("with extra columns", changes=PLAIN | {"use_extra": True})
CODES = TrainingRun("with IPC or CPC codes", changes=PLAIN | {"use_codes": True})
NO_EXTRA = "Extra columns: data.read.columns.extra names none."
CODES_ARE_ANSWERS = "IPC or CPC codes: the labels were taken from them."


def _obstacles(params: ExperimentSettings) -> dict[str, str]:
    data, obstacles = params.data, {}
    if "extra" not in data.read.columns:
        obstacles[EXTRA.name] = NO_EXTRA
    if data.read.labels_from_codes or data.is_demo:
        obstacles[CODES.name] = CODES_ARE_ANSWERS
    return obstacles


def _groups(params: ExperimentSettings, without: Collection[str]) -> Groups:
    variants = [each for each in (*TEXT, EXTRA, CODES) if each.name not in without]
    return groups_at(real_places(params, params.study_settings.extra_fields), variants)


def plan(params: ExperimentSettings) -> Plan:
    obstacles = _obstacles(params)
    return count_cells(params, _groups(params, obstacles), list(obstacles.values()))


def run(study: StudyContext) -> StudyResult | None:
    obstacles, patents = _obstacles(study.params), study.prepared.split.trainable
    if not any(patent.codes for patent in patents):
        obstacles.setdefault(CODES.name, "IPC or CPC codes: the patents have none.")
    elif codes_are_answers(patents, study.prepared.taxonomy):
        obstacles[CODES.name] = CODES_ARE_ANSWERS
    for reason in obstacles.values():
        study.skip(reason)
    return summarise(study, train_groups(study, _groups(study.params, obstacles)), TITLE, METHOD)
