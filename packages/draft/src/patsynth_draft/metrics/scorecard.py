"""Every measure of one system's drafts, as a row of the results table."""

from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean

import numpy as np

from patsynth_core.progress import progress
from patsynth_draft.metrics.entailment import Entailment, is_statement, sample_statements
from patsynth_draft.metrics.grammar import grammar_profile
from patsynth_draft.metrics.repetition import LOOPING, window_rates
from patsynth_draft.metrics.rouge import rouge_l, rouge_n
from patsynth_draft.metrics.style import ngram_profiles, similarity, style
from patsynth_draft.metrics.stylometrix import stylometrix_profile
from patsynth_draft.readers.dataset import Pair
from patsynth_draft.sections import Sections, count_words, lineages, to_markdown
from patsynth_draft.settings import ScoringSettings

RESAMPLES = 2000
PARTS = ("background", "summary", "detailed")


def mean_with_interval(documents: Sequence[Sequence[float]], seed: int) -> list[float]:
    """The mean of the documents' means, and its 95% bootstrap interval.

    Documents are drawn, then sentences within each, since both are a sample. A document with no
    sentences scores 0.
    """
    scores = [np.array(each or [0.0]) for each in documents]
    random = np.random.default_rng(seed)
    drawn = random.integers(len(scores), size=(RESAMPLES, len(scores)))
    means = np.empty(drawn.shape)
    for position, own in enumerate(scores):
        places = drawn == position
        means[places] = random.choice(own, (places.sum(), len(own))).mean(axis=1)
    low, high = np.quantile(means.mean(axis=1), [0.025, 0.975])
    return [fmean(own.mean() for own in scores), float(low), float(high)]


def part_of(sections: Sections, part: str) -> str:
    """The text under the topmost headings that name the part, found in the tree, not by search."""
    chosen: list[str] = []
    for lineage in lineages(sections):
        named = (name for each in lineage for name in PARTS if name in each.title.lower())
        if next(named, None) == part:
            chosen += lineage[-1].paragraphs
    return "\n".join(chosen)


class Scorer:
    def __init__(
        self, pairs: Sequence[Pair], entailment: Entailment, settings: ScoringSettings
    ) -> None:
        self._pairs, self._entailment, self._settings = pairs, entailment, settings
        self._references = [to_markdown(pair.patent) for pair in pairs]
        self._reference_tokens = sum(len(entailment.tokens(each)) for each in self._references)
        self._ngrams = ngram_profiles(self._references)
        paragraphs = _paragraphs(pair.patent for pair in pairs)
        self._grammar, python = grammar_profile(paragraphs), settings.stylometrix
        self._stylometrix = stylometrix_profile(python, paragraphs) if python else {}

    def row(self, system: str, drafts: Sequence[Sections]) -> dict[str, object]:
        """Scores are out of 100. A part that no reference has is left blank."""
        texts = list(map(to_markdown, drafts))
        tokens = list(map(self._entailment.tokens, texts))
        rates = list(map(window_rates, tokens))
        both = list(zip(texts, self._references, strict=True))
        scores: dict[str, float | None] = {
            "length": sum(map(len, tokens)) / self._reference_tokens,
            **self._entailed(system, texts),
            **self._styles(texts, _paragraphs(drafts)),
            "repetition": fmean(map(fmean, rates)),
            "looping": fmean(fmean(rate > LOOPING for rate in each) for each in rates),
            **{f"rouge_{n}": fmean(rouge_n(*each, n).f1 for each in both) for n in range(1, 5)},
            "rouge_l": fmean(rouge_l(*each).f1 for each in both),
            **{f"rouge_l_{part}": self._rouge_of_part(drafts, part) for part in PARTS},
        }
        return {
            "system": system,
            "pairs": len(drafts),
            "words": round(fmean(map(count_words, drafts))),
            "tokens": round(fmean(map(len, tokens))),
            **{name: each and round(100 * each, 1) for name, each in scores.items()},
        }

    def _styles(self, texts: Sequence[str], paragraphs: Sequence[str]) -> dict[str, float]:
        ngrams = ngram_profiles(texts)
        scores = {
            "ngram_style": style(self._ngrams, ngrams),
            "pattern_grammar": similarity(self._grammar, grammar_profile(paragraphs)),
        }
        if python := self._settings.stylometrix:
            rates = stylometrix_profile(python, paragraphs)
            scores["stylometrix"] = similarity(self._stylometrix, rates)
            scores["style"] = style([*self._ngrams, self._stylometrix], [*ngrams, rates])
        return scores

    def _entailed(self, system: str, texts: Sequence[str]) -> dict[str, float]:
        settings = self._settings
        sample = partial(sample_statements, count=settings.sentences, seed=settings.seed)
        samples = [tuple(map(sample, both)) for both in zip(self._references, texts, strict=True)]
        documents, total = [], sum(len(wanted) + 2 * len(said) for wanted, said in samples)
        with progress(f"Scoring {system}", total) as advance:
            chances = partial(self._entailment.chances, advance=advance)
            for pair, reference, text, (wanted, said) in zip(
                self._pairs, self._references, texts, samples, strict=True
            ):
                paper = f"{pair.paper.abstract}\n\n{to_markdown(pair.paper.sections)}"
                by_patent, by_paper = chances(reference, said), chances(paper, said)
                by_either = list(map(max, by_patent, by_paper))
                documents.append((chances(text, wanted), by_patent, by_either, by_paper))
        names = ("coverage", "factuality", "factuality_with_paper", "faithfulness")
        return {
            name + ending: value
            for name, scores in zip(names, zip(*documents, strict=True), strict=True)
            for ending, value in zip(
                ("", "_low", "_high"), mean_with_interval(scores, settings.seed), strict=True
            )
        }

    def _rouge_of_part(self, drafts: Sequence[Sections], part: str) -> float | None:
        scores = [
            rouge_l(part_of(draft, part), reference).f1
            for pair, draft in zip(self._pairs, drafts, strict=True)
            if (reference := part_of(pair.patent, part))
        ]
        return fmean(scores) if scores else None


def _paragraphs(documents: Iterable[Sections]) -> list[str]:
    paragraphs = (text for document in documents for each in document for text in each.paragraphs)
    return [text for text in paragraphs if is_statement(text, 5000)]
