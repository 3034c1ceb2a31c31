"""The leakage audit's tables that need no further training."""

from collections.abc import Sequence

import numpy as np

from patsynth_eval.leakage import LabelNames
from patsynth_eval.metrics import f1_by_seed_and_label
from patsynth_eval.statistics import correlate
from patsynth_experiment.results import Result
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.leakage.checks import AS_IS, cosines_to_test
from patsynth_experiment.study_result import Row, Table


def keywords(study: StudyContext, results: Sequence[Sequence[Result]], names: LabelNames) -> Table:
    rows: list[Row] = []
    tested = study.truth.any(axis=0)
    for own in results:
        run = own[0].run
        real = names.mentions(study.prepared.real[run.ratio])
        corpus = names.mentions(study.corpus(run.generator, run.ratio, run.strategy))
        as_is = next(each for each in own if each.run.name == AS_IS)
        before, after = (
            f1_by_seed_and_label(study.truth, each.predicted) for each in (own[0], as_is)
        )
        excess = corpus.mean(axis=0) - real.mean(axis=0)
        link = correlate(excess[tested], (after - before).mean(axis=0)[tested])
        rows.append(
            {
                **run.place,
                "real_with_a_name": float(real.any(axis=1).mean()),
                "synthetic_with_a_name": float(corpus.any(axis=1).mean()),
                "real_names_each": float(real.sum(axis=1).mean()),
                "synthetic_names_each": float(corpus.sum(axis=1).mean()),
                "spearman": link.spearman,
                "p": link.spearman_p,
            }
        )
    caption = "Label names in the text, and whether labels that are named more often gain more"
    return Table(name="keywords", caption=caption, rows=rows)


def neighbours(study: StudyContext, results: Sequence[Sequence[Result]]) -> Table:
    rows: list[Row] = []
    near, split = study.params.study_settings.leakage.near_test, study.prepared.split
    tested = {each.id for each in split.tested}
    for run in (own[0].run for own in results):
        corpus = study.corpus(run.generator, run.ratio, run.strategy)
        real = [each for each in study.prepared.real[run.ratio] if each.id not in tested]
        for kind, documents in (("synthetic", corpus), ("real training", real)):
            if documents:
                cosines = cosines_to_test(study, run.classifier, documents)
                rows.append(
                    {
                        "patents": kind,
                        **run.place,
                        "mean": float(cosines.mean()),
                        "percentile_99": float(np.percentile(cosines, 99)),
                        "highest": float(cosines.max()),
                        "share_near": float((cosines >= near).mean()),
                    }
                )
    caption = f"Embedding cosine to the nearest test patent; near is {near:g} or more"
    return Table(name="neighbours", caption=caption, rows=rows)
