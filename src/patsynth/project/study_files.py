"""A study's result on disk: tables as CSV and LaTeX, figures as PDF, and JSON for the report."""

from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from patsynth.project.sheets import write_csv
from patsynth_core.files import replacing, write_json, write_text
from patsynth_core.storage import load_json
from patsynth_experiment.report.latex import tabular
from patsynth_experiment.study_result import Row, StudyResult

FINDINGS = "findings.json"


def save_result(folder: Path, result: StudyResult) -> None:
    for table in result.tables:
        if table.rows:
            save_table(folder / f"{table.name}.csv", table.rows)
            write_text(folder / f"{table.name}.tex", tabular(table))
        if table.chart:
            from patsynth_experiment.report.charts import pdf

            if figure := pdf(table.chart, table.rows):
                with replacing(folder / f"{table.name}.pdf") as draft:
                    draft.write_bytes(figure)
    write_json(folder / FINDINGS, asdict(result))


def save_table(path: Path, rows: list[Row]) -> None:
    with replacing(path) as draft:
        write_csv(draft, list(rows[0]) if rows else [], (list(row.values()) for row in rows))


def load_result(folder: Path) -> StudyResult:
    return TypeAdapter(StudyResult).validate_python(load_json(folder / FINDINGS))
