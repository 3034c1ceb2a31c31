import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from engines.servers import ScriptedServer, error, prompt_of, reply
from patsynth_core.engine import Completion
from patsynth_core.errors import GenerationError
from patsynth_core.memo import Memo
from patsynth_core.taxonomy import Label, Taxonomy
from patsynth_gen.describing import describe, description_request
from patsynth_gen.engines import open_engine
from patsynth_gen.labelling import Labeller
from patsynth_gen.picking import covering_order, picking_order
from patsynth_gen.prompts import Templates
from patsynth_gen.settings import GeneratorSettings, LlmSettings

SETTINGS = GeneratorSettings(model="none")
NEW = toy.patents(30, seed=5, prefix="new")


def labeller(taxonomy=toy.TAXONOMY, examples=(), embed=None):
    return Labeller(
        taxonomy=taxonomy,
        examples=examples,
        llm=LlmSettings(),
        settings=SETTINGS,
        templates=Templates(),
        embed=embed,
    )


class Says:
    def __init__(self, text, finish="stop"):
        self._completion = Completion(text=text, finish=finish)

    def complete(self, requests):
        return ((position, self._completion) for position in range(len(requests)))


def answers_of(labeller, patents, engine, **options):
    by_row = dict(labeller.label(patents, engine, **options))
    return [by_row[row] for row in range(len(patents))]


def engine_on(server, folder):
    settings = GeneratorSettings(engine="server", url=server.url, model="m", retry_seconds=0)
    return closing(open_engine(settings, Memo(folder / "memo")))


@pytest.mark.parametrize(
    ("text", "labels", "strays"),
    [
        ('{"labels": ["cane"]}', ("move", "cane"), 0),
        ('{"labels": ["EAR", "ear", " Ear "]}', ("ear",), 0),
        ('{"labels": ["hearing aids", "chair: Wheelchairs"]}', ("move", "chair", "ear"), 0),
        ('{"labels": ["ear", "rockets", 7, null]}', ("ear",), 3),
        (
            'Sure! Not {"labels": ["cane"]} but\n```json\n{"labels": ["ear"]}\n``` {"a": 1}',
            ("ear",),
            0,
        ),
        ('<think>{"labels": ["cane"]}</think>{"labels": []}', (), 0),
    ],
)
def test_a_reply_gives_its_valid_labels(text, labels, strays):
    [answer] = answers_of(labeller(), NEW[:1], Says(text))
    assert (answer.labels, answer.strays, answer.fault) == (labels, strays, None)


@pytest.mark.parametrize(
    ("text", "finish", "fault"),
    [
        ('{"labels": ["ear"', "length", "cut_off"),
        ('{"labels": ["rockets"]}', "stop", "no_known_label"),
        ('{"labels": "ear"}', "stop", "wrong_fields"),
        ("I think it is about ears.", "stop", "invalid_json"),
        ("", "stop", "empty_reply"),
        ("", "refused", "refused"),
    ],
)
def test_a_failed_answer_is_not_no_label(text, finish, fault):
    assert answers_of(labeller(), NEW[:1], Says(text, finish))[0].fault == fault


@given(
    st.text()
    | st.lists(st.text() | st.sampled_from(toy.TAXONOMY.ids)).map(
        lambda each: json.dumps({"labels": each})
    )
)
def test_no_reply_can_add_a_label_outside_the_taxonomy(text):
    assert set(answers_of(labeller(), NEW[:1], Says(text))[0].labels) <= set(toy.TAXONOMY.ids)


def test_a_failed_answer_is_asked_again_and_a_good_one_is_not(tmp_path):
    def answer(body):
        is_first_try = len(server.bodies) <= 3 and NEW[1].title in prompt_of(body)
        return reply("No idea." if is_first_try else '{"labels": []}')

    with ScriptedServer(answer) as server, engine_on(server, tmp_path) as engine:
        first, second = (answers_of(labeller(), NEW[:3], engine) for _ in range(2))
    assert [each.fault for each in first] == [None, "invalid_json", None]
    assert ([each.fault for each in second], len(server.bodies)) == ([None] * 3, 4)


