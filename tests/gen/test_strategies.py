import json
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import toy
from patsynth_core.embeddings import Embedder
from patsynth_core.engine import Completion
from patsynth_core.errors import GenerationError, SettingsError
from patsynth_core.settings import DEFAULT_EMBEDDER
from patsynth_core.splits import SplitSettings, split_documents
from patsynth_gen.corpus import generate_corpus
from patsynth_gen.examples import farthest_points
from patsynth_gen.filters.context import FilterContext
from patsynth_gen.prompts import Templates
from patsynth_gen.requests import GenerationContext
from patsynth_gen.settings import FilterSettings, GeneratorSettings
from patsynth_gen.strategies import place_orders

SPLIT = toy.holdout()
REAL = SPLIT.part("train")
FILTERING = FilterContext(settings=FilterSettings(), taxonomy=toy.TAXONOMY, split=SPLIT)


def context(real=REAL, split=SPLIT, pool=(), overrides=None, **settings):
    return GenerationContext(
        generator="toy",
        settings=GeneratorSettings(model="none", **{"per_label": 4} | settings),
        ratio="original",
        taxonomy=toy.TAXONOMY,
        split=split,
        real=real,
        pool=pool,
        templates=Templates(overrides),
        embed=Embedder(DEFAULT_EMBEDDER),
    )


def planned(**options):
    orders = place_orders(context(**options))
    return [asked for order in orders for asked in islice(order.planned, order.wanted)]


def requests(**options):
    return {(each.prompt, each.seed) for asked in planned(**options) for each in asked.requests}


class Faulty:
    """Answers well, except where `spoil` returns a text of its own."""

    def __init__(self, spoil):
        self.spoil, self.answered = spoil, 0

    def complete(self, asked):
        for position, request in enumerate(asked):
            abstract = toy.text("ear", np.random.default_rng(request.seed))
            good = json.dumps({"title": "T", "abstract": abstract, "first_claim": "A thing."})
            self.answered += 1
            yield (
                position,
                Completion(text=self.spoil(self.answered, request) or good, finish="stop"),
            )


def test_synthesis_takes_turns_among_families_and_shows_its_three_sources():
    found, by_id = planned(), {patent.id: patent for patent in REAL}
    families = Counter(asked.document.prompt_family for asked in found)
    assert families == {"patent": 3, "faq": 3, "summary": 3, "comparison": 3}
    assert len({asked.document.id for asked in found}) == len(requests()) == 12
    for asked in found:
        (request,), sources = asked.requests, [by_id[each] for each in asked.document.source_ids]
        shown = [patent for patent in SPLIT.documents if patent.abstract in request.prompt]
        assert len(sources) == 3
        assert set(shown) == set(sources)
        assert toy.TAXONOMY[asked.document.labels[-1]].name in request.prompt
        assert request.schema["required"] == ["title", "abstract", "first_claim"]


def test_label_sets_are_those_of_real_patents_or_single():
    real = [replace(REAL[0], labels=("move", "chair", "ear")), REAL[1]]
    found = {asked.document.labels for asked in planned(real=real)}
    assert found == {("move", "chair", "ear"), ("move", "cane")}
    single = {asked.document.labels for asked in planned(real=real, label_sets="single")}
    assert single == {("move", "chair"), ("move", "cane"), ("ear",)}


@pytest.mark.parametrize("choice", ["random", "farthest"])
def test_a_higher_target_keeps_every_earlier_request(choice):
    assert requests(per_label=2, example_choice=choice) < requests(
        per_label=9, example_choice=choice
    )


def test_new_patents_leave_the_prompts_of_other_labels_alone():
    [new] = toy.patents(1, 8, "n")
    before, after = (
        requests(per_label=9),
        requests(
            per_label=9,
            real=[*REAL, new],
            split=replace(SPLIT, batch_of=SPLIT.batch_of | {new.id: 0}),
        ),
    )
    assert before != after
    assert all("Wheelchairs" in prompt for prompt, _ in before - after)


def test_paraphrases_rise_in_temperature_and_keep_their_labels():
    found = planned(strategies="paraphrase", sources=2)
    assert [asked.requests[0].temperature for asked in found] == [0.5, 0.7, 0.9] * 2
    assert len({asked.requests[0].prompt for asked in found}) == 6
    for asked, source in zip(found, [REAL[0]] * 3 + [REAL[1]] * 3, strict=True):
        assert (asked.document.source_ids, asked.document.labels) == ((source.id,), source.labels)


def test_rephrasing_and_summaries_cover_every_patent():
    found = planned(strategies=["rephrase", "summary"], rephrasings=5)
    assert Counter(asked.document.strategy for asked in found) == {"rephrase": 60, "summary": 12}


@pytest.mark.parametrize(("names", "mentions"), [("shown", 2), ("hidden", 1), ("scrubbed", 0)])
def test_label_names_can_be_hidden_from_the_instruction_and_the_examples(names, mentions):
    real = [replace(REAL[0], title="A light wheelchair")]
    prompt = planned(real=real, label_names=names)[0].requests[0].prompt
    assert prompt.lower().count("wheelchair") == mentions


def test_angles_differ_within_a_label():
    prompts = {
        asked.requests[0].prompt
        for asked in planned(strategies="angled", examples=0, prompt_families="short")
    }
    assert len(prompts) == 12


