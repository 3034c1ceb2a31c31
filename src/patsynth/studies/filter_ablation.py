"""What each filter is worth."""

from functools import cache, partial

from patsynth.generating import filter_standard, load_raw
from patsynth.recipes import rows_for
from patsynth.studies.lab import Lab
from patsynth.studies.planning import Condition, Plan, conditions
from patsynth.studies.variants import Variant, Variants, count_cells, result, train
from patsynth_core.cells import ALL_STRATEGIES
from patsynth_core.documents import SyntheticDocument
from patsynth_core.settings.params import Params
from patsynth_core.study_result import StudyResult
from patsynth_gen.filters import FILTERS, apply_filters
from patsynth_gen.samples import Sample

TITLE = "Leaving out filters"
METHOD = (
    "The raw replies are filtered again; nothing is generated. A reply that cannot be read, or "
    "that resembles a held-out patent, is trained on in no variant."
)


def _filtered(
    lab: Lab, generator: str, ratio: str, ignoring: tuple[str, ...]
) -> list[SyntheticDocument]:
    rows = rows_for(load_raw(generator), ratio, ALL_STRATEGIES)
    samples = [Sample(row) for row in rows if row.text]
    apply_filters(samples, filter_standard(lab.params, lab.prepared), ignoring)
    kept = [sample.document for sample in samples if sample.rejection is None]
    return [row for row in kept if lab.prepared.split.may_train_on(row, frozenset())]


def _variants(params: Params) -> Variants:
    filtered = cache(_filtered)

    def rows(lab: Lab, condition: Condition, ignoring: tuple[str, ...]) -> list[SyntheticDocument]:
        corpus = filtered(lab, condition.generator, condition.ratio, ignoring)
        return rows_for(corpus, condition.ratio, condition.strategy)

    ignored = {f"without {name.replace('_', ' ')} filter": (name,) for name in FILTERS}
    variants = [Variant("all filters")] + [
        Variant(name, rows=partial(rows, ignoring=ignoring))
        for name, ignoring in (ignored | {"no filter": tuple(FILTERS)}).items()
    ]
    return dict.fromkeys(conditions(params, params.study_settings.filter_ablation), variants)


def plan(params: Params) -> Plan:
    return count_cells(params, _variants(params))


def run(lab: Lab) -> StudyResult | None:
    return result(lab, train(lab, _variants(lab.params)), title=TITLE, method=METHOD)
