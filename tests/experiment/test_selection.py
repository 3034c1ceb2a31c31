from types import SimpleNamespace

import numpy as np
import pytest

import toy
from patsynth_eval.metrics import f1_by_seed
from patsynth_experiment.results import Result, RoundResult
from patsynth_experiment.runs import TrainingRun
from patsynth_experiment.selection import select_arms, select_shipped
from patsynth_experiment.verdict import judge

SPLIT = toy.folds(200)
TRUTH = toy.TAXONOMY.matrix(SPLIT.tested)


def result(name, f1_by_round, predicted=None):
    """`f1_by_round` has each round's score on validation at each seed."""
    run, unused = (
        TrainingRun(name),
        dict.fromkeys(["validation", "weights", "variant", "collapsed"]),
    )
    return Result(
        [
            RoundResult(
                run=run,
                validation_f1=None,
                validation_ap=np.array(f1),
                test=np.array([[[test]]]),
                **unused,
            )
            for f1, test in zip(f1_by_round, predicted or f1_by_round, strict=True)
        ]
    )


def system(name, random, wrong, wrong_on_test=None):
    """Flips each true decision with the chance `wrong`."""

    def guessed(patents, chance):
        truth = toy.TAXONOMY.matrix(patents)
        return truth, (truth ^ (random.random(truth.shape) < chance))[None]

    rounds = []
    for each in SPLIT.rounds:
        truth, validation = guessed(SPLIT.validated(each), wrong)
        _, test = guessed(SPLIT.part(each.test), wrong if wrong_on_test is None else wrong_on_test)
        rounds.append(
            RoundResult(
                run=TrainingRun(name),
                validation_f1=f1_by_seed(truth, validation),
                validation_ap=f1_by_seed(truth, validation),
                validation=validation,
                test=test,
                **dict.fromkeys(["weights", "variant", "collapsed"], np.zeros(1)),
            )
        )
    return Result(rounds)


def judged(*results):
    experiment = SimpleNamespace(
        prepared=SimpleNamespace(pool=[], split=SPLIT, taxonomy=toy.TAXONOMY),
        params=SimpleNamespace(uses=[], grid=SimpleNamespace(metric="micro_f1")),
        truth=TRUTH,
        families=SPLIT.families(SPLIT.tested),
    )
    return judge(experiment, results)[0]


def test_each_round_makes_its_own_choice_and_the_last_one_ships():
    arms = select_arms(
        [
            result("real_only", [[0.6], [0.1], [0.2]], [True] * 3),
            result("duplicate", [[0.5], [0.2], [0.3]], [False] * 3),
        ]
    )
    assert arms["control"].predicted.ravel().tolist() == [True, False, False]
    assert (arms["control"].run.name, arms["real_only"].run.name) == ("duplicate", "real_only")


def test_seeds_are_averaged_before_choosing_and_no_use_of_an_llm_is_a_control():
    arms = select_arms(
        [
            result("real_only", [[0.5, 0.5]]),
            result("duplicate", [[0.75, 0.125]]),
            result("write", [[0.9, 0.9]]),
            result("all", [[0.9, 0.9]]),
        ]
    )
    assert list(arms) == ["real_only", "control", "write", "all"]
    assert arms["control"].run.name == "real_only"


def test_a_lead_that_is_noise_ships_about_one_time_in_six():
    random, shipped = np.random.default_rng(0), []
    for _ in range(40):
        arms = select_arms([system(name, random, 0.2) for name in ("real_only", "write")])
        rounds = select_shipped(arms, SPLIT, toy.TAXONOMY, "micro_f1").rounds
        shipped += [each.run.name == "write" for each in rounds]
    # A normal variable exceeds its standard deviation 15.9% of the time, and zero half the time.
    assert np.mean(shipped) == pytest.approx(0.159, abs=0.06)


def test_a_clear_lead_on_validation_ships_even_when_it_loses_on_test():
    random = np.random.default_rng(0)
    verdict = judged(system("real_only", random, 0.3, 0), system("write", random, 0.1, 1))
    metrics = verdict.metrics([], {})
    assert (verdict.shipped, metrics["verdict"], metrics["gain"]) == ("write", "hurt", -1)
    assert metrics["best"] == metrics["synthetic"] == {"micro_f1": 0, "macro_f1": 0}
    assert metrics["validation"] == verdict.arms["write"].validation_f1


def test_best_is_not_scored_on_the_labels_that_chose_it():
    random = np.random.default_rng(1)
    real, poor, lucky = (
        system(name, random, *wrong)
        for name, wrong in (("real_only", [0.2]), ("write", [0.4, 0]), ("write", [0]))
    )
    # Only the last round, which sees every fold, prefers the arm that is perfect on every fold.
    verdict = judged(real, Result([*poor.rounds[:-1], lucky.rounds[-1]]))
    assert (verdict.shipped, verdict.arms["write"].test.micro_f1) == ("write", 1)
    assert verdict.best.f1 == verdict.arms["control"].f1
