"""The sorted workbook with its summaries, and the workbook to review in."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from patsynth.project.sheets import EXCEL_ROWS, Sheet, Workbook, new_workbook
from patsynth.results.census import Census
from patsynth.results.columns import Columns
from patsynth.results.delivery import CHANGES
from patsynth.results.findings import findings, method
from patsynth.results.reasons import REASONS, Reasons
from patsynth.results.sorted_rows import Decider, SortedRow
from patsynth.results.sorting import Sorting
from patsynth_core.progress import note
from patsynth_core.taxonomy import Taxonomy

PAIRS = ("id", "title", "family", "year", "applicants", "label", "name", "parent", "score", "by")
FIGURES = ("estimate", "95% low", "95% high", "listed")
MODEL_FIGURES = ("estimate", "model's 95% low", "model's 95% high", "listed")
CHARTED, APPLICANTS = 20, 100
COLOURS = ("3C5F8C", "B8C7DB")


def write_workbook(
    path: Path, columns: Columns, rows: Iterable[SortedRow], sorting: Sorting
) -> None:
    with new_workbook(path) as book:
        patents = book.sheet("Patents", columns.header, columns.hidden, columns.in_view)
        if columns.for_review:
            patents.extend(map(columns.row, rows))
            _choices(book, patents, columns)
            return
        pairs, left_out = book.sheet("Patent and label", [*PAIRS, *REASONS]), 0
        reasons = Reasons(sorting.sorter, sorting.documents)
        for row in rows:
            patents.append(columns.row(row))
            for pair in _pairs(row, columns.taxonomy, reasons):
                if pairs.rows < EXCEL_ROWS:
                    pairs.append(pair)
                else:
                    left_out += 1
        if left_out:
            note(f"Warning: the sheet of patents and labels is full, and lacks {left_out:,} rows.")
        book.sheet("Findings", ["findings"]).extend([each] for each in findings(sorting))
        _summaries(book, sorting.census)
        _facts(book, sorting)
        book.sheet("Notes", ["notes"]).extend([each] for each in method(sorting))


def _pairs(row: SortedRow, taxonomy: Taxonomy, reasons: Reasons) -> Iterator[list[object]]:
    each = row.document
    explained = taxonomy.most_specific(row.labels) * (row.decided_by is Decider.CLASSIFIER)
    for label in map(taxonomy.__getitem__, row.labels):
        patent = [each.id, each.title, each.family, each.year, each.applicants]
        score = row.prediction.scores.get(label.id)
        why = reasons.cells(each, label.id) if label.id in explained else []
        yield [*patent, label.id, label.name, label.parent, score, str(row.decided_by), *why]


def _choices(book: Workbook, patents: Sheet, columns: Columns) -> None:
    """A list to choose from, which still lets several labels be typed."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet = book.sheet("Labels", ["type this", "meaning", "parent", "scope note"])
    sheet.append(["ok", "The predicted labels are right"])
    if len(columns.taxonomy) == 1:
        sheet.extend([["yes", columns.taxonomy.labels[0].name], ["no", "It is not"]])
    else:
        sheet.append(["none", "No label applies"])
        sheet.extend([x.id, x.name, x.parent, x.description] for x in columns.taxonomy)
    if columns.typed_at is not None and patents.rows > 1:
        letter = get_column_letter(columns.typed_at + 1)
        choices = DataValidation("list", f"Labels!$A$2:$A${sheet.rows}", allow_blank=True)
        choices.add(f"{letter}2:{letter}{patents.rows}")
        patents.cells.data_validations.append(choices)


