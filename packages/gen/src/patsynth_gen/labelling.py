"""Asking an LLM for the labels of real patents."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from patsynth_core.arrays import Floats
from patsynth_core.documents import Document
from patsynth_core.embeddings import Embed
from patsynth_core.engine import Completion, Engine, Request, object_schema
from patsynth_core.errors import GenerationError
from patsynth_core.memo import stable_seed
from patsynth_core.taxonomy import Taxonomy
from patsynth_core.words import first_words
from patsynth_gen.engines.budget import estimate_tokens
from patsynth_gen.outline import outline
from patsynth_gen.prompts import Templates
from patsynth_gen.replies import parse_field
from patsynth_gen.settings import GeneratorSettings, LlmSettings
from patsynth_gen.writing import FAULTS_BEFORE_GIVING_UP

TOO_LONG = "prompt_too_long"
LABELS_IN_A_REPLY = 12


@dataclass(frozen=True)
class PromptSize:
    """How much a prompt shows. With a `shortlist`, it lists only the labels nearest the patent."""

    patent_words: int
    examples: bool = False
    descriptions: bool = True
    shortlist: int | None = None


# A patent whose prompt does not fit the model's context is asked about again at the next size.
WHOLE_TAXONOMY = (PromptSize(400, examples=True), PromptSize(400))
SHORTLISTS = (PromptSize(400, shortlist=100), PromptSize(120, descriptions=False, shortlist=25))


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A model's labels for a patent. With a `fault` there is no answer, which is not "no label".

    `shown` are the labelled patents in the prompt, and `strays` counts labels outside the taxonomy.
    """

    labels: tuple[str, ...] = ()
    fault: str | None = None
    shown: tuple[str, ...] = ()
    strays: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0


def _spelling(text: str) -> str:
    return " ".join(text.casefold().split())


def read_answer(spellings: Mapping[str, str], completion: Completion) -> Answer:
    """The labels that the reply names, by any of their `spellings`."""
    said, fault = parse_field(completion, "labels")
    spent = Answer(
        prompt_tokens=completion.prompt_tokens,
        completion_tokens=completion.completion_tokens,
        cached_tokens=completion.cached_tokens,
    )
    if fault or not isinstance(said, list):
        return replace(spent, fault=fault or "wrong_fields")
    found = [spellings.get(str(each), spellings.get(_spelling(str(each)))) for each in said]
    labels = tuple(dict.fromkeys(filter(None, found)))
    fault = "no_known_label" if said and not labels else None
    return replace(spent, labels=labels, fault=fault, strays=found.count(None))


def _worth_keeping(spellings: Mapping[str, str], completion: Completion) -> bool:
    return read_answer(spellings, completion).fault in (None, TOO_LONG)


