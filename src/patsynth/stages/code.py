"""The first stage: refuse bad settings early, and make the installed code a dependency."""

from contextlib import closing
from uuid import uuid4

from patsynth.decisions.label_texts import edited_texts
from patsynth.decisions.snapshots import take_snapshot
from patsynth.project import Project, paths
from patsynth.project.code import code_digests
from patsynth.project.embedders import check_tuned_embedders
from patsynth.project.store import failed_requests
from patsynth_core.errors import SettingsError
from patsynth_core.extras import require_extra
from patsynth_core.files import write_json, write_text
from patsynth_core.progress import note
from patsynth_experiment.grid import check_controls
from patsynth_experiment.needs import Need, needs
from patsynth_gen.engines.backend import check_engine
from patsynth_gen.settings import GeneratorSettings
from patsynth_readers.demo.recorded import is_recorded


def _check_needs(project: Project) -> None:
    """Name all that is missing. What may be in the memo needs no model, so it gets a warning."""
    warnings: dict[str, list[str]] = {}
    faults: dict[str, list[str]] = {}
    for need in needs(project.params):
        if fault := need.fault():
            found = warnings if _may_be_done(project, need) else faults
            found.setdefault(fault, []).append(f"{need.section}.{need.name}")
    for fault, places in warnings.items():
        note(f"Warning: {', '.join(places)}: {fault}")
    if faults:
        lines = (f"\n  {', '.join(places)}: {fault}" for fault, places in faults.items())
        raise SettingsError(f"This machine lacks what the run needs:{''.join(lines)}")


def _may_be_done(project: Project, need: Need) -> bool:
    if need.section == "generators":
        with closing(project.open_memo()) as memo:
            return (project / paths.corpus(need.name)).exists() or "completion" in memo.sizes()
    folders = {"classifiers": paths.CELLS, "embedders": paths.EMBEDDERS}
    return (project / folders.get(need.section, paths.STUDIES) / need.name).exists()


def run(project: Project) -> None:
    params = project.params
    if not params.data.is_demo and any(map(is_recorded, params.files)):
        raise SettingsError(
            f"{paths.PARAMS} names your own patents and the demo's recorded answers. Take out "
            "each `recorded`, or make a project of your own with `patsynth init`."
        )
    inputs = (project / paths.INPUT).absolute()
    for source in params.files:
        if (path := project / source).exists() and not path.absolute().is_relative_to(inputs):
            raise SettingsError(
                f"{paths.PARAMS} names {source}. Copy it to {paths.INPUT} and name it there, "
                "so that DVC sees when it changes."
            )
    for entry in params.generators.values():
        if isinstance(entry, GeneratorSettings):
            check_engine(entry)
    check_controls(params)
    check_tuned_embedders(project)
    if params.executor.kind == "ray":
        require_extra("ray", "executor.kind: ray")
    if params.pap2pat.splits:
        require_extra("local", "Scoring the drafts of pap2pat.splits")
    _check_needs(project)
    if params.studies:
        from patsynth_experiment.studies.overview import overview

        note("\n".join(overview(params)))
    take_snapshot(project)
    # Stages depend on these folders, and DVC complains of one that is missing or empty.
    unfilled = [] if params.grid.generators else [paths.RAW, paths.CORPORA, paths.FUNNELS]
    unfilled += [] if params.studies else [paths.STUDIES]
    unfilled += [] if params.grid.tuned_embedders else [paths.EMBEDDERS]
    for folder in (paths.INPUT, paths.PROMPTS, *unfilled):
        if not any((project / folder).glob("*")):
            write_text(project / folder / ".keep", "")
    # DVC would skip the llm stage, and so never ask again for the answers that failed.
    write_text(project / paths.RETRY, f"{uuid4() if failed_requests(project) else 'nothing'}\n")
    # Caps hold for one run, across its stages.
    (project / paths.SPENT).unlink(missing_ok=True)
    write_json(project / paths.EDITED_TEXTS, edited_texts(project))
    for path, digest in code_digests(project).items():
        write_text(project / path, digest)
