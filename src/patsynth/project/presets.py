"""A preset is the commented params.yaml of the template, with its own choice of what runs."""

from collections.abc import Iterable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from patsynth.project.yaml_files import load_yaml
from patsynth_core.errors import SettingsError

GENERATORS = {
    "instant": None,
    "laptop": "smollm2_360m",
    "server": "server",
    "gpu": "qwen3_4b",
    "paper": "qwen3_4b",
}
EMBEDDERS = {"accurate": "ibm-granite/granite-embedding-small-english-r2"}
PAPER = Path(__file__).with_name("paper.yaml")


def default_preset(*, url: str | None, model: str | None, without_llm: bool) -> str:
    return "server" if url else "instant" if without_llm and not model else "laptop"


def apply_preset(
    params: MutableMapping[str, Any], preset: str, *, url: str | None, model: str | None
) -> None:
    generator = GENERATORS[preset]
    if preset == "server" and not (url and model):
        raise SettingsError("The server preset needs --url http://host:port/v1 and --llm NAME.")
    if url and preset != "server":
        raise SettingsError(f"The {preset} preset uses no server: give --preset server with --url.")
    if model and not generator:
        raise SettingsError("The instant preset runs no LLM: leave out --llm, or the preset.")
    params["grid"]["generators"][:] = [generator] if generator else []
    if generator:
        named = {"url": url, "model": model}
        params["generators"][generator].update({key: each for key, each in named.items() if each})
    if preset == "paper":
        changes = load_yaml(PAPER)
        params["study_settings"].update(changes.pop("study_settings"))
        _merge(params, changes)
        switch_on(params, params["study_settings"])


def add_recorded_answers(params: MutableMapping[str, Any], *, writes_too: bool) -> None:
    """The demo: what a large LLM once answered. With `writes_too`, a small one writes now."""
    from patsynth_readers.demo import recorded

    params["generators"][GENERATORS["laptop"]]["per_label"] = 2
    if not writes_too:
        params["grid"]["generators"].clear()
    params["generators"].insert(0, "recorded", {"file": recorded.CORPUS, "licence": "apache-2.0"})
    params["grid"]["generators"].append("recorded")
    params["llm"].update(
        model_labelled=recorded.LABELS, described=recorded.DESCRIPTIONS, queries=recorded.QUERIES
    )


def _merge(params: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    """Value by value, so that the template's comments stay."""
    for key, value in changes.items():
        if isinstance(value, Mapping):
            _merge(params[key], value)
        elif isinstance(value, list) and key in params:
            params[key][:] = value
        else:
            params[key] = list(value) if isinstance(value, list) else value


def switch_on(params: MutableMapping[str, Any], studies: Iterable[str]) -> None:
    params["studies"][:] = list(dict.fromkeys([*params["studies"], *studies]))
    if "embedding_tuning" in params["studies"]:
        tuned = params["study_settings"]["embedding_tuning"]["embedder"]
        params["grid"]["tuned_embedders"][:] = [tuned]


def embedder_named(name: str | None, *, multilingual: bool) -> str:
    """`name` is one of `EMBEDDERS`, or any sentence-transformers model."""
    from patsynth_core.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

    usual = MULTILINGUAL_EMBEDDER if multilingual else DEFAULT_EMBEDDER
    return EMBEDDERS.get(name or "", name) or usual


def choose_embedder(params: MutableMapping[str, Any], model: str) -> None:
    if model != params["embedders"]["minilm"]["model"]:
        params["embedders"]["minilm"]["model"] = model
        for classifier in params["classifiers"].values():
            classifier["embedder"] = model
