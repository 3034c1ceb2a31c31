"""Writing pairs and splits in the layout of the public dataset."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from patsynth_core.files import write_json, write_text
from patsynth_draft.building.matching import Record
from patsynth_draft.readers.dataset import nested
from patsynth_draft.sections import Paper, Section, Sections, to_markdown

SPLIT_SEED, UNSEEN_FROM = 1337, "2024"
PUBLISHED_SIZES = {"train": 1000, "test": 500, "val": 242}


def pair_id(patent: Record, paper: Record) -> str:
    """A name for the pair's folder. Of an id that is a URL, only the last part counts."""
    return "-".join(re.sub(r"\W", "_", each.id.rpartition("/")[2]) for each in (paper, patent))


def split_pairs(published: Mapping[str, str]) -> dict[str, list[str]]:
    """Split the pairs: recent ones apart, and the rest at random in the published proportions."""
    earlier = sorted(pair for pair, date in published.items() if date < UNSEEN_FROM)
    splits = {"non-contaminated-test": sorted(published.keys() - set(earlier))}
    random.Random(SPLIT_SEED).shuffle(earlier)
    start = share = 0
    for name, size in PUBLISHED_SIZES.items():
        share += size
        end = round(len(earlier) * share / sum(PUBLISHED_SIZES.values()))
        splits[name], start = sorted(earlier[start:end]), end
    return splits


def save_paper(folder: Path, record: Record, paper: Paper) -> None:
    tree = nested(paper.sections, [{}] * len(paper.sections))
    write_json(folder / "paper.json", _head(record) | {"sections": tree})
    write_text(folder / "paper.md", to_markdown(paper.sections))


def save_patent(
    folder: Path,
    record: Record,
    sections: Sections,
    claims: Sequence[str],
    outlines: Mapping[str, Sections],
) -> None:
    fields = [
        {f"outline_{name}": outline[position].bullets for name, outline in outlines.items()}
        | {"num_characters": len(section.text)}
        for position, section in enumerate(sections)
    ]
    content = {"sections": nested(sections, fields), "claims": claims}
    write_json(folder / "patent.json", _head(record) | content)
    write_text(folder / "patent.md", to_markdown(sections))
    for name, outline in {**outlines, "empty": sections}.items():
        bare = [Section(each.level, each.title, bullets=each.bullets) for each in outline]
        write_text(folder / f"patent_outline_{name}.md", to_markdown(bare))


def _head(record: Record) -> dict[str, object]:
    return {
        "id": record.id,
        "authors": record.people,
        "title": record.title,
        "date": record.date.isoformat(),
        "abstract": record.abstract,
    }
