"""The findings in sentences, for the page and the terminal alike."""

from collections.abc import Sequence
from textwrap import fill

from patsynth_core.rounds import VALIDATION
from patsynth_eval.significance import FEWEST_FAMILIES
from patsynth_experiment import arms
from patsynth_experiment.arms import CONTROL, TOGETHER, title
from patsynth_experiment.report import plain
from patsynth_experiment.report.findings import ANALYSIS, Findings, LabelRow
from patsynth_experiment.runs import ASK

MOST_NAMED = 8
WIDTH = 100
# A gain in F1 below this is not worth paying for.
WORTHWHILE = 0.01
# Pooling is advised once the held-out files would add this share to the training patents.
WORTH_POOLING = 0.2


def verdict_line(findings: Findings) -> str:
    verdict = findings.verdict
    uses = {name: verdict.arms[name].verdict for name in verdict.uses}
    return arms.verdict_line(verdict.outcome, uses)


def headline(findings: Findings, use: str | None) -> str:
    """What a use's verdict means, and what to do."""
    if use is None:
        return "The shipped model was trained on real patents: no use of an LLM was tested."
    verdict, name = findings.verdict, title(use)
    comparison, is_shipped = verdict.uses[use], verdict.shipped in (use, TOGETHER)
    fate = f"The shipped model was trained {'with' if is_shipped else 'without'} them."
    if use == TOGETHER and verdict.shipped not in (TOGETHER, CONTROL):
        fate = f"The shipped model has only the {title(verdict.shipped).lower()}."
    if use == ASK:
        advice = {"helped": "Use", "hurt": "Do not use"}.get(comparison.verdict)
        if not advice:
            return f"{name} for the hardest quarter made no clear difference."
        return (
            f"{name} for the hardest quarter {comparison.verdict}. {advice} `predict --ask 0.25`."
        )
    if verdict.arms[use].untested:
        return f"{name} are untested, since that takes more labelled patents. {fate}"
    if comparison.verdict == "helped":
        if verdict.shipped == CONTROL:
            return (
                f"{name} helped on test but not clearly on validation, so the shipped model does "
                "without them: label more patents before relying on them."
            )
        return f"{name} helped. {fate}"
    if comparison.verdict == "hurt":
        advice = " Take them out of params.yaml and run again." * is_shipped
        return f"{name} hurt. {fate}{advice}"
    if comparison.gain_high < WORTHWHILE:
        return f"{name} gain little or nothing: label more patents rather than buy more. {fate}"
    return f"{name} may or may not help: it takes more labelled patents to tell. {fate}"


def evidence(findings: Findings, use: str | None) -> str:
    verdict = findings.verdict
    if use is None:
        if not findings.funnels:
            return "The LLM had nothing to add."
        fates = "; ".join(funnel.line() for funnel in findings.funnels)
        return f"The filters left no synthetic patent to train on. {fates}."
    comparison = verdict.uses[use]
    change = f"{metric_name(findings)} changed by {comparison.gain:+.3f}"
    baseline = "the shipped model alone" if use == ASK else "the best method that needs no LLM"
    gain = f"Against {baseline}, {change}"
    if verdict.families < FEWEST_FAMILIES:
        return (
            f"{gain}, but {verdict.families} test families are too few to tell that from chance: "
            f"it takes at least {FEWEST_FAMILIES}."
        )
    text = f"{gain} (95% interval {comparison.gain_low:+.3f} to {comparison.gain_high:+.3f})."
    if comparison.verdict == "inconclusive":
        smallest = comparison.smallest_detectable_gain
        text += f" This test would find a true gain of {smallest:.3f} four times in five."
    return text


def metric_name(findings: Findings) -> str:
    return findings.verdict.metric.replace("_f1", " F1")


