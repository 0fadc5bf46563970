import dataclasses
import math
import subprocess
import sys
from decimal import Decimal, getcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import topk_lib as tk
from topk_lib import families

chances = st.floats(0, 1).map(lambda x: round(x, 12))


def bits_in_decimals(p, q):
    getcontext().prec = 80
    a, b = Decimal(p) * (1 - Decimal(q)), Decimal(q) * (1 - Decimal(p))
    return float(sum(x * (2 * x / (a + b)).ln() for x in (a, b) if x) / Decimal(2).ln())


@settings(derandomize=True, deadline=None)
@given(chances, st.integers(0, 12), chances)
def test_information_keeps_its_digits_at_any_gap(q, scale, share):
    p = q + (1 - q) * share / 10**scale
    found = tk.information(tk.Domination([p], [q], repeats=[3]))
    assert found == pytest.approx(3 * bits_in_decimals(p, q), rel=1e-10, abs=1e-60)


def test_the_head_to_head_columns_hold_one_minus_the_entropy():
    entropy = (special.entr(0.7) + special.entr(0.3)) / math.log(2)
    assert tk.information(families.top_k_gap(9, 3, 0.2)) == pytest.approx(1 - entropy)


def test_repeats_stand_for_coordinates():
    C = tk.Domination([0.6, 0.5, 0.6, 1], [0.3, 0.5, 0.3, 0], repeats=[1, 2, 3, 0])
    assert C.rows()[0].tolist() == [0.6, 0.5, 0.5, 0.6, 0.6, 0.6]
    assert C.grouped.repeats.tolist() == [2, 4]
    assert [C.norm(1), C.norm(2), C.norm(math.inf)] == pytest.approx([1.2, 0.6, 0.3])


def test_instances_are_frozen_copies():
    p = np.array([0.6])
    C = tk.Domination(p, [0.5])
    p[0] = 0
    assert C.p[0] == 0.6
    with pytest.raises(ValueError, match="read-only"):
        C.p[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        C.p = p


CYCLE = [[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]]
FAIR = np.full((3, 3), 0.5)
C = tk.Domination([0.6], [0.5])


def own(x, y, r):
    return (x - y).sum(axis=-1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tk.Domination([0.5, 0.2], [0.5, 0.3]), r"p\[1\] = 0.2"),
        (lambda: tk.Domination([0.5], [math.nan]), r"q\[0\] = nan"),
        (lambda: tk.Domination([1.5], [0]), r"p\[0\] = 1.5"),
        (lambda: tk.Domination([0.5, 0.5], [0.5]), "one length"),
        (lambda: tk.Domination([], []), "length of p"),
        (lambda: tk.Domination(["a"], [0]), "p must be"),
        (lambda: tk.Domination([0.5], [0.5], [1.5]), r"repeats\[0\]"),
        (lambda: tk.Domination([0.5], [0.5], [10**11]), "n must be"),
        (lambda: tk.TopK(CYCLE, 1), r"P\[0, 2\].*SST"),
        (lambda: tk.TopK([[0.5, 0.7], [0.7, 0.5]], 1), r"P\[0, 1\]"),
        (lambda: tk.TopK(FAIR[:2], 1), "square"),
        (lambda: tk.TopK(FAIR, 0), "k must be .* 1 to 2"),
        (lambda: tk.TopK(FAIR, 3), "k must be .* 1 to 2"),
        (lambda: tk.success_probability(C, "median", 3), "count, max, .*, oracle"),
        (lambda: tk.success_probability(tk.TopK(FAIR, 1), "median", 3), "majority"),
        (lambda: tk.success_probability(C, "count", 0), "r must be"),
        (lambda: tk.success_probability(C, "count", 10**16), "r must be"),
        (lambda: tk.success_probability(families.max_failure(10**7, 0.1), own, 3), "n, to"),
        (lambda: tk.sample_complexity(C, "count", target=1), "target"),
        (lambda: tk.sample_complexity(C, "cubes", precision=0), "precision"),
        (lambda: tk.sample_complexity(C, own, 0.5001), "trials"),
        (lambda: tk.sample_complexity(families.top_k_gap(8, 2, 0.1), "oracle"), "2 to 7"),
        (lambda: tk.sample_complexity([0.6, 0.5], "count"), "Domination or TopK"),
        (lambda: tk.competitive_ratio(tk.Domination([0.5], [0.5]), "max"), "no information"),
        (lambda: tk.decide([3, 11], [0, 0], 10), r"x\[1\] = 11"),
        (lambda: tk.decide([3, 1], [0], 10), "shape"),
        (lambda: tk.decide([3], [0], 10, "oracle"), "unknown rule"),
        (lambda: tk.decide([3], [0], 10**9, "cubes"), "splits its totals"),
        (lambda: tk.decide([[3], [1]], [[0], [1]], 10, lambda x, y, r: x.sum()), "axis=-1"),
        (lambda: tk.decide([3], [0], 10, lambda x, y, r: x[..., 0] * math.nan), "NaN"),
        (lambda: families.embed(families.hard_distribution(8, 0.5).hardest), "SST"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_generators_follow_their_definitions():
    assert families.btl([0, 1], 1).P[0, 1] == pytest.approx(special.expit(1))
    assert families.thurstone([0, 1], 1).P[0, 1] == pytest.approx(special.ndtr(1))
    assert families.planted(100, 7, norm=0.3).norm(2) == pytest.approx(0.3)
    assert len(np.unique(families.random_sst(12, 3, seed=1).P)) == 12 * 11 + 1
    hidden = families.hard_distribution(64, 1 / (6 * 64))
    assert np.flatnonzero(hidden.hardest.p > hidden.hardest.q).tolist() == [0, 1, 2]
    assert families.embed(hidden.draw(seed=1)).k == 65


def test_measuring_needs_numpy_alone():
    program = """
import sys
import numpy
allowed = {*sys.stdlib_module_names, "numpy", "topk_lib"}
class Wall:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in allowed:
            raise ImportError(name)
sys.meta_path.insert(0, Wall())
import topk_lib as tk
print(tk.competitive_ratio(tk.families.planted(16, 2), "adaptive").value > 1)
print(tk.competitive_ratio(tk.families.top_k_gap(8, 2, 0.2), "count").high.value > 1)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.split() == ["True", "True"], run.stderr
