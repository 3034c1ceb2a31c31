"""The installed packages, as files that DVC can depend on."""

from pathlib import Path

from patsynth import project
from patsynth_core.code import code_digest

MEMBERS = ("core", "readers", "gen", "train", "eval", "retrieval", "draft", "experiment")


def code_digests() -> dict[Path, str]:
    packages = {"wiring": "patsynth"} | {name: f"patsynth_{name}" for name in MEMBERS}
    return {project.CODE / name: f"{code_digest(each)}\n" for name, each in packages.items()}
