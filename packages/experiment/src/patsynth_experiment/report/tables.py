"""A study's table as the page and LaTeX show it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from patsynth_experiment.study_result import Row

SPELLINGS = {"f1": "F1", "mmd": "MMD", "mauve": "MAUVE", "bleu": "BLEU", "frechet": "Fréchet"}
SPELLINGS |= {
    f"{metric.lower()}{rank}": f"{metric}@{rank}"
    for metric in ("NDCG", "MRR", "recall")
    for rank in (1, 5, 10, 20)
}


def heading(column: str) -> str:
    text = " ".join(SPELLINGS.get(word, word) for word in column.split("_"))
    return text[0].upper() + text[1:]


def varying(rows: Sequence[Row], columns: Iterable[str]) -> list[str]:
    return [name for name in columns if len({row[name] for row in rows} - {None}) > 1]


def grouped(rows: Sequence[Row], columns: Sequence[str]) -> dict[str, list[Row]]:
    """The rows by their values in these columns, which make each group's name."""
    groups = defaultdict(list)
    for row in rows:
        values = ((name, row[name]) for name in columns if row[name] is not None)
        key = ", ".join(f"ratio {each}" if name == "ratio" else str(each) for name, each in values)
        groups[key].append(row)
    return groups


@dataclass(frozen=True)
class Shown:
    """A table for reading. Text that is the same in every row moves to `common`.

    An interval or a standard deviation joins its figure.
    """

    common: list[str]
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Shown":
        values = {name: {row[name] for row in rows} - {None} for name in rows[0]}
        common = {
            name: text
            for name, found in values.items()
            if len(rows) > 1 and len(found) == 1 and isinstance(text := next(iter(found)), str)
        }
        ends = {f"{name}_{end}" for name in values for end in ("low", "high", "sd")}
        columns = [name for name in values if values[name] and name not in {*common, *ends}]
        return cls(
            [f"{heading(name).lower()}: {text}" for name, text in common.items()],
            [heading(name) for name in columns],
            [[_cell(row, name) for name in columns] for row in rows],
        )


def _cell(row: Row, column: str) -> str:
    value, low, high, sd = (row.get(column + end) for end in ("", "_low", "_high", "_sd"))
    if not isinstance(value, float):
        return "" if value is None else f"{value:,}" if isinstance(value, int) else value
    form = "+.3f" if "gain" in column else ".3f"
    interval = "" if low is None or high is None else f" ({low:{form}} to {high:{form}})"
    return f"{value:{form}}{interval}" + (f" ± {sd:.3f}" if sd else "")
