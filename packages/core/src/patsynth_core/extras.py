"""The optional parts of an installation."""

from importlib.util import find_spec

from patsynth_core.errors import SettingsError

MODULES = {
    "local": ("torch", "transformers", "sentence_transformers", "peft", "llguidance"),
    "nf4": ("bitsandbytes",),
    "ray": ("ray",),
    "vllm": ("vllm",),
}


class MissingExtraError(SettingsError):
    """Something needs an extra that is not installed."""


def has_extra(name: str) -> bool:
    return all(map(find_spec, MODULES[name]))


def require_extra(name: str, purpose: str) -> None:
    """Raise an error that says how to install the extra, unless it is there.

    patsynth is on no package index, so the command names its folder.
    """
    if not has_extra(name):
        raise MissingExtraError(
            f"{purpose} needs the extra patsynth[{name}]. In patsynth's own folder, run "
            f'`pip install ".[{name}]"` or `uv tool install ".[{name}]"`.'
        )
