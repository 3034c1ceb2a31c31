"""The tables behind `dvc plots`. The templates in a project's .dvc/plots draw them."""

from collections.abc import Iterator

from patsynth_experiment.report.findings import Findings
from patsynth_experiment.report.tables import grouped, varying
from patsynth_experiment.study_result import Row

PLOTS = ("arms", "labels", "curves", "gains")


def plot_tables(findings: Findings) -> dict[str, list[Row]]:
    verdict = findings.verdict
    return {
        "arms": [
            {"arm": name, **arm.f1, "low": arm.interval[0], "high": arm.interval[1]}
            for name, arm in verdict.arms.items()
        ],
        "labels": [
            {"training_patents": row.training, "f1": row.f1, "gain": row.gain}
            for row in findings.label_rows()
        ],
        "curves": list(_study_gains(findings, "line")),
        "gains": [
            *(
                _point("Uses of an LLM, over the control", "", name, vars(gain))
                for name, gain in verdict.uses.items()
            ),
            *_study_gains(findings, "points"),
        ],
    }


def _study_gains(findings: Findings, kind: str) -> Iterator[Row]:
    """Panels and series name only what varies within a run, so that two runs overlay."""
    for study in findings.studies.values():
        for table in study.tables:
            if not (chart := table.chart) or (chart.kind, chart.y) != (kind, "gain"):
                continue
            rows = [row for row in table.rows if row["gain"] is not None]
            title = study.title if table is study.tables[0] else f"{study.title} ({table.name})"
            for panel, own in grouped(rows, varying(rows, chart.panels)).items():
                for series, points in grouped(own, varying(rows, chart.series)).items():
                    name = f"{title}: {panel}" if panel else title
                    yield from (_point(name, series, row[chart.x], row) for row in points)


def _point(panel: str, series: str, x: str | float | None, row: Row) -> Row:
    """A curve has a `share` on its axis. Otherwise each `variant` gets a line of its own."""
    place = {"share": x} if isinstance(x, float) else {"variant": f"{x}, {series}".strip(", ")}
    ends = {"low": row["gain_low"], "high": row["gain_high"]}
    return {"panel": panel, "series": series, **place, "gain": row["gain"], **ends}
