"""The sheet in which the user edits the LLM's descriptions. Neither git nor DVC restores it."""

from collections.abc import Sequence

from patsynth.decisions.snapshots import snapshot_history
from patsynth.project import Project, paths
from patsynth.project.sheets import write_csv
from patsynth_core.files import replacing
from patsynth_core.memo import content_key
from patsynth_core.taxonomy import Taxonomy
from patsynth_gen.describing import Description
from patsynth_readers.descriptions import read_descriptions

HEADER = ("label", "name", "description", "fingerprint")


def _fingerprint(text: str) -> str:
    """Digest the words alone, which no spreadsheet changes. A first letter keeps it text."""
    return f"m{content_key(''.join(filter(str.isalnum, text)))[:10]}"


def edited_descriptions(project: Project) -> dict[str, str]:
    """By today's label, the descriptions that are no longer as the LLM wrote them."""
    if not (path := project.original / paths.DESCRIPTIONS).exists():
        return {}
    rows = read_descriptions(str(path))
    edited = {label: text for label, text, mark in rows if mark != _fingerprint(text)}
    today = snapshot_history(project).labels.renamed
    return {today[x]: text for x, text in edited.items() if x in today} | {
        label: text for label, text in edited.items() if label not in today
    }


def save_descriptions(
    project: Project, descriptions: Sequence[Description], taxonomy: Taxonomy
) -> None:
    """Write the LLM's descriptions beside the edited ones, which always stay."""
    edited = edited_descriptions(project)
    rows = {
        each.label: (each.text, _fingerprint(each.text)) for each in descriptions if each.text
    } | {label: (text, "") for label, text in edited.items()}
    names = {each.id: each.name for each in taxonomy}
    with replacing(project / paths.DESCRIPTIONS) as draft:
        write_csv(draft, HEADER, ((label, names.get(label), *row) for label, row in rows.items()))
