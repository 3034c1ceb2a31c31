"""Reading export files, and proposing topics for them."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from patsynth.project import Project
from patsynth.topics.naming import named_by_llm
from patsynth.topics.proposal import ProposedTopic, propose_topics
from patsynth_core.embeddings import Embedder
from patsynth_gen.engines import open_engine
from patsynth_gen.settings import GeneratorSettings
from patsynth_readers import read_inputs
from patsynth_readers.settings import ReadSettings


def topics_of_exports(
    sources: Sequence[str],
    settings: ReadSettings,
    folder: Path,
    *,
    embedder: str,
    count: int | None = None,
    llm: GeneratorSettings | None = None,
) -> list[ProposedTopic]:
    """Propose topics for these files. Embeddings and replies are kept in the memo of `folder`."""
    patents = read_inputs(unlabelled=sources, settings=settings).unlabelled
    with closing(Project(folder).open_memo()) as memo:
        topics = propose_topics(patents, Embedder(embedder, memo), count)
        if not llm:
            return topics
        with closing(open_engine(llm, memo)) as engine:
            return named_by_llm(topics, engine)
