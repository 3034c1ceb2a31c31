"""The benchmark's scores for one draft."""

from contextlib import closing
from pathlib import Path

from patsynth.project import Project
from patsynth_draft.metrics.entailment import Entailment
from patsynth_draft.metrics.scorecard import Scorer
from patsynth_draft.readers import read_description, read_paper
from patsynth_draft.readers.dataset import Pair
from patsynth_draft.settings import ScoringSettings


def score_draft(
    project: Project,
    draft_file: Path,
    patent_file: Path,
    paper_file: Path,
    settings: ScoringSettings,
) -> dict[str, object]:
    """A row of the benchmark's table, and the settings that a comparison must share."""
    draft = read_description(draft_file)
    pair = Pair(patent_file.stem, read_paper(paper_file), read_description(patent_file))
    with closing(project.open_memo()) as memo:
        row = Scorer([pair], Entailment(settings, memo), settings).row(draft_file.name, [draft])
    return row | {"scoring": settings.model_dump(exclude={"stylometrix"})}
