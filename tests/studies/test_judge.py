import json

import pytest

import toy
from patsynth_core.engine import Completion
from patsynth_eval.rating import rate
from patsynth_experiment.studies.judge import _finding

GOOD = {"plausibility": 4, "label_consistency": 5, "novelty": 1}


class Replying:
    def __init__(self, replies):
        self.replies = replies

    def complete(self, requests):
        self.requests = requests
        return reversed(
            list(enumerate(Completion(text=each, finish="stop") for each in self.replies))
        )


def test_only_whole_grades_from_one_to_five_count():
    faulty = [GOOD | {"novelty": each} for each in (0, 6, "3", True, 2.5, None)]
    replies = [
        f"```json\n{json.dumps(GOOD)}\n```",
        "",
        '{"plausibility": 4',
        *map(json.dumps, faulty),
    ]
    engine = Replying(replies)
    assert rate(toy.patents(9), toy.TAXONOMY, engine) == [GOOD] + [None] * 8
    assert engine.requests[0].prompt.startswith("Topics: Wheelchairs\n")


@pytest.mark.parametrize(
    ("wrong", "opening"), [(4.4, "Do not rely on"), (1.5, "The judge j grades")]
)
def test_a_judge_that_misses_wrong_labels_is_not_believed(wrong, opening):
    row = {"judge": "j", "generator": "g", "strategy": "s", "graded": 9, "mean_grade": 4.0}
    rows = [row | {"label_consistency": each} for each in (4.5, wrong, 4.0)]
    assert _finding(*rows).startswith(opening)
