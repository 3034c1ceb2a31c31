"""The patent as every member sees it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """One patent. `codes` are IPC or CPC symbols like `A61B5/00`; `extra` is further text.

    `unasked` are labels that were added after it was decided: it has neither yes nor no for them.
    `sought_out` means that it was labelled for being hard, and so is no fair test.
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
    unasked: tuple[str, ...] = ()
    sought_out: bool = False

    @property
    def text(self) -> str:
        """Title, abstract and first claim."""
        return "\n".join(part for part in (self.title, self.abstract, self.claim) if part)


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