def _summaries(book: Workbook, census: Census) -> None:
    unit, taxonomy = census.unit, census.taxonomy
    sheet = book.sheet("Labels", ["name", *FIGURES, "label", "parent"])
    labels = sorted(taxonomy, key=lambda each: -census.totals[each.id].size)
    sheet.extend(
        [taxonomy.titles[x.id], *census.totals[x.id].figures, x.id, x.parent] for x in labels
    )
    _chart(sheet, f"The largest labels, in {unit}", [2, 5][not census.has_estimates :], "I2")
    header = [f"{unit} in the file", "listed under a label"]
    if census.years:
        is_incomplete = census.basis.is_incomplete
        sheet = book.sheet("Years", ["year", *header])
        sheet.extend(
            [census.year_name(x), len(some), census.listed(some)]
            for x, some in census.years.items()
        )
        _chart(sheet, f"{unit.capitalize()} by {census.basis.name}", [3, 2], "E2", across=True)
        book.sheet(
            "Year and label", ["year", "incomplete", "label", "name", *MODEL_FIGURES]
        ).extend(
            [year, "yes" if is_incomplete(year) else "no", x, taxonomy[x].name, *n.figures]
            for year, some in census.years.items()
            for x, n in census.count(some).items()
            if n.size or n.listed
        )
    if census.applicants:
        sheet = book.sheet("Applicants", ["applicant", *header])
        sheet.extend([x, len(some), census.listed(some)] for x, some in census.applicants.items())
        _chart(sheet, f"Leading applicants, in {unit}", [3, 2], "E2")
        book.sheet("Applicant and label", ["applicant", "label", "name", *MODEL_FIGURES]).extend(
            [name, label, taxonomy[label].name, *count.figures]
            for name in list(census.applicants)[:APPLICANTS]
            for label, count in census.of_applicant(name).items()
            if count.size or count.listed
        )


def _facts(book: Workbook, sorting: Sorting) -> None:
    """The sheets for which a file needs more than years and applicants."""
    census, unit = sorting.census, sorting.census.unit
    if census.applicants and census.years:
        book.sheet("Applicant and year", ["applicant", "year", "listed under a label"]).extend(
            [name, *figures]
            for name, some in list(census.applicants.items())[:APPLICANTS]
            for figures in sorted(census.listed_by_year(some).items())
        )
    for name, heading, groups in (
        ("Origins", "country of origin", census.origins),
        ("Offices", "office", census.offices),
        ("Legal status", "legal status", census.statuses),
    ):
        if groups:
            sheet = book.sheet(name, [heading, f"{unit} in the file", "listed under a label"])
            sheet.extend([x, len(some), census.listed(some)] for x, some in groups.items())
            _chart(sheet, f"{unit.capitalize()} by {heading}", [3, 2], "E2")
    if census.most_cited:
        book.sheet("Most cited", ["id", "title", "year", "applicants", "citations"]).extend(
            [x.members[0].id, sorting.documents[x.row].title, x.year, x.applicants, x.citations]
            for x in census.most_cited
        )
    for heading, counts in census.change_tables().items():
        sheet = book.sheet(f"Changes by {heading}", [heading, *CHANGES])
        sheet.extend([name, *figures] for name, figures in counts.items())


def _chart(sheet: Sheet, title: str, columns: list[int], at: str, *, across: bool = False) -> None:
    """Bars for the first rows of these columns, or upright ones `across` all rows."""
    from openpyxl.chart import BarChart, Reference

    last, chart = sheet.rows if across else min(sheet.rows, CHARTED + 1), BarChart()
    for column in columns:
        chart.add_data(Reference(sheet.cells, column, 1, column, last), titles_from_data=True)
    chart.set_categories(Reference(sheet.cells, 1, 2, 1, last))
    series: Any
    for series, colour in zip(chart.series, COLOURS, strict=False):
        series.graphicalProperties.solidFill = colour
    chart.type, chart.title, chart.legend.position = "col" if across else "bar", title, "b"
    chart.title.overlay = chart.x_axis.delete = chart.y_axis.delete = False
    chart.x_axis.scaling.orientation = "minMax" if across else "maxMin"
    chart.y_axis.scaling.min = 0
    chart.width, chart.height = 24, 11 if across else 4 + 0.6 * last
    sheet.cells.add_chart(chart, at)
