"""What an embedder's name stands for, and where a tuned one may be used."""

from patsynth.project import Project, paths
from patsynth.project.params import Params
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import SettingsError
from patsynth_core.memo import Memo
from patsynth_retrieval.settings import BM25


def named_embedder(project: Project, name: str, memo: Memo) -> Embedder | None:
    """An entry of the catalogue, a Hugging Face name or a folder. BM25 has no embedder."""
    if name == BM25:
        return None
    if tuned_entry(project, name) and not (project / name).is_dir():
        raise SettingsError(
            f"There is no {name}. List it in grid.tuned_embedders, then: patsynth run"
        )
    catalogue = project.params.embedders
    return Embedder(project.locate(catalogue[name].model if name in catalogue else name), memo)


def tuned_entry(project: Project, embedder: str) -> str | None:
    """The catalogue's name for a folder that the embedder stage writes."""
    path = (project / embedder).resolve()
    return path.name if path.parent == (project / paths.EMBEDDERS).resolve() else None


def classifiers_using(project: Project, entry: str) -> list[str]:
    params = project.params
    chosen = params.grid.classifiers
    return [
        name for name in chosen if tuned_entry(project, params.classifiers[name].embedder) == entry
    ]


def check_tuned_embedders(project: Project) -> None:
    """Refuses what would make a cycle of the pipeline, or hand a control what it may not see."""
    params, grid = project.params, project.params.grid
    earlier = {f"embedders.{name}.model": each.model for name, each in params.embedders.items()}
    for name in grid.generators:
        earlier[f"generators.{name}.embedder"] = getattr(params.generators[name], "embedder", "")
    for place, embedder in earlier.items():
        if tuned_entry(project, embedder):
            raise SettingsError(
                f"{paths.PARAMS}: {place} is needed before {embedder} is tuned. Name another."
            )
    for name in grid.classifiers:
        entry = tuned_entry(project, params.classifiers[name].embedder)
        if entry and (fault := _fault(params, entry)):
            raise SettingsError(
                f"{paths.PARAMS}: classifiers.{name}.embedder is a tuned one, {fault}."
            )


def _fault(params: Params, entry: str) -> str | None:
    if entry not in params.grid.tuned_embedders:
        return f"which nothing makes. Add {entry} to grid.tuned_embedders"
    if params.embedders[entry].tune_on != "real":
        return (
            "which would bring synthetic text into the control. "
            f"Set embedders.{entry}.tune_on to real"
        )
    if len(params.grid.ratios) > 1:
        return "which learns from the first ratio's labels. Keep only that one in grid.ratios"
    return None
