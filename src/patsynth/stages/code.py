"""The first stage: refuse bad settings early, and make the installed code a dependency."""

from contextlib import closing
from pathlib import Path
from uuid import uuid4

from patsynth import project
from patsynth.project.code import code_digests
from patsynth.project.decisions.snapshots import take_snapshot
from patsynth.project.embedders import check_tuned_embedders
from patsynth.project.params import Params
from patsynth_core.errors import SettingsError
from patsynth_core.executor.ray_cluster import require_ray
from patsynth_core.files import write_json, write_text
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_experiment.needs import Need, needs
from patsynth_gen.engines.backend import check_engine
from patsynth_gen.settings import GeneratorSettings
from patsynth_readers.demo.recorded import is_recorded


def _check_needs(params: Params) -> None:
    """Name all that is missing. What may be in the memo needs no model, so it gets a warning."""
    warnings: dict[str, list[str]] = {}
    faults: dict[str, list[str]] = {}
    for need in needs(params):
        if fault := need.fault():
            found = warnings if _may_be_done(need) else faults
            found.setdefault(fault, []).append(f"{need.section}.{need.name}")
    for fault, places in warnings.items():
        note(f"Warning: {', '.join(places)}: {fault}")
    if faults:
        lines = (f"\n  {', '.join(places)}: {fault}" for fault, places in faults.items())
        raise SettingsError(f"This machine lacks what the run needs:{''.join(lines)}")


def _may_be_done(need: Need) -> bool:
    if need.section == "generators":
        with closing(Memo(project.memo_path())) as memo:
            return project.corpus_path(need.name).exists() or "completion" in memo.sizes()
    folders = {"classifiers": project.CELLS, "embedders": project.EMBEDDERS}
    return (folders.get(need.section, project.STUDIES) / need.name).exists()


def run(params: Params) -> None:
    if not params.data.is_demo and any(map(is_recorded, params.files)):
        raise SettingsError(
            f"{project.PARAMS} names your own patents and the demo's recorded answers. Take out "
            "each `recorded`, or make a project of your own with `patsynth init`."
        )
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
    _check_needs(params)
    if params.studies:
        from patsynth_experiment.studies.overview import overview

        note("\n".join(overview(params)))
    take_snapshot()
    # Stages depend on these folders, and DVC complains of one that is missing or empty.
    unfilled = [] if params.grid.generators else [project.RAW, project.CORPORA, project.FUNNELS]
    unfilled += [] if params.studies else [project.STUDIES]
    unfilled += [] if params.grid.tuned_embedders else [project.EMBEDDERS]
    for folder in (project.INPUT, project.PROMPTS, *unfilled):
        if not any(folder.glob("*")):
            write_text(folder / ".keep", "")
    # DVC would skip the llm stage, and so never ask again for the answers that failed.
    write_text(project.RETRY, f"{uuid4() if project.failed_requests() else 'nothing'}\n")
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
