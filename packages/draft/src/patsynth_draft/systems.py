"""What the benchmark compares: baselines, COPGen, and COPGen with an input changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from patsynth_core.engine import Engine, Request
from patsynth_core.errors import SettingsError
from patsynth_draft.outlining import CHARACTERS_PER_BULLET
from patsynth_draft.readers.dataset import Pair
from patsynth_draft.search import Bm25
from patsynth_draft.sections import Paper, Section, Sections, to_markdown
from patsynth_draft.settings import Pap2PatSettings, System, WriterSettings
from patsynth_draft.text import equal_parts
from patsynth_draft.writing.budgets import Budgets, Drafting, run_together
from patsynth_draft.writing.chunks import Chunk, plan_chunks
from patsynth_draft.writing.copgen import Writer, usual_words
from patsynth_draft.writing.prompts import Prompter
from patsynth_draft.writing.single_call import single_call

PAIRS_AT_ONCE = 32
SHORTEST_CLAIM = 50


@dataclass(frozen=True, kw_only=True)
class Bench:
    """What a system is run with. `training` reads the train split when it is called."""

    pairs: Sequence[Pair]
    training: Callable[[], Sequence[Pair]]
    engine: Engine
    settings: Pap2PatSettings


Drafter = Callable[[Pair, int, WriterSettings], Drafting]


def planned_words(pair: Pair, settings: Pap2PatSettings) -> int:
    """The length to draft to. It comes from the outline, and never from the true patent."""
    return settings.words or usual_words(pair.outline, CHARACTERS_PER_BULLET[settings.outline])


def _drafted(drafter: Drafter, bench: Bench) -> list[Sections]:
    writer, drafts = bench.settings.writer, list[Sections]()
    for start in range(0, len(bench.pairs), PAIRS_AT_ONCE):
        some = bench.pairs[start : start + PAIRS_AT_ONCE]
        draftings = [drafter(pair, planned_words(pair, bench.settings), writer) for pair in some]
        drafts += run_together(bench.engine, draftings, writer.context_tokens)
    return drafts


def _single_call(pair: Pair, words: int, settings: WriterSettings) -> Drafting:
    return single_call(pair.paper, pair.outline, words, settings)


def _copgen(pair: Pair, words: int, settings: WriterSettings) -> Drafting:
    return Writer(Prompter(pair.paper, pair.outline, settings)).in_one_pass(words)


def _calibrated(changes: Callable[[Pair], dict[str, Any]]) -> Callable[[Bench], list[Sections]]:
    """COPGen brought to length, with `changes` to what its prompts are made from."""

    def drafter(pair: Pair, words: int, settings: WriterSettings) -> Drafting:
        prompter = Prompter(pair.paper, pair.outline, settings)
        return Writer(replace(prompter, **changes(pair))).to_length(words)

    return partial(_drafted, drafter)


def _headings(pair: Pair) -> list[Section]:
    return [Section(each.level, each.title) for each in pair.outline]


def _first_claim(pair: Pair) -> str:
    """The first claim that is too long to say only that it was cancelled."""
    return next((claim for claim in pair.claims if len(claim) > SHORTEST_CLAIM), "")


def _true_text(pair: Pair, chunk: Chunk) -> str:
    """The part of the true patent that the chunk's bullets stand for."""
    section = pair.annotated[chunk.section]
    parts = equal_parts(section.text, max(1, len(section.bullets)))
    return "\n\n".join(filter(None, parts[chunk.first :][: max(1, len(chunk.bullets))]))


def _nearest_patents(bench: Bench) -> list[Sections]:
    training = bench.training()
    index = Bm25([to_markdown(pair.patent) for pair in training])
    nearest: list[Sections] = []
    for pair in bench.pairs:
        ranking = index.ranking(to_markdown(pair.paper.sections))
        others = (training[place].patent for place in ranking if training[place].id != pair.id)
        nearest.append(next(others, []))
    return nearest


def _unrelated_patents(bench: Bench) -> list[Sections]:
    if len(bench.pairs) < 2:
        raise SettingsError("`unrelated_patent` takes another pair's patent: use 2 pairs or more.")
    return [bench.pairs[place - 1].patent for place in range(len(bench.pairs))]


SYSTEMS: dict[System, Callable[[Bench], list[Sections]]] = {
    "true_patent": lambda bench: [pair.patent for pair in bench.pairs],
    "unrelated_patent": _unrelated_patents,
    "nearest_patent": _nearest_patents,
    "paper": lambda bench: [pair.paper.sections for pair in bench.pairs],
    "outline": lambda bench: [pair.outline for pair in bench.pairs],
    "single_call": partial(_drafted, _single_call),
    "copgen": partial(_drafted, _copgen),
    "calibrated": _calibrated(lambda pair: {}),
    "no_paper": _calibrated(lambda pair: {"paper": Paper()}),
    "abstract_only": _calibrated(lambda pair: {"paper": replace(pair.paper, sections=())}),
    "oracle": _calibrated(lambda pair: {"query": partial(_true_text, pair)}),
    "no_outline": _calibrated(lambda pair: {"outline": _headings(pair)}),
    "with_claim": _calibrated(lambda pair: {"claim": _first_claim(pair)}),
    "fine_tuned": _calibrated(lambda pair: {}),
}


def chunk_examples(pair: Pair, settings: Pap2PatSettings) -> list[tuple[Request, str]]:
    """Each chunk's request, with its true text.

    Answers far below the chunk size are left out, lest the model learn to stop early.
    """
    writer, examples = settings.writer, []
    prompter = Prompter(pair.paper, pair.outline, writer)
    usual = usual_words(pair.outline, CHARACTERS_PER_BULLET[settings.outline])
    for chunk in plan_chunks(pair.outline, usual, writer.largest_chunk_words):
        answer = _true_text(pair, chunk)
        if (words := len(answer.split())) >= writer.largest_chunk_words / 2:
            question = prompter.question(replace(chunk, words=words), [], 0)
            examples.append((question(Budgets(writer.context_tokens)), answer))
    return examples
