"""The Hugging Face hub, and this machine's cache of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from patsynth_core.errors import SettingsError

ANSWER_SECONDS = 20


@contextmanager
def loading(model: str, revision: str | None = None, *, remedy: str) -> Iterator[dict[str, Any]]:
    """Yield the options for `from_pretrained`, and turn a failure into one message.

    transformers is kept quiet meanwhile: it would warn, at every fit, that a new head is untrained.
    """
    from transformers.utils import logging

    local, verbosity = Path(model).is_dir() or _offline(), logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield {"revision": revision, "trust_remote_code": False, "local_files_only": local}
    except Exception as error:  # The hub, safetensors and torch share no narrower base.
        reason = str(error).strip().partition("\n")[0]
        raise SettingsError(
            f"Cannot load the model {model}: {reason}\n{remedy} It needs safetensors weights and "
            "no code of its own. A first download needs the network, and a gated model HF_TOKEN."
        ) from error
    finally:
        logging.set_verbosity(verbosity)


@cache
def _offline() -> bool:
    """Goes offline for good if the hub is silent: each optional file would be retried for minutes.

    `local_files_only` is not enough, since some of transformers' lookups ignore it.
    """
    from huggingface_hub import constants, get_session

    try:
        get_session().head(constants.ENDPOINT, timeout=ANSWER_SECONDS)
    except Exception:  # Offline mode, and the errors of whichever HTTP library the hub uses.
        constants.HF_HUB_OFFLINE = True
    return constants.HF_HUB_OFFLINE


def cached_commit(model: str, revision: str | None) -> str | None:
    """The commit that a downloaded model's revision stands for, or else `revision` itself."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # A folder is no name on the hub.
        config = try_to_load_from_cache(model, "config.json", revision=revision)
        if isinstance(config, str):
            return Path(config).parent.name
    return revision
