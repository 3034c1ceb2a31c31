"""Taking back an import, an edit of the taxonomy or a decision, by appending to the log."""

from patsynth.decisions.history import History
from patsynth.decisions.label_editor import EditError, screen_for
from patsynth.decisions.log import Entry
from patsynth.decisions.recorder import Recorder
from patsynth.project import paths
from patsynth.project.params import editing
from patsynth_core.errors import InputError
from patsynth_readers.phrases import counted, listed


def undo_latest(recorder: Recorder) -> str:
    """Take back the latest import or edit, and say what that was."""
    history = recorder.history
    # The entry that starts the log has the files that the project was made from.
    start = next((n for n, each in enumerate(history.entries, 1) if each.files), 0)
    for number in range(len(history.entries), start, -1):
        action = history.entries[number - 1].action
        if action in ("import", "edit") and number not in history.undone:
            return undo(recorder, number)
    raise InputError("There is no import or edit to undo.")


def undo(recorder: Recorder, number: int) -> str:
    """Take back the entry with this number, and say what that was."""
    history, project = recorder.history, recorder.project
    entry, sought = history.entries[number - 1], project.params.screening.label
    _check_nothing_rests_on(history, number)
    recorder.record(Entry(undoes=(number,)))
    recorder.write()
    if entry.screened and entry.screened != sought and entry.screened in history.labels.by_id:
        screen_for(project, entry.screened)
    in_use = {path for path, tab in history.files if (path, tab) not in history.retired}
    for file in entry.files:
        named = getattr(project.params.data, file.role, None)
        if file.key in history.retired and file.path not in in_use and file.path in (named or ()):
            with editing(project / paths.PARAMS) as params:
                params["data"][file.role].remove(file.path)
    return f"Undid {_described(entry)}."


def _described(entry: Entry) -> str:
    if entry.edits:
        # The others only keep a label in place, or follow from this one.
        edit = next((each for each in entry.edits if each.kind != "put"), entry.edits[-1])
        return f"the edit of {edit.id!r}"
    name = next((each.added_as or each.path for each in entry.files), "a colleague's sheet")
    count = counted(sum(each.stands for each in entry.decisions), "decision")
    return f"the import of {name}, with its {count}"


def _check_nothing_rests_on(history: History, number: int) -> None:
    """Refuse to take away a label that someone has given since."""
    before = History(history.entries[: number - 1]).labels.by_id
    added = {x.id for x in history.entries[number - 1].edits if x.kind == "put"} - before.keys()
    later = (each.decision.labels or () for each in history.decisions if each.entry > number)
    if used := added.intersection(label for labels in later for label in labels):
        names = (x.to.name for x in history.entries[number - 1].edits if x.to and x.id in used)
        raise EditError(
            f"Patents have been given {listed(names)} since it was added, so that cannot be "
            "undone.",
            "To remove the label from them too, use `patsynth labels drop`.",
        )
