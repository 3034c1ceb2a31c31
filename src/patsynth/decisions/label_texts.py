"""The sheets in which the user edits an LLM's descriptions and queries."""

from collections.abc import Iterator, Sequence

from patsynth.decisions.snapshots import snapshot_history
from patsynth.project import Project, paths
from patsynth.project.sheets import write_csv
from patsynth_core.errors import InputError
from patsynth_core.files import replacing
from patsynth_core.memo import content_key
from patsynth_core.progress import note
from patsynth_core.queries import QueryError, parse_label_query
from patsynth_core.taxonomy import Taxonomy
from patsynth_experiment.runs import DESCRIBE, LABEL_FIELDS, QUERY
from patsynth_gen.describing import LabelText
from patsynth_readers.table import Search, open_table
from patsynth_readers.values import text_of

SHEETS = {DESCRIBE: paths.DESCRIPTIONS, QUERY: paths.QUERIES}


def _fingerprint(use: str, text: str) -> str:
    """Digest the characters that no spreadsheet changes. The `m` keeps it from being a number."""
    kept = (each for each in text if each.isalnum() or (use == QUERY and each in '()*"-/:'))
    return f"m{content_key(''.join(kept))[:10]}"


def edited_texts(project: Project) -> dict[str, dict[str, str]]:
    """By use and today's label, the texts that are no longer as the LLM wrote them."""
    return {use: _edited(project, use) for use in SHEETS if use in project.params.llm.uses}


def _read_sheet(project: Project, use: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield each row's place, label, text and fingerprint."""
    if not (path := project.original / SHEETS[use]).exists():
        return
    names = ("label", LABEL_FIELDS[use], "fingerprint")
    remedy = f"It needs the columns {', '.join(names)}. If it is a file of your own, rename it."
    search = Search(aliases={name: name for name in names}, needs=[names[:1]], complaint=remedy)
    table = open_table(str(path), search)
    if not table.columns.keys() >= set(names):
        raise InputError(f"{path} lacks a column. {remedy}")
    for number, cells in table.rows():
        label, text, mark = (text_of(table.columns[name][0].cell(cells)) for name in names)
        yield table.place(number), label, text, mark


def _edited(project: Project, use: str) -> dict[str, str]:
    edited = {}
    for place, label, text, mark in _read_sheet(project, use):
        if mark != _fingerprint(use, text):
            edited[label] = text
            try:
                if use == QUERY and text:
                    parse_label_query(text)
            except QueryError as error:
                raise InputError(f"{place}: {error}") from None
    today = snapshot_history(project).labels.renamed
    renamed = {today[label]: text for label, text in edited.items() if label in today}
    return renamed | {label: text for label, text in edited.items() if label not in today}


def save_texts(project: Project, use: str, texts: Sequence[LabelText], taxonomy: Taxonomy) -> None:
    """Write the LLM's texts beside the edited ones, which always stay."""
    rows = {each.label: (each.text, _fingerprint(use, each.text)) for each in texts if each.text}
    rows |= {label: (text, "") for label, text in _edited(project, use).items()}
    path, found = project / SHEETS[use], _read_sheet(project, use)
    wanted = {label: _fingerprint(use, text) for label, (text, _) in rows.items()}
    if path.exists() and wanted == {label: _fingerprint(use, text) for _, label, text, _ in found}:
        return
    names, header = {x.id: x.name for x in taxonomy}, ("label", "name", LABEL_FIELDS[use])
    try:
        with replacing(path) as draft:
            lines = ((label, names.get(label), *row) for label, row in rows.items())
            write_csv(draft, (*header, "fingerprint"), lines, to_edit=True)
    except PermissionError as error:
        # The run takes the LLM's texts from data/llm, so it can go on.
        note(f"Warning: the LLM's new texts are used, but are not in the sheet. {error}")
