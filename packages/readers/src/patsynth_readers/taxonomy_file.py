"""The taxonomy file: `label,name,parent[,description,query]`, or a column for each level."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from patsynth_core.errors import InputError
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_readers.aliases import LEVELS, TAXONOMY_ALIASES
from patsynth_readers.headers import is_among
from patsynth_readers.labels import PATH_SEPARATOR, closest, label_key, steps
from patsynth_readers.limits import check_label_count, check_label_length
from patsynth_readers.phrases import quoted
from patsynth_readers.prose import without_markup
from patsynth_readers.table import Search, Table, open_table
from patsynth_readers.taxonomy_columns import find_columns_by_values
from patsynth_readers.values import CellError, text_of

IDS = "label id, id, code, label code"
SEARCH = Search(
    aliases=TAXONOMY_ALIASES,
    needs=[["label", "name"]],
    how_to_choose="Rename the taxonomy's sheet to 'labels'.",
    complaint="A taxonomy needs the header label,name,parent or Level 1,Level 2,Level 3 (and may "
    "add description and query).",
    likely_sheets=("labels", "taxonomy", "categories"),
    any_header=True,
)


def read_taxonomy(path: str | Path) -> Taxonomy:
    table = open_table(str(path), SEARCH)
    is_scheme = find_columns_by_values(table, SEARCH.complaint)
    _find_levels(table)
    columns = table.columns.get("label", [])
    if "name" not in table.columns and columns[1:] and is_among(columns[1].name, IDS):
        # In `id,label,parent` the label is the name.
        table.columns |= {"name": columns[:1], "label": columns[1:]}
    labels: dict[str, Label] = {}
    places: dict[str, str] = {}
    levels: list[str] = []
    outline: list[tuple[int, str]] = []
    for number, cells in table.rows():
        place = table.place(number)
        try:
            label, levels = _label(table, cells, levels)
            if is_scheme:
                dots = [text_of(each.cell(cells)) for each in table.columns.get("dots", ())]
                label = _placed_in_scheme(label, "".join(dots), outline)
        except CellError as error:
            raise InputError(f"{place}: {error}.") from error
        if not label.id:
            raise InputError(f"{place}: the label is empty. Fill it in, or remove the row.")
        check_label_length(place, max(label.id, label.name, key=len))
        key = label_key(label.id)
        if labels.setdefault(key, label) != label:
            raise InputError(
                f"{place}: the label {quoted(label.id)} is listed twice, first at "
                f"{places[key]}. Keep one of the two."
            )
        places.setdefault(key, place)
        check_label_count(place, len(labels))
    if not labels:
        raise InputError(f"{path} lists no labels. Add one row for each below the header.")
    for label in list(labels.values()):
        _add_parents_of_path(label, labels)
    check_label_count(str(path), len(labels))
    parents = _parent_ids(labels)
    for key, label in labels.items():
        if label.parent and not parents.get(label_key(label.parent)):
            near = closest(label.parent, (each.id for each in labels.values()))
            raise InputError(
                f"{places[key]}: the parent {quoted(label.parent)} is not the id of a label. "
                + (f"Did you mean {quoted(near)}?" if near else "Add it as a row.")
            )
    try:
        return Taxonomy(
            replace(label, parent=label.parent and parents[label_key(label.parent)])
            for label in labels.values()
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _find_levels(table: Table) -> None:
    """Take the column after a level for the next level, if it tells one label's rows apart."""
    if "label" not in table.columns or "parent" in table.columns:
        return
    if "sublabels" in table.columns:
        # Beside levels, an id only numbers the rows.
        below = table.columns["sublabels"][0].position
        tops = [each for each in table.columns["label"] if each.position < below]
        table.columns["label"] = [max(tops or table.columns["label"][:1])]
    levels = [table.columns["label"][0]]
    for name in LEVELS:
        if name not in table.columns:
            spare = {column.position: column for column in table.spare_columns()}
            if not (column := spare.get(levels[-1].position + 1)):
                return
            paths = [
                tuple(str(each.cell(row) or "") for each in (*levels, column))
                for row in table.sample
            ]
            is_left_open = any(path[-1] and not path[-2] for path in paths)
            if len(set(paths)) == len({path[:-1] for path in paths}) and not is_left_open:
                return
            table.columns[name] = [column]
        levels.append(table.columns[name][0])


def _label(table: Table, cells: Sequence[object], above: list[str]) -> tuple[Label, list[str]]:
    """The row's label and its levels. A level left empty before a filled one is that `above`."""
    found = {
        name: " ".join(without_markup(text_of(cells[columns[0].position])).split())
        for name, columns in table.columns.items()
    }
    levels = [
        found.get("label", found.get("name", "")),
        *(found[each] for each in LEVELS if each in found),
    ]
    first = next((at for at, level in enumerate(levels) if level), 0)
    if first and not any(above[:first]):
        raise CellError(f"{quoted(levels[first])} has no parent. Fill in the levels to its left")
    levels[:first] = above[:first]
    path = [step for level in levels for step in steps(level)]
    label = Label(
        id=PATH_SEPARATOR.join(path),
        name=found.get("name") or "".join(path[-1:]),
        parent=found.get("parent") or PATH_SEPARATOR.join(path[:-1]) or None,
        description=found.get("description", ""),
        query="".join(text_of(each.cell(cells)) for each in table.columns.get("query", [])[:1]),
    )
    return label, levels


def _placed_in_scheme(label: Label, dots: str, outline: list[tuple[int, str]]) -> Label:
    """An entry of the IPC or CPC, under the nearest entry above it that has fewer dots.

    `outline` holds the depth and the symbol of the entries above that may be parents.
    """
    symbol = "".join(label.id.split())
    if "/" in symbol:
        depth = len("A61B5") + (not symbol.endswith("/00")) * max(1, len("".join(dots.split())))
    else:
        depth = min(len(symbol), len("A61B5"))
    while outline and (outline[-1][0] >= depth or not _is_within(symbol, outline[-1][1])):
        outline.pop()
    parent = label.parent or (outline[-1][1] if outline else None)
    outline.append((depth, symbol))
    return replace(label, id=symbol, parent=parent)


def _is_within(symbol: str, other: str) -> bool:
    """Whether a symbol lies in the section, class, subclass or main group of another."""
    group = other.partition("/")[0]
    return symbol.startswith(group) if len(group) < 5 else symbol.partition("/")[0] == group


def _add_parents_of_path(label: Label, labels: dict[str, Label]) -> None:
    """Add the parents that a `Parent > Child` path implies and the file does not list."""
    path = steps(label.id)
    if label.parent == PATH_SEPARATOR.join(path[:-1]):
        for depth in range(1, len(path)):
            parent = PATH_SEPARATOR.join(path[:depth])
            above = PATH_SEPARATOR.join(path[: depth - 1]) or None
            labels.setdefault(label_key(parent), Label(parent, path[depth - 1], above))


def _parent_ids(labels: dict[str, Label]) -> dict[str, str | None]:
    """The id that each way of naming a parent means: its id, or a name that is unique."""
    by_name: dict[str, str | None] = {}
    for label in labels.values():
        key = label_key(label.name)
        by_name[key] = None if key in by_name else label.id
    return by_name | {key: label.id for key, label in labels.items()}
