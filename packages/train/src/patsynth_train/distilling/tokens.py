"""Fine-tuned networks with their pretrained table of tokens.

Fine-tuning moves a token's row only if a training patent holds that token. Comparing the table
with the pretrained one would therefore list the patents' words, however rare.
"""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from patsynth_core.runtimes import open_embedder
from patsynth_train.settings import EncoderSettings


def _restore(tuned: Any, pretrained: Any) -> None:
    tuned.get_input_embeddings().load_state_dict(pretrained.get_input_embeddings().state_dict())


def with_pretrained_tokens(encoder: Any, settings: EncoderSettings) -> Any:
    from transformers import AutoModel

    from patsynth_train.classifiers.neural.pretrained import open_weights

    [network] = deepcopy(encoder.networks)
    _restore(network.body, open_weights(AutoModel, settings.model, settings.revision))
    return replace(encoder, networks=[network])


def save_with_pretrained_tokens(tuned: str, pretrained: str, folder: Path) -> None:
    """Write a copy of a tuned embedder to `folder`."""
    embedder = open_embedder(tuned)
    _restore(embedder.transformers_model, open_embedder(pretrained).transformers_model)
    embedder.save(str(folder), create_model_card=False, safe_serialization=True)
