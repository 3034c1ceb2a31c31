"""The body of a chat request, adapted to the fields that this server turns out to accept."""

import json
import re
import threading
from typing import Any

from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.progress import note
from patsynth_gen.engines.chat import chat_messages, without_system_message

NOT_ACCEPTED = re.compile(
    r"unsupported|not support|unexpected|unrecogni[sz]ed|unknown|not permitted|not allowed"
    r"|unavailable|not enabled"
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
    "json_schema": ("response_format|json_schema", "asking for any JSON object instead"),
    "json_object": ("response_format|json_object", "only the prompt asks for JSON"),
    "system": ("system (role|message|instruction)|'system'", "it now begins the prompt"),
}


class Dialect:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._rejected: set[str] = set()
        self._is_transformers_serve = False
        self._lock = threading.Lock()

    def body(self, request: Request) -> dict[str, Any]:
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
            "response_format": _response_format(request, rejected),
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

    def _features_in(self, body: dict[str, Any]) -> set[str]:
        """What the user put in `extra_body` is theirs, and is never given up."""
        ours = {name: body[name] for name in body.keys() - self._settings.extra_body.keys()}
        roles = [message["role"] for message in ours.get("messages", [])]
        return {*ours, *roles, ours.get("response_format", {}).get("type", "")}


def _response_format(request: Request, rejected: set[str]) -> dict[str, Any] | None:
    if request.schema is None or "json_object" in rejected:
        return None
    if "json_schema" in rejected:
        return {"type": "json_object"}
    schema = {"name": "reply", "strict": True, "schema": dict(request.schema)}
    return {"type": "json_schema", "json_schema": schema}
