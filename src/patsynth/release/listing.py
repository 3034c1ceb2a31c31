"""The table of releases. It needs git alone, and no remote."""

from pathlib import Path

from patsynth.project.tools import git
from patsynth.release import layout
from patsynth.release.record import HEAD, head_has_release, read_pointer
from patsynth.release.tags import Registry

HEADER = ("version", "date", "verdict", "gain", "micro F1", "rows", "stages")


def release_table(repository: Path) -> list[str]:
    registry = Registry(repository)
    found = {name: (each.commit, f"{each.created:%F}") for name, each in registry.versions.items()}
    if not found and head_has_release(repository):
        day = git(repository, "log", "--max-count=1", "--format=%cs", "--", layout.POINTER.name)
        found = {HEAD: (HEAD, day)}
    if not found:
        return ["No releases yet."]
    rows = [HEADER]
    for name, (commit, day) in reversed(found.items()):
        summary = read_pointer(repository, name, commit).summary
        gain = "-" if summary.gain is None else f"{summary.gain:+.3f}"
        f1 = "-" if summary.micro_f1 is None else f"{summary.micro_f1:.3f}"
        held = ", ".join(stage for stage, each in registry.stages.items() if each == name)
        figures = (summary.verdicts, gain, f1, f"{summary.rows:,}")
        rows.append((summary.version or name, day, *figures, held))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
