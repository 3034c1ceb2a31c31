"""A frozen language model, and the LoRA weights that are swapped in and out of it."""

from dataclasses import dataclass, fields, replace
from typing import Any

from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.tuners.lora import LoraLayer
from torch import Tensor
from transformers import AutoModelForCausalLM, BitsAndBytesConfig

from patsynth_core.errors import SettingsError
from patsynth_core.extras import require_extra
from patsynth_core.hub import cached_commit
from patsynth_core.progress import note
from patsynth_train.classifiers.neural.pretrained import open_weights
from patsynth_train.classifiers.neural.runtime import Runtime
from patsynth_train.settings import InstructionSettings

Weights = dict[str, Tensor]
NF4_DEVICE = "cuda"


@dataclass(frozen=True, kw_only=True)
class Base:
    """All it takes to build the model that an adapter fits."""

    model: str
    revision: str | None
    quantization: str | None
    lora_rank: int
    lora_alpha: int
    lora_dropout: float

    @classmethod
    def of(cls, settings: InstructionSettings) -> "Base":
        return cls(**settings.model_dump(include={each.name for each in fields(cls)}))


class AdaptedModel:
    """`base` is what was in fact loaded, down to the commit."""

    def __init__(self, base: Base, runtime: Runtime) -> None:
        quantization = _nf4(base, runtime)
        frozen = open_weights(
            AutoModelForCausalLM,
            base.model,
            base.revision,
            attn_implementation=runtime.attention(encoder=False),
            dtype=runtime.dtype,
            device_map={"": runtime.device},
            quantization_config=quantization,
        )
        if set(getattr(frozen.config, "layer_types", None) or ()) - {"full_attention"}:
            raise SettingsError(
                f"{base.model} has layers without full attention, which the instruction-tuned "
                "classifier cannot score. Choose a model such as Llama 3.2 or SmolLM2."
            )
        lora = LoraConfig(
            r=base.lora_rank,
            lora_alpha=base.lora_alpha,
            lora_dropout=base.lora_dropout,
            target_modules="all-linear",
        )
        self.base = replace(
            base,
            revision=cached_commit(base.model, base.revision),
            quantization=base.quantization if quantization else None,
        )
        self.runtime, self.network = runtime, get_peft_model(frozen, lora).eval()

    def reset(self) -> None:
        self.network.zero_grad()
        for module in self.network.modules():
            if isinstance(module, LoraLayer):
                module.reset_lora_parameters(self.network.active_adapter, True)

    def weights(self) -> Weights:
        current = get_peft_model_state_dict(self.network, save_embedding_layers=False)
        return {name: tensor.to("cpu", copy=True) for name, tensor in current.items()}

    def use(self, weights: Weights) -> None:
        set_peft_model_state_dict(self.network, weights)


def _nf4(base: Base, runtime: Runtime) -> Any:
    if base.quantization is None:
        return None
    if runtime.device.type != NF4_DEVICE:
        note(f"NF4 needs a CUDA device, so {base.model} is not quantised here.")
        return None
    require_extra("nf4", "NF4")
    return BitsAndBytesConfig(
        load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=runtime.dtype
    )
