"""Which model writes, where it runs and what it may cost."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    field_validator,
    model_validator,
)

from patsynth_core.settings import Section

AUTOMATIC_KEY = "auto"
# A setting that the chosen engine would ignore is refused: it would promise what does not happen.
ENGINES_THAT_READ = {
    "url": ("server",),
    "api_key_env": ("server",),
    "extra_body": ("server",),
    "revision": ("transformers", "vllm"),
    "dtype": ("transformers", "vllm"),
    "context_length": ("transformers", "vllm"),
    "device": ("transformers",),
    "quantization": ("vllm",),
    "tensor_parallel": ("vllm",),
}


class Place(NamedTuple):
    """A generator among those of a project that ask a server for the same model.

    `urls` has each one's by name. A twin differs from it only in where and how fast it runs.
    """

    name: str
    urls: dict[str, str | None]
    has_earlier_twin: bool


class EngineSettings(Section):
    # A refused URL may hold a password.
    model_config = ConfigDict(hide_input_in_errors=True)

    engine: str = "transformers"
    model: Annotated[str, Field(min_length=1)]
    identity: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)] | None = None
    _place: Place | None = PrivateAttr(None)

    max_total_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None
    prompt_price_per_million: NonNegativeFloat = 0.0
    completion_price_per_million: NonNegativeFloat = 0.0
    cached_price_per_million: NonNegativeFloat | None = None

    url: str | None = None
    api_key_env: str | None = AUTOMATIC_KEY
    concurrency: PositiveInt = 16
    timeout_seconds: PositiveFloat = 600.0
    retry_seconds: NonNegativeFloat = 120.0
    extra_body: dict[str, JsonValue] = Field(default={})

    revision: str | None = None
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    context_length: PositiveInt | None = None
    batch_size: PositiveInt | None = None

    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    cache_gb: PositiveFloat | None = None

    quantization: str | None = None
    tensor_parallel: PositiveInt = 1
    gpu_memory_share: Annotated[float, Field(gt=0, le=1)] = 0.9

    @property
    def place(self) -> Place | None:
        return self._place

    @property
    def has_prices(self) -> bool:
        return bool(self.prompt_price_per_million or self.completion_price_per_million)

    @property
    def loads_weights(self) -> bool:
        """Whether `model` is a folder or a name on the hub. Any other name may be private."""
        return self.engine in ENGINES_THAT_READ["revision"]

    @property
    def is_openai(self) -> bool:
        return f".{urlsplit(self.url or '').hostname}".endswith(".api.openai.com")

    def cost(self, prompt_tokens: float, completion_tokens: float, cached: float = 0) -> float:
        """The `cached` part of the prompt tokens has the full price, unless it has its own."""
        reading = prompt_tokens * self.prompt_price_per_million
        if self.cached_price_per_million is not None:
            reading -= cached * (self.prompt_price_per_million - self.cached_price_per_million)
        return (reading + completion_tokens * self.completion_price_per_million) / 1e6

    @field_validator("api_key_env")
    @classmethod
    def _check_is_no_key(cls, name: str | None) -> str | None:
        if name is None or name == AUTOMATIC_KEY or re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
            return name
        raise ValueError("give the name of a variable in capitals, such as MY_KEY, and not the key")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url, _, query = url.partition("?")
        if "@" in url or "#" in url or not re.fullmatch(r"(api-version=[\w.-]+)?", query):
            raise ValueError(
                "the URL must hold no user name or password, and no query but Azure's api-version:"
                " put the key in OPENAI_API_KEY"
            )
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not url.isprintable() or " " in url:
            raise ValueError("write the URL as http://host:port/v1")
        if str(parts.hostname).endswith(".azure.com") and not parts.path.strip("/"):
            return f"{url.rstrip('/')}/openai/v1"
        return url.rstrip("/").removesuffix("/chat/completions") + (query and f"?{query}")

    @model_validator(mode="after")
    def _check_engine_fits(self) -> Self:
        faults = [
            f"`{name}` needs `engine: {' or '.join(engines)}`"
            for name, engines in ENGINES_THAT_READ.items()
            if self.engine not in engines
            and getattr(self, name) != EngineSettings.model_fields[name].default
        ]
        if self.engine == "server" and self.url is None:
            faults.append("`engine: server` needs a `url`, such as http://localhost:8000/v1")
        if self.max_cost is not None and not self.has_prices:
            faults.append(
                "`max_cost` needs `prompt_price_per_million` or `completion_price_per_million`"
            )
        if faults:
            raise ValueError("; ".join(faults))
        return self


def place_generators(generators: Mapping[str, object]) -> None:
    """Give each server's entry its `place`, from which the memo tells their replies apart."""
    servers = {
        name: each
        for name, each in generators.items()
        if isinstance(each, EngineSettings) and each.url
    }
    first_url: dict[tuple[str, str], str | None] = {}
    for name, each in servers.items():
        asks = each.model, each.model_dump_json(exclude=set(EngineSettings.model_fields))
        urls = {other: one.url for other, one in servers.items() if one.model == each.model}
        each._place = Place(name, urls, first_url.setdefault(asks, each.url) != each.url)
