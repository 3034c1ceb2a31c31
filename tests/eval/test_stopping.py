from math import floor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom

from patsynth_eval.significance import share_interval
from patsynth_eval.stopping import p_value


def by_the_paper(read, unread, recall):
    found = sum(read)
    return min(
        hypergeom.cdf(k, unread + i, min(unread + i, floor(found / recall) + 1 - (found - k)), i)
        * (floor(found / recall) + 1 - found <= unread)
        for i in range(1, len(read) + 1)
        for k in [sum(read[-i:])]
    )


@given(st.lists(st.booleans(), min_size=1, max_size=11), st.integers(0, 40), st.integers(0, 60))
def test_the_p_value_is_the_papers(start, noes, unread):
    read = start + [False] * noes
    assert p_value(read, unread, 0.75) == pytest.approx(by_the_paper(read, unread, 0.75))


def test_a_weak_ranking_seldom_stops_short_of_the_target():
    random, short = np.random.default_rng(0), 0
    for _ in range(60):
        order = np.argsort(random.normal(size=200) - 0.7 * (np.arange(200) < 40)) < 40
        stop = next(n for n in range(20, 201, 4) if p_value(order[:n], 200 - n, 0.8) < 0.05)
        short += order[:stop].sum() < 32
    assert short <= 3


def test_the_interval_of_a_share_is_wilsons():
    assert share_interval(0.7, 10) == pytest.approx(binomtest(7, 10).proportion_ci(method="wilson"))
