"""Weights laid out once for the CPU's matrix kernels, which would otherwise do so at every step."""

import warnings
from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor, nn

Product = Callable[[Tensor], Tensor]

FLOAT32_NOISE = 1e-6
TYPICAL_ROWS = 64


class PrepackedLinear(nn.Module):
    def __init__(self, product: Product) -> None:
        super().__init__()
        self._product = product

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs)


@torch.no_grad()
def prepack_weights(model: nn.Module) -> None:
    """Replace each linear layer for which this build of PyTorch has a faster kernel."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return
    # Names, not modules, so that each old weight is freed as soon as it is replaced.
    for name in [name for name, module in model.named_modules() if type(module) is nn.Linear]:
        if product := _fastest_product(model.get_submodule(name)):
            model.set_submodule(name, PrepackedLinear(product))
    # One weight that still points into the mapped file keeps all of that file in memory.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()


def _fastest_product(layer: nn.Module) -> Product | None:
    for pack in (_half_width, _blocked):
        # These operators are outside PyTorch's stable interface, so each is tried before use.
        with suppress(AttributeError, RuntimeError), warnings.catch_warnings(action="ignore"):
            weight = layer.get_parameter("weight")
            if product := pack(weight, getattr(layer, "bias", None)):
                product(weight.new_zeros(1, weight.shape[1]))
                return product
    return None


def _half_width(weight: Tensor, bias: Tensor | None) -> Product | None:
    """FBGEMM keeps 16 bits a weight and computes in float32, which halves the memory traffic.

    Published weights have 16 bits to begin with. Any that would lose precision are left alone.
    """
    if weight.dtype != torch.float32:
        return None
    if not all(_fits_16_bits(rows) for rows in weight.split(1024)):
        return None
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    multiply = torch.ops.quantized.linear_dynamic_fp16.default
    return lambda inputs: multiply(inputs, packed)


def _fits_16_bits(weight: Tensor) -> bool:
    return bool((weight - weight.half()).norm() <= FLOAT32_NOISE * weight.norm())


def _blocked(weight: Tensor, bias: Tensor | None) -> Product:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS)
    multiply = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: multiply(inputs, packed, bias, "none", [], "")
