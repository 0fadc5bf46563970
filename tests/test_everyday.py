"""The everyday models."""

import math

import numpy as np
import pytest

import topk_lib as tk


def test_five_models_are_fair_and_sorted_and_the_outlier_alone_breaks_sst():
    models = tk.families.five_models(20)
    assert len(models) == 5
    for name, P in models.items():
        np.testing.assert_allclose(P + P.T, 1)
        assert (np.diff(P.mean(axis=1)) < 0).all()
        assert (np.diff(P, axis=0).max() > 1e-12) == (name == "BTL with an outlier")


def test_btl_and_thurstone_match_their_formulas():
    models = tk.families.everyday(3, 1)
    assert models["BTL"].P[0, 1] == pytest.approx(math.e / (1 + math.e))
    assert models["Thurstone"].P[0, 2] == pytest.approx(0.977249868)
