"""The benchmark that the user's own judgements make, over all the project's real patents."""

from collections.abc import Sequence

from patsynth_core.documents import SyntheticDocument
from patsynth_core.errors import InputError
from patsynth_core.near_copies import family_groups
from patsynth_experiment.studies.context import StudyContext
from patsynth_experiment.studies.search_scope import sample
from patsynth_readers.phrases import counted, listed
from patsynth_retrieval.benchmark import Benchmark
from patsynth_retrieval.judgement_file import read_judgements
from patsynth_retrieval.judgements import match
from patsynth_retrieval.relevance import graded


def judged_benchmark(
    study: StudyContext, source: str, synthetic: Sequence[SyntheticDocument]
) -> Benchmark:
    settings, patents = study.params.study_settings.retrieval, study.real_patents()
    judgements = read_judgements(source)
    judged = match(judgements, patents)
    unknown = f"{listed(judged.unknown, 3)}, which the project lacks or cannot tell from another"
    if not judged.grades:
        raise InputError(
            f"{source}: no judgement joins two patents of the project. It names {unknown}. Use the "
            f"project's ids, such as {patents[0].id!r}, and list a file with the missing patents "
            "under data.unlabelled."
        )
    if judged.unmatched:
        study.skip(
            f"{judged.unmatched:,} of {counted(len(judgements), 'judgement')} in {source}. "
            f"They name {unknown}."
        )
    ids = [patent.id for patent in patents]
    row_of = {name: row for row, name in enumerate(ids)}
    queries = sample([patents[row] for row in judged.grades], settings.queries)
    documents = [*patents, *synthetic]
    grades = judged.matrix(
        [row_of[query.id] for query in queries], len(documents), binary=settings.gains == "binary"
    )
    families = family_groups(patents, study.params.split.near_copy).tolist()
    return Benchmark(queries, documents, dict(zip(ids, families, strict=True)), graded(grades))
