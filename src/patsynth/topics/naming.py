"""Names and scope notes for topics, from an LLM that sees their key phrases and typical titles."""

import re
from collections.abc import Sequence
from dataclasses import replace

from patsynth.topics.phrases import title_of
from patsynth.topics.proposal import ProposedTopic, with_distinct_names
from patsynth_core.engine import Completion, Engine, Request, object_schema
from patsynth_core.progress import note
from patsynth_core.words import first_words
from patsynth_gen.replies import parse_field, tidy

SYSTEM = (
    "You name a group of patents for an analyst's taxonomy. Give a name of two to five words, and "
    "a scope note of one sentence that says what belongs to the group. Do not quote a title.\n"
    'Answer with one JSON object and nothing else: {"name": "...", "description": "..."}.'
)
MOST_WORDS = {"name": 8, "description": 60}
SCHEMA = object_schema({field: {"type": "string"} for field in MOST_WORDS})
# These part the labels in a cell, or the levels of a path.
NOT_IN_A_NAME = re.compile(r"\s*[,;|>/]+\s*")


def named_by_llm(topics: Sequence[ProposedTopic], engine: Engine) -> list[ProposedTopic]:
    """Ask for each topic's name and scope note. It keeps its own if the reply is of no use."""
    named, failed = list(topics), 0
    for at, completion in engine.complete([_request(at, topics) for at in range(len(topics))]):
        name, description = (_field(completion, field) for field in MOST_WORDS)
        name = NOT_IN_A_NAME.sub(" ", name).strip(" .")
        failed += not name
        own = topics[at]
        named[at] = replace(own, name=name or own.name, description=description or own.description)
    if failed:
        note(
            f"The LLM gave no name for {failed} of {len(topics)} topics, so key phrases name them."
        )
    return with_distinct_names(named)


def _request(at: int, topics: Sequence[ProposedTopic]) -> Request:
    if below := [each.name for each in topics if each.parent == at]:
        lines = ["Its subgroups, all of which the name must cover:", *below]
    else:
        lines = ["Typical titles:", *map(title_of, topics[at].typical)]
    return Request(
        system=SYSTEM,
        prompt=f"Key phrases: {', '.join(topics[at].phrases)}\n" + "\n- ".join(lines),
        schema=SCHEMA,
        max_tokens=200,
        temperature=0,
        seed=0,
        check=_has_name,
    )


def _field(completion: Completion, field: str) -> str:
    said, _ = parse_field(completion, field)
    return first_words(tidy(said), MOST_WORDS[field]) if isinstance(said, str) else ""


def _has_name(completion: Completion) -> bool:
    return bool(_field(completion, "name"))
