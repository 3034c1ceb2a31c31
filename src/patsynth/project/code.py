"""The installed packages, as files that DVC can depend on."""

from contextlib import closing
from pathlib import Path

from patsynth import project
from patsynth.project.params import load_params
from patsynth_core.code import code_digest
from patsynth_core.memo import Memo
from patsynth_gen.engines.identity import folder_digest

MEMBERS = ("core", "readers", "gen", "train", "eval", "retrieval", "draft", "experiment")


def code_digests() -> dict[Path, str]:
    packages = {"wiring": "patsynth"} | {name: f"patsynth_{name}" for name in MEMBERS}
    digests = {project.CODE / name: f"{code_digest(each)}\n" for name, each in packages.items()}
    digests[project.CODE / "gen"] += _model_folders()
    return digests


def _model_folders() -> str:
    """The digests of the run's generators that lie in folders, so that new weights rerun them."""
    params = load_params()
    models = [each.model for each in params.models.values() if not each.url]
    if not (folders := list(filter(Path.is_dir, map(Path, models)))):
        return ""
    with closing(Memo(project.memo_path())) as memo:
        return "".join(f"{folder_digest(each, memo)}\n" for each in folders)
