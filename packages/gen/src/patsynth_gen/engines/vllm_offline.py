"""The `vllm` engine: vLLM in this process, stepped by hand so that replies are stored singly."""

import os
from collections import deque
from dataclasses import replace
from importlib import import_module
from itertools import count
from multiprocessing import active_children
from typing import Any

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError
from patsynth_core.progress import note, progress
from patsynth_gen.engines.backend import Job, Steps
from patsynth_gen.engines.chat import encode_prompts, reply_text
from patsynth_gen.engines.lifeline import Lifeline

# Enough to keep vLLM's scheduler busy, without handing over a whole corpus before the first step.
QUEUED_REQUESTS = 2048
LONGEST_CONTEXT_THAT_FITS = -1
INSTALL_VLLM = (
    "On Linux with a GPU, install patsynth with its `vllm` extra; elsewhere set"
    " `engine: transformers` or `engine: server`."
)


class VllmBackend:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._vllm = _import_vllm()
        note(f"Loading {settings.model} in vLLM")
        earlier = set(active_children())
        try:
            self._llm = self._vllm.LLM(**engine_arguments(settings))
        except Exception as error:  # vLLM passes on whatever its workers raise.
            raise GenerationError(
                f"vLLM cannot load {settings.model}: {error}\nIt needs a GPU and safetensors"
                " weights. If memory is short, raise `tensor_parallel` or set `quantization`."
            ) from error
        self._lifeline = Lifeline(each.pid for each in set(active_children()) - earlier)
        self._tokenizer = self._llm.get_tokenizer()
        self._request_ids = map(str, count())

    def run(self, job: Job) -> Steps:
        # vLLM applies a schema from the first new token, so such a reply cannot be begun for it.
        requests = [r if r.schema is None else replace(r, reply_start="") for r in job.requests]
        context_length = self._llm.model_config.max_model_len
        prompts, too_long = encode_prompts(self._tokenizer, requests, context_length)
        # Unless it is set, the context depends on the GPU's memory.
        (job.finish if self._settings.context_length else job.fail)(too_long)
        # Neighbours in this order share the longest prefixes, which vLLM then finds in its cache.
        waiting = deque(sorted(prompts, key=prompts.__getitem__))
        running: dict[str, int] = {}

        def fill_queue() -> bool:
            while waiting and len(running) < QUEUED_REQUESTS:
                position = waiting[0]
                if not job.admit(position, len(prompts[position])):
                    break
                running[self._submit(requests[position], prompts[position])] = waiting.popleft()
            return bool(running)

        try:
            with progress("Replies from vLLM", len(prompts)) as advance:
                while fill_queue():
                    outputs = self._llm.llm_engine.step()
                    ended = {running.pop(o.request_id): o.outputs[0] for o in outputs if o.finished}
                    whole = {
                        place: self._completion(requests[place], prompts[place], output)
                        for place, output in ended.items()
                        if output.finish_reason in ("stop", "length")
                    }
                    job.finish(whole)
                    broken = ended.keys() - whole.keys()
                    job.fail(dict.fromkeys(broken, Completion(text="", finish="refused")))
                    advance(len(ended))
                    yield
        except (self._vllm.exceptions.VLLMError, ValueError, RuntimeError) as error:
            raise GenerationError(
                f"vLLM failed: {error}\nFinished work is kept. See its log above; if memory ran"
                " out, lower `batch_size` or `gpu_memory_share`."
            ) from error
        finally:
            if running:
                self._llm.llm_engine.abort_request(list(running))

    def close(self) -> None:
        self._llm.llm_engine.engine_core.shutdown()
        self._lifeline.release()
        del self._llm

    def _submit(self, request: Request, prompt: list[int]) -> str:
        sampling = self._vllm.sampling_params
        structured = None
        if request.schema is not None:
            structured = sampling.StructuredOutputsParams(json=dict(request.schema))
        params = sampling.SamplingParams(
            n=1,
            max_tokens=request.max_tokens,
            temperature=request.temperature,
            top_p=request.top_p,
            top_k=request.top_k or 0,
            seed=request.seed,
            structured_outputs=structured,
            detokenize=False,
            output_kind=sampling.RequestOutputKind.FINAL_ONLY,
        )
        request_id = next(self._request_ids)
        self._llm.llm_engine.add_request(
            request_id=request_id,
            prompt=self._vllm.inputs.tokens_input(prompt_token_ids=prompt),
            params=params,
        )
        return request_id

    def _completion(self, request: Request, prompt: list[int], output: Any) -> Completion:
        return Completion(
            text=reply_text(self._tokenizer, request, prompt, list(output.token_ids)),
            finish=output.finish_reason,
            prompt_tokens=len(prompt),
            completion_tokens=len(output.token_ids),
        )


def quieten_vllm() -> None:
    """Switch off usage statistics, and keep its log out of standard output. It reads these once."""
    os.environ["VLLM_NO_USAGE_STATS"] = "1"
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")


def _import_vllm() -> Any:
    quieten_vllm()
    try:
        for module in ("vllm.exceptions", "vllm.inputs", "vllm.sampling_params"):
            import_module(module)
        return import_module("vllm")
    except ImportError as error:
        raise GenerationError(f"vLLM cannot be imported ({error}). {INSTALL_VLLM}") from error


def engine_arguments(settings: EngineSettings) -> dict[str, Any]:
    batch = {"max_num_seqs": settings.batch_size} if settings.batch_size else {}
    return batch | {
        "model": settings.model,
        "revision": settings.revision,
        "tokenizer_revision": settings.revision,
        "tokenizer_mode": "hf",
        "trust_remote_code": False,
        "load_format": "safetensors",
        "dtype": settings.dtype,
        "quantization": settings.quantization,
        "tensor_parallel_size": settings.tensor_parallel,
        "gpu_memory_utilization": settings.gpu_memory_share,
        "max_model_len": settings.context_length or LONGEST_CONTEXT_THAT_FITS,
        "enable_prefix_caching": True,
        "structured_outputs_config": {"backend": "xgrammar", "disable_any_whitespace": True},
    }
