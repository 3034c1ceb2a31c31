"""What a study hands to the report: a finding, then plots, then tables."""

from dataclasses import dataclass, field
from typing import Literal

Row = dict[str, str | int | float | None]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Names columns of a table. Rows that share a panel, series and place are averaged.

    `points` lists the categories of `x` down the side. `heat` colours `x` by `series` with `y`.
    `low` and `high` are the ends of an interval around `y`. `top_x` is proportional to `x`, and
    gets an axis of its own.
    """

    kind: Literal["line", "points", "scatter", "heat"]
    x: str
    y: str
    series: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()
    low: str | None = None
    high: str | None = None
    log_x: bool = False
    top_x: str | None = None


@dataclass(frozen=True, kw_only=True)
class Table:
    """`name` is that of its file. Every row has the same columns."""

    name: str
    caption: str
    rows: list[Row]
    chart: Chart | None = None


@dataclass(frozen=True, kw_only=True)
class StudyResult:
    """The first table is the study's main one. `metrics` go into `metrics.json`."""

    title: str
    finding: str
    method: str = ""
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    metrics: dict[str, float | None] = field(default_factory=dict)
