"""A fixed number of training rows, from all real to all synthetic."""

from dataclasses import replace

from patsynth_core.documents import Document
from patsynth_experiment.runs import Available, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.sources import UNWEIGHTED, WRITTEN, drawn
from patsynth_experiment.studies.groups import BY_SHARE, Groups, GroupStudy, groups_at
from patsynth_experiment.studies.planning import places

TITLE = "Mixing at a fixed budget"
METHOD = (
    "Every variant has as many rows as the real patents and the corpus together, each at weight 1. "
    "Rows are repeated or left out to fill their share, so 0% is duplicate-to-match."
)


def _synthetic_part(available: Available) -> list[Document]:
    budget = len(available.real) + len(available.rows)
    return drawn(available.rows, round(available.share * budget), available.seed)


def _real_part(available: Available) -> list[Document]:
    left = len(available.real) + len(available.rows) - len(_synthetic_part(available))
    return drawn(available.real, left, available.seed)


def at_share(share: float) -> TrainingRun:
    source = replace(WRITTEN, share=share, weights=UNWEIGHTED, replaces_real=True)
    parts = (replace(source, pick=_real_part), replace(source, pick=_synthetic_part))
    return TrainingRun(f"{share:.0%} synthetic", parts)


def _groups(params: ExperimentSettings) -> Groups:
    settings = params.study_settings.mixing
    runs = [at_share(share) for share in sorted({0.0, *settings.shares})]
    return groups_at(places(params, settings), runs)


STUDY = GroupStudy(TITLE, METHOD, _groups, BY_SHARE)
