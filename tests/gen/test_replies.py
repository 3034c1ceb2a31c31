import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patsynth_core.engine import Completion
from patsynth_gen.replies import Reply, parse_reply, reply_schema
from patsynth_gen.reranking import best_reply, quality

SCHEMA = reply_schema(claims=True)
GOOD = json.dumps({"title": "Cane", "abstract": "It  folds.", "first_claim": "A cane."})


@pytest.mark.parametrize(
    ("text", "finish"),
    [
        ('Title: "Cane"\n\nAbstract: It folds 2.5 times.', "stop"),
        ("**Title:** Cane\n**Abstract:**\nIt folds 2.5 times.\nClaims: 1. A cane.", "stop"),
        ("Title: Cane Abstract: It folds 2.5 times. It is 1.2 m and", "length"),
        ("Title: Cane Abstract: It folds 2.5 times. It goes as follows: 1. The grip", "length"),
        ("Cane\nIt folds 2.5 times.", "stop"),
        ("Sure, here it is.\n## Title: Cane\n## Abstract: It folds 2.5 times.", "stop"),
        ("<think>Title: no</think>Title: Cane\nAbstract: It folds 2.5 times.", "stop"),
    ],
)
def test_plain_text_is_read_and_trimmed_to_whole_sentences(text, finish):
    assert parse_reply(Completion(text=text, finish=finish), None) == Reply(
        "Cane", "It folds 2.5 times."
    )


@pytest.mark.parametrize("text", [GOOD, f"```json\n{GOOD}\n```", f"I wonder.</think>\n{GOOD}"])
def test_json_is_read_through_fences_and_thoughts(text):
    reply = parse_reply(Completion(text=text, finish="stop"), SCHEMA)
    assert reply == Reply("Cane", "It folds.", "A cane.")


@pytest.mark.parametrize(
    ("text", "finish", "fault"),
    [
        (GOOD[:-5], "length", "cut_off"),
        (GOOD + " " * 500, "length", "cut_off"),
        ("Title: Cane", "stop", "invalid_json"),
        ('{"title": "Cane", "abstract": 7, "first_claim": ""}', "stop", "wrong_fields"),
        ("[]", "stop", "wrong_fields"),
        ("<think>and so on", "length", "empty_reply"),
        ("", "stop", "empty_reply"),
        ("", "prompt_too_long", "prompt_too_long"),
    ],
)
def test_unusable_json_replies_say_why(text, finish, fault):
    assert parse_reply(Completion(text=text, finish=finish), SCHEMA).fault == fault


@given(st.text(st.characters()))
def test_any_abstract_survives_json_and_can_be_saved(abstract):
    text = json.dumps({"title": "T", "abstract": f"a {abstract}", "first_claim": ""})
    assert parse_reply(Completion(text=text, finish="stop"), SCHEMA).abstract.encode()[:1] == b"a"


def test_reranking_weighs_length_structure_and_diversity():
    varied = " ".join(f"word{number}" for number in range(50))
    assert quality(Reply("T", varied)) == pytest.approx(0.5 + 2 / 3 + 1)
    replies = [
        Reply(fault="cut_off"),
        Reply("T", "again " * 50),
        Reply("T", varied),
        Reply("T", "Short."),
    ]
    assert best_reply(replies) == 2
