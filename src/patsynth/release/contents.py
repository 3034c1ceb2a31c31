"""What a release is made of, gathered from a finished run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from patsynth.decisions.snapshots import snapshot_decisions
from patsynth.project import Project, paths
from patsynth.project.store import ProjectStore
from patsynth.project.study_files import load_result
from patsynth.release.real_text import RealText
from patsynth.release.screening import (
    find_paraphrases,
    find_rare_words,
    overlaps_with_test,
    reasons_to_drop,
    without_sources,
)
from patsynth.results.search import all_patents
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.errors import InputError
from patsynth_core.storage import load_corpus, load_json
from patsynth_experiment.experiment import Prepared
from patsynth_experiment.model_labels import training_rows
from patsynth_gen.settings import SuppliedSettings
from patsynth_readers.merging import with_unique_ids

STUDIES_ON_CARDS = ("leakage", "retrieval")


@dataclass(frozen=True, kw_only=True)
class ReleaseOptions:
    """The flags of `patsynth release`."""

    licence: str | None = None
    corpus_only: bool = False
    with_paraphrases: bool = False
    with_patents: bool = False
    with_model_labels: bool = False


@dataclass(frozen=True, kw_only=True)
class Contents:
    """`corpora` has each generator's rows before screening, and `rows` those that passed it.

    `model_labelled` is empty unless those patents' labels are to be released. `names_patents` says
    whether the real patents' ids are: on request, and always for the demo's, which are public.
    """

    project: Project
    prepared: Prepared
    real: RealText
    corpora: Mapping[str, Sequence[SyntheticDocument]]
    rows: Sequence[SyntheticDocument]
    dropped: Counter[str]
    model_labelled: Sequence[Document]
    names_patents: bool
    options: ReleaseOptions
    metrics: dict[str, Any]
    findings: Mapping[str, str]

    @property
    def verdict_by_use(self) -> dict[str, str]:
        return {name: each["verdict"] for name, each in self.metrics["uses"].items()}


def gather(project: Project, options: ReleaseOptions) -> Contents:
    params, store = project.params, ProjectStore(project)
    prepared, answered = store.prepared(), store.model_labels()
    patents = list(
        dict.fromkeys(
            [*all_patents(snapshot_decisions(project)), *(each.patent for each in answered)]
        )
    )
    model_labelled = training_rows(answered, prepared.split)
    if options.with_model_labels and not model_labelled:
        raise InputError(
            "--with-model-labels needs patents that a model labelled: the run has none."
        )
    real, ratios = RealText(patents), (None, params.grid.ratios[0])
    corpora = {
        name: [row for row in load_corpus(project / paths.corpus(name)) if row.ratio in ratios]
        for name in params.grid.generators
    }
    for name, corpus in corpora.items():
        if overlaps := overlaps_with_test(corpus, prepared.split, real):
            row, patent = next(iter(overlaps.items()))
            raise InputError(
                f"The corpus {name} overlaps the test set, so the verdict cannot be trusted. Rows "
                f"that repeat a test patent or were made from one: {len(overlaps):,}, such as "
                f"{row.id} (patent {patent}). Remove them from a supplied file, or change the "
                "generator's seed, then `patsynth run`."
            )
    rows = [row for corpus in corpora.values() for row in corpus]
    echoes: dict[int, str] = {}
    if not options.with_paraphrases:
        cosine = params.filters.real_resemblance
        supplied = [
            isinstance(params.generators[name], SuppliedSettings)
            for name, corpus in corpora.items()
            for _ in corpus
        ]
        echoes |= dict.fromkeys(
            find_rare_words(rows, patents, prepared.taxonomy, supplied), "rare_word"
        )
        echoes |= dict.fromkeys(find_paraphrases(rows, patents, cosine), "paraphrase")
    reasons = reasons_to_drop(rows, real, echoes)
    kept = [row for row, reason in zip(rows, reasons, strict=True) if reason is None]
    if options.corpus_only and not kept:
        why = f"all {len(rows):,} rows copy or reword real patents" if rows else "the run has none"
        raise InputError(f"--corpus-only needs a corpus, but {why}.")
    if not (names_patents := options.with_patents or params.data.is_demo):
        kept = list(without_sources(kept, real))
    return Contents(
        project=project,
        prepared=prepared,
        real=real,
        corpora=corpora,
        rows=list(with_unique_ids(kept)),
        dropped=Counter(filter(None, reasons)),
        model_labelled=model_labelled if options.with_model_labels else (),
        names_patents=names_patents,
        options=options,
        metrics=load_json(project / paths.METRICS),
        findings={
            name: load_result(project / paths.STUDIES / name).finding
            for name in STUDIES_ON_CARDS
            if name in params.studies
        },
    )
