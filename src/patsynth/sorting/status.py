"""`patsynth status`: the project in a few lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from textwrap import fill

from patsynth import project
from patsynth.project.decisions.assembling import assemble
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import read_log
from patsynth.project.decisions.recording import current_history
from patsynth.project.descriptions import edited_descriptions
from patsynth.project.params import Params, load_params
from patsynth.project.screening import family_of, screened
from patsynth.project.shipped import Accuracy, folds_of, last_accuracy, open_ranker, quick_settings
from patsynth_core.documents import Document, Picked
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo
from patsynth_core.splits import FEWEST_MEASURED
from patsynth_core.storage import load_documents, load_json, load_taxonomy
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.outlook import likely_gain
from patsynth_experiment.report.plain import FEWEST_TO_JUDGE
from patsynth_readers.phrases import counted

MORE, WEAKEST, WIDTH = 100, 3, 96
# Below this gain in F1, another hundred labels are hardly worth the time.
LITTLE = 0.005
PICKS: dict[str, str] = {
    Picked.SUPPLIED: "from your files",
    Picked.RANDOM: "drawn at random",
    Picked.DOUBT: "picked for doubt",
    Picked.BEST: "read best first",
}


def status_lines() -> Iterator[str]:
    for heading, text in _status(load_params()):
        yield fill(text, WIDTH, initial_indent=f"{heading + ':':11}", subsequent_indent=" " * 11)


def _status(params: Params) -> Iterator[tuple[str, str]]:
    history, has_run = current_history(params.data), project.METRICS.exists()
    if params.data.is_demo and not has_run:
        yield "Next", "patsynth run"
        return
    if params.data.is_demo:
        taxonomy, since = load_taxonomy(project.READ / "labels.json"), 0
        labelled, pool = (
            load_documents(project.READ / f"{x}.jsonl") for x in ("documents", "unlabelled")
        )
    else:
        inputs = assemble(params.data, history)
        taxonomy, labelled, pool = inputs.taxonomy, list(chain(*inputs.labelled)), inputs.unlabelled
        since = inputs.pool_since
    left = len(set(map(family_of, pool)) - set(map(family_of, labelled)))
    yield "Decisions", _decisions(history, labelled, left)
    is_done = not left
    if params.screening.recall or any(x.picked.startswith(Picked.BEST) for x in labelled):
        progress = screened(history, taxonomy, params.screening, left, since)
        is_done = progress.may_stop
        yield "Screening", progress.sentence()
    is_stale = not has_run or _has_changed(history) or _has_new_descriptions(params)
    if accuracy := last_accuracy():
        yield "Accuracy", accuracy.sentence() + " That was before your latest changes." * is_stale
        if weakest := _weakest(accuracy, taxonomy):
            yield "Weakest", weakest
    elif has_run:
        yield "Accuracy", f"Not known: it takes {FEWEST_MEASURED} labels on random patents."
    if accuracy and not is_done and not params.screening.recall:
        gain = _gain(params, history, taxonomy, labelled, pool)
        is_done = gain is not None and gain < LITTLE
        if gain is not None:
            amount = "little" if is_done else f"about {max(gain, 0.01):.2f}"
            yield "Outlook", f"{MORE} more labels would probably add {amount} to the micro F1."
    presenting = "patsynth landscape FILE --out landscape.html"
    yield "Next", "patsynth run" if is_stale else presenting if is_done else "patsynth review"


def _decisions(history: History, labelled: Sequence[Document], left: int) -> str:
    picks = Counter(PICKS.get(x.picked.partition("_")[0], "corrected") for x in labelled)
    kinds = ", ".join(f"{count:,} {how}" for how, count in picks.most_common())
    rounds = {each.sheet.digest if each.sheet else each.time[:10] for each in history.decisions}
    text = f"{len(labelled):,}" + f" in {counted(len(rounds), 'round')}" * bool(rounds)
    return f"{text}{f' ({kinds})' * bool(kinds)}. Undecided: {left:,}."


def _has_changed(history: History) -> bool:
    """Whether the last run read other decisions, labels or files."""
    then = History(read_log(project.SNAPSHOT))
    is_cut_short = project.SNAPSHOT.exists() and not project.MODEL.exists()

    def content(each: History) -> object:
        return [x.decision for x in each.decisions], each.labels.by_id, each.kept

    return is_cut_short or content(then) != content(history)


def _has_new_descriptions(params: Params) -> bool:
    if "describe" not in params.llm.uses or not project.EDITED_DESCRIPTIONS.exists():
        return False
    return edited_descriptions(project.DESCRIPTIONS) != dict(load_json(project.EDITED_DESCRIPTIONS))


def _weakest(accuracy: Accuracy, taxonomy: Taxonomy) -> str:
    leaves = set(taxonomy.leaves) if len(taxonomy) > 1 else set()
    rows = [x for x in accuracy.labels.items() if x[0] in leaves and x[1].tested >= FEWEST_TO_JUDGE]
    return "; ".join(
        f"{taxonomy.titles[label]} (precision {each.precision:.0%}, recall {each.recall:.0%})"
        for label, each in sorted(rows, key=lambda row: row[1].f1)[:WEAKEST]
    )


def _gain(
    params: Params,
    history: History,
    taxonomy: Taxonomy,
    labelled: Sequence[Document],
    pool: Sequence[Document],
) -> float | None:
    """On the run's own sample of the pool, which is embedded already."""
    sample = project.READ / "unlabelled.jsonl"
    patents = [*labelled, *(load_documents(sample) if sample.exists() else pool)]
    embed = Embedder(quick_settings(params).embedder, Memo(project.memo_path()))
    ranker = open_ranker(params, history.labels, taxonomy, patents, embed)
    return likely_gain(ranker, labelled, folds_of(labelled, params), MORE)
