"""Reading, checking and editing params.yaml."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, model_validator

from patsynth.project import paths
from patsynth.project.migration.params import PARAMS_FORMAT, migrate_params
from patsynth.project.yaml_files import load_yaml, save_yaml
from patsynth_core.engine_settings import AUTOMATIC_KEY, EngineSettings, place_generators
from patsynth_core.errors import SettingsError
from patsynth_draft.settings import Pap2PatSettings
from patsynth_experiment.settings import ExperimentSettings
from patsynth_gen.settings import GeneratorSettings
from patsynth_readers.settings import ReadSettings

# That of the template's `server`, which stays in a project that uses another.
EXAMPLE_URL = "http://localhost:8000/v1"


class Params(ExperimentSettings):
    """The whole of params.yaml. `format` is the file's: an older one is migrated as it is read."""

    format: int = Field(ge=1)
    pap2pat: Pap2PatSettings = Pap2PatSettings()

    @model_validator(mode="after")
    def _place_generators(self) -> Self:
        place_generators(self.generators)
        return self

    @model_validator(mode="after")
    def _keep_keys_apart(self) -> Self:
        """Among several servers, only OpenAI's gets OPENAI_API_KEY without naming it."""
        servers: list[EngineSettings] = [self.pap2pat.writer]
        servers += [
            entry
            for name, entry in self.generators.items()
            if isinstance(entry, EngineSettings)
            and (name in self.models or entry.url != EXAMPLE_URL)
        ]
        if len({urlsplit(each.url).netloc for each in servers if each.url}) > 1:
            for each in (self.pap2pat.writer, *self.generators.values()):
                if not isinstance(each, EngineSettings) or each.is_openai:
                    continue
                if each.url and each.api_key_env == AUTOMATIC_KEY:
                    object.__setattr__(each, "api_key_env", None)
        return self


def load_params(path: Path) -> Params:
    if not path.is_file():
        raise SettingsError(
            f"There is no {path} here. Go to the project's folder, or make one: patsynth init DIR"
        )
    return checked(load_yaml(path, with_comments=False))


def checked(content: Any) -> Params:
    """The settings, or an error that names every fault at once."""
    found = content.get("format") if isinstance(content, dict) else None
    if isinstance(found, int) and found > PARAMS_FORMAT:
        raise SettingsError(f"{paths.PARAMS} was written by a newer patsynth: upgrade patsynth.")
    if isinstance(found, int) and found < PARAMS_FORMAT:
        content = migrate_params(deepcopy(content)) | {"format": found}
    try:
        return Params.model_validate(content)
    except ValidationError as error:
        faults = "".join(f"\n  {_described(fault)}" for fault in error.errors())
        raise SettingsError(f"Correct these settings in {paths.PARAMS}:{faults}") from None


def read_settings(base: ReadSettings | None = None, **given: object) -> ReadSettings:
    """`base` with the options that were given."""
    chosen = {name: value for name, value in given.items() if value}
    try:
        return ReadSettings.model_validate((base or ReadSettings()).model_dump() | chosen)
    except ValidationError as error:
        raise SettingsError("; ".join(map(_described, error.errors()))) from None


def named_llm(url: str | None, model: str | None) -> GeneratorSettings:
    """The LLM that a command's options name: on a server, or without a URL on this machine."""
    if not model:
        raise SettingsError("--url needs --llm NAME: the name that the server knows.")
    try:
        return GeneratorSettings(engine="server" if url else "transformers", url=url, model=model)
    except ValidationError as error:
        raise SettingsError("; ".join(f"--{_described(each)}" for each in error.errors())) from None


def _described(fault: Mapping[str, Any]) -> str:
    place = [str(part) for part in fault["loc"] if not str(part).startswith(("<", "["))]
    problem = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        problem = "unknown key"
        for likely in get_close_matches(place[-1], _known_keys(), n=1):
            problem += f"; did you mean {likely}?" if likely != place[-1] else " in this section"
    return f"{'.'.join(place)}: {problem}" if place else problem


def _known_keys() -> set[str]:
    schema = Params.model_json_schema()
    return {
        key for each in (schema, *schema["$defs"].values()) for key in each.get("properties", ())
    }


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Yield the content to change. It is saved, comments and all, only if it is still valid."""
    content = load_yaml(path)
    yield content
    checked(content)
    save_yaml(path, content)
