"""The machine's peak rates, and kernels that no other job times alone."""

from functools import cache

import numpy as np

from isinglit.compute.kernels import kernel, popcount
from isinglit.learning.conditionals import Loss
from isinglit.model.exact import Enumeration

from .harness import Race, best_time


@kernel
def _count_bits(words, repeats):
    total = 0
    for mask in range(repeats):
        for i in range(len(words)):
            total += popcount(words[i] ^ np.uint64(mask))
    return total


@cache
def peak(unit):
    """The best rate that one thread reaches, in `unit`s a second."""
    if unit == "popcount":
        words = np.arange(2048, dtype=np.uint64)
        return 2048 * 10**5 / best_time(lambda: _count_bits(words, 10**5))[0]
    matrix = np.ones((1536, 1536), "f8" if unit == "double flop" else "f4")
    return 2 * 1536**3 / best_time(lambda: matrix @ matrix)[0]


def race_gradient():
    rng, (n, d) = np.random.default_rng(0), (200_000, 100)
    rows = rng.choice(np.int8([-1, 1]), (n, d))
    loss = Loss(rows, np.ones(n), np.zeros(d), 1.0, True)
    point = loss.constrain(rng.normal(0, 0.05, (d + 1, d)))
    return Race(
        "pseudo-likelihood and its gradient, 200,000 x 100",
        lambda: loss(point),
        work=(4 * n * d * (d + 1), "flop"),
    )


def race_state_table():
    """Each state costs a term in each of three matrix products."""
    upper = np.triu(np.random.default_rng(0).normal(0, 0.1, (30, 30)), 1)
    return Race(
        "log Z and pair moments, 30 spins",
        lambda: Enumeration(upper + upper.T, np.zeros(30)).correlations(),
        work=(3 * 2 * 2**30, "double flop"),
    )