def test_a_model_that_never_answers_stops_early():
    with pytest.raises(GenerationError, match="no usable labels in 48 replies"):
        answers_of(labeller(), toy.patents(100), Says("Hello."))


def test_a_rerun_that_has_only_refused_patents_left_does_not_stop():
    refusing, patents = Says("", "refused"), toy.patents(60)
    with pytest.raises(GenerationError, match="48 refused"):
        answers_of(labeller(), patents, refusing)
    assert {x.fault for x in answers_of(labeller(), patents, refusing, has_worked=True)} == {
        "refused"
    }


def test_requests_share_all_but_their_patent_and_show_no_held_out_example():
    folds = [toy.patents(16, seed=seed, prefix=f"fold{seed}-") for seed in range(3)]
    asked = list(labeller(examples=folds).requests(NEW, [{folds[0][0].id}] * len(NEW)))
    texts = {}
    for (request, shown), patent in zip(asked, NEW, strict=True):
        assert request.prompt.endswith(patent.abstract)
        assert request.system == texts.setdefault(shown, request.system)
        assert len(request.system) > 9 * len(request.prompt)
    assert set(texts) == {tuple(each.id for each in fold) for fold in folds[1:]}


def test_a_taxonomy_that_fits_no_context_is_shortlisted_for_each_patent(tmp_path, embed):
    others = (Label(f"n{number}", f"Tax form {number % 20}") for number in range(1996))
    taxonomy = Taxonomy([*toy.TAXONOMY, *others])

    def answer(body):
        allowed = body["response_format"]["json_schema"]["schema"]["properties"]["labels"]["items"]
        if len(allowed["enum"]) > 30:
            return error(
                400,
                "the request exceeds the available context size",
                type="exceed_context_size_error",
            )
        return reply(json.dumps({"labels": [each for each in allowed["enum"] if each == "ear"]}))

    with ScriptedServer(answer) as server, engine_on(server, tmp_path) as engine:
        [answer] = answers_of(labeller(taxonomy, embed=embed), [NEW[2]], engine)
    assert (answer.labels, len(server.bodies)) == (("ear",), 2)


def test_a_description_is_asked_from_the_taxonomy_and_a_failed_one_is_empty():
    label = toy.TAXONOMY["cane"]
    request = description_request(label, toy.TAXONOMY, SETTINGS, Templates())
    assert request.system.endswith("- Mobility\n  - Wheelchairs\n  - Walking canes")
    assert request.prompt.endswith("Walking canes")
    replies = ('{"description": " Sticks\\n to lean on."}', '{"description": 3}')
    texts = [describe([label], [request], Says(each))[0].text for each in replies]
    assert texts == ["Sticks to lean on.", ""]


def test_the_first_picks_cover_every_cluster_however_small():
    random = np.random.default_rng(0)
    cluster = np.repeat(np.arange(6), [200, 100, 20, 5, 5, 5])
    vectors = np.eye(32)[cluster] + random.normal(0, 0.05, (len(cluster), 32))
    order = covering_order(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert sorted(cluster[order[:6]]) == list(range(6))
    assert sorted(order) == list(range(len(cluster)))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert sorted(cluster[covering_order(unit, unit[order[:2]])[:4]]) == sorted(cluster[order[2:6]])
    assert covering_order(vectors[:1]).tolist() == [0]


def test_a_lone_patent_near_a_labels_name_is_picked_early():
    random = np.random.default_rng(0)
    cluster = np.repeat(np.arange(21), [10] * 20 + [1])
    vectors = np.eye(64)[cluster] + random.normal(0, 0.02, (len(cluster), 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    names = np.stack([vectors[:-1].mean(axis=0), vectors[-1] / 2])
    assert 20 not in cluster[covering_order(vectors)[:20]]
    assert 20 in cluster[picking_order(vectors, names)[:4]]
