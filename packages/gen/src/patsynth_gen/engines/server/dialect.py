"""The body of a chat request, adapted to the fields that this server turns out to accept."""

import json
import re
import threading
from collections.abc import Mapping
from typing import Any

from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.progress import note
from patsynth_gen.engines.chat import chat_messages, without_system_message

NOT_ACCEPTED = re.compile(
    r"unsupported|not support|unexpected|unrecogni[sz]ed|unknown|not permitted|not allowed"
    r"|unavailable|not enabled|deprecated|cannot both|only one of"
)
EXTENSIONS = ("chat_template_kwargs", "top_k")
# `transformers serve` says this of top_k. It samples only if `generation_config` tells it to.
TRANSFORMERS_SERVE = "unexpected fields in the request: {'top_k'}"
# What a complaint about each feature mentions, and what the user is told when it is given up.
FEATURES = {
    "chat_template_kwargs": ("chat_template_kwargs", "thinking cannot be switched off that way"),
    "top_k": ("top_k", "sampling goes on without it"),
    "max_tokens": ("max_completion_tokens", "sending max_completion_tokens instead"),
    "seed": ("seed", "samples will not be repeatable"),
    "top_p": ("top_p", "the server's own value applies"),
    "temperature": ("temperature", "the server's own value applies"),
    "system": ("system (role|message|instruction)|'system'", "it now begins the prompt"),
}
SAMPLING = ("temperature", "top_p", "max_tokens", "max_completion_tokens")
ABOUT_SCHEMA = re.compile(r"schema|response_format|json_object|grammar|\benum")
# The ways to ask for JSON, strictest first, with what the user is told on falling back to each.
FORMS = (
    "",
    "The server refuses the schema with its lists of values: sending it without them.",
    "The server refuses the schema: asking for any JSON object instead.",
    "The server refuses `response_format`: only the prompt asks for JSON.",
)
LIMITS_OF_VALUES = ("enum", "minItems", "maxItems", "uniqueItems")
THINKING_TOKENS = 4096


class Dialect:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._rejected: set[str] = set()
        self._is_transformers_serve = False
        self._accepted_formats: set[int] = set()
        self._lock = threading.Lock()
        self.form = self.thinking_tokens = 0

    def body(self, request: Request, form: int) -> dict[str, Any]:
        """`form` is a position in FORMS."""
        with self._lock:
            rejected = set(self._rejected)
        if "system" in rejected:
            request = without_system_message(request)
        limit = "max_completion_tokens" if "max_tokens" in rejected else "max_tokens"
        fields = {
            "model": self._settings.model,
            "messages": chat_messages(request),
            limit: request.max_tokens,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "top_k": request.top_k or 0,
            "seed": request.seed,
            "response_format": _response_format(request, form),
            "chat_template_kwargs": {"enable_thinking": False},
        }
        if self._is_transformers_serve:
            sampling = {"do_sample": request.temperature > 0, "top_k": fields.pop("top_k")}
            fields["generation_config"] = json.dumps(sampling)
        accepted = {name: value for name, value in fields.items() if name not in rejected}
        merged = accepted | self._settings.extra_body
        return {name: value for name, value in merged.items() if value is not None}

    def learn(self, complaint: str, sent: dict[str, Any]) -> bool:
        """Give up the feature that the server complains of. False if it names none we sent."""
        complaint = complaint.lower()
        in_use = self._features_in(sent)
        if TRANSFORMERS_SERVE in complaint and "top_k" in in_use:
            self._is_transformers_serve = True
            return True
        if "response_format" in in_use and ABOUT_SCHEMA.search(complaint):
            return False  # It may quote a label that is named like a field.
        if not NOT_ACCEPTED.search(complaint):
            # A filtering field with a bad value is the user's to correct.
            in_use &= set(EXTENSIONS)
        for feature, (mention, consequence) in FEATURES.items():
            if feature in in_use and re.search(mention, complaint):
                with self._lock:
                    if feature not in self._rejected:
                        note(f"The server does not accept `{feature}`: {consequence}.")
                    self._rejected.add(feature)
                return True
        return False

    def blames_a_setting(self, complaint: str) -> bool:
        """Whether the complaint is about a value that the user chose for every request."""
        names = (*SAMPLING, *self._settings.extra_body)
        return any(name in complaint for name in names)

    def simpler_form(self, request: Request, form: int) -> int | None:
        """The next way to ask for JSON, if the server may be refusing this one."""
        sent = _response_format(request, form)
        is_ours = sent and "response_format" not in self._settings.extra_body
        if not is_ours or hash(str(sent)) in self._accepted_formats:
            return None
        return next(n for n in range(form, len(FORMS)) if _response_format(request, n) != sent)

    def accepted(self, request: Request, form: int) -> None:
        """Keep to a simpler form only now that it is shown to help."""
        with self._lock:
            self._accepted_formats.add(hash(str(_response_format(request, form))))
            if form > self.form:
                self.form = form
                note(FORMS[form])

    def make_room_to_think(self) -> None:
        if not self.thinking_tokens:
            self.thinking_tokens = THINKING_TOKENS
            note(
                f"The model thinks before it answers, so each request may use {THINKING_TOKENS:,}"
                " more tokens. Where the server allows it, `extra_body: {reasoning_effort: none}`"
                " saves them."
            )

    def _features_in(self, body: dict[str, Any]) -> set[str]:
        """What the user put in `extra_body` is theirs, and is never given up."""
        ours = {name: body[name] for name in body.keys() - self._settings.extra_body.keys()}
        return {*ours, *(message["role"] for message in ours.get("messages", []))}


def _response_format(request: Request, form: int) -> dict[str, Any] | None:
    if request.schema is None:
        return None
    named = [
        {"name": "reply", "strict": True, "schema": schema}
        for schema in (dict(request.schema), _without_limits(request.schema))
    ]
    formats: list[dict[str, Any]] = [{"type": "json_schema", "json_schema": one} for one in named]
    return [*formats, {"type": "json_object"}, None][form]


def _without_limits(schema: Mapping[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in schema.items() if key not in LIMITS_OF_VALUES}
    if "items" in plain:
        plain["items"] = _without_limits(plain["items"])
    if "properties" in plain:
        plain["properties"] = {k: _without_limits(v) for k, v in plain["properties"].items()}
    return plain
