"""The benchmark's fine-tuned writer."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from patsynth_core.errors import SettingsError
from patsynth_core.memo import content_key
from patsynth_draft.readers.dataset import Pair
from patsynth_draft.settings import Pap2PatSettings, WriterSettings
from patsynth_draft.systems import chunk_examples
from patsynth_gen.engines.chat import prompt_tokens
from patsynth_train.settings import InstructionSettings


def tuned_writer(
    training: Sequence[Pair], settings: Pap2PatSettings, models: Path
) -> WriterSettings:
    """Fine-tune the writer, and return the settings that load it.

    Its folder is named by a digest of all that went into it, so it is trained only once.
    """
    writer = settings.writer
    examples = [
        (replace(request, reply_start=""), answer)
        for pair in training[: settings.tuning.pairs]
        for request, answer in chunk_examples(pair, settings)
    ]
    if not examples:
        raise SettingsError(
            "No chunk of the train split is long enough to learn from: raise "
            "`pap2pat.tuning.pairs`, or lower `pap2pat.writer.largest_chunk_words`."
        )
    tuning = InstructionSettings(
        **writer.model_dump(include={"model", "revision", "device"}),
        **settings.tuning.model_dump(exclude={"pairs"}),
        max_tokens=writer.context_tokens,
    )
    digests = [content_key(asdict(request), answer) for request, answer in examples]
    name = content_key(tuning.model_dump(), writer.seed, digests)[:16]
    folder = models / name
    if not folder.exists():
        from patsynth_train.classifiers.instruction.free_text import tune_to_answer

        tune_to_answer(examples, tuning, folder, encode=prompt_tokens, seed=writer.seed)
    return writer.model_copy(update={"model": str(folder), "revision": None, "openings": False})
