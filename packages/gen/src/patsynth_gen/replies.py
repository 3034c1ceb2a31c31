"""A model's reply as a title, an abstract and a claim."""

import json
import re
from dataclasses import dataclass
from typing import Any

from patsynth_core.engine import Completion

THOUGHTS = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
CODE_FENCE = re.compile(r"^```(?:json)?|```$")
HEADING = re.compile(r"(?:^|\s)(title|abstract|first claim|claims?)\s*:", re.IGNORECASE)
# The full stop in "as follows: 1." ends no sentence.
WHOLE_SENTENCES = re.compile(r".*(?<![:;.] \d)[.!?](?=\s|$)", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    """`fault` says why the reply is unusable."""

    title: str = ""
    abstract: str = ""
    claim: str = ""
    fault: str | None = None


def reply_schema(claims: bool) -> dict[str, Any]:
    keys = ["title", "abstract", *(["first_claim"] if claims else [])]
    return {
        "type": "object",
        "properties": {key: {"type": "string"} for key in keys},
        "required": keys,
        "additionalProperties": False,
    }


def parse_reply(completion: Completion, schema: dict[str, Any] | None) -> Reply:
    if completion.finish in ("prompt_too_long", "refused"):
        return Reply(fault=completion.finish)
    text, cut_off = THOUGHTS.sub("", completion.text).strip(), completion.finish == "length"
    if not text:
        return Reply(fault="empty_reply")
    if schema is None:
        return _from_plain_text(text, cut_off)
    return Reply(fault="cut_off") if cut_off else _from_json(text, schema["required"])


def _tidy(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no file can hold.
    return " ".join(text.encode(errors="ignore").decode().split())


def _from_json(text: str, keys: list[str]) -> Reply:
    try:
        fields = json.loads(CODE_FENCE.sub("", text), strict=False)
    except (ValueError, RecursionError):
        return Reply(fault="invalid_json")
    if not isinstance(fields, dict):
        return Reply(fault="wrong_fields")
    fields.setdefault("first_claim", fields.get("claim"))
    if not all(isinstance(fields.get(key), str) for key in keys):
        return Reply(fault="wrong_fields")
    return Reply(*(_tidy(fields[key]) for key in keys))


def _from_plain_text(text: str, cut_off: bool) -> Reply:
    opening, *headed = HEADING.split(re.sub(r"\*\*|^#+", "", text, flags=re.MULTILINE))
    sections: dict[str, str] = {}
    for heading, body in zip(headed[::2], headed[1::2], strict=True):
        sections.setdefault(heading.lower(), body)
    title, _, below_title = sections.get("title", opening).strip().partition("\n")
    abstract = _tidy(sections.get("abstract", below_title))
    if cut_off:
        whole = WHOLE_SENTENCES.match(abstract)
        abstract = whole[0] if whole else ""
    return Reply(_tidy(title).strip('"'), abstract)
