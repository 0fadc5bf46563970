"""The everyday models and the tournaments."""

import math

import numpy as np
import pytest

import topk_lib as tk
from topk_lib.model import everyday


def test_five_models_are_fair_and_sorted_and_the_outlier_alone_breaks_sst():
    models = everyday.five_models(20)
    assert len(models) == 5
    for name, P in models.items():
        np.testing.assert_allclose(P + P.T, 1)
        assert (np.diff(P.mean(axis=1)) < 0).all()
        assert (np.diff(P, axis=0).max() > 1e-12) == (name == "BTL with an outlier")


def test_btl_and_thurstone_match_their_formulas():
    models = everyday.smooth_models(3, 1)
    assert models["BTL"].P[0, 1] == pytest.approx(math.e / (1 + math.e))
    assert models["Thurstone"].P[0, 2] == pytest.approx(0.977249868)


def test_the_threshold_is_the_least_r_that_meets_the_condition():
    r, lead = everyday.counting_threshold(tk.families.top_k_gap(10, 3, 0.1).P, 3, 8), 0.2 / 10
    assert (
        8 * math.sqrt(math.log(10) / (10 * r)) <= lead < 8 * math.sqrt(math.log(10) / (10 * r - 10))
    )
    with pytest.raises(ValueError, match="lead"):
        everyday.counting_threshold(np.full((4, 4), 0.5), 2, 8)
