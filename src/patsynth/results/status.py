"""`patsynth status`: the project in a few lines."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from math import log2
from textwrap import fill

from patsynth.decisions.access import current_decisions
from patsynth.decisions.conflicts import Agreement, agreements, conflicts
from patsynth.decisions.current import Decisions
from patsynth.decisions.history import History
from patsynth.decisions.label_texts import edited_texts
from patsynth.decisions.snapshots import snapshot_history
from patsynth.decisions.training import training_inputs
from patsynth.project import Project, paths
from patsynth.results.fair_sample import load_fair_sample
from patsynth.suggest.accuracy import Accuracy, run_split
from patsynth.suggest.last_run import last_accuracy, open_ranker, quick_embedder
from patsynth.suggest.outlook import likely_gain
from patsynth.suggest.stopping import ScreeningProgress, screening_progress
from patsynth.topics.gaps import Gap, largest_gap
from patsynth_core.documents import Document, Picked
from patsynth_core.errors import InputError
from patsynth_core.splits import FEWEST_MEASURED
from patsynth_core.storage import load_documents, load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.by_language import language_sentences
from patsynth_experiment.report.plain import FEWEST_TO_JUDGE
from patsynth_readers.phrases import counted

MORE, WEAKEST, WIDTH = 100, 3, 96
# Below this gain in F1, another hundred labels are hardly worth the time.
LITTLE = 0.005
# Among thousands of labelled patents, twice as many add less than this to the F1.
MOST_PER_DOUBLING = 0.05
PICKS: dict[str, str] = {
    Picked.SUPPLIED: "from your files",
    Picked.RANDOM: "drawn at random",
    Picked.DOUBT: "picked for doubt",
    Picked.BEST: "read best first",
}


@dataclass(frozen=True, kw_only=True)
class Status:
    """How far a project has come. Its text is what `patsynth status` prints.

    `decided`, `undecided` and the `counts` by label are of families, outside the held-out files.
    `accuracy` is that of the last run, and `next` the command to give next.
    """

    decided: int
    undecided: int
    counts: dict[str, int]
    conflicts: int
    agreements: list[Agreement]
    accuracy: Accuracy | None
    screening: ScreeningProgress | None
    next: str
    paragraphs: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(
            fill(text, WIDTH, initial_indent=f"{heading + ':':11}", subsequent_indent=" " * 11)
            for heading, text in (self.paragraphs | {"Next": self.next}).items()
        )


def project_status(project: Project) -> Status:
    params, decisions = project.params, current_decisions(project)
    picks = [decisions.picked(family) for family in decisions.judged()]
    left, disputed = int(decisions.is_open().sum()), len(conflicts(decisions))
    lines = {"Decisions": _decisions(decisions.history, picks, left)}
    if disputed:
        lines["Conflicts"] = f"Two people differ on {counted(disputed, 'patent')}."
    if pairs := agreements(decisions):
        lines["Agreement"] = " ".join(each.sentence() for each in pairs)
    is_done, progress = not left, None
    if params.screening.recall or any(each.startswith(Picked.BEST) for each in picks):
        progress = screening_progress(decisions, params.screening)
        is_done, lines["Screening"] = progress.may_stop, progress.sentence()
    has_run, accuracy = (project / paths.METRICS).exists(), last_accuracy(project)
    path = project / paths.READ / "unlabelled.jsonl"
    sample = load_documents(path) if has_run and path.exists() else []
    is_stale = not has_run or _has_changed(project, decisions.history)
    if accuracy:
        lines["Accuracy"] = accuracy.sentence() + " That was before your latest changes." * is_stale
        if weakest := _weakest(accuracy, decisions.taxonomy):
            lines["Weakest"] = weakest
        if sentences := language_sentences(accuracy.languages):
            lines["Languages"] = " ".join(sentences)
    elif has_run:
        lines["Accuracy"] = f"Not known: it takes {FEWEST_MEASURED} labels on random patents."
    if accuracy and not is_done and not params.screening.recall:
        has_plenty = MOST_PER_DOUBLING * log2(1 + MORE / max(1, len(picks))) < LITTLE
        gain = 0.0 if has_plenty else _gain(project, sample, decisions)
        is_done = gain is not None and gain < LITTLE
        if gain is not None:
            amount = "little" if is_done else f"about {max(gain, 0.01):.2f}"
            lines["Outlook"] = f"{MORE} more labels would probably add {amount} to the micro F1."
    if sample and len(decisions.taxonomy) > 1 and (gap := _gap(project, sample, decisions)):
        lines["Gap"] = gap.sentence()
    fair = load_fair_sample(project / paths.MODEL)
    if fair.accuracy and not accuracy:
        lines["Accuracy"] = fair.sentence()
    elif fair.accuracy and accuracy and fair.accuracy.tested != accuracy.tested:
        lines["Accuracy"] = f"{fair.sentence()} With all labelled patents: {lines['Accuracy']}"
    elif accuracy and not fair.accuracy:
        lines["Accuracy"] += " It holds for patents like the labelled ones."
    if has_run and left and (advice := fair.advice()):
        lines["Counts"] = advice
    presenting = "landscape FILE --out landscape.html"
    step = "run" if is_stale else presenting if is_done and not disputed else "review"
    return Status(
        decided=len(picks),
        undecided=left,
        counts=dict(decisions.counts()),
        conflicts=disputed,
        agreements=pairs,
        accuracy=accuracy,
        screening=progress,
        next=f"patsynth {step}",
        paragraphs=lines,
    )


def _decisions(history: History, picks: list[str], left: int) -> str:
    kinds = Counter(PICKS.get(each.partition("_")[0], "corrected") for each in picks)
    listed = ", ".join(
        f"{count:,} {how}" for how, count in sorted(kinds.items(), key=lambda x: (-x[1], x[0]))
    )
    rounds = {each.file.digest if each.file else each.time[:10] for each in history.decisions} - {
        ""
    }
    text = f"{len(picks):,}" + f" in {counted(len(rounds), 'round')}" * bool(rounds)
    return f"{text}{f' ({listed})' * bool(listed)}. Undecided: {left:,}."


def _has_changed(project: Project, history: History) -> bool:
    """Whether the last run was cut short, or read other decisions, files or labels' texts."""
    snapshot, edited = project / paths.SNAPSHOT, project / paths.EDITED_TEXTS
    if snapshot.exists() and not (project / paths.VERDICT).exists():
        return True
    if edited.exists() and edited_texts(project) != load_json(edited):
        return True

    def content(each: History) -> object:
        standing = [x.decision for x in each.decisions if x.decision.stands]
        return standing, each.labels.by_id, each.kept, each.retired

    is_same_size = snapshot.exists() and snapshot.stat().st_size == history.bytes_read
    if is_same_size or project.params.data.is_demo:
        return False
    return content(snapshot_history(project)) != content(history)


