"""All real patents, and a growing share of the corpus."""

from dataclasses import replace

from patsynth_core.documents import Document
from patsynth_experiment.runs import Available, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import WRITTEN, drawn
from patsynth_experiment.studies.groups import BY_SHARE, REAL, Groups, GroupStudy, groups_at
from patsynth_experiment.studies.planning import places

TITLE = "Scaling the corpus"
METHOD = "At each seed, a larger share holds the rows of the smaller ones."


def _part(available: Available) -> list[Document]:
    return drawn(available.rows, round(available.share * len(available.rows)), available.seed)


def at_share(share: float) -> TrainingRun:
    source = replace(WRITTEN, share=share, pick=_part) if share < 1 else WRITTEN
    return TrainingRun(f"{share:.0%} of the corpus", (source,))


def _groups(params: ExperimentSettings) -> Groups:
    settings = params.study_settings.scaling
    return groups_at(places(params, settings), [REAL, *map(at_share, sorted(set(settings.shares)))])


STUDY = GroupStudy(TITLE, METHOD, _groups, BY_SHARE)
