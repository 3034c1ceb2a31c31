"""Running a stage with only the params that dvc.yaml declares for it.

A stage that read any other would not be run again when that one changes.
"""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

from pydantic import BaseModel

from patsynth.project import Project, paths
from patsynth.project.migration.params import PARAMS_FORMAT
from patsynth.project.params import Params
from patsynth.project.pipeline import calls
from patsynth.project.scaffold import check_experiment_has_prompts
from patsynth.project.yaml_files import load_yaml
from patsynth_core.errors import SettingsError

ITEM = "${item}"
# No result depends on these, so no stage declares them.
ALWAYS_HANDED = ("executor",)


def run_stage(project: Project, name: str, arguments: Sequence[str]) -> None:
    if project.params.format < PARAMS_FORMAT:
        raise SettingsError(
            "This project was made by an earlier patsynth. Run `patsynth upgrade`, which keeps "
            "your settings, and then try again."
        )
    check_experiment_has_prompts(project)
    handed = Project(project.folder, declared(project, name, arguments))
    import_module(f"patsynth.stages.{name}").run(handed, *arguments)


def declared(project: Project, name: str, arguments: Sequence[str]) -> Params:
    """The params that a stage declares. Reading any other raises an error."""
    params = project.params
    for _, call, stage in calls(load_yaml(project / paths.PIPELINE, with_comments=False)):
        if call.stage == name:
            if stage.get("always_changed"):
                return params
            keys = [key.replace(ITEM, "".join(arguments)) for key in stage.get("params", ())]
            narrowed: Params = _narrowed(
                params, [key.split(".") for key in (*keys, *ALWAYS_HANDED)]
            )
            return narrowed
    raise SettingsError(f"{paths.PIPELINE} has no stage that runs `patsynth stage {name}`.")


def _narrowed(value: Any, keys: Iterable[list[str]]) -> Any:
    below: dict[str, list[list[str]]] = {}
    for path in keys:
        if not path:
            return value
        below.setdefault(path[0], []).append(path[1:])
    kept = {key: _narrowed(each, below[key]) for key, each in dict(value).items() if key in below}
    if not isinstance(value, BaseModel):
        return kept
    copy = value.model_copy()
    object.__setattr__(copy, "__dict__", kept)
    return copy
