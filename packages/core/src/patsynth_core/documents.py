"""The patent as every member sees it."""

from dataclasses import dataclass
from enum import StrEnum

from patsynth_core.languages import language_of

TEXT_FIELDS = ("title", "abstract", "claim")
YEARS = ("priority_year", "filing_year", "publication_year")
FACTS = (*YEARS, "office", "legal_status", "priority_countries", "citations")


class Picked(StrEnum):
    """How a patent came before the person.

    It was in their own file, or they noticed it in a sorted sheet or a list. Or it was offered for
    review: for being doubtful or unlike the labelled ones, as the likeliest left, or at random.
    """

    SUPPLIED = "supplied"
    NOTICED = "noticed"
    DOUBT = "doubt"
    BEST = "best"
    RANDOM = "random"


def is_fair(picked: str) -> bool:
    """Whether a patent can test a classifier: it was not labelled because of a prediction."""
    return picked in (Picked.SUPPLIED, Picked.RANDOM)


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """One patent. `codes` are IPC or CPC symbols like `A61B5/00`; `extra` is further text.

    `year` is the file's plain year, or else the first known of the priority, filing and publication
    years. `office` and `priority_countries` are two-letter codes. `legal_status` is pending,
    granted, alive (one of those two), dead or unknown, and None where the file has no status at
    all. `citations` counts the patents that cite this one.

    `unasked` are labels that were added after it was decided: it has neither yes nor no for them.
    `picked` says how it first came before the person who labelled it.
    """

    id: str
    title: str = ""
    abstract: str = ""
    claim: str = ""
    labels: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    family: str | None = None
    year: int | None = None
    applicants: tuple[str, ...] = ()
    extra: str = ""
    priority_year: int | None = None
    filing_year: int | None = None
    publication_year: int | None = None
    office: str | None = None
    legal_status: str | None = None
    priority_countries: tuple[str, ...] = ()
    citations: int | None = None
    unasked: tuple[str, ...] = ()
    picked: str = Picked.SUPPLIED

    @property
    def is_fair(self) -> bool:
        return is_fair(self.picked)

    @property
    def language(self) -> str | None:
        """The ISO 639-1 code of the text's language. It is worked out when it is asked for."""
        return language_of(text) if (text := self.text) else None

    @property
    def text(self) -> str:
        """Title, abstract and first claim."""
        return "\n".join(filter(None, (self.title, self.abstract, self.claim)))


@dataclass(frozen=True, slots=True, kw_only=True)
class SyntheticDocument(Document):
    """A machine-written patent, with where it came from.

    `source_ids` are the real patents it was made from or resembles. `ratio` is the training set it
    was written for; without one it serves them all.
    """

    generator: str
    strategy: str
    prompt_family: str = ""
    source_ids: tuple[str, ...] = ()
    ratio: str | None = None
