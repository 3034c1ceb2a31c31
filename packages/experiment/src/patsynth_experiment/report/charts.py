"""A study's chart as an image that the page can hold, and as a PDF."""

import base64
import io
import math
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import StrMethodFormatter

from patsynth_experiment.report.tables import grouped, heading, varying
from patsynth_experiment.study_result import Chart, Row

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "patsynth",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
WIDTH, MOST_PANELS_ACROSS, LONGEST_NAME = 9.5, 4, 40
ASIAN_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")


def image(chart: Chart, rows: Sequence[Row]) -> str:
    """A data URL. As an image, an SVG can run no script. The browser draws its text."""
    svg = _drawn(chart, rows, "svg", STYLE, {"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" if svg else ""


def pdf(chart: Chart, rows: Sequence[Row]) -> bytes:
    """With its fonts embedded as TrueType, which publishers ask for. Empty with nothing to draw."""
    style = STYLE | {"pdf.fonttype": 42}
    if not all(str(value).isascii() for row in rows for value in row.values()):
        installed = [each for each in ASIAN_FONTS if each in fontManager.get_font_names()]
        # Only Type 3 can embed the outlines that most of these fonts have.
        style = STYLE | {"font.family": ["DejaVu Sans", *installed]}
    return _drawn(chart, rows, "pdf", style, {"CreationDate": None})


def _drawn(
    chart: Chart, rows: Sequence[Row], form: str, style: dict[Any, Any], metadata: dict[str, None]
) -> bytes:
    file = io.BytesIO()
    if drawable := [row for row in rows if None not in (row[chart.x], row[chart.y])]:
        with rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = (_heat_map if chart.kind == "heat" else _panels)(chart, drawable)
            figure.savefig(file, format=form, metadata=metadata)
    return file.getvalue()


def _mean(rows: Sequence[Row], column: str) -> float:
    values = [float(value) for row in rows if (value := row[column]) is not None]
    return float(np.mean(values)) if values else math.nan


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def _panels(chart: Chart, rows: Sequence[Row]) -> Figure:
    panels, by = grouped(rows, varying(rows, chart.panels)), varying(rows, chart.series)
    names, places = list(grouped(rows, by)), list(grouped(rows, [chart.x]))
    across = min(len(panels), MOST_PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    per_place = min(0.7, 0.2 + 0.07 * len(names))
    height = 0.9 + per_place * len(places) if chart.kind == "points" else 2.8
    legend_height = 0.22 * math.ceil(len(names) / 3) * (len(names) > 1)
    figure = Figure(
        (WIDTH if across > 1 else 7, down * height + legend_height), layout="constrained"
    )
    grid = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
    palette, handles = colormaps["tab10" if len(names) <= 10 else "tab20"], {}
    for axes, (title, own) in zip(grid, panels.items(), strict=False):
        axes.set_title(title, fontsize=9)
        for name, series in grouped(own, by).items():
            number = names.index(name)
            shift = 0.7 * ((number + 0.5) / len(names) - 0.5)
            handles[name] = _draw(axes, chart, series, palette(number % 20), places, shift)
        _label(axes, chart, places)
        if chart.top_x and (rate := _mean(own, chart.top_x) / _mean(own, chart.x)):
            top = axes.secondary_xaxis(
                "top", functions=(partial(np.multiply, rate), partial(np.multiply, 1 / rate))
            )
            top.set_xlabel(heading(chart.top_x))
            top.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        if across > 2 and chart.kind == "points":
            axes.locator_params(axis="x", nbins=3)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    if len(names) > 1:
        legend = [_short(name or "real only") for name in handles]
        figure.legend(handles.values(), legend, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _draw(
    axes: Axes, chart: Chart, rows: Sequence[Row], colour: Any, places: list[str], shift: float
) -> Any:
    if chart.kind == "scatter":
        x, y = (np.array([row[each] for row in rows], dtype=float) for each in (chart.x, chart.y))
        return axes.scatter(x, y, color=colour, s=18, alpha=0.7)
    groups = grouped(rows, [chart.x])
    y, low, high = (
        np.array([_mean(group, column or chart.y) for group in groups.values()])
        for column in (chart.y, chart.low, chart.high)
    )
    if chart.kind == "line":
        x = np.array([_mean(group, chart.x) for group in groups.values()])
        order = x.argsort()
        axes.fill_between(x[order], low[order], high[order], color=colour, alpha=0.12, lw=0)
        return axes.plot(x[order], y[order], "o-", color=colour, markersize=4)[0]
    heights = [places.index(name) + shift for name in groups]
    axes.hlines(heights, low, high, color=colour)
    return axes.plot(y, heights, "o", color=colour, markersize=5)[0]


def _label(axes: Axes, chart: Chart, places: Sequence[str]) -> None:
    sideways = chart.kind == "points"
    axes.grid(axis="x" if sideways else "y", color="#e6e9ed")
    axes.set_axisbelow(True)
    if chart.y.endswith("gain"):
        (axes.axvline if sideways else axes.axhline)(0, color="#5d6673", linewidth=0.8)
    if sideways:
        axes.set_yticks(range(len(places)), map(_short, places))
        axes.set(ylim=(len(places) - 0.5, -0.5), xlabel=heading(chart.y))
        axes.locator_params("x", nbins=5)
        return
    axes.set(xlabel=heading(chart.x), ylabel=heading(chart.y))
    if chart.log_x:
        axes.set_xscale("symlog", linthresh=1)
        axes.set_xlim(left=-0.2)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))


def _heat_map(chart: Chart, rows: Sequence[Row]) -> Figure:
    by_place = grouped(rows, [chart.x])
    places = sorted(by_place, key=lambda name: -_mean(by_place[name], chart.y))
    by = varying(rows, chart.series)
    names = list(grouped(rows, by))
    cells = [grouped(by_place[place], by) for place in places]
    values = np.array([[_mean(cell[name], chart.y) for name in names] for cell in cells])
    figure = Figure((3.5 + 0.4 * len(names), 2.2 + 0.14 * len(places)), layout="constrained")
    axes, reach = figure.subplots(), np.nanmax(np.abs(values)) or 1
    mesh = axes.pcolormesh(values, cmap="RdBu", vmin=-reach, vmax=reach)
    axes.set_xticks(np.arange(len(names)) + 0.5, map(_short, names), rotation=60, ha="left")
    axes.set_yticks(np.arange(len(places)) + 0.5, map(_short, places), fontsize=8)
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    figure.colorbar(mesh, label=heading(chart.y), shrink=0.4)
    return figure
