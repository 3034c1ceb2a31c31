"""The LLM that the command line names, for writing a draft or judging one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from patsynth_core.errors import SettingsError
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_draft.settings import (
    DEFAULT_WRITER,
    SMALL_CONTEXT_TOKENS,
    USUAL_CONTEXT_TOKENS,
    WriterSettings,
)
from patsynth_gen.engines import MemoisedEngine, open_engine
from patsynth_gen.engines.backend import require_engine


def llm_settings(
    url: str | None, model: str | None, context: int | None, max_total_tokens: int | None = None
) -> WriterSettings:
    """The settings for these options. A local model gets a small context, as CPUs read slowly."""
    if url is not None and not model:
        raise SettingsError("--url needs --llm NAME: the name that the server knows.")
    try:
        return WriterSettings(
            engine="transformers" if url is None else "server",
            url=url,
            model=model or DEFAULT_WRITER,
            context_tokens=context or (USUAL_CONTEXT_TOKENS if url else SMALL_CONTEXT_TOKENS),
            max_total_tokens=max_total_tokens,
        )
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise SettingsError(f"--url: {reason}.") from None


@contextmanager
def open_llm(
    settings: WriterSettings, folder: Path, shown: str
) -> Iterator[tuple[MemoisedEngine, Memo]]:
    """Say where the texts named by `shown` will go, and then yield the engine and its memo.

    The memo holds text of an unfiled invention, so it stays in `folder`, not in a cache.
    """
    require_engine(settings)
    if settings.url:
        note(
            f"{shown} go to {settings.model} at {settings.url}. Until the invention is filed, use "
            "only a server that keeps them secret."
        )
    else:
        note(f"{shown} stay on this machine, where {settings.model} runs.")
    if settings.model == DEFAULT_WRITER:
        note(f"{DEFAULT_WRITER} is small enough to try things out; real work needs a larger --llm.")
    with (
        closing(Memo(folder / ".memo" / "memo.sqlite")) as memo,
        closing(open_engine(settings, memo)) as engine,
    ):
        yield engine, memo
    usage = engine.usage
    note(f"{usage.requests:,} new replies, and {usage.remembered_requests:,} from the memo")
