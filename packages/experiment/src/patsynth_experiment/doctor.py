"""Trying each engine and classifier on this machine, with small models and tiny inputs."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from patsynth_core.documents import Document
from patsynth_core.embeddings import Embedder
from patsynth_core.engine import Completion, Request, object_schema
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError, PatsynthError, SettingsError, TrainingError
from patsynth_core.extras import MissingExtraError, has_extra, require_extra
from patsynth_core.hardware import choose_device
from patsynth_core.hub import check_available
from patsynth_core.memo import Memo
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_gen.engines import Usage, open_engine
from patsynth_gen.engines.backend import require_engine
from patsynth_gen.engines.server.backend import RAISE_CONTEXT
from patsynth_gen.engines.vllm_offline import INSTALL_VLLM, quieten_vllm
from patsynth_train.classifiers import Task, classifier_kind
from patsynth_train.settings import (
    ClassifierSettings,
    EncoderSettings,
    InstructionSettings,
    KernelRidgeSettings,
)
from patsynth_train.training_set import TrainingSet

SMALL_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
TAXONOMY = Taxonomy([Label("pump", "Pumps"), Label("lens", "Lenses")])
PATENTS = [
    Document(id=f"{label}-{use}", title=f"A {label} for a {use}", labels=(label,))
    for label in TAXONOMY.ids
    for use in ("clinic", "vehicle", "laboratory", "kitchen")
]
SCHEMA = object_schema({"label": {"type": "string", "enum": list(TAXONOMY.ids)}})
PLAIN = Request(prompt="Describe a pump.", max_tokens=16, temperature=0.8, seed=0)
HELD = replace(PLAIN, prompt='Is a prism a pump or a lens? Reply as {"label": …}.', schema=SCHEMA)
# About as long as a request to label with 70 described labels and 16 examples.
LONG = replace(PLAIN, prompt="A pump moves water and a lens bends light. " * 700 + PLAIN.prompt)
NO_SERVER = "Give --url and --model, or run this in a project that uses a server."


@dataclass(frozen=True)
class Finding:
    """`detail` is the speed of what works, and otherwise the remedy."""

    part: str
    state: Literal["works", "broken", "unavailable"]
    detail: str


class UnavailableError(PatsynthError):
    """Something is not installed, downloaded or running, which is no fault."""


def examine(servers: Mapping[str, EngineSettings]) -> Iterator[Finding]:
    """vLLM comes last, since it takes what is left of a GPU."""
    tuned = InstructionSettings(model=SMALL_LLM, epochs=1, max_tokens=256)
    local = EngineSettings(model=SMALL_LLM)
    vllm = EngineSettings(
        engine="vllm", model=SMALL_LLM, context_length=256, batch_size=8, gpu_memory_share=0.3
    )
    trials: dict[str, Callable[[], str]] = {
        "classifier kernel_ridge": partial(_classify, KernelRidgeSettings()),
        "classifier encoder": partial(_classify, EncoderSettings(epochs=1)),
        "classifier instruction": partial(_classify, tuned),
        "classifier instruction, NF4": partial(_classify_in_nf4, tuned),
        "engine transformers": partial(_generate_here, local),
        **{f"engine server, {name}": partial(_ask, each) for name, each in servers.items()},
        **({} if servers else {"engine server": partial(_lack, NO_SERVER)}),
        "engine vllm": partial(_generate_on_vllm, vllm),
    }
    for part, trial in trials.items():
        try:
            yield Finding(part, "works", trial())
        except (UnavailableError, MissingExtraError) as error:
            yield Finding(part, "unavailable", str(error))
        except PatsynthError as error:
            yield Finding(part, "broken", str(error))
        except Exception as error:  # A damaged installation can raise anything.
            remedy = "Install patsynth again, in a new environment."
            yield Finding(part, "broken", f"{type(error).__name__}: {error}\n{remedy}")


def _lack(remedy: str) -> str:
    raise UnavailableError(remedy)


def _require_model(model: str) -> None:
    try:
        check_available(model)
    except SettingsError as error:
        raise UnavailableError(str(error)) from error


def _classify(settings: ClassifierSettings) -> str:
    embed, kind = Embedder(settings.embedder, quiet=True), classifier_kind(settings.kind)
    _require_model(getattr(settings, "model", settings.embedder))
    unlabelled = [replace(each, labels=()) for each in PATENTS]
    task = Task(
        taxonomy=TAXONOMY, metric="micro_f1", real=unlabelled, expected=unlabelled, embed=embed
    )
    learner = kind.learner(settings, task)
    began = time.perf_counter()
    classifier = learner.fit(TrainingSet.of(PATENTS, TAXONOMY), 0, None, 0)
    fitted = time.perf_counter()
    outputs = classifier.outputs(PATENTS)
    rate = len(PATENTS) / (time.perf_counter() - fitted)
    if not np.isfinite(outputs).all():
        raise TrainingError("Its scores are NaN: set `precision: float32` and `attention: eager`.")
    speed = (
        f"fitted {len(PATENTS)} titles in {fitted - began:.1f} s, and sorts {rate:,.0f} a second"
    )
    return f"{speed}, on {choose_device() if kind.TAKES_STEPS else 'cpu'}"


def _classify_in_nf4(settings: InstructionSettings) -> str:
    if choose_device().type != "cuda":
        raise UnavailableError("It needs an NVIDIA GPU. Elsewhere the model runs unquantised.")
    require_extra("nf4", "NF4")
    return _classify(settings.model_copy(update={"quantization": "nf4"}))


def _generate_here(settings: EngineSettings) -> str:
    require_engine(settings)
    _require_model(settings.model)
    speed, kept_schema = _generate(settings)
    if not kept_schema:
        raise GenerationError("It does not keep to a JSON schema: install patsynth again.")
    return speed


def _generate_on_vllm(settings: EngineSettings) -> str:
    if not has_extra("vllm"):
        raise UnavailableError(INSTALL_VLLM)
    quieten_vllm()
    if not import_module("vllm.platforms").current_platform.device_type:
        raise UnavailableError("vLLM finds no GPU. Check the driver with nvidia-smi.")
    return _generate_here(settings)


def _ask(settings: EngineSettings) -> str:
    settings = settings.model_copy(update={"retry_seconds": 5})
    try:
        speed, kept_schema = _generate(settings)
        long = _complete(settings, [LONG])[0][0]
    except GenerationError as error:
        raise UnavailableError(str(error).removesuffix(" Finished work is kept.")) from error
    speed += ", but ignores JSON schemas" * (not kept_schema)
    if long.finish != "prompt_too_long":
        return speed
    fate = f"silently cut to {long.prompt_tokens:,}" if long.prompt_tokens else "refused"
    return f"{speed}. A prompt of about 7,000 tokens is {fate}. {RAISE_CONTEXT}"


def _complete(
    settings: EngineSettings, requests: list[Request]
) -> tuple[dict[int, Completion], Usage]:
    with (
        TemporaryDirectory() as folder,
        closing(Memo(Path(folder) / "memo.sqlite")) as memo,
        closing(open_engine(settings, memo)) as engine,
    ):
        return dict(engine.complete(requests)), engine.usage


def _generate(settings: EngineSettings) -> tuple[str, bool]:
    """The speed in words, and whether a reply kept to its schema."""
    requests = [replace(PLAIN, seed=seed) for seed in range(3)] + [replace(HELD, max_tokens=48)]
    replies, usage = _complete(settings, requests)
    if not any(reply.text for reply in replies.values()):
        raise GenerationError(f"{settings.model} wrote nothing: check `model` and `extra_body`.")
    try:
        kept_schema = json.loads(replies[3].text)["label"] in TAXONOMY.ids
    except (ValueError, LookupError, TypeError):
        kept_schema = False
    rate = usage.completion_tokens / usage.seconds
    return f"writes {rate:,.0f} tokens a second with {settings.model}", kept_schema
