"""What a strategy works from, and the samples that it orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embed
from patsynth_core.engine import Request
from patsynth_core.label_names import scrub
from patsynth_core.languages import ENGLISH, language_name, main_language
from patsynth_core.memo import content_key, stable_seed
from patsynth_core.splits import Split
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_core.words import first_words
from patsynth_gen.examples import Examples, by_fold
from patsynth_gen.prompts import Templates
from patsynth_gen.replies import reply_schema
from patsynth_gen.settings import GeneratorSettings


@dataclass(frozen=True)
class GenerationRequest:
    """A sample without its text, and one request for each candidate reply."""

    document: SyntheticDocument
    requests: tuple[Request, ...]


@dataclass(frozen=True, eq=False)
class Order:
    """`wanted` samples are to be kept. `planned` also has the spares that may replace rejects."""

    wanted: int
    planned: Iterator[GenerationRequest]
    label: str | None = None


@dataclass(frozen=True, kw_only=True)
class GenerationContext:
    """`real` is the training set at `ratio`, and `pool` the unlabelled patents."""

    generator: str
    settings: GeneratorSettings
    ratio: str
    taxonomy: Taxonomy
    split: Split
    real: Sequence[Document]
    pool: Sequence[Document]
    templates: Templates
    embed: Embed

    @cached_property
    def schema(self) -> dict[str, Any] | None:
        return reply_schema(self.settings.claims) if self.settings.reply_format == "json" else None

    @cached_property
    def _system(self) -> str:
        return self.render("system")

    @cached_property
    def _language(self) -> str:
        return main_language(patent.text for patent in (*self.real, *self.pool)) or ENGLISH

    def _system_for(self, sources: Sequence[Document]) -> str:
        """It asks for the language of the patents that are shown, or else of most of them."""
        language = main_language(source.text for source in sources) or self._language
        if language == ENGLISH:
            return self._system
        return f"{self._system}\n{self.render('language', language=language_name(language))}"

    def render(self, template: str, **values: object) -> str:
        style = self.settings.model_dump(include={"domain", "claims", "reply_format"})
        return self.templates.render(template, **style, **values)

    def examples(self, patents: Sequence[Document], most: int) -> list[Examples]:
        """One set for each fold, which may be empty."""
        by_distance = self.settings.example_choice == "farthest"
        embed = self.embed if by_distance else None
        return [Examples(fold, embed, most) for fold in by_fold(patents, self.split)]

    def named(self, labels: Sequence[str]) -> list[Label]:
        """The labels as a prompt names them. A name that several share gets its parent's too."""
        if self.settings.label_names != "shown":
            return []
        named = [self.taxonomy[label] for label in self.taxonomy.most_specific(labels)]
        return [
            replace(label, name=f"{label.name} ({self.taxonomy[label.parent].name})")
            if label.parent and sum(other.name == label.name for other in self.taxonomy) > 1
            else label
            for label in named
        ]

    def shown(self, patent: Document, labels: Sequence[str], words: int | None) -> Document:
        """The patent as a prompt shows it."""
        parts = (patent.title, patent.abstract, patent.claim)
        texts = [first_words(part, words) for part in parts]
        if self.settings.label_names == "scrubbed":
            names = [self.taxonomy[label].name for label in labels]
            texts = [scrub(text, names) for text in texts]
        return Document(id=patent.id, title=texts[0], abstract=texts[1], claim=texts[2])

    def request(
        self,
        *,
        strategy: str,
        sample: tuple[str, int],
        family: str,
        prompt: str,
        labels: Sequence[str],
        sources: Sequence[Document],
        temperature: float | None = None,
    ) -> GenerationRequest:
        """`sample` is the label or source and a running number. It alone decides the seeds."""
        settings = self.settings
        requests = tuple(
            Request(
                prompt=prompt,
                system=self._system_for(sources),
                reply_start="" if self.schema else "Title:",
                schema=self.schema,
                max_tokens=settings.max_tokens,
                temperature=settings.temperature if temperature is None else temperature,
                top_p=settings.top_p,
                top_k=settings.top_k,
                seed=stable_seed(settings.seed, strategy, *sample, candidate),
            )
            for candidate in range(settings.best_of)
        )
        document = SyntheticDocument(
            id=f"{self.generator}-{content_key(self.ratio, strategy, *sample)[:12]}",
            labels=self.taxonomy.with_ancestors(labels),
            generator=self.generator,
            strategy=strategy,
            prompt_family=family,
            source_ids=tuple(source.id for source in sources),
            ratio=self.ratio,
        )
        return GenerationRequest(document, requests)
