"""The Pap2Pat benchmark on one split: every system's drafts, and a table of their scores."""

import csv
import io
from contextlib import closing
from functools import cache

from patsynth.drafting.tuning import tuned_writer
from patsynth.project import Project, paths
from patsynth_core.files import write_text
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_draft.metrics.entailment import Entailment
from patsynth_draft.metrics.scorecard import Scorer
from patsynth_draft.readers.dataset import Pair, read_pair, split_folders
from patsynth_draft.sections import Sections, to_markdown
from patsynth_draft.settings import Pap2PatSettings
from patsynth_draft.systems import SYSTEMS, Bench
from patsynth_gen.engines import open_engine


def run(project: Project, split: str) -> None:
    params = project.params
    settings, folder = params.pap2pat, project / paths.DRAFTS / split
    pairs = _pairs(project, split, settings.pairs)
    with closing(project.open_memo()) as memo:
        drafts = _drafts(project, pairs, memo)
        for system, own in drafts.items():
            for pair, draft in zip(pairs, own, strict=True):
                write_text(folder / system / f"{pair.id}.md", to_markdown(draft))
        scorer = Scorer(pairs, Entailment(settings.scoring, memo), settings.scoring)
        rows = [scorer.row(system, own) for system, own in drafts.items()]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([rows[0], *(row.values() for row in rows)])
    write_text(folder / "scores.csv", table.getvalue())
    note(f"Wrote {folder / 'scores.csv'}")


def _pairs(project: Project, split: str, most: int | None) -> list[Pair]:
    settings = project.params.pap2pat
    folders = split_folders(project / settings.dataset, split)[:most]
    return [read_pair(folder, settings.outline) for folder in folders]


def _drafts(project: Project, pairs: list[Pair], memo: Memo) -> dict[str, list[Sections]]:
    """The fine-tuned model comes last, so that two models are never loaded at once."""
    settings = project.params.pap2pat
    training = cache(lambda: _pairs(project, "train", None))
    drafts: dict[str, list[Sections]] = {}

    def draft_with(chosen: Pap2PatSettings, *, tuned: bool) -> None:
        with closing(open_engine(chosen.writer, memo)) as engine:
            bench = Bench(pairs=pairs, training=training, engine=engine, settings=chosen)
            for system in settings.systems:
                if (system == "fine_tuned") == tuned:
                    note(f"Drafting: {system}")
                    drafts[system] = SYSTEMS[system](bench)

    draft_with(settings, tuned=False)
    if "fine_tuned" in settings.systems:
        writer = tuned_writer(training(), settings, project.tuned_models)
        draft_with(settings.model_copy(update={"writer": writer}), tuned=True)
    return drafts