def test_grounding_starts_from_the_unlabelled_patent_nearest_to_the_label():
    pool = [replace(patent, labels=()) for patent in toy.patents(3, seed=4, prefix="u")]
    found = planned(strategies="grounded", pool=pool, per_label=1, examples=0)
    assert [asked.document.source_ids for asked in found] == [("u0",), ("u1",), ("u2",)]
    with pytest.raises(SettingsError, match="needs unlabelled patents"):
        planned(strategies="grounded")


def test_farthest_points_start_in_the_middle():
    angles = np.radians([0, 40, 50, 60, 120])
    assert farthest_points(np.c_[np.cos(angles), np.sin(angles)], 3) == [2, 4, 0]


def test_the_domain_is_a_setting():
    for asked in planned(
        domain="scientific paper", claims=False, strategies=["synthesis", "paraphrase"]
    ):
        text = asked.requests[0].system + asked.requests[0].prompt
        assert "scientific paper" in text
        assert "patent" not in text
        assert "claim" not in text


def test_templates_can_be_overridden_and_patent_text_is_not_a_template(tmp_path):
    (tmp_path / "faq.j2").write_text("Mine: {{ examples[0].title }}")
    real = [replace(REAL[0], title="{{ 6 * 7 }}")]
    order = place_orders(context(real=real, overrides=tmp_path, prompt_families="faq"))[0]
    assert next(order.planned).requests[0].prompt == "Mine: {{ 6 * 7 }}"


@pytest.mark.parametrize(
    ("source", "message"),
    [(None, "no prompt template mine.j2"), ("{{ lables }}", "lables"), ("a\n{% if %}", "line 2")],
)
def test_a_faulty_template_is_named(tmp_path, source, message):
    if source:
        (tmp_path / "mine.j2").write_text(source)
    with pytest.raises(SettingsError, match=message):
        planned(overrides=tmp_path, prompt_families="mine")


def test_rejects_are_replaced_up_to_the_cap_and_shortfalls_reported():
    engine = Faulty(
        lambda count, request: "no" if count == 1 or "Hearing" in request.prompt else None
    )
    samples, shortfalls = generate_corpus(context(top_up=0.5), engine, FILTERING)
    fates = Counter((sample.document.labels[-1], sample.rejection) for sample in samples)
    assert fates == {
        ("chair", None): 4,
        ("chair", "invalid_json"): 1,
        ("cane", None): 4,
        ("ear", "invalid_json"): 6,
    }
    assert +shortfalls == {"ear": 4}


def test_the_best_of_three_replies_is_kept():
    engine = Faulty(lambda count, request: None if count % 3 == 2 else "no")
    samples, _ = generate_corpus(context(best_of=3), engine, FILTERING)
    assert ([sample.rejection for sample in samples], engine.answered) == ([None] * 12, 36)


def test_a_generator_with_no_usable_reply_stops_with_the_counts():
    short = json.dumps({"title": "T", "abstract": "Short.", "first_claim": ""})
    engine = Faulty(lambda count, request: short if count <= 9 else "no")
    with pytest.raises(
        GenerationError, match=r"12 replies \(abstract_too_short: 9, invalid_json: 3"
    ):
        generate_corpus(context(), engine, FILTERING)


def test_an_ignored_schema_stops_the_run_early():
    engine = Faulty(lambda count, request: "Here is a patent.")
    with pytest.raises(GenerationError, match="reply_format"):
        generate_corpus(context(per_label=200), engine, FILTERING)
    assert engine.answered < 60


@pytest.mark.parametrize("choice", ["random", "farthest"])
def test_a_request_draws_on_one_fold_and_keeps_its_examples_as_labels_arrive(choice):
    batches = [toy.patents(45), toy.patents(20, seed=8, prefix="new")]
    before, after = (split_documents(batches[:count], SplitSettings()) for count in (1, 2))
    options = {"example_choice": choice, "per_label": 10}
    asked = planned(split=before, real=before.trainable, **options)
    folds = [before.parts_behind(each.document) for each in asked]
    assert max(map(len, folds)) == 1
    assert len(set.union(*folds)) == 5
    assert max(len(each.document.source_ids) for each in asked) == 3
    assert planned(split=after, real=after.trainable, **options) == asked


def test_no_fold_holds_out_more_than_its_share_of_a_rare_labels_rows():
    real = [each for each in toy.patents(45) if each.id == "p2" or "ear" not in each.labels]
    split = split_documents([real], SplitSettings())
    rows = [each.document for each in planned(split=split, real=real, per_label=10)]
    shown = Counter(row.source_ids for row in rows if "ear" in row.labels)
    assert shown == {("p2",): 2, (): 8}


def test_a_sample_is_asked_for_in_the_language_of_its_examples_or_of_the_project():
    def last_lines(**options):
        return {asked.requests[0].system.splitlines()[-1] for asked in planned(**options)}

    chinese = [replace(each, title="一种轮椅", abstract="包括座椅和车轮。") for each in REAL]
    wanted = {"Write the title, the abstract and any claim in Chinese. Keep the keys in English."}
    assert last_lines(real=chinese) == last_lines(real=[], pool=chinese) == wanted
    assert last_lines(pool=chinese * 2) == last_lines() != wanted