def cautions(findings: Findings) -> list[str]:
    rows, everyone = findings.label_rows(), len(findings.real)
    newer = {label for each in findings.split.documents for label in each.unasked}
    kinds = {
        "No training patent, so learned from name and synthetic text at most": [
            row for row in rows if not row.training
        ],
        "No test patent, so counted as an F1 of 0": [
            row for row in rows if not (row.tested or row.label.id in newer)
        ],
        "Not measured until `patsynth labels confirm`, since most decisions are older": [
            row for row in rows if not row.tested and row.label.id in newer
        ],
        "On every training patent, so given to nearly all": [
            row for row in rows if row.training == everyone
        ],
    }
    found = [f"{kind}: {_named(labels)}." for kind, labels in kinds.items() if labels]
    best, supplied = findings.verdict.best, len(findings.split.supplied)
    if findings.failed_requests:
        found.append(
            f"Requests to the LLM that failed: {findings.failed_requests:,}. They count against it "
            "in these figures, so run again to repeat them."
        )
    if empty := findings.verdict.empty:
        found.append(f"Not tested, since the LLM had nothing to add: {', '.join(empty)}.")
    if best.collapses:
        found.append(
            f"The shipped method collapsed at {best.collapses} of {findings.seeds} seeds, doing no "
            f"better than ignoring the text: {best.trained_on}."
        )
    own = len(findings.split.documents) - supplied
    if (
        findings.verdict.ratio == "original"
        and supplied >= WORTH_POOLING * own
        and not findings.demo
    ):
        found.append(
            f"The {supplied:,} patents in your validation and test files are not trained on. For a "
            f"better model, from {own + supplied:,} patents rather than {own:,}, move those files "
            "to data.documents in params.yaml."
        )
    return found + [
        f"Left out of the {role} set: {count:,} sharing a family or text with held-out patents."
        for role, count in findings.split.leaks.items()
    ]


def _named(rows: Sequence[LabelRow]) -> str:
    more = f" and {len(rows) - MOST_NAMED} more" if len(rows) > MOST_NAMED else ""
    return ", ".join(row.label.id for row in rows[:MOST_NAMED]) + more


def demo_notes(findings: Findings) -> list[str]:
    if not findings.demo:
        return []
    split = findings.split
    notes = [
        f"Beside the {len(findings.real):,} training patents, {len(split.part(VALIDATION)):,} "
        "labelled validation patents chose every method's settings and thresholds."
    ]
    if findings.recorded:
        notes.append(
            "What is marked recorded was answered by a large LLM earlier, and ships with patsynth. "
            "Every classifier was trained and every score computed in this run."
        )
    if findings.tried_an_llm:
        notes.append(
            "An LLM knows these CPC labels by heart, so a private taxonomy will gain less."
        )
    return notes


def shipping_note(findings: Findings) -> list[str]:
    """Why the accuracy to expect is not the shipped arm's own score, where it is not."""
    verdict = findings.verdict
    expected, own = verdict.best.test.micro_f1, verdict.arms[verdict.shipped].test.micro_f1
    if not findings.cross_validated or f"{expected:.3f}" == f"{own:.3f}":
        return []
    return [
        f"The figure to quote is a micro F1 of {expected:.3f}, and not the shipped arm's "
        f"{own:.3f}. It lets each fold choose its arm without seeing the patents that it tests."
    ]


def _table(findings: Findings) -> list[str]:
    rows = findings.rows()
    width = 2 + max(len(heading) for _, heading, _ in rows)
    lines = [f"{'':{width}}micro F1  macro F1   gain (95% interval)"]
    for name, heading, arm in rows:
        line = f"{heading:{width}}{arm.test.micro_f1:8.3f}{arm.test.macro_f1:10.3f}"
        if (each := arm.comparison) and findings.verdict.families >= FEWEST_FAMILIES:
            line += (
                f"  {each.gain:+.3f} ({each.gain_low:+.3f} to {each.gain_high:+.3f}) {arm.verdict}"
            )
        lines.append(line + "  shipped" * (name == findings.verdict.shipped))
    return lines


def summary(findings: Findings) -> str:
    verdict = findings.verdict
    lines = [plain.headline(findings), plain.accuracy(findings)]
    if weakest := plain.weakest(findings):
        titles = (findings.taxonomy.titles[row.label.id] for row in weakest)
        lines.append(f"Weakest labels: {'; '.join(titles)}.")
    if findings.tried_an_llm:
        use = findings.main_use
        lines += ["", f"Verdict: {verdict_line(findings)}"]
        for each in [use, ASK] if use != ASK and ASK in verdict.uses else [use]:
            lines += [headline(findings, each), evidence(findings, each), ""]
        lines += [*_table(findings), *shipping_note(findings)]
    if origins := demo_notes(findings):
        lines += ["", *origins]
    if found := cautions(findings):
        lines += ["", *found]
    studies = [each for name, each in findings.studies.items() if name != ANALYSIS]
    lines += [line for each in studies for line in ("", f"{each.title}. {each.finding}")]
    return wrapped(lines)


def wrapped(lines: Sequence[str]) -> str:
    return "\n".join(fill(line, WIDTH) for line in lines)
