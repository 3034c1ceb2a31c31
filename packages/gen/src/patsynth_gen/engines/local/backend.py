"""Runs a job on a model in this process."""

import gc
import sys
from functools import cache, partial

import torch

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.progress import note, progress
from patsynth_gen.engines.backend import Job, Steps
from patsynth_gen.engines.chat import encode_prompts
from patsynth_gen.engines.local import memory
from patsynth_gen.engines.local.grammar import Grammars
from patsynth_gen.engines.local.loading import load_model, stop_tokens
from patsynth_gen.engines.local.packed import PackedDecoder, switch_to_packed_attention
from patsynth_gen.engines.local.padded import PaddedDecoder
from patsynth_gen.engines.local.prepack import prepack_weights
from patsynth_gen.engines.local.replies import Reply, Writer


class LocalBackend:
    def __init__(self, settings: EngineSettings) -> None:
        note(f"Loading {settings.model}")
        memory.keep_few_kernels()
        model, self._tokenizer = load_model(settings)
        config = model.config.get_text_config()
        longest = getattr(config, "max_position_embeddings", None) or sys.maxsize
        self._context_length = min(settings.context_length or longest, longest)
        self._stop_tokens = stop_tokens(model, self._tokenizer)
        self._grammars = cache(
            partial(Grammars, self._tokenizer, config.vocab_size, self._stop_tokens)
        )
        self._decoder: PackedDecoder | PaddedDecoder
        if switch_to_packed_attention(model):
            self._decoder = PackedDecoder(model, settings.batch_size, settings.cache_gb)
            if model.device.type == "cpu":
                prepack_weights(model)
                memory.return_freed_weights()
                memory.keep_freed_activations()
        else:
            note(f"{settings.model} does not suit the fast decoder; using plain batches.")
            self._decoder = PaddedDecoder(model, settings.batch_size, self._context_length)

    def run(self, job: Job) -> Steps:
        prompts, too_long = encode_prompts(self._tokenizer, job.requests, self._context_length)
        replies = [Reply(place, job.requests[place], prompt) for place, prompt in prompts.items()]
        job.finish(too_long)
        yield
        if not replies:
            return
        most_tokens = sum(reply.request.max_tokens for reply in replies)
        most_tokens += self._decoder.tokens_to_read(replies)
        with progress(f"Writing {len(replies):,} replies, in tokens", most_tokens) as advance:
            writer = Writer(job, self._tokenizer, self._stop_tokens, self._grammars, advance)
            try:
                yield from self._decoder.decode(replies, writer)
            except torch.OutOfMemoryError as error:
                raise GenerationError(
                    "The device ran out of memory. Finished work is kept: lower `batch_size` or"
                    " `cache_gb` and run again."
                ) from error

    def close(self) -> None:
        del self._decoder
        gc.collect()
        torch.cuda.empty_cache()
