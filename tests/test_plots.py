"""The plotters."""

import math
from itertools import product

import pandas as pd
import pytest

import topk_lib as tk
from topk_lib import Estimate
from topk_lib.publish import page, plots


def noisy(value):
    return Estimate(value, value - 0.1, value + 0.1, exact=False)


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "_display", lambda data, metadata: outputs.append((data, metadata)))
    return outputs


def test_a_rule_keeps_its_colour_and_other_series_take_no_rules():
    points = [noisy(1), noisy(2)]
    names = ["mine", "max, Top-K", "max", "yours"]
    ax = plots.curves([1, 2], dict.fromkeys(names, points), xlabel="n", ylabel="ratio")
    mine, first, second, yours = (drawn.lines[0] for drawn in ax.containers)
    assert first.get_color() == second.get_color() == plots.style("max")["color"]
    assert first.get_linestyle() != second.get_linestyle()
    assert len({mine.get_color(), yours.get_color(), first.get_color()}) == 3
    assert [text.get_text() for text in plots.finish(ax).legends[0].get_texts()] == names


def test_a_figure_must_fit_a_phone(shown):
    ax = plots.domination(tk.families.counting_gap(8, 0.1))
    page.figure(ax, "fig-gap", caption="A gap.", alt="Two steps")
    assert shown[0][1]["image/png"]["alt"] == "Two steps"
    ax.figure.set_figwidth(12)
    with pytest.raises(ValueError, match="phone"):
        page.figure(ax, "fig-gap", caption="A gap.", alt="Two steps")


def legend(ax):
    return [text.get_text() for text in plots.finish(ax).legends[0].get_texts()]


def test_every_built_in_rule_has_its_own_colour():
    colours = [colour for colour, _ in plots.STYLES.values()]
    assert len(set(colours)) == len(colours)
    assert {"count", "max", "combined", "cubes", "blocks", "untied"} <= set(plots.STYLES)


def test_a_legend_lists_only_what_is_drawn():
    never = [Estimate.exactly(math.inf)] * 2
    ax = plots.curves([1, 2], {"count": [noisy(1), noisy(2)], "max": never}, xlabel="", ylabel="")
    plots.theory(ax, lambda n: -n, "negative, on a log axis")
    plots.theory(ax, lambda n: n, "linear")
    assert legend(ax) == ["count", "linear"]


def test_with_one_size_a_theory_is_a_visible_mark_and_no_line_is_promised():
    ax = plots.curves([8], {"count": [noisy(1)]}, xlabel="", ylabel="")
    plots.theory(ax, lambda n: n / 2, "half")
    assert legend(ax) == ["count", "half"]
    assert {line.get_linestyle() for line in ax.lines} == {"None"}
    assert (ax.lines[-1].get_marker(), *ax.lines[-1].get_ydata()) == ("_", pytest.approx(4))


def test_a_series_may_be_plain_numbers_or_bring_its_own_sizes():
    ax = plots.curves([1, 2], {"f": [3, 4], "max": {5: noisy(6)}}, xlabel="", ylabel="")
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 3], [2, 4]], [[5, 6]]]


def swept(names, ns, rules):
    rows = product(enumerate(names, 1), ns, enumerate(rules, 1))
    table = pd.DataFrame(
        {"instance": name, "n": n, "rule": rule, "ratio": 10 * i + j, "exact": True}
        for (i, name), n, (j, rule) in rows
    )
    return table.assign(ratio_low=table.ratio, ratio_high=table.ratio)


def test_a_suite_is_drawn_instance_by_rule():
    names = list(tk.families.suite(16))
    ax = plots.sweep(swept(names, [16], ["count", "mine", "max"]))
    assert [label.get_text() for label in ax.get_yticklabels()] == names
    assert legend(ax) == ["count", "mine", "max"]
    mine = ax.containers[1].lines[0]
    assert mine.get_xydata().tolist() == [[12 + 10 * row, row] for row in range(10)]


def test_a_readers_rule_has_one_colour_across_instances_and_panels():
    top, bottom = plots.panels(2)
    plots.sweep(swept(["a", "b"], [4, 8], ["mine", "yours"]), ax=top)
    plots.sweep(swept(["a"], [4, 8], ["yours"]), ax=bottom)
    series = [*top.containers, *bottom.containers]
    colours = {(s.get_label().split(",")[0], s.lines[0].get_color()) for s in series}
    assert len(colours) == len({colour for _, colour in colours}) == 2
