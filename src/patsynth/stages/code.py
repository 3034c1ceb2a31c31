"""The first stage: refuse bad settings early, and make the installed code a dependency."""

from pathlib import Path

from patsynth import project
from patsynth.project.code import code_digests
from patsynth.project.embedders import check_tuned_embedders
from patsynth.project.params import Params
from patsynth_core.errors import SettingsError
from patsynth_core.executor.ray_cluster import require_ray
from patsynth_core.files import write_json, write_text
from patsynth_core.progress import note
from patsynth_gen.engines.backend import check_engine
from patsynth_gen.settings import GeneratorSettings


def run(params: Params) -> None:
    for source in map(Path, params.files):
        if source.exists() and not source.absolute().is_relative_to(project.INPUT.absolute()):
            raise SettingsError(
                f"{project.PARAMS} names {source}. Copy it to {project.INPUT} and name it there, "
                "so that DVC sees when it changes."
            )
    for entry in params.generators.values():
        if isinstance(entry, GeneratorSettings):
            check_engine(entry)
    check_tuned_embedders(params)
    if params.executor.kind == "ray":
        require_ray()
    if params.studies:
        from patsynth_experiment.studies.overview import overview

        note("\n".join(overview(params)))
    # Stages depend on these folders, and DVC complains of one that is missing or empty.
    unfilled = [] if params.grid.generators else [project.RAW, project.CORPORA, project.FUNNELS]
    unfilled += [] if params.studies else [project.STUDIES]
    unfilled += [] if params.grid.tuned_embedders else [project.EMBEDDERS]
    for folder in (project.INPUT, project.PROMPTS, *unfilled):
        if not any(folder.glob("*")):
            write_text(folder / ".keep", "")
    # Caps hold for one run, across its stages.
    project.SPENT.unlink(missing_ok=True)
    write_json(project.EDITED_DESCRIPTIONS, _edited_descriptions(params))
    for path, digest in code_digests().items():
        write_text(path, digest)


def _edited_descriptions(params: Params) -> dict[str, str]:
    if "describe" not in params.llm.uses:
        return {}
    from patsynth.project.descriptions import edited_descriptions

    return edited_descriptions(project.home() / project.DESCRIPTIONS)
