"""Papers, outlines, drafts and patents, all as the sections of a tree in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

# The first line of every draft.
NOTICE = "Machine-written draft. It needs a patent attorney's review."


@dataclass(frozen=True, slots=True)
class Section:
    """A heading with its own text or bullets. Level 0 holds what stands before any heading."""

    level: int
    title: str
    paragraphs: tuple[str, ...] = ()
    bullets: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return f"{'#' * self.level} {self.title}".strip()

    @property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs)


Sections = Sequence[Section]


@dataclass(frozen=True, slots=True)
class Paper:
    title: str = ""
    abstract: str = ""
    sections: tuple[Section, ...] = ()


def gather(blocks: Iterable[Section | str]) -> list[Section]:
    """Each text becomes a paragraph of the heading before it."""
    found: list[tuple[Section, list[str]]] = [(Section(0, ""), [])]
    for block in blocks:
        if isinstance(block, Section):
            found.append((block, []))
        elif text := " ".join(block.split()):
            found[-1][1].append(text)
    return [replace(each, paragraphs=tuple(texts)) for each, texts in found if each.level or texts]


def lineages(sections: Sections) -> Iterator[tuple[Section, ...]]:
    """For each section: its ancestors, then itself."""
    lineage: tuple[Section, ...] = ()
    for section in sections:
        lineage = (*(each for each in lineage if 0 < each.level < section.level), section)
        yield lineage


def has_subsections(sections: Sections, position: int) -> bool:
    following = sections[position + 1 : position + 2]
    return any(0 < sections[position].level < each.level for each in following)


def to_markdown(sections: Sections) -> str:
    """The layout of the Pap2Pat files: every block is followed by a blank line."""
    blocks = []
    for section in sections:
        listed = "\n".join(f"- {bullet}" for bullet in section.bullets)
        blocks += [section.heading, *section.paragraphs, listed]
    return "".join(f"{block}\n\n" for block in blocks if block)


def count_words(sections: Sections) -> int:
    return sum(len(f"{section.title} {section.text}".split()) for section in sections)
