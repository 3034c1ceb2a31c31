"""The report: one HTML file with no scripts, which opens offline."""

import math
from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_experiment.arms import title
from patsynth_experiment.report import plain, wording
from patsynth_experiment.report.findings import Findings
from patsynth_experiment.report.tables import Shown
from patsynth_experiment.study_result import Chart, Row

SAMPLES_SHOWN = 6


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["commands"] = _with_commands
    return environment


def _with_commands(text: str) -> Markup:
    """The text, with what stands between backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % x if n % 2 else x for n, x in parts)


def render_unmeasured(lines: Sequence[str], warnings: Sequence[str]) -> str:
    return _environment().get_template("unmeasured.html").render(lines=lines, cautions=warnings)


def render_page(findings: Findings) -> str:
    rows = findings.label_rows()
    ends = [end for arm in findings.verdict.arms.values() for end in arm.interval]
    low, high = math.floor(min(ends) * 20) / 20, math.ceil(max(ends) * 20) / 20
    return (
        _environment()
        .get_template("page.html")
        .render(
            findings=findings,
            verdict=findings.verdict,
            wording=wording,
            plain=plain,
            title=title,
            axis=(low, max(high, low + 0.05)),
            label_rows=sorted(rows, key=lambda row: -row.tested),
            largest_gain=max(0.01, *(abs(row.gain or 0) for row in rows)),
            image=_image,
            show=Shown.of,
            pairs=list(_samples_beside_real(findings)),
        )
    )


def _image(chart: Chart, rows: Sequence[Row]) -> str:
    from patsynth_experiment.report.charts import image

    return image(chart, rows)


def _samples_beside_real(findings: Findings) -> Iterator[tuple[SyntheticDocument, Document | None]]:
    """Evenly spaced, not picked. Each goes with its source, or a patent that has its labels."""
    corpus = findings.corpus
    for sample in corpus[:: max(1, len(corpus) // SAMPLES_SHOWN)][:SAMPLES_SHOWN]:
        sources = [each for each in findings.real if each.id in sample.source_ids[:1]]
        alike = [each for each in findings.real if set(sample.labels) <= set(each.labels)]
        yield sample, next(iter(sources or alike), None)
