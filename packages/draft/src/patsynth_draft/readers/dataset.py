"""The files of the Pap2Pat dataset: a folder for each pair, and the splits in metadata.json."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from patsynth_core.errors import InputError
from patsynth_core.progress import note
from patsynth_draft.readers.limits import text_of
from patsynth_draft.sections import Paper, Section, Sections
from patsynth_draft.settings import Granularity

METADATA = "metadata.json"

Model = TypeVar("Model", bound=BaseModel)


class Node(BaseModel):
    title: str
    paragraphs: list[str]
    subsections: list["Node"] = []
    outline_long: list[str] = []
    outline_medium: list[str] = []
    outline_short: list[str] = []


class Stored(BaseModel):
    """paper.json or patent.json."""

    title: str | None = None
    abstract: str | None = None
    sections: list[Node]
    claims: list[str] = []

    def flattened(self, granularity: Granularity = "empty") -> list[Section]:
        return list(_walk(self.sections, 1, f"outline_{granularity}"))


class _Metadata(BaseModel):
    splits: dict[str, list[str]]


@dataclass(frozen=True, slots=True)
class Pair:
    """A paper and its patent. `annotated` is the patent with its outline's bullets."""

    id: str
    paper: Paper
    annotated: Sections
    claims: Sequence[str] = ()

    @property
    def patent(self) -> list[Section]:
        return [Section(each.level, each.title, each.paragraphs) for each in self.annotated]

    @property
    def outline(self) -> list[Section]:
        return [Section(each.level, each.title, bullets=each.bullets) for each in self.annotated]


def _walk(nodes: Sequence[Node], level: int, outline: str) -> Iterator[Section]:
    for node in nodes:
        yield Section(level, node.title, tuple(node.paragraphs), tuple(getattr(node, outline, ())))
        yield from _walk(node.subsections, level + 1, outline)


def nested(sections: Sections, fields: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The tree as the dataset stores it, with further `fields` for each section."""
    roots: list[dict[str, Any]] = []
    open_lists = [(-1, roots)]
    for section, more in zip(sections, fields, strict=True):
        level, children = max(1, section.level), list[dict[str, Any]]()
        while open_lists[-1][0] >= level:
            open_lists.pop()
        own = {"title": section.title, "paragraphs": section.paragraphs, "subsections": children}
        open_lists[-1][1].append(own | more)
        open_lists.append((level, children))
    return roots


def parsed(model: type[Model], text: str, place: object) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise InputError(
            f"{place}{field and f', at {field}'}: {fault['msg']}. It should be JSON with the "
            f"fields {', '.join(model.model_fields)}."
        ) from None


def read(path: Path) -> Paper:
    stored = parsed(Stored, text_of(path), path)
    return Paper(stored.title or "", stored.abstract or "", tuple(stored.flattened()))


def read_pair(folder: Path, granularity: Granularity) -> Pair:
    path = folder / "patent.json"
    stored = parsed(Stored, text_of(path), path)
    patent = stored.flattened(granularity)
    if not any(section.paragraphs for section in patent):
        raise InputError(f"{path} has no paragraphs: remove the folder {folder}.")
    return Pair(folder.name, read(folder / "paper.json"), patent, stored.claims)


def split_folders(dataset: Path, split: str) -> list[Path]:
    """The folders of a split's pairs, by name. A partial copy of the dataset will do."""
    path = dataset / METADATA
    if not path.is_file():
        raise InputError(
            f"There is no {path}. Set `pap2pat.dataset` to a copy of the folder Pap2Pat/data from "
            "https://github.com/boschresearch/Pap2Pat."
        )
    splits = parsed(_Metadata, text_of(path), path).splits
    if split not in splits:
        raise InputError(f"{path} has no split {split}: choose among {', '.join(splits)}.")
    listed = set(splits[split])
    folders = sorted(folder for folder in dataset.iterdir() if folder.name in listed)
    if not folders:
        raise InputError(f"{dataset} holds no pair of the split {split}: copy their folders there.")
    if len(folders) < len(listed):
        note(f"{dataset} holds {len(folders):,} of the {len(listed):,} pairs of {split}.")
    return folders
