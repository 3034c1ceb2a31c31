from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import toy
from patsynth.release.cards import escaped, fenced
from patsynth.release.real_text import RealText
from patsynth.release.screening import (
    find_paraphrases,
    find_rare_words,
    overlaps_with_test,
    reasons_to_drop,
    without_sources,
)
from patsynth_core.documents import Document

WORDS = st.lists(st.sampled_from(["a", "b"]), max_size=40)


@given(WORDS, WORDS, st.integers(0, 20), st.integers(10, 13))
def test_a_run_is_found_exactly_when_a_plain_search_finds_it(real, other, start, length):
    other = [*other, *real[start : start + length]]
    runs = ["".join(other[at : at + 12]) for at in range(len(other) - 11)]
    found = RealText([Document(id="p", abstract=" ".join(real))]).has_run(",\n".join(other).upper())
    assert found == any(run in "".join(real) for run in runs)


PATENTS = [
    Document(id="US10123456B2", title="Stapler", abstract=" ".join(toy.FILLER[:20])),
    Document(id="b", title="A cane with a lamp", abstract="杖の先端に小さな照明を備えた歩行補助具"),
]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"title": "STAPLER."}, "real_title"),
        ({"title": "A quiet stapler"}, None),
        ({"abstract": "We improve on a cane, with a lamp."}, "real_title"),
        ({"source_ids": ("A cane with a lamp",)}, "real_title"),
        ({"claim": " ".join(toy.FILLER[2:14])}, "real_words"),
        ({"claim": " ".join(toy.FILLER[2:13])}, None),
        ({"abstract": "Unlike US 10,123,456 B2, it is warm."}, "real_number"),
        ({"abstract": "It lasts 10,123,457 cycles."}, None),
        ({"abstract": "新しい先端に小さな照明を備えた傘"}, "real_words"),
    ],
)
def test_why_a_row_is_dropped(changes, reason):
    row = toy.synthetic(Document(id="new", title="A hat", abstract="It is warm."), **changes)
    assert reasons_to_drop([row], RealText(PATENTS), {}) == [reason]


def test_a_rewording_is_found_whether_it_was_asked_for_or_not():
    real, new = toy.patents(9), toy.patents(2, seed=1)
    shuffled = replace(real[0], abstract=" ".join(sorted(real[0].abstract.split())))
    rows = [*map(toy.synthetic, (shuffled, new[0])), toy.synthetic(new[1], strategy="Paraphrased")]
    assert find_paraphrases(rows, real, 0.8) == {0, 2}


def test_a_shortened_and_lightly_reworded_abstract_is_found_under_a_new_title_and_claim():
    real, new = toy.patents(30), toy.patents(30, seed=1)
    rows = []
    for patent, other in zip(real, new, strict=True):
        kept = [word if n % 6 else "said" for n, word in enumerate(patent.abstract.split()[:24])]
        rows.append(toy.synthetic(other, abstract=" ".join(kept), claim=other.abstract * 2))
    assert not any(reasons_to_drop(rows, RealText(real), {}))
    assert find_paraphrases([*rows, *map(toy.synthetic, new)], real, 0.8) == set(range(30))


def test_a_rare_word_counts_only_if_it_must_have_come_from_an_example():
    texts = ["zorblax lamp wheelchairs with", "with", "with"]
    real = [Document(id=f"p{n}", abstract=text) for n, text in enumerate(texts)]
    made = [("Zorblax!", "p0"), ("lamp", "p0"), ("lamp", "p1"), ("wheelchairs with", "p0")]
    rows = [toy.synthetic(Document(id="", abstract=x), source_ids=(shown,)) for x, shown in made]
    assert find_rare_words(rows, real, toy.TAXONOMY, [False] * 4) == {0}


def test_a_supplied_row_may_not_have_a_patents_code_name():
    texts = ["Brakes hold the Zorblax wheel with an xq7 spring.", "Springs hold a lever."]
    real = [Document(id=f"p{n}", abstract=text) for n, text in enumerate(texts)]
    made = ["A zorblax seat.", "An XQ7 seat.", "The brakes have a lever and springs."]
    rows = [toy.synthetic(Document(id="", abstract=text)) for text in made]
    assert find_rare_words(rows, real, toy.TAXONOMY, [True] * 3) == {0, 1}
    assert find_rare_words(rows, real, toy.TAXONOMY, [False] * 3) == set()


def test_a_code_name_in_lower_case_is_told_by_how_the_patent_brings_it_in():
    text = 'A wheel called zorblax has a "velmora" spring, quintrax® brakes and a lever.'
    made = ["A zorblax seat.", "A velmora seat.", "A quintrax seat.", "A lever, brakes, a spring."]
    rows = [toy.synthetic(Document(id="", abstract=each)) for each in made]
    real = [Document(id="p", abstract=text)]
    assert find_rare_words(rows, real, toy.TAXONOMY, [True] * 4) == {0, 1, 2}


def test_a_row_is_released_without_any_name_of_its_source():
    ids = ["mine-1", "b", "b-reworded", "from_10123456"]
    rows = [toy.synthetic(PATENTS[1], id=each, family="f", source_ids=("b",)) for each in ids]
    released = list(without_sources(rows, RealText(PATENTS)))
    assert [row.id for row in released] == ["mine-1", "synthetic-2", "synthetic-3", "synthetic-4"]
    assert {(row.family, row.source_ids) for row in released} == {(None, ())}


def test_a_stock_phrase_is_no_overlap_but_a_test_patents_child_is():
    split = toy.holdout()
    tested = split.tested[0]
    phrase = " ".join(tested.abstract.split()[:13])
    stock = toy.synthetic(Document(id="stock", abstract=phrase))
    child = toy.synthetic(Document(id="child", abstract="Other words."), source_ids=(tested.id,))
    found = overlaps_with_test([stock, child], split, RealText(split.documents))
    assert found == {child: tested.id}


@given(st.text("a1 _*`[]()<>!&;#|~\\\n"))
def test_text_on_a_card_stays_text(text):
    markdown = MarkdownIt("commonmark").enable("strikethrough")
    (line,) = markdown.parseInline(escaped(text))
    assert {token.type for token in line.children} <= {"text"}
    assert "".join(token.content for token in line.children) == " ".join(text.split())
    assert [token.type for token in markdown.parse(fenced(f"{text}\n```\n# a", "yaml"))] == [
        "fence"
    ]
