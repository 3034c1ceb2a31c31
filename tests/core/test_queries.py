"""The query language, against examples and against a plain reference."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patsynth.patents.search import PatentSearch
from patsynth_core.documents import Document
from patsynth_core.queries import (
    QueryError,
    TextIndex,
    matching_words,
    parse_label_query,
    parse_query,
)
from toy import TAXONOMY

PATENTS = [
    Document(
        id="US8717160B2",
        title="Airbag for an EV",
        abstract="Air bags inflate every time.",
        codes=("B60R21/16",),
        applicants=("Robert Bosch GmbH", "Denso Corp"),
        office="US",
        legal_status="granted",
        year=2014,
    ),
    Document(
        id="EP2990222A1",
        title="Bone screws",
        abstract="An X-ray shows the air. Bag it.",
        claim="A stent of 1,2-diol",
        codes=("A61B5/021",),
        office="EP",
        legal_status="dead",
        year=2016,
    ),
    Document(id="US20150123456A1", title="安全气囊装置", abstract="에어백을", codes=("A61B50/10",)),
]


def found(text):
    marks = PatentSearch(PATENTS).search(
        parse_query(text), TAXONOMY, lambda label: np.array([label == "ear", False, False])
    )
    return np.flatnonzero(marks).tolist()


EXAMPLES = {
    "ev": [0],
    "eve": [],
    "AIRBAG*": [0],
    'airbag OR "air bag"': [0, 1],
    "airbag or stent": [0, 1],
    "airbag, bone stent; 气囊": [0, 1, 2],
    "“bone screw*”": [1],
    '"screws an"': [],
    "air -stent": [0],
    "air NOT (stent OR ev)": [],
    "x-ray 1,2-diol": [1],
    "inflate NEAR/1 air": [0],
    "inflate NEAR/0 air": [],
    "(time OR shows) NEAR/1 air*": [1],
    "title:air*": [0],
    "claim:(stent OR airbag)": [1],
    "气囊": [2],
    "气装": [],
    "에어백": [2],
    "code:A61B5": [1],
    "code:a61b5/00": [1],
    "code:A61B 5/02": [1],
    "code:A61B5/03": [],
    "code:A61B5*": [1, 2],
    "A61B": [1, 2],
    "bosch": [0],
    'applicant:"gmbh denso"': [],
    "office:(us OR jp)": [0],
    "status:alive": [0],
    "status:unknown": [2],
    "year:2015..2020": [1],
    "year:..2014": [0],
    'label:"Hearing aids"': [0],
    "US 8,717,160": [0],
    "8717160": [0],
    "EP8717160": [],
    "EP 2 990 222 B1 OR US 2015/0123456": [1, 2],
    "air -US8717160": [1],
}


@pytest.mark.parametrize(("text", "rows"), EXAMPLES.items(), ids=range(len(EXAMPLES)))
def test_what_a_query_finds(text, rows):
    assert found(text) == rows


@pytest.mark.parametrize(
    ("text", "position", "reason"),
    [
        ("pump OR OR valve", 8, "cannot stand here"),
        ("pump AND", 8, "a word must follow"),
        ("(pump valve", 11, "never closed"),
        ('pump "gear', 5, "never closed"),
        ("pump) valve", 4, "cannot stand here"),
        ("ti:pump", 0, "the fields are"),
        ("pump ADJ2 valve", 5, "the operators are"),
        ("*valve", 0, "only a star at the end"),
        ("colo?r", 4, "only a star at the end"),
        ("TI=pump", 2, "with a colon"),
        ("code:pump", 5, "write a symbol"),
        ("year:2020..2015", 5, "write a year"),
        ("(a b) NEAR/2 c", 6, "NEAR joins"),
        ("a " * 2001, 4000, "longer than"),
        ("(a " * 30 + "b" + ")" * 30, 28, "nested"),
    ],
    ids=range(15),
)
def test_a_fault_is_pointed_at(text, position, reason):
    with pytest.raises(QueryError, match=reason) as raised:
        parse_query(text)
    assert raised.value.position == position


@pytest.mark.parametrize("text", ["pump applicant:bosch", "pump OR US8717160", "pump year:2020"])
def test_a_labels_query_uses_only_text_and_codes(text):
    with pytest.raises(QueryError, match="a label's query"):
        parse_label_query(text)


def test_the_words_that_matched_are_named():
    query = parse_query('("bone screw*" OR x-ray OR code:A61B5 OR valve) NOT stent')
    assert matching_words(query, PATENTS[1]) == ["bone screws", "x ray", "A61B5/021"]


WORDS = st.sampled_from(["a", "ab", "b", "c"])
TEXTS = st.lists(WORDS, max_size=6).map(" ".join)


def starts(words, text):
    """Where a phrase, whose last word may have a star, begins."""
    tokens, last = text.split(), words[-1]
    return [
        at
        for at in range(len(tokens) - len(words) + 1)
        if tokens[at : at + len(words) - 1] == words[:-1]
        and (
            tokens[at + len(words) - 1].startswith(last[:-1])
            if last.endswith("*")
            else tokens[at + len(words) - 1] == last
        )
    ]


PHRASES = st.builds(
    lambda words, star: [*words[:-1], words[-1] + "*" * star],
    st.lists(WORDS, min_size=1, max_size=2),
    st.booleans(),
)


def leaf(words, field):
    def holds(patent):
        texts = [patent.title] if field else [patent.title, patent.abstract]
        return any(starts(words, text) for text in texts)

    return f'{field}"{" ".join(words)}"', holds


def near(one, other, distance):
    def holds(patent):
        return any(
            0 <= max(b - a - len(one), a - b - len(other)) <= distance
            for text in (patent.title, patent.abstract)
            for a in starts(one, text)
            for b in starts(other, text)
        )

    return f'"{" ".join(one)}" NEAR/{distance} "{" ".join(other)}"', holds


def joined(one, operator, other):
    rule = {"OR": lambda a, b: a or b, "NOT": lambda a, b: a and not b}.get(operator, min)
    return f"({one[0]} {operator} {other[0]})", lambda x: rule(one[1](x), other[1](x))


QUERIES = st.recursive(
    st.builds(leaf, PHRASES, st.sampled_from(["", "title:"]))
    | st.builds(near, PHRASES, PHRASES, st.integers(0, 2)),
    lambda parts: st.builds(joined, parts, st.sampled_from(["AND", "", "OR", "NOT"]), parts),
    max_leaves=5,
)


@settings(max_examples=300)
@given(QUERIES, st.lists(st.builds(Document, id=st.just(""), title=TEXTS, abstract=TEXTS)))
def test_the_index_agrees_with_a_plain_reference(query, patents):
    text, holds = query
    assert TextIndex(patents).find(parse_query(text)).tolist() == list(map(holds, patents))


PIECES = [
    *'()"*-:, .\\[?气²',
    "OR ",
    " AND ",
    "NOT ",
    " NEAR/2 ",
    "code:",
    "year:",
    "title:",
    "air",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, "A61B5", "20150", "US"]) | st.characters(), max_size=9))
def test_any_text_is_searched_or_gets_a_clear_error(pieces):
    with suppress(QueryError):
        text = "".join(pieces)
        assert set(found(text)) <= {0, 1, 2}
        matching_words(parse_query(text), PATENTS[1])
