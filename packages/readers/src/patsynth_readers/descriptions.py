"""The sheet of label descriptions that the user edits."""

from patsynth_core.errors import InputError
from patsynth_readers.table import Search, open_table
from patsynth_readers.values import text_of

COLUMNS = ("label", "description", "fingerprint")
REMEDY = f"It needs the columns {', '.join(COLUMNS)}. If it is a file of your own, rename it."


def read_descriptions(source: str) -> list[tuple[str, str, str]]:
    """Each row's label, description and fingerprint."""
    aliases = {name: name for name in COLUMNS}
    table = open_table(source, Search(aliases=aliases, needs=[COLUMNS[:1]], complaint=REMEDY))
    if not table.columns.keys() >= set(COLUMNS):
        raise InputError(f"{source} lacks a column. {REMEDY}")
    label, text, mark = (table.columns[name][0].position for name in COLUMNS)
    return [
        (text_of(cells[label]), text_of(cells[text]), text_of(cells[mark]))
        for _, cells in table.rows()
    ]
