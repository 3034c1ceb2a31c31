"""The landscape as slides, with charts that PowerPoint can edit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from textwrap import wrap
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from patsynth.project.sheets import NOT_IN_XML
from patsynth.results.census import Census
from patsynth.results.delivery import CHANGES
from patsynth.results.findings import findings, method
from patsynth.results.landscape.analyst_notes import CUT_OFF, AnalystNotes
from patsynth.results.sorting import Sorting

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6
BODY = tuple(map(Inches, (MARGIN, 1.25, WIDTH - 2 * MARGIN, 5.45)))
TITLE_SLIDE, TITLE_AND_TEXT, TITLE_ONLY = 0, 1, 5
COLOURS = ("3C5F8C", "E69F00", "009E73", "CC79A7", "56B4E9")
BARS, YEARS, TABLE_ROWS, TABLE_COLUMNS = 15, 25, 10, 8
LINE_LENGTH, LINES = 105, 15


def _text(value: object, most: int = 10_000) -> str:
    text = NOT_IN_XML.sub(" ", f"{value:,}" if isinstance(value, int) else str(value or ""))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


class Deck:
    def __init__(self, title: str, subtitle: str) -> None:
        self.file: Any = Presentation()
        stretch = Inches(WIDTH) / self.file.slide_width
        self.file.slide_width, self.file.slide_height = Inches(WIDTH), Inches(HEIGHT)
        for layout in (*self.file.slide_layouts, self.file.slide_master):
            for x in layout.placeholders:
                place = int(x.left * stretch), x.top, int(x.width * stretch), x.height
                x.left, x.top, x.width, x.height = place
        about = self.file.core_properties
        about.title = _text(title, 200)
        about.author = about.last_modified_by = about.comments = ""
        slide = self.file.slides.add_slide(self.file.slide_layouts[TITLE_SLIDE])
        slide.shapes.title.text = _text(title)
        self._write(slide.placeholders[1], subtitle.splitlines(), 20)

    def _write(self, shape: Any, lines: Iterable[str], size: int) -> None:
        shape.text_frame.text, shape.text_frame.word_wrap = "\n".join(map(_text, lines)), True
        for run in (x for each in shape.text_frame.paragraphs for x in each.runs):
            run.font.size = Pt(size)

    def _slide(self, title: str, basis: str = "", layout: int = TITLE_ONLY) -> Any:
        slide = self.file.slides.add_slide(self.file.slide_layouts[layout])
        head = slide.shapes.title
        head.left, head.top, head.width, head.height = BODY[0], Inches(0.35), BODY[2], Inches(0.8)
        self._write(head, [title], 28)
        head.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
        if basis:
            foot = slide.shapes.add_textbox(BODY[0], Inches(6.75), BODY[2], Inches(0.5))
            self._write(foot, [basis], 12)
        return slide

    def text(self, title: str, paragraphs: Iterable[str]) -> None:
        """Bullets, on as many slides as they need."""
        pages, used = list[list[str]](), LINES
        for part in (x for each in paragraphs for x in wrap(each, LINE_LENGTH * (LINES - 1))):
            used += (lines := len(wrap(part, LINE_LENGTH)))
            if used > LINES:
                pages, used = [*pages, []], lines
            pages[-1].append(part)
        for page in pages:
            body = self._slide(title, layout=TITLE_AND_TEXT).placeholders[1]
            body.left, body.top, body.width, body.height = BODY
            self._write(body, page, 18)

    def chart(
        self,
        title: str,
        basis: str,
        names: Sequence[object],
        series: Mapping[str, Sequence[int | None]],
        kind: XL_CHART_TYPE = XL_CHART_TYPE.BAR_CLUSTERED,
    ) -> None:
        if not any(map(any, series.values())):
            return
        data: Any = CategoryChartData(number_format="#,##0")  # type: ignore[no-untyped-call]
        # The chart's own sheet would take a name that begins with = for a formula.
        data.categories = [_text(str(each), 70).lstrip("={") for each in names]
        for name, values in series.items():
            data.add_series(_text(name, 60).lstrip("={"), values)
        chart = self._slide(title, basis).shapes.add_chart(kind, *BODY, data).chart
        chart.font.size, chart.has_title, chart.has_legend = Pt(12), False, len(series) > 1
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        has_bars = kind != XL_CHART_TYPE.LINE
        chart.category_axis.reverse_order = kind == XL_CHART_TYPE.BAR_CLUSTERED
        chart.value_axis.visible, chart.value_axis.has_major_gridlines = not has_bars, False
        chart.value_axis.minimum_scale, chart.plots[0].vary_by_categories = 0, False
        for each, colour in zip(chart.series, COLOURS, strict=False):
            fill = each.format.fill if has_bars else each.format.line.fill
            fill.solid()
            fill.fore_color.rgb = RGBColor.from_string(colour)  # type: ignore[no-untyped-call]
            if has_bars:
                each.data_labels.show_value, chart.plots[0].gap_width = True, 40
            else:
                each.smooth = False

    def table(
        self, title: str, basis: str, rows: Sequence[Sequence[object]], shares: Sequence[float] = ()
    ) -> None:
        """The first row is the header. `shares` are the widths of the first columns."""
        left, top, width, _ = BODY
        count, shares = len(rows[0]), shares or [0.3]
        shapes = self._slide(title, basis).shapes
        table = shapes.add_table(len(rows), count, left, top, width, Inches(0.4 * len(rows))).table
        rest = [(1 - sum(shares)) / (count - len(shares))] * (count - len(shares))
        for at, share in enumerate([*shares, *rest]):
            table.columns[at].width = int(width * share)
            for number, row in enumerate(rows):
                self._write(table.cell(number, at), [_text(row[at], max(40, int(200 * share)))], 11)


def write_slides(path: Path, sorting: Sorting, title: str, notes: AnalystNotes) -> None:
    census, unit = sorting.census, sorting.census.unit
    size = f"{len(census.families):,} {unit}, as of {date.today():%Y-%m-%d}"
    deck = Deck(title, "\n".join(filter(None, [size, sorting.where, notes.cut_off])))
    deck.text("Summary", notes.summary.paragraphs)
    deck.text("Findings", filter(None, [*findings(sorting), sorting.difference()]))
    for heading, counts in census.change_tables().items():
        rows = [[name, *figures] for name, figures in counts.items()][:TABLE_ROWS]
        basis = f"In {unit}, since the last delivery."
        deck.table(f"Changes by {heading}", basis, [[heading, *CHANGES], *rows], [0.55])
    _labels(deck, census)
    basis = f"{unit.capitalize()} listed under a label."
    if census.years:
        _years(deck, census, basis)
    for heading, groups in (
        ("Leading applicants", census.applicants),
        ("Countries of origin", census.origins),
        ("Offices of filing", census.offices),
        ("Legal status", census.statuses),
    ):
        names = [name for name in list(groups)[:BARS] if census.listed(groups[name])]
        deck.chart(heading, basis, names, {"Listed": [census.listed(groups[x]) for x in names]})
        if groups is census.applicants and names:
            _applicants(deck, census, names[:TABLE_ROWS], basis)
    if cited := [
        [
            sorting.documents[x.row].title,
            "; ".join(x.applicants),
            x.members[0].id,
            str(x.year or ""),
            x.citations,
        ]
        for x in census.most_cited
    ]:
        header = ["Title", "Applicants", "Number", "Year", "Citations"]
        deck.table("The most cited patents", basis, [header, *cited], [0.45, 0.25, 0.15])
    for section in (each for each in notes.others if not CUT_OFF.fullmatch(each.heading)):
        deck.text(section.heading, section.paragraphs)
    deck.text("Method and accuracy", method(sorting))
    deck.file.save(str(path))


def _labels(deck: Deck, census: Census) -> None:
    labels = census.leading(census.totals)[: TABLE_ROWS if census.has_estimates else BARS]
    counts = [census.totals[each] for each in labels]
    names = [
        census.names[x] + f" ({n.interval})" * bool(n.interval)
        for x, n in zip(labels, counts, strict=True)
    ]
    series: dict[str, Sequence[int | None]] = {"Listed": [each.listed for each in counts]}
    basis = f"{census.unit.capitalize()} listed under each label."
    if census.has_estimates:
        series = {"Estimate": [each.estimate for each in counts], **series}
        whose = "its" if census.sampled else "the model's own"
        basis += f" The estimate allows for errors, with {whose} 95% interval in brackets."
    deck.chart("The largest labels", basis, names, series)


def _years(deck: Deck, census: Census, basis: str) -> None:
    years = range(min(census.years), max(census.years) + 1)[-YEARS:]
    names, listed = list(map(census.year_name, years)), census.listed_by_year(census.everyone)
    title, upright = f"by {census.basis.name}", XL_CHART_TYPE.COLUMN_CLUSTERED
    series = {"Listed": [listed[year] for year in years]}
    deck.chart(f"The trend, {title}", f"{basis} {census.basis.note}", names, series, upright)
    if len(labels := census.leading(census.totals)[: len(COLOURS)]) > 1:
        counts = [census.count(census.years.get(x, census.everyone[:0]), labels) for x in years]
        series = {census.names[label]: [each[label].size for each in counts] for label in labels}
        kind = "Estimated" if census.has_estimates else "Listed"
        basis = f"{kind} {census.unit}. {census.basis.note}"
        deck.chart(f"The largest labels, {title}", basis, names, series, XL_CHART_TYPE.LINE)


def _applicants(deck: Deck, census: Census, names: Sequence[str], basis: str) -> None:
    if years := list(census.years)[-2 * TABLE_COLUMNS + 4 :]:
        by_year = {name: census.listed_by_year(census.applicants[name]) for name in names}
        rows = [[name, *(counts[x] or "" for x in years)] for name, counts in by_year.items()]
        header = ["Applicant", *map(str, years)]
        deck.table("Applicants over time", f"{basis} {census.basis.note}", [header, *rows])
    if len(labels := census.leading(census.totals)[:TABLE_COLUMNS]) > 1:
        by_label = {name: census.of_applicant(name, labels).values() for name in names}
        rows = [[name, *(x.listed or "" for x in counts)] for name, counts in by_label.items()]
        header = ["Applicant", *(census.names[each] for each in labels)]
        deck.table("Applicant against label", basis, [header, *rows], [0.24])
