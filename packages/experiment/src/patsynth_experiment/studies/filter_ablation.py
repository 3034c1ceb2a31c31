"""What each filter is worth."""

from functools import cache, partial

from patsynth_core.documents import SyntheticDocument
from patsynth_experiment.experiment import rows_for
from patsynth_experiment.generating import filter_context
from patsynth_experiment.runs import ALL_STRATEGIES, TrainingRun
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.groups import Groups, GroupStudy, groups_at, with_corpus
from patsynth_experiment.studies.planning import places
from patsynth_gen.filters import FILTERS, apply_filters
from patsynth_gen.samples import Sample

TITLE = "Leaving out filters"
METHOD = (
    "The raw replies are filtered again; nothing is generated. A reply that cannot be read, or "
    "that resembles a held-out patent, is trained on in no variant."
)


def _filtered(
    study: StudyContext, generator: str, ratio: str, ignoring: tuple[str, ...]
) -> list[SyntheticDocument]:
    rows = rows_for(study.store.samples(generator), ratio, ALL_STRATEGIES)
    samples = [Sample(row) for row in rows if row.text]
    apply_filters(samples, filter_context(study), ignoring)
    kept = [sample.document for sample in samples if sample.rejection is None]
    return [row for row in kept if study.prepared.split.may_train_on(row, frozenset())]


def _groups(params: ExperimentSettings) -> Groups:
    filtered = cache(_filtered)

    def rows(
        study: StudyContext, run: TrainingRun, ignoring: tuple[str, ...]
    ) -> list[SyntheticDocument]:
        corpus = filtered(study, run.generator, run.ratio, ignoring)
        return rows_for(corpus, run.ratio, run.strategy)

    ignored = {f"without {name.replace('_', ' ')} filter": (name,) for name in FILTERS}
    variants = [with_corpus("all filters")] + [
        with_corpus(name, partial(rows, ignoring=ignoring))
        for name, ignoring in (ignored | {"no filter": tuple(FILTERS)}).items()
    ]
    return groups_at(places(params, params.study_settings.filter_ablation), variants)


STUDY = GroupStudy(TITLE, METHOD, _groups)
