"""A preset is the commented params.yaml of the template, with its own choice of what runs."""

from collections.abc import Iterable, MutableMapping
from copy import deepcopy
from typing import Any

from patsynth_core.errors import SettingsError

GENERATORS = {
    "instant": None,
    "laptop": "smollm2_360m",
    "server": "server",
    "gpu": "qwen3_4b",
    "paper": "qwen3_4b",
}
PAPER_GRID: dict[str, list[Any]] = {
    "generators": [
        "qwen3_4b",
        "qwen3_4b_distinctive",
        "qwen2_5_7b",
        "llama3_1_8b",
        "phi4_mini",
        "gemma3_12b",
        "mistral_7b",
    ],
    "classifiers": ["bert_for_patents", "modernbert", "llama3_2_1b"],
    "ratios": [1, 5, 10, "original"],
}
ENCODERS: dict[str, Any] = {"classifiers": ["bert_for_patents", "modernbert"]}
TWO_GENERATORS = {"generators": ["qwen3_4b", "phi4_mini"]}
PAPER_STUDIES: dict[str, dict[str, Any]] = {
    "mixing": ENCODERS | TWO_GENERATORS,
    "scaling": ENCODERS | TWO_GENERATORS,
    "curriculum": ENCODERS | TWO_GENERATORS | {"ratios": [1, 10]},
    "substitution": ENCODERS | TWO_GENERATORS | {"ratios": PAPER_GRID["ratios"]},
    "quality_filter": ENCODERS | TWO_GENERATORS | {"ratios": [1, "original"]},
    "ensembles": {"classifiers": ["bert_for_patents"], "ratios": [1, 5]},
    "filter_ablation": {"classifiers": ["bert_for_patents"], "generators": ["qwen3_4b"]},
    "leakage": ENCODERS | {"generators": ["qwen3_4b"]},
    "fidelity": {
        "embedders": [
            "AI-Growth-StudyContext/PatentSBERTa",
            "sentence-transformers/all-mpnet-base-v2",
        ]
    },
    "judge": {"judges": ["gemma3_12b", "qwen2_5_7b", "llama3_1_8b"], "samples": 400},
    "retrieval": {"embedders": ["patentsberta"]},
    "embedding_tuning": {
        "embedder": "qwen3_embedding",
        "generators": ["qwen3_4b"],
        "ratios": [1, "original"],
        "queries": 1000,
        "patents": 100_000,
    },
}
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def default_preset(*, url: str | None, model: str | None, synthetic: str | None) -> str:
    return "server" if url else "instant" if synthetic and not model else "laptop"


def apply_preset(
    params: MutableMapping[str, Any], preset: str, *, url: str | None, model: str | None
) -> None:
    generator = GENERATORS[preset]
    if preset == "server" and not (url and model):
        raise SettingsError("The server preset needs --url http://host:port/v1 and --model NAME.")
    if url and preset != "server":
        raise SettingsError(f"The {preset} preset uses no server: give --preset server with --url.")
    if model and not generator:
        raise SettingsError("The instant preset runs no LLM: leave out --model, or the preset.")
    params["grid"]["generators"][:] = [generator] if generator else []
    if generator:
        named = {"url": url, "model": model}
        params["generators"][generator].update({key: each for key, each in named.items() if each})
    if preset == "paper":
        for axis, values in PAPER_GRID.items():
            params["grid"][axis][:] = values
        for study, settings in PAPER_STUDIES.items():
            params["study_settings"][study].update(deepcopy(settings))
        switch_on(params, params["study_settings"])


def switch_on(params: MutableMapping[str, Any], studies: Iterable[str]) -> None:
    params["studies"][:] = list(dict.fromkeys([*params["studies"], *studies]))
    if "embedding_tuning" in params["studies"]:
        tuned = params["study_settings"]["embedding_tuning"]["embedder"]
        params["grid"]["tuned_embedders"][:] = [tuned]


def use_multilingual_embedder(params: MutableMapping[str, Any]) -> None:
    params["data"]["multilingual"] = True
    params["embedders"]["minilm"]["model"] = MULTILINGUAL_EMBEDDER
    for classifier in params["classifiers"].values():
        classifier["embedder"] = MULTILINGUAL_EMBEDDER
