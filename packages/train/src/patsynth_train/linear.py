"""Solving the systems of ridge regression."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from patsynth_core.arrays import Floats

SMALL = 1500


def solve_positive(system: Floats, targets: Floats) -> Floats:
    """By Cholesky's method, which overwrites the positive definite `system`."""
    from scipy.linalg import cho_factor, cho_solve

    # NumPy's and SciPy's threads wait on each other, which costs more than a small solve.
    with _threads().limit(limits=1 if len(system) < SMALL else None, user_api="blas"):
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, targets, check_finite=False))


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
