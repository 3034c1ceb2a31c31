"""patsynth's public API: the names in `__all__`. Everything else may change between releases."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from patsynth.api import (
        Comparison,
        Document,
        Evidence,
        Model,
        PatsynthError,
        Prediction,
        Project,
        SortedPatent,
        Status,
        compare,
        load_model,
        read_documents,
    )

__all__ = [
    "Comparison",
    "Document",
    "Evidence",
    "Model",
    "PatsynthError",
    "Prediction",
    "Project",
    "SortedPatent",
    "Status",
    "compare",
    "load_model",
    "read_documents",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line starts without numpy and scikit-learn.
    if name in __all__:
        return getattr(import_module("patsynth.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
