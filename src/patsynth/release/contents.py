"""What a release is made of, gathered from a finished run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from patsynth import project
from patsynth.project.inputs import read_data
from patsynth.project.params import Params
from patsynth.project.store import ProjectStore
from patsynth.project.study_files import load_result
from patsynth.release.real_text import RealText
from patsynth.release.screening import find_paraphrases, overlaps_with_test, reasons_to_drop
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.errors import InputError
from patsynth_core.storage import load_corpus, load_documents, load_json
from patsynth_experiment.experiment import Prepared
from patsynth_readers.merging import with_unique_ids

STUDIES_ON_CARDS = ("leakage", "retrieval")


@dataclass(frozen=True, kw_only=True)
class Contents:
    """`corpora` has each generator's rows before screening, and `rows` those that passed it."""

    params: Params
    prepared: Prepared
    real: RealText
    corpora: Mapping[str, Sequence[SyntheticDocument]]
    rows: Sequence[SyntheticDocument]
    dropped: Counter[str]
    with_paraphrases: bool
    metrics: dict[str, Any]
    findings: Mapping[str, str]


def gather(params: Params, *, with_paraphrases: bool) -> Contents:
    prepared, patents = ProjectStore(params).prepared(), _real_patents(params)
    real, ratios = RealText(patents), (None, params.grid.ratios[0])
    corpora = {
        name: [row for row in load_corpus(project.corpus_path(name)) if row.ratio in ratios]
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
    cosine = params.filters.real_resemblance
    paraphrases = set() if with_paraphrases else find_paraphrases(rows, patents, cosine)
    reasons = reasons_to_drop(rows, real, paraphrases)
    kept = [row for row, reason in zip(rows, reasons, strict=True) if reason is None]
    return Contents(
        params=params,
        prepared=prepared,
        real=real,
        corpora=corpora,
        rows=list(with_unique_ids(kept)),
        dropped=Counter(filter(None, reasons)),
        with_paraphrases=with_paraphrases,
        metrics=load_json(project.METRICS),
        findings={
            name: load_result(project.STUDIES / name).finding
            for name in STUDIES_ON_CARDS
            if name in params.studies
        },
    )


def _real_patents(params: Params) -> list[Document]:
    """All that the user gave: also those left out as leaks, or beyond the unlabelled sample."""
    read = [each for path in sorted(project.READ.glob("*.jsonl")) for each in load_documents(path)]
    whole_pool = read_data(params.data).unlabelled if params.data.unlabelled else []
    return list(dict.fromkeys([*read, *whole_pool]))
