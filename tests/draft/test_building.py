import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from defusedxml.ElementTree import fromstring
from hypothesis import given
from hypothesis import strategies as st

from draft import material
from draft.material import PAPER, Scripted, prose
from engines.servers import ScriptedServer
from patsynth_draft.building.matching import Record, match_pairs
from patsynth_draft.building.patent_xml import description_of
from patsynth_draft.building.people import AuthorIndex, person_key
from patsynth_draft.building.storing import split_pairs
from patsynth_draft.outlining import with_bullets
from patsynth_draft.readers import read_outline
from patsynth_draft.readers.dataset import read_pair, split_folders
from patsynth_draft.sections import Section
from patsynth_draft.settings import WriterSettings
from projects import init, patsynth, read_json, set_params

FILED = date(2020, 6, 1)
INVENTION = Record(
    id="US1",
    title="Self-closing irrigation valve",
    abstract="An irrigation valve closes in wet soil without electricity.",
    date=FILED,
    people=("Ortu, Inès", "Vale, Bo"),
)
ARTICLE = Record(
    id="W1",
    title=PAPER.title,
    abstract=PAPER.abstract,
    date=FILED,
    people=("Ines M. Ortu", "B. Vale", "Cy Wren"),
    files=("paper.md",),
)
OTHER = replace(ARTICLE, id="W2", title="Bird song", abstract="Finches learn tunes from fathers.")
XML = f"""<?xml version="1.0"?>
<us-patent-application><us-bibliographic-data-application>
<publication-reference><document-id><doc-number>20240000001</doc-number><date>20240104</date>
</document-id></publication-reference>
<application-reference><document-id><date>20200601</date></document-id></application-reference>
<invention-title>{INVENTION.title}</invention-title><us-parties><inventors>
<inventor><last-name>Ortu</last-name><first-name>Ines</first-name></inventor>
<inventor><last-name>Vale</last-name><first-name>Bo</first-name></inventor>
</inventors></us-parties></us-bibliographic-data-application>
<abstract><p>{INVENTION.abstract}</p></abstract><description><p>Before any heading.</p>
<heading level="1">CROSS REFERENCE TO RELATED APPLICATION</heading><p>None.</p>
<heading level="1">DETAILED DESCRIPTION</heading><p>{prose(0, 400)}</p>
<heading level="1">Seal</heading><p>It has:<ul><li>a ring</li></ul><tables>lost</tables></p>
<heading level="1">Ring</heading><p><math><msup><mi>r</mi><mn>2</mn></msup></math></p>
<heading level="1">Empty</heading></description>
<claims><claim><claim-text>1. A valve.</claim-text></claim></claims></us-patent-application>"""


def matched(patents, papers):
    return [(patent.id, paper.id) for patent, paper in match_pairs(patents, papers)[0]]


def test_spellings_of_a_name_share_a_key():
    names = ["Inès M. Ortu", "Ortu, Ines", "Ortu IM", "INES ORTU", "Dr. I. Ortu, Jr."]
    assert set(map(person_key, names)) == {"ortu i"}


teams = st.lists(st.sampled_from("abcdefg"), unique=True)


@given(st.lists(teams, max_size=20), teams)
def test_the_index_finds_what_trying_all_papers_finds(papers, inventors):
    expected = [
        position
        for position, authors in enumerate(papers)
        if min(len(authors), len(inventors)) >= 2
        and 5 * len(set(authors) & set(inventors)) >= 4 * len(inventors)
    ]
    assert sorted(AuthorIndex(papers).papers_by(inventors)) == expected


@pytest.mark.parametrize(("days", "kept"), [(-365, 0), (-364, 1), (729, 1), (730, 0)])
def test_the_date_window_is_strict(days, kept):
    assert len(matched([INVENTION], [replace(ARTICLE, date=FILED + timedelta(days))])) == kept


@pytest.mark.parametrize(
    ("papers", "step"),
    [
        ([replace(ARTICLE, people=("I. Ortu", "Cy Wren"))], "people"),
        ([replace(ARTICLE, title=OTHER.title)], "terms"),
        ([replace(ARTICLE, abstract=OTHER.abstract)], "terms"),
        (
            [ARTICLE, replace(ARTICLE, id="W2", title="Irrigation valves which self-close")],
            "one_paper",
        ),
        ([replace(ARTICLE, files=())], "licence"),
    ],
)
def test_each_filter_drops_its_case(papers, step):
    pairs, funnel = match_pairs([INVENTION], papers)
    assert not pairs
    assert next(name for name, left in funnel.items() if not left) == step


