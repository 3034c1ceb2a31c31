"""Where a request goes, and the key that goes with it."""

import os
from urllib.parse import urlsplit

from patsynth_core.engine_settings import AUTOMATIC_KEY, EngineSettings
from patsynth_core.errors import GenerationError

USUAL_KEY = "OPENAI_API_KEY"
ISSUED_BY_OPENAI = ("sk-proj-", "sk-svcacct-", "sk-admin-")
OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
JSON_WEB_TOKEN = "eyJ"


def chat_url(settings: EngineSettings) -> str:
    url = urlsplit(str(settings.url))
    return url._replace(path=f"{url.path}/chat/completions").geturl()


def api_key(settings: EngineSettings) -> str:
    """The key for this server. It is empty if there is none."""
    if settings.api_key_env is None:
        return ""
    if settings.api_key_env == AUTOMATIC_KEY:
        key = _variable(USUAL_KEY)
        return "" if key.startswith(ISSUED_BY_OPENAI) and not settings.is_openai else key
    if not (key := _variable(settings.api_key_env)):
        raise GenerationError(
            f"{settings.api_key_env} is not set: set it to the key of {settings.url}."
        )
    return key


def headers(settings: EngineSettings) -> dict[str, str]:
    key = api_key(settings)
    # Azure's dated API takes its own keys under another name, and Entra tokens as usual.
    if "api-version=" in str(settings.url) and not key.startswith(JSON_WEB_TOKEN):
        found = {"api-key": key}
    else:
        found = {"Authorization": key and f"Bearer {key}"}
    if settings.is_openai:
        found |= {header: _variable(name) for header, name in OPENAI_ACCOUNT.items()}
    return {name: value for name, value in found.items() if value}


def remedy_for_refused_key(settings: EngineSettings) -> str:
    named = settings.api_key_env
    if named not in (None, AUTOMATIC_KEY):
        return f"set {named} to a key that this server accepts"
    if named and (api_key(settings) or not _variable(USUAL_KEY)):
        return f"set {USUAL_KEY} to a key that this server accepts"
    return (
        f"it was sent no key, since {USUAL_KEY} may be another server's. Put its key in a variable"
        " and name that in `api_key_env`"
    )


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise GenerationError(f"{name} holds characters that no key has: set it again.")
    return value
