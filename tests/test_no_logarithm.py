"""Each step in the proofs of the chapter "No logarithm", on laws worked out by enumeration."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, multinomial

import topk_lib as tk
from topk_lib import bounds, families

quick = settings(max_examples=60, derandomize=True, deadline=None)
chances = st.sampled_from([0, 1e-4, 0.003, 0.05, 0.2, 0.45, 0.5, 0.55, 0.9, 0.999, 1])
pairs = st.tuples(chances, chances).map(sorted).filter(lambda pair: pair[0] < pair[1])
CONSTANTS = {rule: (bounds.QUIET[rule], bounds.LOUD[rule]) for rule in bounds.QUIET}


class Table(NamedTuple):
    """One coordinate. Swapping the rows transposes each array."""

    law: np.ndarray
    S: np.ndarray
    N: np.ndarray  # for adaptive, its mean given the totals
    score: np.ndarray


def table(rule, p, q, r):
    i, j = np.indices((r + 1, r + 1), float)
    if rule == "adaptive":  # the totals x and y
        law = binom.pmf(i, r, p) * binom.pmf(j, r, q)
        return Table(law, i - j, (i * (r - j) + j * (r - i)) / r, tk.rules.adaptive.score(i, j, r))
    a, b = p * (1 - q), q * (1 - p)  # i pairs in which only X shows a 1, and j for Y
    counts = np.stack([i, j, np.maximum(r - i - j, 0)], axis=-1)
    law = multinomial.pmf(counts, r, [a, b, 1 - a - b])
    z = (i - j) / np.sqrt(np.maximum(i + j, 1))
    return Table(law, i - j, i + j, z**3 + 2 * z)


def given_the_view(law, values):
    both = law + law.T
    return (law * values + (law * values).T) / np.where(both > 0, both, 1)


def variance(law, values):
    return (law * (values - (law * values).sum()) ** 2).sum()


@pytest.mark.parametrize("rule", CONSTANTS)
@quick
@given(chances, st.integers(1, 80))
def test_the_score_is_odd_quiet_and_loud(rule, rate, r):
    (v, c), (law, S, N, score) = CONSTANTS[rule], table(rule, rate, rate, r)
    assert np.allclose(score, -score.T) and np.array_equal(np.sign(score), np.sign(S))
    assert (law * score**2).sum() <= v
    assert (abs(score) * N >= c * S**2 * (1 - 1e-12)).all()


@pytest.mark.parametrize("rule", CONSTANTS)
@quick
@given(pairs, st.integers(1, 40))
def test_each_step_of_the_lemma(rule, pair, r):
    (q, p), (_, c) = pair, CONSTANTS[rule]
    law, S, N, score = table(rule, p, q, r)
    idle = table(rule, (p + q) / 2, (p + q) / 2, r).law
    signal = given_the_view(law, score)
    assert (law * (score - signal) ** 2).sum() <= (idle * score**2).sum() * (1 + 1e-9) + 1e-9

    untied = p * (1 - q) + q * (1 - p)
    u = (p - q) / untied
    W, D = 2 * u * S - u**2 * N, r * untied * u**2
    assert (signal >= c * given_the_view(law, W) - 1e-9).all()
    assert (law * W).sum() == pytest.approx(D)
    assert variance(law, W) <= 4 * D
    assert r * tk.information(tk.Domination([p], [q])) <= D * (1 + 1e-12)


@pytest.mark.parametrize("r", [1, 2, 7, 300, 10**6, 10**12])
def test_the_default_score_lies_between_two_hyperbolic_sines(r):
    near = np.arange(min(r + 1, 40))
    totals = np.unique([near, r - near, np.minimum(r // 2 + near * math.isqrt(r) // 8, r)])
    x, y = np.meshgrid(totals * 1.0, totals * 1.0)
    K = (x + y) * (2 * r - x - y) / (2 * r)
    Z, size = abs(x - y) / np.sqrt(np.where(K > 0, K, 1)), abs(tk.rules.adaptive.score(x, y, r))
    Z, size = Z[Z < 100], size[Z < 100]
    assert (np.sinh(0.99 * Z) <= size).all() and (size <= 2 * np.sinh(1.27 * Z)).all()


def test_the_code_of_untied_gives_the_score_of_the_proof():
    # With no 1 in row Y, or no 0 in row X, the totals fix the untied pairs.
    x, y = np.array([9.0, 0, 20, 0]), np.array([0.0, 4, 19, 0])
    scores = tk.rules.untied.score(x, y, 20, np.random.default_rng(0))
    assert scores.tolist() == [27 + 6, -8 - 4, 1 + 2, 0]


@quick
@given(st.integers(1, 10**10), st.floats(0.51, 0.999), st.sampled_from(list(CONSTANTS)))
def test_the_bound_satisfies_cantelli(n, target, rule):
    (v, c), C = CONSTANTS[rule], families.rare_event(n, 1e-6)
    D = getattr(bounds, rule)(C, target) * tk.information(C)
    noise = v * n + 4 * c**2 * D
    assert noise / (noise + (c * D) ** 2) <= 1 - target


@pytest.mark.parametrize("h", [0.5, 0.52, 0.8, 1])
def test_a_head_to_head_record_is_no_noisier_than_fair_votes(h):
    r, wins = 30, np.arange(31)
    z = (2 * wins - r) / math.sqrt(r)
    law, score = np.diag(binom.pmf(wins, r, h))[:, ::-1], np.diag(z**3 + 2 * z)[:, ::-1]
    assert (law * (score - given_the_view(law, score)) ** 2).sum() <= 31


def test_the_ratio_in_the_corollary_covers_the_bound():
    assert all(bounds.untied_ratio(n) <= 19 * math.sqrt(n) + 65 for n in (4, 100, 10**10))
