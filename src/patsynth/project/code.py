"""The installed packages, as files that DVC can depend on."""

from contextlib import closing
from pathlib import Path

from patsynth.project import Project, paths
from patsynth_core.code import code_digest
from patsynth_gen.engines.identity import folder_digest

MEMBERS = ("core", "readers", "gen", "train", "eval", "retrieval", "draft", "experiment")


def code_digests(project: Project) -> dict[Path, str]:
    packages = {"wiring": "patsynth"} | {name: f"patsynth_{name}" for name in MEMBERS}
    digests = {paths.CODE / name: f"{code_digest(each)}\n" for name, each in packages.items()}
    digests[paths.CODE / "gen"] += _model_folders(project)
    return digests


def _model_folders(project: Project) -> str:
    """The digests of the run's generators that lie in folders, so that new weights rerun them."""
    models = [each.model for each in project.params.models.values() if not each.url]
    if not (folders := [project / each for each in models if (project / each).is_dir()]):
        return ""
    with closing(project.open_memo()) as memo:
        return "".join(f"{folder_digest(each, memo)}\n" for each in folders)
