"""A draft for a user, inside a project or outside any."""

from collections.abc import Iterator
from pathlib import Path

from patsynth.drafting.checking import save_page
from patsynth.drafting.judge import Judge
from patsynth.drafting.llm import llm_settings, open_llm
from patsynth.project.outputs import check_destination, check_output, safe_output
from patsynth_core.console import shell_words
from patsynth_core.errors import GenerationError, InputError, SettingsError
from patsynth_core.progress import note
from patsynth_draft import export
from patsynth_draft.outlining import CHARACTERS_PER_BULLET, PROPOSED, propose_outline
from patsynth_draft.readers import read_outline, read_paper
from patsynth_draft.review.checker import Checker
from patsynth_draft.review.page import Review
from patsynth_draft.sections import NOTICE, Sections, count_words
from patsynth_draft.settings import DEFAULT_WRITER, MAX_WORDS, WriterSettings
from patsynth_draft.writing.budgets import run_together
from patsynth_draft.writing.chunks import weights
from patsynth_draft.writing.copgen import Writer, fewest_words, usual_words
from patsynth_draft.writing.correcting import Corrector
from patsynth_draft.writing.prompts import Prompter, Surroundings

PROMISED_LENGTH = 0.1


def write_proposal(
    paper_file: Path, out: Path, words: int | None, settings: WriterSettings, *, judged: bool = True
) -> str:
    if out.exists():
        raise InputError(
            f"{out} exists, and a proposed outline would replace it. Give --outline FILE to write "
            "a draft, or another --out for the proposal."
        )
    check_destination(out, export.ENDINGS, paper_file)
    paper = read_paper(paper_file)
    with open_llm(settings, out.parent, "Passages of the paper") as (engine, _):
        outline = propose_outline(paper, engine, settings)
    export.save(out, outline)
    usual_context = llm_settings(settings.url, settings.model, None).context_tokens
    options = {
        "--outline": out,
        "--out": out.with_name(f"{out.stem}-draft.docx"),
        "--words": words,
        "--url": settings.url,
        "--model": settings.model != DEFAULT_WRITER and settings.model,
        "--context": settings.context_tokens != usual_context and settings.context_tokens,
        "--max-total-tokens": settings.max_total_tokens,
    }
    given = (str(part) for option in options.items() if option[1] for part in option)
    again = ["patsynth", "draft", str(paper_file), *given, *([] if judged else ["--no-judge"])]
    return (
        f"Wrote {out}: a proposed outline of {sum(weights(outline))} bullets, not yet a draft.\n"
        f"Edit it, then:\n  {shell_words(*again)}"
    )


def write_draft(
    paper_file: Path,
    outline_file: Path,
    out: Path,
    words: int | None,
    settings: WriterSettings,
    *,
    judged: bool = True,
) -> str:
    check_destination(out, export.ENDINGS, paper_file, outline_file)
    outline, paper = read_outline(outline_file), read_paper(paper_file)
    wanted = words or min(MAX_WORDS, usual_words(outline, CHARACTERS_PER_BULLET[PROPOSED]))
    if wanted < (fewest := fewest_words(outline)):
        raise SettingsError(
            f"{wanted:,} words cannot fill the headings of {outline_file}: give --words {fewest} "
            "or more, or remove headings."
        )
    page = out.with_suffix(".review.html")
    check_output(page)
    checker = Checker(paper)
    corrector = Corrector(checker, outline, settings)
    shown = "The outline, passages of the paper and sentences of the draft"
    with open_llm(settings, out.parent, shown) as (engine, memo):
        writer = Writer(Prompter(paper, outline, settings, Surroundings(memo, paper, words)))
        drafting = corrector.after(writer.to_length(wanted))
        (draft,) = run_together(engine, [drafting], settings.context_tokens)
        if not any(section.paragraphs for section in draft):
            raise GenerationError(f"{settings.model} wrote no usable text: choose another --llm.")
        judge = Judge(checker, engine, settings) if judged else None
        review = Review(checker, draft, outline, judge)
    with safe_output(out) as unfinished:
        export.save(unfinished, draft, NOTICE, review.comments())
    save_page(page, review.page(settings.model, corrector.replaced))
    if replaced := len(corrector.replaced):
        note(f"Sentences that contradicted the paper, and were written again: {replaced:,}")
    for caution in _cautions(outline, draft, wanted):
        note(f"Warning: {caution}")
    return f"Wrote {out}: {review.words:,} words. {NOTICE}\nReview it in {page}. {review.summary()}"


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
