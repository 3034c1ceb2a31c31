"""What the grid and the studies need of this machine, checked before any work is paid for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from patsynth_core.errors import PatsynthError, SettingsError
from patsynth_core.extras import has_extra, require_extra
from patsynth_core.hardware import choose_device, visible_gpus
from patsynth_core.hub import check_available
from patsynth_core.runtimes import check_runtime
from patsynth_experiment.settings import ExperimentSettings
from patsynth_gen.engines.backend import require_engine
from patsynth_gen.engines.server.access import api_key
from patsynth_gen.engines.vllm_offline import INSTALL_VLLM
from patsynth_gen.settings import GeneratorSettings
from patsynth_retrieval.settings import BM25
from patsynth_train.settings import FineTuningSettings, InstructionSettings


@dataclass(frozen=True)
class Need:
    """`check` raises an error that has the remedy. `section` and `name` say whose need it is."""

    section: str
    name: str
    check: partial[Any]

    def fault(self) -> str | None:
        try:
            self.check()
        except PatsynthError as error:
            return str(error)
        return None


def needs(params: ExperimentSettings) -> Iterator[Need]:
    """The nodes of a named Ray cluster have packages, GPUs and tokens of their own."""
    is_here = params.executor.address is None
    studied = {name: getattr(params.study_settings, name) for name in params.studies}
    for name, settings in params.models.items():
        yield from (Need("generators", name, each) for each in _of_generator(settings, is_here))
    compared = studied["capacity"].classifiers or () if "capacity" in studied else ()
    for name in dict.fromkeys([*params.grid.classifiers, *compared]):
        classifier = params.classifiers[name]
        for check in _of_embedder(params, classifier.embedder):
            yield Need("classifiers", name, check)
        if isinstance(classifier, FineTuningSettings) and is_here:
            yield from (Need("classifiers", name, each) for each in _of_fine_tuning(classifier))
        for check in _of_augmenters(params, classifier.controls):
            yield Need("classifiers", name, check)
    for name in params.grid.tuned_embedders:
        yield Need("embedders", name, partial(require_extra, "local", "Tuning an embedder"))
        yield from (Need("embedders", name, each) for each in _of_embedder(params, name))
    for name, study in studied.items():
        for embedder in getattr(study, "embedders", None) or [getattr(study, "embedder", None)]:
            yield from (Need("study_settings", name, c) for c in _of_embedder(params, embedder))


def missing_extras(params: ExperimentSettings) -> list[str]:
    """Say which extras a run would lack, without asking the network."""
    checks = (require_extra, require_engine, check_runtime, _check_vllm)
    faults = (need.fault() for need in needs(params) if need.check.func in checks)
    return list(dict.fromkeys(filter(None, faults)))


Checks = Iterator[partial[Any]]


def _of_generator(settings: GeneratorSettings, is_here: bool) -> Checks:
    if settings.example_choice == "farthest" or "grounded" in settings.strategies:
        yield partial(check_runtime, settings.embedder)
        yield partial(check_available, settings.embedder)
    if settings.engine == "server":
        yield partial(api_key, settings)
    elif is_here and settings.loads_weights:
        yield partial(require_engine, settings)
        yield partial(check_available, settings.model, settings.revision)
        if settings.engine == "vllm":
            yield partial(_check_vllm, settings.tensor_parallel)
        elif settings.device != "auto":
            yield partial(choose_device, settings.device)


def _of_fine_tuning(settings: FineTuningSettings) -> Checks:
    yield partial(require_extra, "local", "A fine-tuned classifier")
    yield partial(check_available, settings.model, settings.revision)
    if settings.device != "auto":
        yield partial(choose_device, settings.device)
    if isinstance(settings, InstructionSettings) and settings.quantization:
        yield partial(_check_nf4, settings.device)


def _of_embedder(params: ExperimentSettings, name: str | None) -> Checks:
    """A later stage writes the folders of tuned ones."""
    if name and name != BM25 and Path(name).parent.name != "embedders":
        model = params.embedders[name].model if name in params.embedders else name
        yield partial(check_runtime, model)
        yield partial(check_available, model)


def _of_augmenters(params: ExperimentSettings, controls: tuple[str, ...]) -> Checks:
    if "eda" in controls:
        from patsynth_gen.augmenters.eda import wordnet_files

        yield partial(wordnet_files, Path(params.augmenters.eda.wordnet))
    if "back_translation" in controls:
        yield partial(require_extra, "local", "Back-translation")
        translation = params.augmenters.back_translation
        yield partial(check_available, translation.model, translation.revision)


def _check_vllm(tensor_parallel: int) -> None:
    if not has_extra("vllm"):
        raise SettingsError(f"vLLM is not installed. {INSTALL_VLLM}")
    if tensor_parallel > 1 and tensor_parallel > (found := len(visible_gpus())):
        raise SettingsError(f"This machine has {found} GPUs: lower `tensor_parallel`.")


def _check_nf4(device: str) -> None:
    if not has_extra("nf4") and choose_device(device).type == "cuda":
        require_extra("nf4", "NF4")
