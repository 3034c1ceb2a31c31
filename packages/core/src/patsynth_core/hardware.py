"""What this machine computes fastest with."""

import os
import platform
import sys
from typing import TYPE_CHECKING

from patsynth_core.errors import SettingsError
from patsynth_core.extras import has_extra, require_extra

if TYPE_CHECKING:
    import torch


def usable_threads() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


def cpu_has_int8() -> bool:
    """Whether the processor is of the kind on which int8 was measured to be faster than float32."""
    return platform.machine().lower() in ("x86_64", "amd64")


def choose_device(name: str = "auto") -> "torch.device":
    require_extra("local", "Computing with PyTorch")
    import torch

    counts = {"cuda": torch.cuda.device_count(), "mps": torch.mps.device_count(), "cpu": 1}
    device = torch.device(next(filter(counts.get, counts)) if name == "auto" else name)
    if (device.index or 0) >= counts[device.type]:
        raise SettingsError(f"PyTorch finds no device {name} here: set `device: auto`.")
    return device


def visible_gpus() -> list[str]:
    """This process's GPUs, as CUDA_VISIBLE_DEVICES names them. Apple's counts as one."""
    if not has_extra("local"):
        return []
    import torch

    count = torch.cuda.device_count() or torch.mps.device_count()
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (
        [each.strip() for each in named.split(",")][:count] if named else [*map(str, range(count))]
    )


def has_bfloat16(device_type: str) -> bool:
    import torch

    if device_type == "cpu":
        return cpu_has_bfloat16()
    if device_type == "mps":
        return bool(torch.backends.mps.is_macos_or_newer(14, 0))
    return bool(torch.cuda.is_bf16_supported(including_emulation=False))


def cpu_has_bfloat16() -> bool:
    """oneDNN also claims bf16 where it only emulates it, slower than fp32, so ask the processor."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
