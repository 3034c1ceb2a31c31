"""Reading a model's reply: a title, an abstract and a claim, or one field of JSON."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from patsynth_core.engine import Completion, object_schema

THOUGHTS = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
OBJECT_START = re.compile(r'\{\s*"')
CODE_FENCE = re.compile(r"^```(?:json)?|```$")
HEADING = re.compile(r"(?:^|\s)(title|abstract|first claim|claims?)\s*:", re.IGNORECASE)
# The full stop in "as follows: 1." ends no sentence.
WHOLE_SENTENCES = re.compile(r".*(?<![:;.] \d)(?:[.!?](?=\s|$)|[\u3002\uff01\uff1f])", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    """`fault` says why the reply is unusable."""

    title: str = ""
    abstract: str = ""
    claim: str = ""
    fault: str | None = None


def reply_schema(claims: bool) -> dict[str, Any]:
    keys = ["title", "abstract", *(["first_claim"] if claims else [])]
    return object_schema({key: {"type": "string"} for key in keys})


def parse_reply(completion: Completion, schema: dict[str, Any] | None) -> Reply:
    if completion.finish in ("prompt_too_long", "refused"):
        return Reply(fault=completion.finish)
    text, cut_off = THOUGHTS.sub("", completion.text).strip(), completion.finish == "length"
    if not text:
        return Reply(fault="empty_reply")
    if schema is None:
        return _from_plain_text(text, cut_off)
    return Reply(fault="cut_off") if cut_off else _from_json(text, schema["required"])


def parse_field(completion: Completion, key: str) -> tuple[object, str | None]:
    """The value of `key` in a reply's last JSON object that has it, or else why there is none."""
    if completion.finish != "stop":
        return None, "cut_off" if completion.finish == "length" else completion.finish
    text, decoder = THOUGHTS.sub("", completion.text).strip(), json.JSONDecoder(strict=False)
    for brace in reversed(list(OBJECT_START.finditer(text))):
        with suppress(ValueError, RecursionError, KeyError):
            return decoder.raw_decode(text, brace.start())[0][key], None
    return None, "invalid_json" if text else "empty_reply"


def tidy(text: str) -> str:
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
    return Reply(*(tidy(fields[key]) for key in keys))


def _from_plain_text(text: str, cut_off: bool) -> Reply:
    opening, *headed = HEADING.split(re.sub(r"\*\*|^#+", "", text, flags=re.MULTILINE))
    sections: dict[str, str] = {}
    for heading, body in zip(headed[::2], headed[1::2], strict=True):
        sections.setdefault(heading.lower(), body)
    title, _, below_title = sections.get("title", opening).strip().partition("\n")
    abstract = tidy(sections.get("abstract", below_title))
    if cut_off:
        whole = WHOLE_SENTENCES.match(abstract)
        abstract = whole[0] if whole else ""
    return Reply(tidy(title).strip('"'), abstract)
