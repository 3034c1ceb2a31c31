"""The Hugging Face hub, and this machine's cache of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from patsynth_core.errors import SettingsError
from patsynth_core.files import write_text
from patsynth_core.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

ANSWER_SECONDS = 20
SAFETENSORS = ("model.safetensors", "model.safetensors.index.json")
PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json")
DESCRIPTIONS = ("config.json", "modules.json")
# The hub's own bot, whose pull requests add safetensors to a model and change nothing else.
CONVERTER = "SFconvertbot"
# The name under which the cache keeps the commit of such a pull request.
CONVERTED = "patsynth-safetensors"
# Memos and saved models hold these models' vectors under their names alone.
PINNED = {
    DEFAULT_EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_EMBEDDER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


@contextmanager
def loading(model: str, revision: str | None = None, *, remedy: str) -> Iterator[dict[str, Any]]:
    """Yield the options for `from_pretrained`, and turn a failure into one message.

    transformers is kept quiet meanwhile: it would warn, at every fit, that a new head is untrained.
    """
    from transformers.utils import logging

    local, verbosity = Path(model).is_dir() or _offline(), logging.get_verbosity()
    revision = check_available(model, revision)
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


def check_available(model: str, revision: str | None = None) -> str | None:
    """The revision to load the model at, or an error if it cannot be had. Nothing is downloaded.

    A model that is published only as a pickle is pinned to the hub's conversion of it.
    """
    if Path(model).is_dir() or (revision is None and cached_folder(model, SAFETENSORS[:1])):
        return revision or PINNED.get(model)
    revision = revision or PINNED.get(model)
    from huggingface_hub import errors

    def refusal(reason: str) -> SettingsError:
        return SettingsError(f"Cannot load the model {model}: {reason}.")

    try:
        if _cached(model, revision, SAFETENSORS):
            return revision
        if revision is None and (pinned := _cached(model, CONVERTED, SAFETENSORS)):
            return pinned.parent.name
        if _offline():
            if _cached(model, revision, DESCRIPTIONS):
                return revision
            raise refusal("it is not downloaded yet, and the hub cannot be reached")
        if _published(model, revision, SAFETENSORS):
            return revision
        if not _published(model, revision, PICKLES):
            if _published(model, revision, DESCRIPTIONS):
                return revision
            raise refusal("the hub has no such model, so check its name")
        if revision is None and (converted := _pin_conversion(model)):
            return converted
        raise refusal(
            "its weights are a pickle, which is never loaded. Name a `revision` or a folder that "
            "has them as safetensors"
        )
    except errors.GatedRepoError as error:
        raise refusal("it is gated, so accept its terms on the hub and set HF_TOKEN") from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, ValueError) as error:
        raise refusal(
            "there is no such folder, model or revision. For a private model, set HF_TOKEN"
        ) from error
    except errors.HfHubHTTPError as error:
        if (status := error.response.status_code) in (401, 403):
            raise refusal(f"the hub answers {status}, so check its name and HF_TOKEN") from error
    except SettingsError:
        raise
    except Exception:  # A passing fault of the hub's HTTP library, which the download tries again.
        pass
    return revision


def cached_folder(model: str, names: Sequence[str]) -> Path | None:
    """The cache's folder of a model's pinned commit or main branch, if it has all these files.

    The hub's own lookup imports its HTTP library, which takes longer than loading a small model.
    """
    from huggingface_hub import constants

    root = Path(constants.HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    with suppress(OSError, ValueError):
        commit = PINNED.get(model) or (root / "refs" / "main").read_text(encoding="utf-8")
        folder = root / "snapshots" / commit
        return folder if all((folder / name).is_file() for name in names) else None
    return None


def downloaded_folder(model: str, names: Sequence[str]) -> Path:
    """A folder with these files of a model. The hub is asked only if the cache lacks one."""
    if folder := cached_folder(model, names):
        return folder
    from huggingface_hub import hf_hub_download

    revision, local = check_available(model), _offline()
    try:
        paths = [
            hf_hub_download(model, name, revision=revision, local_files_only=local)
            for name in names
        ]
    except Exception as error:  # The hub and its HTTP library share no narrower base.
        reason = str(error).strip().partition("\n")[0]
        raise SettingsError(
            f"Cannot load the model {model}: {reason}\nA first download needs the network."
        ) from error
    return Path(paths[0]).parent


def _cached(model: str, revision: str | None, names: Sequence[str]) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = (try_to_load_from_cache(model, name, revision=revision) for name in names)
    return next((Path(path) for path in found if isinstance(path, str)), None)


def _published(model: str, revision: str | None, names: Sequence[str]) -> bool:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    for name in names:
        try:
            get_hf_file_metadata(hf_hub_url(model, name, revision=revision), timeout=ANSWER_SECONDS)
            return True
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            if error.response.status_code != 404:
                raise
    return False


def _pin_conversion(model: str) -> str | None:
    """The commit of the bot's newest pull request. The cache keeps it, for use offline."""
    from huggingface_hub import HfApi, constants
    from huggingface_hub.file_download import repo_folder_name

    api, folder = HfApi(), repo_folder_name(repo_id=model, repo_type="model")
    pulls = api.get_repo_discussions(model, author=CONVERTER, discussion_type="pull_request")
    numbers = (each.num for each in pulls if each.author == CONVERTER)
    if (newest := max(numbers, default=None)) is None:
        return None
    commit = str(api.model_info(model, revision=f"refs/pr/{newest}").sha)
    write_text(Path(constants.HF_HUB_CACHE, folder, "refs", CONVERTED), commit)
    return commit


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
    revision = revision or PINNED.get(model)
    with suppress(ValueError):  # A folder is no name on the hub.
        for name in [revision] if revision else [CONVERTED, None]:
            if config := _cached(model, name, ["config.json"]):
                return config.parent.name
    return revision
