"""Samples a second of the local engine and its peers, on the same model, prompts and dtype.

Each contender is NAME:BATCH and runs in a process of its own. The first is the baseline. Loading
is not timed. The llama.cpp contenders need a native build:

uv run --with llama-cpp-python==0.3.38 python benchmarks/engine_speed.py \
    --documents patents.csv --labels labels.csv generate:48 patsynth:96 llama.cpp+noflash:96
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch
import transformers

from engine_llama_cpp import LlamaCpp
from engine_workloads import SAMPLING, SCHEMA, WORKLOADS, make_requests
from gguf_export import export
from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine
from patsynth_gen.engines.chat import prompt_tokens
from patsynth_gen.engines.local.loading import load_model
from patsynth_gen.engines.local.prefixes import prefix_paths
from patsynth_gen.engines.vllm_offline import engine_arguments, quieten_vllm

# Takes the requests and their tokens, and returns how many tokens it wrote.
Run = Callable[[Sequence[Request], list[list[int]]], int]


@dataclass(frozen=True)
class Result:
    samples: int
    seconds: float
    written: int
    gigabytes: float


def patsynth(settings: EngineSettings, folder: Path, schema: Any = None) -> Run:
    engine = open_engine(settings, Memo(folder / "memo.sqlite"))
    list(engine.complete([Request(prompt="Hello", max_tokens=1, temperature=0, seed=0)]))

    def run(requests: Sequence[Request], _: list[list[int]]) -> int:
        completions = engine.complete([replace(r, schema=schema) for r in requests])
        return sum(completion.completion_tokens for _, completion in completions)

    return run


def generate(settings: EngineSettings, _: Path) -> Run:
    model, tokenizer = load_model(settings)

    def run(requests: Sequence[Request], prompts: list[list[int]]) -> int:
        inputs = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        output = model.generate(
            **inputs, do_sample=True, max_new_tokens=requests[0].max_tokens, **SAMPLING
        )
        return int((output[:, inputs.input_ids.shape[1] :] != tokenizer.pad_token_id).sum())

    return _in_batches(run, settings)


def continuous(settings: EngineSettings, _: Path) -> Run:
    model, tokenizer = load_model(settings)

    def run(requests: Sequence[Request], prompts: list[list[int]]) -> int:
        limit, page = requests[0].max_tokens, 32
        sampling = transformers.GenerationConfig(
            do_sample=True, max_new_tokens=limit, eos_token_id=tokenizer.eos_token_id, **SAMPLING
        )
        batching = transformers.ContinuousBatchingConfig(
            page_size=page,
            num_blocks=2 * sum((len(prompt) + limit) // page + 1 for prompt in prompts),
            max_batch_tokens=512,
            max_requests_per_batch=settings.batch_size,
        )
        outputs = model.generate_batch(prompts, sampling, batching)
        return sum(len(output.generated_tokens) for output in outputs.values())

    return run


def llama_cpp(settings: EngineSettings, folder: Path, dtype: str, **options: bool) -> Run:
    export(settings.model, folder / "model.gguf", dtype)
    peer = LlamaCpp(folder / "model.gguf", **options)
    return _in_batches(lambda *batch: sum(map(len, peer.generate(*batch))), settings)


def vllm(settings: EngineSettings, folder: Path, *, bare: bool) -> Run:
    """With `bare`, the same engine arguments and prompts go to `LLM.generate`."""
    # vLLM otherwise sizes itself for the model's whole context.
    settings = settings.model_copy(update={"engine": "vllm", "context_length": 1280})
    if not bare:
        return patsynth(settings, folder)
    quieten_vllm()
    from vllm import LLM, SamplingParams

    llm = LLM(**engine_arguments(settings))
    llm.generate("Hello", SamplingParams(max_tokens=1), use_tqdm=False)

    def run(requests: Sequence[Request], prompts: list[list[int]]) -> int:
        params = [
            SamplingParams(max_tokens=r.max_tokens, seed=r.seed, **SAMPLING) for r in requests
        ]
        inputs = [{"prompt_token_ids": prompt} for prompt in prompts]
        outputs = llm.generate(inputs, params, use_tqdm=False)
        return sum(len(output.outputs[0].token_ids) for output in outputs)

    return run


def _in_batches(run: Run, settings: EngineSettings) -> Run:
    size = settings.batch_size or 1
    return lambda requests, prompts: sum(
        run(requests[start : start + size], prompts[start : start + size])
        for start in range(0, len(requests), size)
    )


CONTENDERS: dict[str, Callable[[EngineSettings, Path], Run]] = {
    "patsynth": patsynth,
    "patsynth+schema": partial(patsynth, schema=SCHEMA),
    "patsynth+vllm": partial(vllm, bare=False),
    "vllm": partial(vllm, bare=True),
    "generate": generate,
    "continuous": continuous,
}
CONTENDERS |= {
    f"llama.cpp{width}{cache}{attention}": partial(
        llama_cpp, dtype=dtype, unified=bool(cache), flash_attention=not attention
    )
    for width, dtype in (("", "float32"), ("+f16", "float16"))
    for cache in ("", "+unified")
    for attention in ("", "+noflash")
}


def measure(
    name: str, settings: EngineSettings, requests: list[Request], clock: Callable[[], float]
) -> Result:
    prompts = _tokens(settings.model, requests)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        run = CONTENDERS[name](settings, Path(folder))
        began = clock()
        written = run(requests, prompts)
        seconds = clock() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Result(len(requests), seconds, written, peak)


def matmul_rate(clock: Callable[[], float]) -> float:
    """The best float32 rate, in operations a second, of a product large enough to hide memory."""
    size, best = 2048, float("inf")
    matrix = torch.randn(size, size)
    for _ in range(12):
        began = clock()
        matrix @ matrix
        best = min(best, clock() - began)
    return 2 * size**3 / best


def needed_operations(model: str, requests: list[Request], written: int) -> int:
    """In the linear layers alone, for the tokens written and each distinct prefix once."""
    with torch.device("meta"):
        config = transformers.AutoConfig.from_pretrained(model)
        layers = transformers.AutoModelForCausalLM.from_config(config)
    weights = sum(m.weight.numel() for m in layers.modules() if isinstance(m, torch.nn.Linear))
    paths = prefix_paths([prompt[:-1] for prompt in _tokens(model, requests)])
    read = sum(len(segment.tokens) for segment in {s for path in paths for s in path})
    return int(2 * (weights * written + (weights - layers.lm_head.weight.numel()) * read))


def _tokens(model: str, requests: list[Request]) -> list[list[int]]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    return [prompt_tokens(tokenizer, request) for request in requests]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contenders", nargs="+", help=f"NAME:BATCH, from {', '.join(CONTENDERS)}")
    parser.add_argument("--documents", type=Path, required=True, help="CSV: title, abstract")
    parser.add_argument("--labels", type=Path, required=True, help="CSV: name")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--workload", choices=WORKLOADS, default="laptop")
    parser.add_argument("--samples", type=int, help="default: one batch for each contender")
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="for a busy machine. vLLM then needs VLLM_ENABLE_V1_MULTIPROCESSING=0",
    )
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter

    context = get_context("forkserver")
    context.set_forkserver_preload(["transformers.models.llama.modeling_llama"])
    peak, baseline = matmul_rate(clock), None
    print(f"{args.model}, {args.workload}, float32; matmul reaches {peak / 1e9:.0f} GFLOP/s\n")
    print("| Contender | Samples | Prompt | Samples/s | Ratio | New tokens/s | Of matmul | GB |")
    print("|---|---|---|---|---|---|---|---|")
    for contender in args.contenders:
        name, batch = contender.split(":")
        settings = EngineSettings(
            model=args.model, device="cpu", dtype="float32", batch_size=int(batch)
        )
        samples = args.samples or int(batch)
        requests = make_requests(args.workload, args.documents, args.labels, samples)
        with ProcessPoolExecutor(1, mp_context=context) as process:
            result = process.submit(measure, name, settings, requests, clock).result()
        rate = result.samples / result.seconds
        baseline = baseline or rate
        share = needed_operations(args.model, requests, result.written) / result.seconds / peak
        prompt_length = sum(map(len, _tokens(args.model, requests))) / samples
        print(
            f"| {contender} | {samples} | {prompt_length:.0f} | {rate:.3f} | {rate / baseline:.2f}"
            f" | {result.written / result.seconds:.0f} | {share:.0%} | {result.gigabytes:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
