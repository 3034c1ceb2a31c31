"""A dataset in Pap2Pat's layout, from USPTO XML and a list of papers."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import Element

from patsynth.project import Project, paths
from patsynth_core.errors import InputError
from patsynth_core.files import replacing, write_json
from patsynth_core.progress import note
from patsynth_draft.building import patent_xml, storing
from patsynth_draft.building.matching import Record, match_pairs
from patsynth_draft.building.sources import read_papers
from patsynth_draft.outlining import CHARACTERS_PER_BULLET, with_bullets
from patsynth_draft.readers import read_paper
from patsynth_draft.readers.dataset import METADATA
from patsynth_draft.sections import Paper, to_markdown
from patsynth_gen.engines import open_engine
from patsynth_readers.formats.uspto import patents_in

SHORTEST_PAPER = 8000


def run(project: Project, name: str) -> None:
    params = project.params
    source, writer = project / paths.PAIR_SOURCES / name, params.pap2pat.writer
    files, listing = sorted(source.glob("patents/*.xml")), source / "papers.jsonl"
    if not (files and listing.is_file()):
        raise InputError(f"{source} needs patents/*.xml and papers.jsonl: see docs/pap2pat.md.")
    pairs, funnel = match_pairs((record for record, _ in _patents(files)), read_papers(listing))
    paper_of, published = dict(pairs), {}
    with (
        closing(project.open_memo()) as memo,
        closing(open_engine(writer, memo)) as engine,
        replacing(project / paths.BUILT_PAIRS / name) as dataset,
    ):
        for patent, element in _patents(files):
            if patent not in paper_of or not (paper := _full_text(source, paper_of[patent])):
                continue
            folder = dataset / storing.pair_id(patent, paper_of[patent])
            sections = patent_xml.description_of(element, engine, writer.context_tokens)
            if not sections:
                continue
            outlines = {g: with_bullets(sections, g, engine, writer) for g in CHARACTERS_PER_BULLET}
            storing.save_paper(folder, paper_of[patent], paper)
            storing.save_patent(folder, patent, sections, patent_xml.claims_of(element), outlines)
            published[folder.name] = patent_xml.publication_date(element)
        funnel["full_text"] = len(published)
        write_json(dataset / METADATA, {"splits": storing.split_pairs(published), "funnel": funnel})
    note("Left after each filter: " + ", ".join(f"{step} {n:,}" for step, n in funnel.items()))


def _patents(files: list[Path]) -> Iterator[tuple[Record, Element]]:
    """A patent that occurs twice counts once, or it would compete with itself for its paper."""
    seen = set()
    for element in (each for file in files for each in patents_in(file)):
        if (record := patent_xml.record_of(element)) and record.id not in seen:
            seen.add(record.id)
            yield record, element


def _full_text(source: Path, record: Record) -> Paper | None:
    """One unreadable paper among thousands costs its pair, not the build."""
    for file in record.files:
        try:
            paper = read_paper(source / file)
        except InputError as error:
            note(str(error))
            continue
        if len(to_markdown(paper.sections)) > SHORTEST_PAPER:
            return paper
        note(f"{source / file} is left out: it has {SHORTEST_PAPER:,} characters or fewer.")
    return None
