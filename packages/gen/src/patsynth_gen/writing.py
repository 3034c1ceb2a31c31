"""From requests to samples, through an engine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from patsynth_core.engine import Completion, Engine
from patsynth_core.errors import GenerationError
from patsynth_gen.replies import Reply, parse_reply
from patsynth_gen.requests import GenerationContext, GenerationRequest
from patsynth_gen.reranking import best_reply
from patsynth_gen.samples import Sample

FAULTS_BEFORE_GIVING_UP = 48
REMEDIES = {
    "cut_off": "raise its max_tokens",
    "abstract_too_short": "raise its max_tokens, or lower filters.min_abstract_words",
    "empty_reply": "raise its max_tokens if the model thinks before it answers",
    "prompt_too_long": "lower its examples or example_words, or give the model a longer context",
    "invalid_json": "use a server that follows JSON schemas, or set its reply_format to plain",
    "wrong_fields": "use a server that follows JSON schemas, or set its reply_format to plain",
}


def nothing_usable(generator: str, reasons: Counter[str]) -> GenerationError:
    counts = ", ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
    remedy = next((REMEDIES[name] for name, _ in reasons.most_common(1) if name in REMEDIES), None)
    return GenerationError(
        f"The generator {generator} gave no usable sample in {reasons.total()} replies ({counts}). "
        f"In params.yaml, {remedy or 'choose another model or other prompts'}. To ask again with "
        "the same settings, change its seed."
    )


def write_samples(
    planned: Sequence[GenerationRequest],
    context: GenerationContext,
    engine: Engine,
    *,
    may_give_up: bool,
) -> list[Sample]:
    """With `may_give_up`, stop once the first replies show that none can be read."""
    requests = [request for asked in planned for request in asked.requests]
    replies: dict[int, Reply] = {}
    completions: dict[int, Completion] = {}
    faults: Counter[str] = Counter()
    for position, completion in engine.complete(requests):
        reply = replies[position] = parse_reply(completion, context.schema)
        completions[position] = completion
        if reply.fault is None:
            may_give_up = False
        # Long prompts fail first and cost nothing, so they say little about the rest.
        elif may_give_up and reply.fault != "prompt_too_long":
            faults[reply.fault] += 1
            if faults.total() >= FAULTS_BEFORE_GIVING_UP:
                raise nothing_usable(context.generator, faults)

    samples, first = [], 0
    for asked in planned:
        best = first + best_reply([replies[first + each] for each in range(len(asked.requests))])
        reply = replies[best]
        written = replace(
            asked.document, title=reply.title, abstract=reply.abstract, claim=reply.claim
        )
        paid = [completions[first + each] for each in range(len(asked.requests))]
        tokens = sum(e.prompt_tokens for e in paid), sum(e.completion_tokens for e in paid)
        cached = sum(each.cached_tokens for each in paid)
        samples.append(Sample(written, reply.fault, completions[best].text, *tokens, cached))
        first += len(asked.requests)
    return samples
