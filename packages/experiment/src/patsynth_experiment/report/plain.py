"""What an analyst reads first: what the model gets right and wrong, and what to do next."""

from collections.abc import Sequence

from patsynth_core.splits import FEWEST_MEASURED
from patsynth_experiment.by_language import language_sentences
from patsynth_experiment.report.findings import Findings, LabelRow

# With fewer test patents, a label's figures are mostly chance.
FEWEST_TO_JUDGE = 5
MOST_SHOWN = 5
STRONG, WEAK = 0.75, 0.6
REVIEW = "Label more patents with `patsynth review`, then `patsynth run` again."
LANDSCAPE = "Sort an export with `patsynth predict`, or present it with `patsynth landscape`."


def headline(findings: Findings) -> str:
    scores = findings.verdict.best.test
    precision, recall = (f"{x:.0%}" for x in (scores.micro_precision, scores.micro_recall))
    if len(findings.taxonomy) == 1:
        return (
            f"Of the patents that the model marks {findings.taxonomy.labels[0].name!r}, "
            f"{precision} are right (precision), and it finds {recall} of all such patents "
            "(recall)."
        )
    return (
        f"Of the labels that the model gives, {precision} are right (precision), and it finds "
        f"{recall} of those that apply (recall)."
    )


def on_leaves(f1: float | None) -> str:
    """A sentence to follow a micro F1, with its leading space. A flat taxonomy needs none."""
    if f1 is None:
        return ""
    return f" The most specific labels alone have {f1:.2f}."


def accuracy(findings: Findings) -> str:
    verdict, screening = findings.verdict, findings.screening
    low, high = verdict.best.interval
    method = "patents, by cross-validation" if findings.cross_validated else "test patents"
    text = (
        f"Expect a micro F1 of about {verdict.best.test.micro_f1:.2f} ({low:.2f} to {high:.2f}) on "
        f"patents like the labelled ones. This was measured on {verdict.tested:,} {method}."
    )
    if others := len(findings.split.tested) - verdict.tested:
        text += f" The {others:,} that were picked by the model train it, but are no fair test."
    if sampled := verdict.sampled:
        low, high = sampled.interval
        text = (
            f"On the {sampled.patents:,} patents that were drawn from your export at random, the "
            f"micro F1 is {sampled.micro_f1:.2f} ({low:.2f} to {high:.2f}). {text}"
        )
    text = " ".join([text + on_leaves(verdict.leaf_f1), *language_sentences(verdict.languages)])
    if screening.recall:
        text += f" The thresholds aim at a recall of {screening.recall:.0%}"
        if screening.label is None:
            return f"{text}."
        row = findings.label_rows()[findings.taxonomy.column[screening.label]]
        text += f" for {row.label.name!r}, and found {row.recall:.0%} of {row.tested:,} patents"
        text += f" at a precision of {row.precision:.0%}."
    return text


def _judged(findings: Findings) -> list[LabelRow]:
    leaves = set(findings.taxonomy.leaves) if len(findings.taxonomy) > 1 else set()
    rows = (x for x in findings.label_rows() if x.tested >= FEWEST_TO_JUDGE)
    return sorted((x for x in rows if x.label.id in leaves), key=lambda row: row.f1)


def strongest(findings: Findings) -> list[LabelRow]:
    return [row for row in reversed(_judged(findings)) if row.f1 >= STRONG][:MOST_SHOWN]


def weakest(findings: Findings) -> list[LabelRow]:
    return [row for row in _judged(findings) if row.f1 < WEAK][:MOST_SHOWN]


def next_steps(findings: Findings) -> list[str]:
    steps = [REVIEW if findings.has_pool else "Add an export: `patsynth add FILE --unlabelled`."]
    if weakest(findings) or findings.verdict.mix_ups:
        steps.append(
            "Give the weak labels a scope note with `patsynth labels describe`, or merge those "
            "that are mixed up."
        )
    return [*steps, LANDSCAPE]


def unmeasured(labelled: int, added: Sequence[str], untested: Sequence[str]) -> list[str]:
    """All that can be said of a model that no label has tested. The first line is the headline."""
    basis = [f"{labelled:,} labelled patent{'s' * (labelled != 1)}"] * bool(labelled)
    basis += ["the labels' names and scope notes", *added]
    lines = [
        "This is a first sorting, and its accuracy is not known.",
        f"It rests on {', '.join(basis)}, and your export.",
    ]
    if untested:
        lines.append(f"Untested, since that takes labelled patents: {', '.join(untested)}.")
    return [
        *lines,
        f"An estimate appears once you have labelled {FEWEST_MEASURED} patents that were drawn at "
        "random, one of them relevant. Review mixes those in, unless it is screening best first.",
        REVIEW,
    ]