@dataclass(frozen=True, kw_only=True)
class Labeller:
    """`examples` has a set of labelled patents for each fold. A request shows one set."""

    taxonomy: Taxonomy
    examples: Sequence[Sequence[Document]]
    llm: LlmSettings
    settings: GeneratorSettings
    templates: Templates
    embed: Embed

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each label by its id, by its name if that is unique, and by both."""
        names = Counter(_spelling(label.name) for label in self.taxonomy)
        spellings = {_spelling(each.name): each.id for each in self.taxonomy}
        spellings = {name: label for name, label in spellings.items() if names[name] == 1}
        for each in self.taxonomy:
            spellings |= dict.fromkeys(
                map(_spelling, (each.id, f"{each.id}: {each.name}")), each.id
            )
        return spellings | {label: label for label in self.taxonomy.ids}

    @cached_property
    def label_vectors(self) -> Floats:
        return self.embed([f"{each.name}\n{each.description}".strip() for each in self.taxonomy])

    @cached_property
    def _max_tokens(self) -> int:
        longest = sorted(self.taxonomy.ids, key=len)[-LABELS_IN_A_REPLY:]
        return max(self.settings.max_tokens, estimate_tokens(json.dumps({"labels": longest})))

    @property
    def _sizes(self) -> list[PromptSize]:
        whole = WHOLE_TAXONOMY if len(self.taxonomy) <= self.llm.most_labels else ()
        return [*whole, *SHORTLISTS]

    def _examples_for(self, patent: Document, held_out: Collection[str]) -> Sequence[Document]:
        """The set that the patent's text draws, or the next that holds nothing of `held_out`."""
        first = stable_seed(patent.text) % max(1, len(self.examples))
        in_turn = (*self.examples[first:], *self.examples[:first])
        return next(
            (some for some in in_turn if some and all(e.id not in held_out for e in some)), ()
        )

    def _frame(
        self, size: PromptSize, labels: Sequence[str], examples: Sequence[Document]
    ) -> Request:
        """A request less its patent: all that many requests have in common."""
        listed = outline(self.taxonomy, labels)
        answers = (self.taxonomy.most_specific(each.labels) for each in examples)
        system = self.templates.render(
            "label",
            domain=self.settings.domain,
            labels=listed if size.descriptions else [each | {"description": ""} for each in listed],
            examples=[
                (
                    replace(_shortened(each, self.llm.example_words), claim=""),
                    json.dumps({"labels": answer}, ensure_ascii=False),
                )
                for each, answer in zip(examples, answers, strict=True)
            ],
        )
        allowed = {"type": "string", "enum": [each["id"] for each in listed]}
        return Request(
            system=system,
            prompt="",
            schema=object_schema({"labels": {"type": "array", "items": allowed}}),
            max_tokens=self._max_tokens,
            temperature=0,
            seed=self.settings.seed,
            check=partial(_worth_keeping, self._spellings),
        )

    def instructions(self) -> Request:
        """A request without its labels, examples and patent."""
        return replace(self._frame(WHOLE_TAXONOMY[0], (), ()), max_tokens=0)

    def requests(
        self,
        patents: Sequence[Document],
        held_out: Sequence[Collection[str]] | None = None,
        size: PromptSize | None = None,
    ) -> Iterator[tuple[Request, tuple[str, ...]]]:
        """Each patent's request, and the ids of the examples that it shows."""
        size, frames = size or self._sizes[0], dict[object, Request]()
        if size.shortlist and patents:
            likeness = self.embed([each.text for each in patents]) @ self.label_vectors.T
        for row, patent in enumerate(patents):
            examples = self._examples_for(patent, held_out[row] if held_out else ())
            examples = examples if size.examples else ()
            shown = tuple(each.id for each in examples)
            if size.shortlist:
                nearest = np.argsort(-likeness[row], kind="stable")[: size.shortlist]
                frame = self._frame(size, [self.taxonomy.ids[each] for each in nearest], examples)
            elif shown in frames:
                frame = frames[shown]
            else:
                frame = frames[shown] = self._frame(size, self.taxonomy.ids, examples)
            text = self.templates.render("_document", example=_shortened(patent, size.patent_words))
            yield replace(frame, prompt=f"The text to label:\n{text}"), shown

    def label(
        self,
        patents: Sequence[Document],
        engine: Engine,
        held_out: Sequence[Collection[str]] | None = None,
        *,
        has_worked: bool = False,
    ) -> Iterator[tuple[int, Answer]]:
        """Yield each patent's row with its answer, as the answers arrive.

        `held_out` has, for each patent, those that it may not be shown. If the model `has_worked`
        before, its refusals are no reason to give up, since a rerun may have only those left.
        """
        answers = [Answer(fault=TOO_LONG)] * len(patents)
        faults, excused = Counter[str | None](), (TOO_LONG, "refused" if has_worked else TOO_LONG)
        for size in self._sizes:
            rows = [row for row, answer in enumerate(answers) if answer.fault == TOO_LONG]
            hidden = held_out and [held_out[row] for row in rows]
            asked = list(self.requests([patents[row] for row in rows], hidden, size))
            for position, completion in engine.complete([request for request, _ in asked]):
                answer = read_answer(self._spellings, completion)
                labels = self.taxonomy.with_ancestors(answer.labels)
                answers[rows[position]] = replace(answer, labels=labels, shown=asked[position][1])
                yield rows[position], answers[rows[position]]
                faults[answer.fault] += answer.fault not in excused
                if not faults[None] and faults.total() >= FAULTS_BEFORE_GIVING_UP:
                    raise GenerationError(
                        f"{self.settings.model} gave no usable labels in {faults.total()} replies "
                        f"({fault_counts(answers, TOO_LONG)}). In params.yaml, raise its "
                        "max_tokens if it thinks before it answers, or choose another model."
                    )


def fault_counts(answers: Sequence[Answer], *ignored: str) -> str:
    counts = Counter(each.fault for each in answers if each.fault not in (None, *ignored))
    return ", ".join(
        f"{count:,} {str(name).replace('_', ' ')}" for name, count in counts.most_common()
    )


def _shortened(patent: Document, words: int) -> Document:
    # A sequence listing can be one endless word.
    parts = (patent.title, patent.abstract, patent.claim)
    title, abstract, claim = (first_words(part, words)[: 10 * words] for part in parts)
    return Document(id=patent.id, title=title, abstract=abstract, claim=claim)
