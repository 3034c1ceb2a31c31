import csv
from dataclasses import replace

import pytest

from draft import material
from draft.material import OUTLINE, PAPER, PATENT, SEAL, UNRELATED, always, prose
from engines.servers import SMALL_MODEL
from patsynth_draft.readers.dataset import Pair
from patsynth_draft.sections import Section, count_words
from patsynth_draft.settings import Pap2PatSettings, WriterSettings
from patsynth_draft.systems import SYSTEMS, Bench, chunk_examples
from projects import command, init, set_params

CLAIM = "2. A valve comprising a ring that swells to close an inlet."
PAIR = Pair("valve", PAPER, PATENT, ["1. (canceled)", CLAIM])
CARDS = Pair("cards", PAPER, UNRELATED)


def run(system, pairs=(PAIR,), training=(), **settings):
    engine, settings = always(40), Pap2PatSettings(**settings)
    bench = Bench(pairs=pairs, training=lambda: training, engine=engine, settings=settings)
    return SYSTEMS[system](bench), [request.prompt for request in engine.requests]


def test_the_baselines():
    assert run("paper")[0] == [PAPER.sections]
    assert run("outline")[0] == [OUTLINE]
    assert run("true_patent")[0] == [PAIR.patent]
    assert run("unrelated_patent", [PAIR, CARDS])[0] == [CARDS.patent, PAIR.patent]
    twin = replace(PAIR, id="twin")
    assert run("nearest_patent", training=[CARDS, twin])[0] == [PAIR.patent]
    assert run("nearest_patent", training=[CARDS, PAIR])[0] == [CARDS.patent]


@pytest.mark.parametrize(
    ("system", "shown"),
    [
        ("single_call", "abstract body bullet"),
        ("copgen", "abstract body bullet"),
        ("calibrated", "abstract body bullet"),
        ("oracle", "abstract body bullet"),
        ("with_claim", "abstract body bullet claim"),
        ("abstract_only", "abstract bullet"),
        ("no_paper", "bullet"),
        ("no_outline", "abstract body"),
    ],
)
def test_a_system_sees_its_inputs_and_never_the_true_patent(system, shown):
    inputs = {"abstract": PAPER.abstract, "body": SEAL, "bullet": "describe timers", "claim": CLAIM}
    (draft,), prompts = run(system)
    assert [name for name, text in inputs.items() if text in "".join(prompts)] == shown.split()
    assert [each.heading for each in draft] == [each.heading for each in OUTLINE]
    assert run(system, [replace(PAIR, annotated=UNRELATED)])[1] == prompts


def test_only_the_oracle_searches_with_the_true_text():
    filler = [Section(0, "", (prose(n, 60),)) for n in range(9)]
    paper = replace(PAPER, sections=(*filler, Section(0, "", (SEAL * 4,))))
    pair = Pair("a", paper, [Section(1, "A", (SEAL,), ("describe it",))])
    writer = WriterSettings(context_tokens=1024)
    assert SEAL in run("oracle", [pair], writer=writer)[1][0]
    assert SEAL not in run("calibrated", [pair], writer=writer)[1][0]


def test_only_calibration_reaches_the_length():
    lengths = [
        count_words(run(s, words=905)[0][0]) for s in ("single_call", "copgen", "calibrated")
    ]
    assert lengths == [45, 125, pytest.approx(905, rel=0.1)]


def test_lessons_pair_each_chunk_with_its_share_of_the_true_text():
    first, second = prose(1, 80), prose(2, 80)
    patent = [Section(1, "A", (first, second), ("one", "two")), Section(1, "B", ("Tiny.",), ("x",))]
    settings = Pap2PatSettings(writer=WriterSettings(largest_chunk_words=100))
    lessons = chunk_examples(Pair("a", PAPER, patent), settings)
    assert [answer for _, answer in lessons] == [first, second]
    assert "about 80 words" in lessons[1][0].prompt
    assert lessons[1][0].prompt.endswith("two.")


@pytest.mark.slow
def test_the_benchmark_runs_through_dvc_with_real_models(tmp_path):
    project = init(tmp_path / "project", "--preset", "instant")
    assert "pap2pat" not in command(project, "dvc", "stage", "list").stdout
    longer = [
        replace(one, paragraphs=one.paragraphs + other.paragraphs)
        for one, other in zip(material.PATENT, material.UNRELATED, strict=True)
    ]
    material.write_dataset(project / "data/pap2pat/public", training=longer)
    changes = {
        "splits": ["val"],
        "systems": ["true_patent", "unrelated_patent", "calibrated", "fine_tuned"],
        "words": 100,
        "writer": {"model": SMALL_MODEL, "context_tokens": 1024, "largest_chunk_words": 40},
        "scoring": {"model": "google/flan-t5-base", "sentences": 2, "windows": 1},
        "tuning": {"lora_rank": 4, "batch_size": 1, "epochs": 2, "learning_rate": 0.001},
    }
    changes["scoring"]["window_tokens"] = 128
    set_params(project, {f"pap2pat.{key}": value for key, value in changes.items()})
    command(project, "dvc", "repro", "pap2pat")
    results = project / "results/pap2pat/val"
    with (results / "scores.csv").open() as file:
        true, unrelated, plain, tuned = csv.DictReader(file)
    assert [true[name] for name in ("rouge_l", "ngram_style", "length")] == ["100.0"] * 3
    assert float(true["coverage_low"]) > float(unrelated["coverage_high"])
    assert int(plain["words"]) == pytest.approx(100, rel=0.1)
    assert int(tuned["words"]) > 50
    assert len(list(project.glob(".memo/models/*/model.safetensors"))) == 1
    assert "didn't change" in command(project, "dvc", "repro", "pap2pat").stdout
