"""The table of releases. It needs git alone, and no remote."""

from pathlib import Path

from patsynth.release.record import read_pointer
from patsynth.release.tags import Registry

HEADER = ("version", "date", "verdict", "gain", "micro F1", "rows", "stages")


def release_table(repository: Path) -> list[str]:
    registry = Registry(repository)
    if not registry.versions:
        return ["No releases yet."]
    rows, stages = [HEADER], registry.stages
    for version, tag in reversed(registry.versions.items()):
        summary = read_pointer(repository, version, tag.commit).summary
        gain = "-" if summary.gain is None else f"{summary.gain:+.3f}"
        figures = (gain, f"{summary.micro_f1:.3f}", f"{summary.rows:,}")
        held = ", ".join(stage for stage, each in stages.items() if each == version)
        rows.append((version, tag.day, summary.verdict, *figures, held))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
