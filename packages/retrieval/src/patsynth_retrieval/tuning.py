"""Fine-tuning an embedder to bring each pair closer than the other pairs of its batch."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from patsynth_core.embeddings import embedder_identity
from patsynth_core.errors import SettingsError, TrainingError
from patsynth_core.extras import require_extra
from patsynth_core.hardware import has_bfloat16
from patsynth_core.memo import content_key
from patsynth_core.progress import progress
from patsynth_core.runtimes import open_embedder
from patsynth_retrieval.pairs import Pair, batches
from patsynth_retrieval.settings import EmbedderSettings

WARMUP_SHARE = 0.1


def plan_steps(pairs: Sequence[Pair], settings: EmbedderSettings) -> list[list[Pair]]:
    random = Random(settings.seed)
    epochs = (batches(pairs, settings.batch_size, random) for _ in range(settings.epochs))
    return [batch for epoch in epochs for batch in epoch]


def tuning_key(steps: Sequence[list[Pair]], settings: EmbedderSettings) -> str:
    """Covers all that `tune` reads, and its code."""
    rest = settings.model_dump(exclude={"model", "tune_on", "pairs"})
    batch_digests = [content_key(batch) for batch in steps]
    code = Path(__file__).read_text(encoding="utf-8")
    return content_key(code, embedder_identity(settings.model), rest, batch_digests)


def tune(steps: Sequence[list[Pair]], settings: EmbedderSettings, folder: Path, title: str) -> None:
    """Leaves a sentence-transformers model in `folder`, with safetensors weights."""
    require_extra("local", "Tuning an embedder")
    import torch
    from sentence_transformers.util import batch_to_device
    from transformers import get_linear_schedule_with_warmup

    model = open_embedder(settings.model).float().train(settings.dropout)
    criterion = _criterion(model, settings)
    longest = model.max_seq_length
    model.max_seq_length = min(longest, settings.max_tokens)
    device = model.device.type
    halved = device in ("cpu", "cuda") and has_bfloat16(device)
    # The loss embeds each text again while it runs backward, so the model itself must autocast.
    model.forward = torch.autocast(device, torch.bfloat16, enabled=halved)(model.forward)
    optimizer = torch.optim.AdamW(model.parameters(), settings.learning_rate, fused=True)
    warmup = int(WARMUP_SHARE * len(steps))
    schedule = get_linear_schedule_with_warmup(optimizer, warmup, len(steps))
    torch.manual_seed(settings.seed)
    with progress(title, len(steps)) as advance:
        for step, batch in enumerate(steps, start=1):
            sides = zip(*sorted(batch, key=lambda pair: len(pair[0])), strict=True)
            features = [batch_to_device(model.preprocess(list(x)), model.device) for x in sides]
            loss = criterion(features, None)
            loss.backward()
            length = torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            if not (loss.isfinite() and length.isfinite()):
                raise TrainingError(
                    f"Tuning {settings.model} gave NaN or infinity at step {step}. Lower its "
                    "learning_rate under `embedders` in params.yaml."
                )
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            advance(1)
    model.max_seq_length = longest
    model.save(str(folder), create_model_card=False, safe_serialization=True)


def _criterion(model: Any, settings: EmbedderSettings) -> Any:
    from sentence_transformers.sentence_transformer.losses import CachedMultipleNegativesRankingLoss

    try:
        return CachedMultipleNegativesRankingLoss(
            model, settings.scale, mini_batch_size=settings.texts_at_once
        )
    except ValueError as error:
        raise SettingsError(
            f"{settings.model} cannot be tuned: name a transformer under `embedders`."
        ) from error
