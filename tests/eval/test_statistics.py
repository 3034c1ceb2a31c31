import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patsynth_eval.statistics import (
    compare_correlations,
    corrected,
    correlate,
    label_interval,
    paired_tests,
)


@pytest.mark.parametrize(("other", "z"), [(-0.73, 6.47), (-0.50, 5.58), (-0.05, 4.41)])
def test_fishers_z_is_the_papers_and_the_interval_holds_the_difference(other, z):
    gap = compare_correlations(0.95, 14, other, 14)
    assert gap.fisher_z == pytest.approx(z, abs=0.005)
    assert gap.p < 0.001
    assert 0 < gap.difference_low < 0.95 - other < gap.difference_high < 2


def test_zous_interval_covers_the_true_difference_95_times_in_100():
    random, covered = np.random.default_rng(0), 0

    def sample_r(rho):
        return np.corrcoef(random.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 14).T)[0, 1]

    for _ in range(1000):
        gap = compare_correlations(sample_r(0.9), 14, sample_r(-0.5), 14)
        covered += gap.difference_low < 1.4 < gap.difference_high
    assert 930 <= covered <= 970


def test_paired_tests_on_values_worked_by_hand():
    tests = paired_tests(np.array([1.0, 2.0, 3.0]))
    # With two degrees of freedom, p = 1 - t / sqrt(t² + 2), and here t² = 12.
    assert tests.t_p == pytest.approx(1 - math.sqrt(12 / 14))
    assert (tests.wilcoxon_p, tests.cohens_d) == (0.25, 2)


def test_seeds_that_all_agree_are_no_evidence():
    assert paired_tests(np.full(3, 0.01)).t_p is None
    assert paired_tests(np.array([0.01])).t_p is None


def test_corrections_on_values_worked_by_hand():
    strict, by_rank = zip(*corrected([0.01, None, 0.04, 0.03, 0.5]), strict=True)
    assert strict == pytest.approx((0.04, None, 0.16, 0.12, 1))
    assert by_rank == pytest.approx((0.04, None, 0.16 / 3, 0.16 / 3, 0.5))


def test_the_label_interval_is_near_the_normal_one():
    gains = np.random.default_rng(0).normal(0.1, 0.2, 200)
    reach = 1.96 * gains.std() / math.sqrt(200)
    assert label_interval(gains) == pytest.approx(
        gains.mean() + reach * np.array([-1, 1]), abs=2e-3
    )


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=20, unique=True))
def test_a_rising_curve_has_a_spearman_of_one(values):
    link = correlate(values, np.power(values, 3))
    assert link.spearman == pytest.approx(1)
    assert link.pearson == pytest.approx(np.corrcoef(values, np.power(values, 3))[0, 1])


def test_pearsons_interval_is_fishers():
    # r = 4 / 5, and its inverse tanh has a standard error of 1 / sqrt(4 - 3).
    link = correlate([1, 2, 3, 4], [1, 3, 2, 4])
    ends = np.tanh(np.arctanh(0.8) + np.array([-1.96, 1.96]))
    assert [link.pearson_low, link.pearson_high] == pytest.approx(ends, abs=1e-4)


def test_too_few_or_constant_points_have_no_correlation():
    assert correlate([1, 2, 3], [1, 2, 4]).pearson is None
    assert correlate([1, 2, 3, 4], [5, 5, 5, 5]).pearson is None
