"""The Pap2Pat benchmark on one split: every system's drafts, and a table of their scores."""

import csv
import io
from contextlib import closing
from functools import cache
from pathlib import Path

from patsynth import project
from patsynth.drafting.tuning import tuned_writer
from patsynth.project.params import Params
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


def run(params: Params, split: str) -> None:
    settings, folder = params.pap2pat, project.DRAFTS / split
    pairs = _pairs(settings, split, settings.pairs)
    with closing(Memo(project.memo_path())) as memo:
        drafts = _drafts(pairs, settings, memo)
        for system, own in drafts.items():
            for pair, draft in zip(pairs, own, strict=True):
                write_text(folder / system / f"{pair.id}.md", to_markdown(draft))
        scorer = Scorer(pairs, Entailment(settings.scoring, memo), settings.scoring)
        rows = [scorer.row(system, own) for system, own in drafts.items()]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([rows[0], *(row.values() for row in rows)])
    write_text(folder / "scores.csv", table.getvalue())
    note(f"Wrote {folder / 'scores.csv'}")


def _pairs(settings: Pap2PatSettings, split: str, most: int | None) -> list[Pair]:
    folders = split_folders(Path(settings.dataset), split)[:most]
    return [read_pair(folder, settings.outline) for folder in folders]


def _drafts(pairs: list[Pair], settings: Pap2PatSettings, memo: Memo) -> dict[str, list[Sections]]:
    """The fine-tuned model comes last, so that two models are never loaded at once."""
    training = cache(lambda: _pairs(settings, "train", None))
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
        writer = tuned_writer(training(), settings)
        draft_with(settings.model_copy(update={"writer": writer}), tuned=True)
    return drafts
