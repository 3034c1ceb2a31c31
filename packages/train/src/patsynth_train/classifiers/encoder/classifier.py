"""A fine-tuned encoder classifier."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer
from transformers import AutoConfig

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.files import write_json
from patsynth_core.multilingual import ENGLISH_VOCABULARIES
from patsynth_core.storage import load_json
from patsynth_core.taxonomy import Taxonomy
from patsynth_train.classifiers.encoder.network import BODIES, Network
from patsynth_train.classifiers.neural.pretrained import (
    DESCRIPTION,
    TOKENIZER,
    WEIGHTS,
    saved_tokenizer,
)
from patsynth_train.classifiers.neural.runtime import Runtime, Tokens
from patsynth_train.fields import Fields
from patsynth_train.settings import ComputeSettings


@dataclass(frozen=True)
class Reader:
    """Documents as tokens. The tokenizer knows where to cut them off."""

    tokenizer: Tokenizer
    fields: Fields

    def tokens(self, documents: Sequence[Document]) -> list[Tokens]:
        texts = [self.fields.text(document) for document in documents]
        distinct = list(dict.fromkeys(texts))
        encoded = dict(zip(distinct, self.tokenizer.encode_batch_fast(distinct), strict=True))
        return [encoded[text].ids for text in texts]

    def logits(self, network: Network, documents: Sequence[Document], quiet: bool = True) -> Floats:
        if not documents:
            return np.empty((0, network.body.config.num_labels), dtype=np.float32)
        return network.over(self.tokens(documents), network, quiet=quiet).cpu().numpy()


@dataclass(frozen=True)
class Encoder:
    """One network per variant."""

    reader: Reader
    networks: Sequence[Network]
    quiet: bool = False

    @property
    def knows_only_english(self) -> bool:
        return self.networks[0].body.config.vocab_size in ENGLISH_VOCABULARIES

    def outputs(self, documents: Sequence[Document]) -> Floats:
        by_variant = []
        for network in self.networks:
            with network.at_work():
                by_variant.append(self.reader.logits(network, documents, self.quiet))
        return np.stack(by_variant)

    def only(self, variant: int) -> "Encoder":
        return replace(self, networks=[self.networks[variant]])

    def save(self, folder: Path) -> None:
        [network] = self.networks
        description = {
            "fields": asdict(self.reader.fields),
            "compute": network.runtime.portable_settings,
            "head": network.head,
        }
        write_json(folder / DESCRIPTION, description)
        network.body.config.save_pretrained(folder)
        self.reader.tokenizer.save(str(folder / TOKENIZER))
        save_model(network, str(folder / WEIGHTS))


def load(folder: Path, taxonomy: Taxonomy, embed: Embed) -> Encoder:
    description = load_json(folder / DESCRIPTION)
    runtime = Runtime.of(ComputeSettings(**description["compute"]))
    body = BODIES[description["head"]].from_config(
        AutoConfig.from_pretrained(folder, trust_remote_code=False),
        attn_implementation=runtime.attention(encoder=True),
        dtype=torch.float32,
        trust_remote_code=False,
    )
    network = Network(body, description["head"], runtime)
    try:
        load_model(network, folder / WEIGHTS)
    except RuntimeError as error:
        raise ValueError(f"{WEIGHTS} does not fit config.json") from error
    reader = Reader(saved_tokenizer(folder), Fields(**description["fields"]))
    return Encoder(reader, [network], quiet=True)
