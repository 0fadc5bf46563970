"""Verdicts, and what a notebook puts on its page."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import topk_lib as tk
from topk_lib import Estimate
from topk_lib.publish import claims, page
from topk_lib.publish.claims import Claim, Control, judge

CLAIM = Claim("thm-x", "A title", paper=None, code=[tk.top_k, tk.families.planted, "count"])


def noisy(value, half_width=0.1):
    return Estimate(value, value - half_width, value + half_width, exact=False)


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "_display", lambda data, metadata: outputs.append((data, metadata)))
    return outputs


def record(shown, measured, control, band=(0, 1), **more):
    wrong = Control("a wrong rule", control)
    CLAIM.check("a share", band=band, measured=measured, tried="n = 4", control=wrong, **more)
    return last(shown)


def last(shown):
    return shown[-1][1]["topk"]["check"]


def exactly(*values):
    return [Estimate.exactly(value) for value in values]


@pytest.mark.parametrize(
    ("estimates", "verdict"),
    [
        ([noisy(0.5), Estimate.exactly(1)], "supported"),
        ([noisy(0.5), noisy(0.95)], "inconclusive"),
        ([noisy(1.15)], "inconclusive"),
        ([noisy(0.5), noisy(1.3)], "refuted"),
        ([noisy(-0.3)], "refuted"),
        ([Estimate.exactly(1.0001)], "refuted"),
        ([Estimate.exactly(math.inf)], "refuted"),
        ([Estimate.exactly(math.nan)], "inconclusive"),
        ([Estimate(5, 0.5, math.inf, exact=False)], "inconclusive"),
    ],
)
def test_verdicts(estimates, verdict):
    assert judge((0, 1), estimates) == verdict


@pytest.mark.parametrize("points", [1, 10])
def test_noise_rarely_refutes_a_truth_on_the_edge_of_its_band(points):
    checks = 40_000 // points
    draws = np.random.default_rng(0).normal(size=(checks, points)).tolist()
    verdicts = [judge((0, 0), [noisy(z, 1.96) for z in row]) for row in draws]
    allowed = checks * 0.01 / 50  # 1% of builds of 50 checks; twice the rate aimed at
    assert verdicts.count("refuted") <= allowed + 3 * math.sqrt(allowed)


def test_a_check_records_what_it_shows(shown):
    check = record(shown, noisy(0.5), Estimate.exactly(math.inf))
    assert (check["verdict"], check["control_fails"], check["exact"]) == ("supported", True, False)
    assert check["code"] == ["topk_lib.top_k", "topk_lib.model.families.planted", "count"]
    assert json.loads(json.dumps(check, allow_nan=False)) == check
    assert "Supported" in shown[0][0]["text/markdown"]
    assert "0.4 to 0.6" in shown[0][0]["text/markdown"]


@pytest.mark.parametrize("control", [noisy(0.5), noisy(1.05), Estimate.exactly(math.nan)])
def test_a_control_that_does_not_separate_is_reported_beside_the_verdict(shown, control):
    check = record(shown, noisy(0.5), control)
    assert (check["verdict"], check["control_fails"]) == ("supported", False)
    assert "cannot tell the two apart" in shown[0][0]["text/markdown"]


def test_a_control_says_how_many_of_its_values_are_outside(shown):
    check = record(shown, Estimate.exactly(1), [noisy(1), noisy(3)], band=(1 - 1e-9, 1 + 1e-9))
    assert "1 of them outside the band" in check["control_measured"]
    assert check["band"] == "1, to within 1e-09"


def test_values_that_cannot_test_a_claim_never_refute_it(shown):
    check = record(shown, noisy(7), noisy(9), untestable="n is too small")
    assert check["verdict"] == "inconclusive"
    assert "n is too small" in shown[0][0]["text/markdown"]


@pytest.mark.parametrize("measured", [[], 0.5, [noisy(0.5), 0.5]])
def test_a_check_needs_estimates(shown, measured):
    with pytest.raises(ValueError, match="Estimate"):
        record(shown, measured, noisy(9))


@pytest.mark.parametrize(
    ("band", "values", "measured", "written_band"),
    [
        ((1.557, 1.559), [1.5582, 1.5579], "2 values, all 1.558, exact", "1.557 to 1.559"),
        ((1.557, 1.559), [1.55901], "1.55901 (exact)", "1.557 to 1.559"),
        ((0.188722, math.inf), [0.188719], "0.188719 (exact)", "at least 0.188722"),
        ((1 - 1e-9, 1 + 1e-9), [1 + 4e-9], "1.000000004 (exact)", "1, to within 1e-09"),
    ],
)
def test_a_measurement_is_rounded_no_more_coarsely_than_its_band(
    shown, band, values, measured, written_band
):
    check = record(shown, exactly(*values), noisy(9), band)
    assert (check["measured"], check["band"]) == (measured, written_band)


@pytest.mark.parametrize(
    ("method", "values", "verdict", "slack"),
    [
        ("at_most", [1, 2], "supported", "the bound is 12 times the largest measured value"),
        ("at_most", [12, 49], "supported", "the bound is 1 times the largest measured value"),
        ("at_most", [12, 50], "refuted", ""),
        ("at_least", [36, 490], "supported", "the smallest measured value is 3 times the bound"),
        ("at_least", [12, 49], "supported", "the smallest measured value is 1 times the bound"),
        ("at_least", [11, 490], "refuted", ""),
    ],
)
def test_a_bound_gets_an_answer_and_shows_its_slack(shown, method, values, verdict, slack):
    control = Control("another rule", exactly(1, 100))
    getattr(CLAIM, method)("r", exactly(*values), iter([12, 49]), tried="two", control=control)
    check = last(shown)
    assert (check["verdict"], check["slack"], check["control_fails"]) == (verdict, slack, True)


def test_a_control_is_held_to_the_same_bounds(shown):
    with pytest.raises(ValueError, match="the control's too"):
        CLAIM.at_most("r", exactly(1, 2), [3, 4], tried="", control=Control("one", exactly(9)))


def test_a_verdict_within_noise_names_values_that_decide_and_its_seed(shown, monkeypatch):
    monkeypatch.setattr(claims, "_parameters", lambda: {"precision": 0.3, "trials": 100, "seed": 7})
    check = record(shown, Estimate(0.875, 0.625, 1.125, exact=False), noisy(9))
    assert (check["verdict"], check["seed"]) == ("inconclusive", 7)
    assert "`precision = 0.1` or `trials = 900`" in check["reason"]
    assert "seed 7" in shown[0][0]["text/markdown"]
    assert record(shown, noisy(0.875, 0.25 / 3), noisy(9))["verdict"] == "supported"


def growth(shown, sizes, power, **more):
    values = [Estimate.exactly(max(n, 8) ** power) for n in sizes]
    flat = Control("a constant", exactly(*[1] * len(sizes)))
    CLAIM.grows("a square", sizes, values, band=(1.9, 2.1), tried="", control=flat, **more)
    return last(shown)


def test_a_growth_rate_is_fitted_from_the_least_size_on(shown):
    assert growth(shown, [2, 8, 32], 2, least=8)["verdict"] == "supported"
    assert growth(shown, [2, 8, 32], 2)["verdict"] == "refuted"
    assert growth(shown, [2, 8, 32], 1, least=8)["verdict"] == "refuted"


@pytest.mark.parametrize("sizes", [[3], [8], [2, 8, 31], [100, 200]])
def test_too_narrow_a_range_names_sizes_that_decide(shown, sizes):
    check = growth(shown, sizes, 2, least=8, parameter="items")
    assert check["verdict"] == "inconclusive"
    suggested = json.loads(check["reason"].split("`items = ")[1].rstrip("`"))
    assert growth(shown, suggested, 2, least=8)["verdict"] == "supported"


@pytest.mark.parametrize(("drawn", "verdict"), [(0.76, "supported"), (0.78, "refuted")])
def test_drawn_values_agree_with_a_law_or_not(shown, drawn, verdict):
    wrong = Control("a coin", noisy(0.5, 0.01))
    CLAIM.agrees("success", noisy(drawn, 0.01), exactly(0.75), tried="", control=wrong)
    assert (last(shown)["verdict"], last(shown)["control_fails"]) == (verdict, True)


def test_a_rules_code_follows_its_law_and_another_rules_does_not(shown):
    instances = [tk.families.counting_gap(16, 0.2), tk.families.max_failure(16, 0.05)]
    CLAIM.follows_law("count", instances, tried="two", control="max", seed=0)
    assert (last(shown)["verdict"], last(shown)["control_fails"]) == ("supported", True)


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 \n\\`*_{}[]()<>#|$&~!:;/=\"'-", min_size=1).map(lambda text: f"x{text}x"))
def test_a_readers_text_stays_text_in_a_table(text):
    tokens = MarkdownIt().enable("table").parse(page.markdown_table({"name": [text], "n": [1]}))
    cell = [token for token in tokens if token.type == "inline"][2]
    assert [(child.type, child.content) for child in cell.children] == [
        ("text", " ".join(text.split()))
    ]
