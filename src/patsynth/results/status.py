"""`patsynth status`: the project in a few lines."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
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
from patsynth.results.fair_sample import FairSample, load_fair_sample
from patsynth.suggest.accuracy import Accuracy, run_split
from patsynth.suggest.last_run import last_accuracy, open_ranker, quick_embedder
from patsynth.suggest.outlook import likely_gain
from patsynth.suggest.stopping import ScreeningProgress, screening_progress
from patsynth_core.documents import Picked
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
    is_stale = not has_run or _has_changed(project, decisions.history)
    fair = load_fair_sample(project / paths.MODEL)
    if has_run or accuracy:
        lines["Accuracy"] = _accuracy(accuracy, fair, is_stale)
    if accuracy and (weakest := _weakest(accuracy, decisions.taxonomy)):
        lines["Weakest"] = weakest
    if accuracy and (sentences := language_sentences(accuracy.languages)):
        lines["Languages"] = " ".join(sentences)
    wants_gain = bool(accuracy) and not is_done and not params.screening.recall
    has_plenty = MOST_PER_DOUBLING * log2(1 + MORE / max(1, len(picks))) < LITTLE
    with_gain = wants_gain and not has_plenty
    gain, gap = _outlook(project, decisions, with_gain) if has_run else (None, "")
    if (gain := 0.0 if wants_gain and has_plenty else gain) is not None:
        is_done = gain < LITTLE
        amount = "little" if is_done else f"about {max(gain, 0.01):.2f}"
        lines["Outlook"] = f"{MORE} more labels would probably add {amount} to the micro F1."
    if gap:
        lines["Gap"] = gap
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
    rounds = {x.file.digest if x.file else x.time[:10] for x in history.decisions} - {""}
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


def _accuracy(run: Accuracy | None, fair: FairSample, is_stale: bool) -> str:
    """Word the last run's accuracy. Where there is a fair sample, its figure leads."""
    if not run:
        unknown = f"Not known: it takes {FEWEST_MEASURED} labels on random patents."
        return fair.sentence() if fair.accuracy else unknown
    text = run.sentence() + " That was before your latest changes." * is_stale
    if not fair.accuracy:
        return f"{text} It holds for patents like the labelled ones."
    is_same = fair.accuracy.tested == run.tested
    return text if is_same else f"{fair.sentence()} With all labelled patents: {text}"


def _outlook(project: Project, decisions: Decisions, with_gain: bool) -> tuple[float | None, str]:
    """Estimate the F1 that more labels would add, and describe a cluster that no label covers.

    Both use the last run's sample of the pool, which is embedded already.
    """
    path, taxonomy = project / paths.READ / "unlabelled.jsonl", decisions.taxonomy
    sample, gain, gap = load_documents(path) if path.exists() else [], None, ""
    with suppress(InputError):
        inputs, embed = training_inputs(decisions), quick_embedder(project, quiet=True)
        if sample and len(taxonomy) > 1:
            from patsynth.topics.gaps import largest_gap  # SciPy's clustering is slow to import.

            found = largest_gap(sample, list(chain(*inputs.labelled)), taxonomy, embed)
            gap = found.sentence() if found else ""
        if with_gain:
            split = run_split(inputs, project.params)
            folds = split.own_folds(project.params.split)
            own = [each for each in split.documents if each.id in folds]
            ranker = open_ranker(project, decisions.history.labels, taxonomy, own + sample, embed)
            gain = likely_gain(ranker, own, [folds[each.id] for each in own], MORE)
    return gain, gap
