"""What the two studies of search share."""

from collections.abc import Iterator, Sequence

from patsynth_core.documents import Document
from patsynth_core.memo import stable_seed
from patsynth_experiment.settings import ExperimentSettings
from patsynth_experiment.study_result import Row
from patsynth_experiment.study_settings import SearchStudySettings
from patsynth_retrieval.changes import Change
from patsynth_retrieval.metrics import Scored
from patsynth_retrieval.settings import RelevanceSettings


def ratios(params: ExperimentSettings, settings: SearchStudySettings) -> Sequence[str]:
    return settings.ratios or params.grid.ratios[:1]


def generators(params: ExperimentSettings, settings: SearchStudySettings) -> Sequence[str]:
    return settings.generators or params.grid.generators


def sample(patents: Sequence[Document], count: int) -> list[Document]:
    """A larger sample holds the smaller one, so its embeddings are not computed again."""
    return sorted(patents, key=lambda each: stable_seed(each.id))[:count]


def change_columns(change: Change | None, name: str = "gain") -> Row:
    return {name + end: getattr(change, f"gain{end}", None) for end in ("", "_low", "_high")}


def barren_queries(scored: Scored, basis: str) -> Iterator[str]:
    if count := scored.nothing_relevant:
        yield f"{basis}, nothing is relevant to {count:,} of the {len(scored.relevant):,} queries."


def relevance_method(settings: RelevanceSettings) -> str:
    gains = "graded by that similarity" if settings.gains == "graded" else "not graded"
    return (
        "A patent is relevant where the Jaccard similarity of its labels and the query's, parents "
        f"included, is {settings.threshold:g} or more; nDCG's gains are {gains}. This stands in "
        "for prior-art search, and does not measure it. A query never finds its own family, and "
        "one with nothing relevant scores 0. Gains are in nDCG@10, with 95% paired bootstrap "
        "intervals over the queries' families."
    )
