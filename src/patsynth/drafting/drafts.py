"""A draft for a user, inside a project or outside any."""

import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from patsynth.drafting.checking import save_page
from patsynth.project.outputs import check_output, safe_output
from patsynth_core.engine import Engine
from patsynth_core.errors import GenerationError, InputError, SettingsError
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_draft import export
from patsynth_draft.outlining import CHARACTERS_PER_BULLET, PROPOSED, propose_outline
from patsynth_draft.readers import read_outline, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review
from patsynth_draft.sections import NOTICE, Sections, count_words
from patsynth_draft.settings import (
    DEFAULT_WRITER,
    MAX_WORDS,
    SMALL_CONTEXT_TOKENS,
    USUAL_CONTEXT_TOKENS,
    WriterSettings,
)
from patsynth_draft.writing.budgets import run_together
from patsynth_draft.writing.chunks import weights
from patsynth_draft.writing.copgen import Writer, fewest_words, usual_words
from patsynth_draft.writing.correcting import Corrector
from patsynth_draft.writing.prompts import Prompter, Surroundings
from patsynth_gen.engines import open_engine

PROMISED_LENGTH = 0.1


def writer_settings(url: str | None, model: str | None, context: int | None) -> WriterSettings:
    """A model in this process mostly runs on a CPU, where reading long prompts takes minutes."""
    if url is None:
        return WriterSettings(
            model=model or DEFAULT_WRITER, context_tokens=context or SMALL_CONTEXT_TOKENS
        )
    if not model:
        raise SettingsError("--url needs --model NAME: the name that the server knows.")
    try:
        return WriterSettings(
            engine="server", url=url, model=model, context_tokens=context or USUAL_CONTEXT_TOKENS
        )
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise SettingsError(f"--url: {reason}.") from None


def write_proposal(paper_file: Path, out: Path, words: int | None, settings: WriterSettings) -> str:
    _check_destination(out, paper_file)
    if out.exists():
        raise InputError(
            f"{out} exists, and a proposed outline would replace it. Give --outline FILE to write "
            "a draft, or another --out for the proposal."
        )
    paper = read_paper(paper_file)
    with _engine_beside(out, settings) as (engine, _):
        outline = propose_outline(paper, engine, settings)
    export.save(out, outline)
    usual_context = writer_settings(settings.url, settings.model, None).context_tokens
    options = {
        "--outline": out,
        "--out": out.with_name(f"{out.stem}-draft.docx"),
        "--words": words,
        "--url": settings.url,
        "--model": settings.model != DEFAULT_WRITER and settings.model,
        "--context": settings.context_tokens != usual_context and settings.context_tokens,
    }
    given = (str(part) for option in options.items() if option[1] for part in option)
    again = ["patsynth", "draft", str(paper_file), *given]
    return (
        f"Wrote {out}: a proposed outline of {sum(weights(outline))} bullets, not yet a draft.\n"
        f"Edit it, then:\n  {shlex.join(again)}"
    )


def write_draft(
    paper_file: Path, outline_file: Path, out: Path, words: int | None, settings: WriterSettings
) -> str:
    _check_destination(out, paper_file, outline_file)
    outline, paper = read_outline(outline_file), read_paper(paper_file)
    wanted = words or min(MAX_WORDS, usual_words(outline, CHARACTERS_PER_BULLET[PROPOSED]))
    if wanted < (fewest := fewest_words(outline)):
        raise SettingsError(
            f"{wanted:,} words cannot fill the headings of {outline_file}: give --words {fewest} "
            "or more, or remove headings."
        )
    page = out.with_suffix(".review.html")
    check_output(out)
    check_output(page)
    checker = Checker(paper)
    corrector = Corrector(checker, outline, settings)
    with _engine_beside(out, settings) as (engine, memo):
        writer = Writer(Prompter(paper, outline, settings, Surroundings(memo, paper, words)))
        drafting = corrector.after(writer.to_length(wanted))
        (draft,) = run_together(engine, [drafting], settings.context_tokens)
    if not any(section.paragraphs for section in draft):
        raise GenerationError(f"{settings.model} wrote no usable text: choose another --model.")
    review = Review(checker, draft, outline)
    with safe_output(out) as unfinished:
        export.save(unfinished, draft, NOTICE, review.comments())
    save_page(page, review.page(settings.model, corrector.replaced))
    if replaced := len(corrector.replaced):
        note(f"Sentences that contradicted the paper, and were written again: {replaced:,}")
    for caution in _cautions(outline, draft, wanted):
        note(f"Warning: {caution}")
    return f"Wrote {out}: {review.words:,} words. {NOTICE}\nReview it in {page}. {review.summary()}"


def _check_destination(out: Path, *inputs: Path) -> None:
    if out.suffix.lower() not in export.ENDINGS:
        raise InputError(f"{out} cannot be written: end --out in .md or .docx.")
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out} is also an input, and would be lost: give another --out.")


@contextmanager
def _engine_beside(out: Path, settings: WriterSettings) -> Iterator[tuple[Engine, Memo]]:
    """The memo holds text of an unfiled invention, so it stays with the draft, not in a cache."""
    if settings.model == DEFAULT_WRITER:
        note(
            f"{DEFAULT_WRITER} is small enough to try things out; real work needs a larger --model."
        )
    with (
        closing(Memo(out.parent / ".memo" / "memo.sqlite")) as memo,
        closing(open_engine(settings, memo)) as engine,
    ):
        yield engine, memo
    usage = engine.usage
    note(f"{usage.requests:,} new replies, and {usage.remembered_requests:,} from the memo")


def _cautions(outline: Sections, draft: Sections, wanted: int) -> Iterator[str]:
    written = count_words(draft)
    if written < (1 - PROMISED_LENGTH) * wanted:
        yield (
            f"the draft has {written:,} of {wanted:,} words, because the model had nothing new to "
            "say. Add bullets, or choose a larger model."
        )
    elif written > (1 + PROMISED_LENGTH) * wanted:
        yield (
            f"the draft has {written:,} words, not {wanted:,}, because the model's sentences are "
            "too long to cut further. Raise --words, or remove headings."
        )
    for size, section in zip(weights(outline), draft, strict=True):
        if size and not section.paragraphs:
            yield f'the model wrote nothing new under "{section.title}". Reword its bullets.'
