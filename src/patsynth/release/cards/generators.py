"""What a card says of a generator: the model, its licence, its settings and its templates."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, meta
from pydantic import TypeAdapter

from patsynth.project import Project, paths
from patsynth.release.contents import Contents
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.hub import cached_commit
from patsynth_core.progress import note
from patsynth_core.storage import load_json
from patsynth_gen.funnel import Funnel
from patsynth_gen.prompts import BUILT_IN
from patsynth_gen.settings import GeneratorSettings
from patsynth_readers.demo.recorded import is_recorded

# The rest of an engine's settings say where and how fast it runs, and may name a private host.
ENGINE_SETTINGS_SHOWN = {"engine", "dtype", "quantization"}
RECORDED = (
    "Written by one large general-purpose LLM, which was shown the taxonomy and the demo's 74 "
    "training patents. It was asked in batches, not through patsynth's prompts."
)
ELSEWHERE = "Made elsewhere: its model, prompts and settings are not known here."


@dataclass(frozen=True, kw_only=True)
class Generator:
    """A supplied corpus has no `model`. `origin` says in a sentence who wrote the corpus."""

    name: str
    funnel: Funnel
    licence: str | None
    origin: str
    recorded: bool = False
    model: str | None = None
    revision: str | None = None
    settings: dict[str, object] = field(default_factory=dict)
    templates: dict[str, str] = field(default_factory=dict)


def describe_generator(name: str, contents: Contents) -> Generator:
    settings = contents.project.params.generators[name]
    funnel = TypeAdapter(Funnel).validate_python(
        load_json(contents.project / paths.funnel(name))[0]
    )
    if not isinstance(settings, GeneratorSettings):
        recorded = is_recorded(settings.file)
        origin = settings.origin or (RECORDED if recorded else ELSEWHERE)
        return Generator(
            name=name, funnel=funnel, licence=settings.licence, origin=origin, recorded=recorded
        )
    is_local = settings.loads_weights
    licence = settings.licence or (_stated_licence(settings) if is_local else None)
    if licence is None:
        note(
            f"Warning: the licence of {settings.model} is not known, and the cards say so. To "
            f"state it, set generators.{name}.licence in {paths.PARAMS}."
        )
    hidden = {*EngineSettings.model_fields, "licence"} - ENGINE_SETTINGS_SHOWN
    used = {"system", *(row.prompt_family for row in contents.corpora[name])}
    return Generator(
        name=name,
        funnel=funnel,
        licence=licence,
        origin=f"Written by {settings.model}.",
        model=settings.model,
        revision=cached_commit(settings.model, settings.revision) if is_local else None,
        settings=settings.model_dump(mode="json", exclude=hidden, exclude_none=True),
        templates=_templates(
            contents.project, used | ({"angles"} if "angled" in settings.strategies else set())
        ),
    )


def _stated_licence(settings: GeneratorSettings) -> str | None:
    from huggingface_hub import hf_hub_download, metadata_load

    with suppress(Exception):  # No card or no connection: the hub's errors share no narrower base.
        card = Path(settings.model, "README.md")
        if not card.parent.is_dir():
            card = Path(hf_hub_download(settings.model, card.name, revision=settings.revision))
        stated = metadata_load(card) or {}
        return str(stated.get("license_name") or stated["license"])
    return None


def _templates(project: Project, names: set[str]) -> dict[str, str]:
    """Their sources, with those that they include. No prompt is filled in."""
    sources: dict[str, str] = {}
    wanted = [f"{name}.j2" for name in sorted(names)]
    for name in wanted:
        files = (folder / name for folder in (project / paths.PROMPTS, BUILT_IN))
        if (
            name not in sources
            and ".." not in name
            and (path := next(filter(Path.is_file, files), None))
        ):
            sources[name] = path.read_text(encoding="utf-8-sig")
            wanted += filter(
                None, meta.find_referenced_templates(Environment().parse(sources[name]))
            )
    return sources