def _weakest(accuracy: Accuracy, taxonomy: Taxonomy) -> str:
    leaves = set(taxonomy.leaves) if len(taxonomy) > 1 else set()
    rows = [x for x in accuracy.labels.items() if x[0] in leaves and x[1].tested >= FEWEST_TO_JUDGE]
    return "; ".join(
        f"{taxonomy.titles[label]} (precision {each.precision:.0%}, recall {each.recall:.0%})"
        for label, each in sorted(rows, key=lambda row: row[1].f1)[:WEAKEST]
    )


def _gap(project: Project, sample: list[Document], decisions: Decisions) -> Gap | None:
    with suppress(InputError):
        labelled = [each for file in training_inputs(decisions).labelled for each in file]
        embed = quick_embedder(project, quiet=True)
        return largest_gap(sample, labelled, decisions.taxonomy, embed)
    return None


def _gain(project: Project, sample: list[Document], decisions: Decisions) -> float | None:
    """Estimate what more labels would add, with the run's sample, which is embedded already."""
    with suppress(InputError):
        split = run_split(decisions, project.params)
        folds = split.own_folds(project.params.split)
        labelled = [each for each in split.documents if each.id in folds]
        patents = [*labelled, *sample]
        labels, embed = decisions.history.labels, quick_embedder(project)
        ranker = open_ranker(project, labels, decisions.taxonomy, patents, embed)
        return likely_gain(ranker, labelled, [folds[each.id] for each in labelled], MORE)
    return None
