import numpy as np

from patsynth_experiment.verdict import gain_over


def test_a_use_that_changes_nothing_has_not_helped_however_weak_the_control():
    random, families = np.random.default_rng(0), np.arange(200)
    truth = random.random((200, 4)) < 0.3
    weak, real_only, strong = (
        (truth ^ (random.random(truth.shape) < x))[None] for x in (0.3, 0.15, 0)
    )
    same, better = (
        gain_over(weak, real_only, truth, x, families, "micro_f1") for x in (real_only, strong)
    )
    assert (same.verdict, same.gain_low, better.verdict) == ("inconclusive", 0, "helped")
    assert better.gain_low > same.gain > 0.1
