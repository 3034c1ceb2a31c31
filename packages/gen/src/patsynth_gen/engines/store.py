"""Completions in the memo: what names one, and how it is written down."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from patsynth_core.engine import Completion, Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo, content_key
from patsynth_gen.engines.identity import identify

KIND = "completion"
RECORD_FORMAT = 1
SETTINGS_THAT_CHANGE_TEXT = ("revision", "dtype", "quantization", "extra_body")


class CompletionStore:
    def __init__(self, settings: EngineSettings, memo: Memo) -> None:
        self._settings = settings
        self._memo = memo
        # Defaults stay out of the key, so that adding a setting orphans nothing already paid for.
        self._writer = {"engine": settings.engine, "model": settings.model} | {
            name: getattr(settings, name)
            for name in SETTINGS_THAT_CHANGE_TEXT
            if getattr(settings, name) != EngineSettings.model_fields[name].default
        }
        self._former, self._former_keys = self._writer, dict[str, str]()
        identity, self._inherits = identify(settings, memo)
        if identity:
            is_folder = settings.engine != "server" and not settings.identity
            self._writer = self._writer | {"model" if is_folder else "identity": identity}

    def key(self, request: Request) -> str:
        # As text, because the order of a schema's properties is the order they are written in.
        schema = None if request.schema is None else json.dumps(dict(request.schema))
        texts = (request.system, request.prompt, request.reply_start, schema)
        sampling = (float(request.temperature), float(request.top_p), request.top_k, request.seed)
        key = content_key(self._writer, texts, request.max_tokens, sampling)
        if self._inherits:
            self._former_keys[key] = content_key(self._former, texts, request.max_tokens, sampling)
        return key

    def _stored(self, key: str) -> bytes | None:
        """A reply without an identity goes to the first that asks for it, and to no other."""
        stored, former = self._memo.get(KIND, key), self._former_keys.get(key)
        if stored is None and former and self._memo.get(KIND, former):
            self._memo.rename(KIND, former, key)
            return self._memo.get(KIND, key)
        return stored

    def get(self, key: str) -> Completion | None:
        """A record that is damaged, or of another format, counts as missing."""
        stored = self._stored(key)
        if stored is None:
            return None
        try:
            record = json.loads(stored)
            completion = Completion(**record["completion"])
            same_context = record["context_length"] == self._settings.context_length
            still_holds = same_context or completion.finish != "prompt_too_long"
            return completion if record["format"] == RECORD_FORMAT and still_holds else None
        except (ValueError, KeyError, TypeError):
            return None

    def put(self, completions: Mapping[str, Completion]) -> None:
        header = {"format": RECORD_FORMAT, "context_length": self._settings.context_length}
        records = [
            (key, json.dumps(header | {"completion": asdict(completion)}).encode())
            for key, completion in completions.items()
        ]
        self._memo.put(KIND, records)
