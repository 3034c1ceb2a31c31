"""What oneDNN and the C allocator hold on to while a model runs on the CPU."""

import ctypes
import os
import platform

import torch

KERNELS_KEPT = "64"


def keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each shape it has seen, up to a limit read at its first use."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, KERNELS_KEPT)


def return_freed_weights() -> None:
    """glibc can keep the weights that packing replaced, in gaps too small for the cache."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def keep_freed_activations() -> None:
    """glibc hands each layer's activations back to the system, and faults them in again.

    Once it has seen a block this large freed, it keeps smaller ones for reuse.
    """
    torch.empty(30 * 2**20, dtype=torch.uint8)
