"""Asking an LLM for scope notes, from the taxonomy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsynth_core.engine import Completion, Engine, Request, object_schema
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_core.words import first_words
from patsynth_gen.outline import outline_around
from patsynth_gen.prompts import Templates
from patsynth_gen.replies import parse_field, tidy
from patsynth_gen.settings import GeneratorSettings

SCHEMA = object_schema({"description": {"type": "string"}})
FEWEST_TOKENS, MOST_WORDS = 200, 120


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelText:
    """A description or query that an LLM wrote. `text` is empty if its reply was of no use."""

    label: str
    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0


def _text(completion: Completion) -> str:
    said, _ = parse_field(completion, "description")
    return first_words(tidy(said), MOST_WORDS) if isinstance(said, str) else ""


def _is_usable(completion: Completion) -> bool:
    return bool(_text(completion))


def description_request(
    label: Label, taxonomy: Taxonomy, settings: GeneratorSettings, templates: Templates
) -> Request:
    labels = outline_around(label, taxonomy)
    return Request(
        system=templates.render("describe", domain=settings.domain, labels=labels),
        prompt=f"Write the scope note for: {label.name}",
        schema=SCHEMA,
        max_tokens=max(settings.max_tokens, FEWEST_TOKENS),
        temperature=0,
        seed=settings.seed,
        check=_is_usable,
    )


def describe(
    labels: Sequence[Label], requests: Sequence[Request], engine: Engine
) -> list[LabelText]:
    return [
        LabelText(
            label=labels[position].id,
            text=_text(completion),
            prompt_tokens=completion.prompt_tokens,
            completion_tokens=completion.completion_tokens,
            cached_tokens=completion.cached_tokens,
        )
        for position, completion in sorted(engine.complete(requests), key=lambda each: each[0])
    ]
