"""Asking an LLM for each label's search query, from the taxonomy alone."""

from collections.abc import Sequence
from dataclasses import replace

from patsynth_core.engine import Completion, Engine, Request, object_schema
from patsynth_core.queries import QueryError, parse_label_query
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_gen.describing import LabelText
from patsynth_gen.outline import outline_around
from patsynth_gen.prompts import Templates
from patsynth_gen.replies import parse_field
from patsynth_gen.settings import GeneratorSettings

SCHEMA = object_schema({"query": {"type": "string"}})
FEWEST_TOKENS = 400


def query_request(
    label: Label, taxonomy: Taxonomy, settings: GeneratorSettings, templates: Templates
) -> Request:
    """Every reply is stored, also a faulty one, so that no run pays for it twice."""
    note = f"The label's scope: {label.description}\n" if label.description else ""
    return Request(
        system=templates.render(
            "query", domain=settings.domain, labels=outline_around(label, taxonomy)
        ),
        prompt=f"{note}Write the query for: {label.name}",
        schema=SCHEMA,
        max_tokens=max(settings.max_tokens, FEWEST_TOKENS),
        temperature=0,
        seed=settings.seed,
    )


def _read(completion: Completion) -> tuple[str, str]:
    """The reply's query, or else what is wrong with it."""
    said, _ = parse_field(completion, "query")
    if not isinstance(said, str):
        return "", "it was cut off, or was no JSON. Write a shorter one."
    try:
        if query := " ".join(said.split()):
            parse_label_query(query)
    except QueryError as error:
        return "", error.reason
    return query, ""


def write_queries(
    labels: Sequence[Label], requests: Sequence[Request], engine: Engine
) -> list[LabelText]:
    """One for each label. A query that cannot be read is asked for once more, then left empty."""
    replies = {position: [completion] for position, completion in engine.complete(requests)}
    faults = {at: fault for at in sorted(replies) if (fault := _read(replies[at][0])[1])}
    again = [
        replace(requests[at], prompt=f"Your last query had a fault: {fault}\n{requests[at].prompt}")
        for at, fault in faults.items()
    ]
    for position, completion in engine.complete(again):
        replies[list(faults)[position]].append(completion)
    return [
        LabelText(
            label=labels[position].id,
            text=_read(own[-1])[0],
            prompt_tokens=sum(each.prompt_tokens for each in own),
            completion_tokens=sum(each.completion_tokens for each in own),
            cached_tokens=sum(each.cached_tokens for each in own),
        )
        for position, own in sorted(replies.items())
    ]