def test_a_clear_winner_is_taken_unless_two_patents_claim_it():
    assert matched([INVENTION], [OTHER, ARTICLE]) == [("US1", "W1")]
    assert matched([INVENTION, replace(INVENTION, id="US2")], [ARTICLE]) == []


def test_a_preprint_lends_its_open_text_to_the_article():
    closed = replace(ARTICLE, id="W9", abstract=ARTICLE.abstract + " It is cheap.", files=())
    ((_, paper),) = match_pairs([INVENTION], [ARTICLE, closed])[0]
    assert (paper.id, paper.files) == ("W9", ("paper.md",))


def test_splits_have_the_published_sizes():
    splits = split_pairs({f"p{n}": "20240104" if n < 71 else "20231228" for n in range(1813)})
    sizes = {name: len(pairs) for name, pairs in splits.items()}
    assert sizes == {"non-contaminated-test": 71, "train": 1000, "test": 500, "val": 242}
    assert len(set().union(*splits.values())) == 1813


def test_patent_xml_becomes_a_tree():
    engine = Scripted(lambda request: '{"depths": [1, 1, 2, 3, 1]}')
    assert description_of(fromstring(XML), engine, 8192) == [
        Section(1, "DESCRIPTION", ("Before any heading.",)),
        Section(2, "DETAILED DESCRIPTION", (prose(0, 400),)),
        Section(3, "Seal", ("It has:", "- a ring", "**Ring**", "\\(r^{2}\\)")),
    ]
    flat = description_of(fromstring(XML), Scripted(lambda request: "No."), 8192)
    assert [each.level for each in flat] == [1, 2, 2, 2]


@given(st.integers(0, 700), st.sampled_from([("long", 500), ("medium", 1000), ("short", 2000)]))
def test_bullet_counts_follow_the_length_even_when_the_model_is_silent(words, granularity):
    name, size = granularity
    sections = [Section(1, "A"), Section(2, "B", (text := prose(0, words),))]
    outline = with_bullets(sections, name, Scripted(lambda request: ""), WriterSettings())
    assert [len(each.bullets) for each in outline] == [0, max(1, len(text) // size)]
    assert all(outline[1].bullets)


@pytest.mark.parametrize(
    ("reply", "passage", "bullet"),
    [
        ("describe the valve assembly", "The enzyme was purified.", "The enzyme was purified."),
        ("describe the valve assembly", "A valve assembly shuts.", "describe the valve assembly"),
        ("describe " + "ring " * 9 + "of the seal", "A ring.", "describe" + " ring" * 9),
    ],
)
def test_a_bullet_is_no_copied_example_and_no_broken_phrase(reply, passage, bullet):
    sections = [Section(1, "A", (passage,))]
    (section,) = with_bullets(sections, "long", Scripted(lambda request: reply), WriterSettings())
    assert section.bullets == (bullet,)


def test_the_build_stage_writes_a_dataset_that_reads_back(tmp_path):
    project = init(tmp_path / "project", "--preset", "instant")
    source, built = (project / "data/pap2pat" / part / "mine" for part in ("sources", "built"))
    (source / "patents").mkdir(parents=True)
    (source / "patents/week.xml").write_text(f"{XML}\n{XML}")
    long = replace(PAPER, sections=(Section(1, "Design", (prose(1, 2000),)),))
    material.as_markdown(source / "paper.md", long)
    line = {"id": "https://openalex.org/W1", "title": PAPER.title, "abstract": PAPER.abstract}
    line |= {"date": "2020-09-01", "authors": ARTICLE.people, "licence": "CC BY 4.0"}
    (source / "papers.jsonl").write_text(json.dumps(line | {"file": "paper.md"}))
    with ScriptedServer(lambda body: "describe ring") as server:
        writer = {"engine": "server", "url": server.url, "model": "writer"}
        set_params(project, {"pap2pat.writer": writer})
        patsynth(project, "stage", "pap2pat_build", "mine")
    assert set(read_json(built / "metadata.json")["funnel"].values()) == {1}
    (folder,) = split_folders(built, "non-contaminated-test")
    assert folder.name == "W1-US20240000001"
    for granularity, bullets in {"long": 4, "medium": 2, "short": 1, "empty": 0}.items():
        pair = read_pair(folder, granularity)
        assert pair.outline == read_outline(folder / f"patent_outline_{granularity}.md")
        assert pair.outline[1].bullets == ("describe ring",) * bullets
    assert (pair.paper.title, pair.claims) == (PAPER.title, ["1. A valve."])
