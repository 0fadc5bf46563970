"""Plotters for finished estimates. A rule has one colour and one marker everywhere."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from topk_lib.measure.estimate import Estimate
from topk_lib.publish.page import number
from topk_lib.valid import Array

if TYPE_CHECKING:
    import pandas as pd

    from topk_lib import Domination, TopK

# Colours from the palettes of Okabe and Ito and of Paul Tol, made for colour-blind readers.
STYLES = {
    "count": ("#D55E00", "o"),
    "max": ("#0072B2", "^"),
    "combined": ("#009E73", "s"),
    "cubes": ("#CC79A7", "D"),
    "blocks": ("#E69F00", "P"),
    "untied": ("#7F4F12", "d"),
    "sinh": ("#56B4E9", "v"),
    "adaptive": ("#332288", "*"),
    "majority": ("#882255", "h"),
    "oracle": ("#000000", "x"),
    "floor": ("#666666", "<"),
    "own": ("#999933", "X"),
}
_OTHERS = [STYLES["own"], ("#AA4499", ">"), ("#44AA99", "p"), ("#117733", "H"), ("#CC6677", "8")]
_DASHES = ["-", "--", ":", "-."]
_STROKES = ["_", "1", "2"]  # what stands for a broken line that has only one point
_SWEPT = {"ratio": "competitive ratio", "r_min": r"samples needed, $r_{\min}$"}

Values = Iterable[Estimate | float]


def style(rule: str) -> dict[str, Any]:
    """A rule's ``color`` and ``marker``, as keywords for matplotlib."""
    color, marker = STYLES.get(rule, STYLES["own"])
    return {"color": color, "marker": marker}


def panels(rows: int = 1, *, height: float = 3.4, sharex: bool = False) -> list[Axes]:
    """Empty axes, one above the other so that they stay legible on a phone."""
    canvas = Figure(figsize=(5.2, rows * height), layout="constrained")
    axes = list(canvas.subplots(rows, squeeze=False, sharex=sharex)[:, 0])
    for ax in axes:
        ax.grid(color="0.92")
        ax.set_axisbelow(True)
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def curves(
    xs: Iterable[float],
    series: Mapping[str, Values | Mapping[float, Estimate]],
    *,
    xlabel: str,
    ylabel: str,
    log: str = "xy",
    joined: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Estimates with their intervals against ``xs``. ``log`` names the logarithmic axes.

    A series of plain numbers is a line without markers. A series with its own x values is a dict
    from them to its estimates. One whose name starts with that of a rule gets the rule's colour;
    any other keeps one colour in the figure for the part of its name before a comma.
    """
    ax, xs = ax or panels()[0], list(xs)
    for name, values in series.items():
        at = list(values) if isinstance(values, Mapping) else xs
        points = list(values.values() if isinstance(values, Mapping) else values)
        look = _next_style(ax, name)
        if not any(isinstance(point, Estimate) for point in points) and len(points) > 1:
            del look["marker"]
            ax.plot(at, _numbers(points), label=name, lw=1.5, **look)
            continue
        value, bars = _with_bars(points)
        if not joined or np.isfinite(value).sum() < 2:
            look["linestyle"] = ""
        ax.errorbar(at, value, bars, label=name, markersize=5 if joined else 3.5, lw=1.3, **look)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set(**{f"{axis}scale": "log" for axis in log})
    return ax


def dots(
    rows: Iterable[str],
    series: Mapping[str, Values],
    *,
    xlabel: str,
    log: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Estimates with their intervals side by side: a row for each name in ``rows``."""
    rows = list(rows)
    ax = ax or panels(height=0.9 + 0.38 * len(rows))[0]
    # Each series is nudged off the row's centre, so that equal values do not hide one another.
    nudges = np.linspace(-0.4, 0.4, len(series) + 2)[1:-1]
    for nudge, (name, values) in zip(nudges, series.items(), strict=True):
        value, bars = _with_bars(values)
        look = _next_style(ax, name)
        look.update(linestyle="", markersize=5)
        ax.errorbar(value, np.arange(len(rows)) + nudge, xerr=bars, label=name, **look)
    for row in range(0, len(rows), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.96", lw=0, zorder=0)
    ax.set_yticks(range(len(rows)), rows, fontsize="small")
    ax.set(xlabel=xlabel, xscale="log" if log else "linear", ylim=(len(rows) - 0.5, -0.5))
    ax.grid(False, axis="y")
    return ax


def sweep(table: pd.DataFrame, y: str = "ratio", *, ax: Axes | None = None) -> Axes:
    """The column ``y`` of a ``tk.sweep`` table, with one colour for each rule.

    A few families at several sizes are curves against n. Anything else, such as a suite, has a row
    for each instance and a dot for each rule.
    """
    found = {
        (row["instance"], row["n"], str(row["rule"])): Estimate(
            row[y], row[f"{y}_low"], row[f"{y}_high"], row["exact"]
        )
        for row in table.to_dict("records")
    }
    names, ns, rules = (list(dict.fromkeys(column)) for column in zip(*found, strict=True))
    cases = list(dict.fromkeys((name, n) for name, n, _ in found))
    if len(names) > len(_DASHES) or len(cases) == len(names) > 1:
        rows = [f"{name}, n = {n:,}" if len(ns) > 1 else str(name) for name, n in cases]
        columns = {rule: [found.get((*case, rule), np.nan) for case in cases] for rule in rules}
        return dots(rows, columns, xlabel=_SWEPT[y], ax=ax)
    series: dict[str, dict[float, Estimate]] = {}
    for (name, n, rule), estimate in found.items():
        series.setdefault(f"{rule}, {name}" if len(names) > 1 else rule, {})[n] = estimate
    return curves([], series, xlabel="$n$", ylabel=_SWEPT[y], ax=ax)


def theory(ax: Axes, f: Callable[[float], float], label: str, *, rule: str = "floor") -> Axes:
    """Add the curve ``f`` across the plotted points, as a broken line in the colour of ``rule``."""
    space = np.geomspace if ax.get_xscale() == "log" else np.linspace
    first, last = ax.dataLim.intervalx
    xs = space(first, last, 200 if first < last else 1)
    return bound(ax, xs, [f(x) for x in xs], label, rule=rule)


def bound(ax: Axes, xs: Iterable[float], ys: Values, label: str, *, rule: str = "floor") -> Axes:
    """Add a broken line through the values ``ys``, in the colour of ``rule``."""
    xs, color = list(xs), style(rule)["color"]
    drawn = sum(line.get_gid() == color for line in ax.lines) % len(_STROKES)
    look: dict[str, Any] = {"ls": _DASHES[1 + drawn]}
    if len(xs) == 1:
        look = {"ls": "", "marker": _STROKES[drawn], "markersize": 14}
    ax.plot(xs, _numbers(ys), color=color, lw=1.1, label=label, gid=color, **look)
    return ax


def level(ax: Axes, y: float, label: str, *, rule: str = "floor") -> Axes:
    """Add a broken line across the axes at the height ``y``, such as a target or a limit."""
    color = style(rule)["color"]
    drawn = sum(line.get_gid() == color for line in ax.lines) % len(_STROKES)
    ax.axhline(y, color=color, ls=_DASHES[1 + drawn], lw=1.1, label=label, gid=color)
    return ax


def shade(ax: Axes, xs: Iterable[float], low: Values | None, high: Values, label: str) -> Axes:
    """Shade between two curves. With no ``low``, shade down to the axis: add that last."""
    xs, top = list(xs), _numbers(high)
    bottom: Any = ax.get_ylim()[0] if low is None else _numbers(low)
    if len(xs) == 1:
        ax.vlines(xs, bottom, top, color="0.88", lw=10, label=label, zorder=0.5)
    else:
        ax.fill_between(xs, bottom, top, color="0.88", lw=0, label=label, zorder=0.5)
    if low is None:
        ax.set_ylim(bottom=bottom)
    return ax


def domination(instance: Domination, *, ax: Axes | None = None) -> Axes:
    """The rates p and q of each coordinate, with the gap between them shaded."""
    ax = ax or panels(height=2.6)[0]
    edges = 0.5 + np.concatenate([[0], np.cumsum(instance.repeats)])
    p, q = instance.p, instance.q
    ax.stairs(p, edges, baseline=q, fill=True, color="#DDCC77", label="gap $p_i - q_i$")
    ax.stairs(p, edges, baseline=None, color="#332288", lw=1.8, label="$p_i$")
    ax.stairs(q, edges, baseline=None, color="#CC6677", lw=1.8, ls="--", label="$q_i$")
    ax.use_sticky_edges = False
    ax.set(xlabel="coordinate $i$", ylabel="probability of a 1")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return ax


def matrix(instance: TopK, *, ax: Axes | None = None) -> Axes:
    """The matrix P, red where the row tends to win, with lines that set the top k apart."""
    ax = ax or panels(height=4)[0]
    spread, end = np.abs(instance.P - 0.5).max() or 0.5, instance.n + 0.5
    image = ax.imshow(
        instance.P, "coolwarm", vmin=0.5 - spread, vmax=0.5 + spread, extent=(0.5, end, end, 0.5)
    )
    ax.figure.colorbar(image, ax=ax, label="probability that $i$ beats $j$")
    for line, axis in ((ax.axhline, ax.yaxis), (ax.axvline, ax.xaxis)):
        line(instance.k + 0.5, color="black", lw=1)
        axis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlabel="opponent $j$", ylabel="item $i$, best first")
    ax.grid(False)
    return ax


def finish(plot: Axes | Figure) -> Figure:
    """The whole figure, with one legend below it of all that is drawn on axes that have none."""
    canvas = plot.get_figure(root=True)
    assert canvas is not None
    plt.close(canvas)  # or a notebook would show a pyplot figure a second time
    entries: dict[str, Any] = {}
    for ax in canvas.axes:
        _tick_at_points(ax)
        if ax.get_legend() is None:
            named = zip(*ax.get_legend_handles_labels(), strict=True)
            entries |= {label: handle for handle, label in named if _is_drawn(ax, handle)}
    if entries and not canvas.legends:
        longest = max(len(re.sub(r"\\[a-z]+|[${}^_]", "", label)) for label in entries)
        columns = int(np.clip(62 // (longest + 8), 1, 4))
        canvas.set_layout_engine("constrained")
        canvas.set_figheight(canvas.get_figheight() + 0.22 * -(-len(entries) // columns))
        labels = sorted(
            entries, key=lambda label: not isinstance(entries[label], ErrorbarContainer)
        )
        handles = [entries[label] for label in labels]
        canvas.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return canvas


def _tick_at_points(ax: Axes) -> None:
    """On a short logarithmic axis, label the sizes tried rather than one or two powers of ten."""
    series = (drawn for drawn in ax.containers if isinstance(drawn, ErrorbarContainer))
    lines = (drawn.lines[0] for drawn in series if drawn.has_yerr)
    xs = sorted({float(x) for line in lines for x in np.ravel(line.get_xdata())})
    if not isinstance(ax.xaxis.get_major_locator(), LogLocator) or not xs:
        return
    low, high = ax.get_xlim()
    if high < 300 * low and np.diff(np.log(xs)).min(initial=np.inf) > np.log(high / low) / 9:
        ax.set_xticks(xs, [number(x) for x in xs])
        ax.set_xticks([], minor=True)


def _is_drawn(ax: Axes, handle: Any) -> bool:
    line = handle.lines[0] if isinstance(handle, ErrorbarContainer) else handle
    if not isinstance(line, Line2D):
        return True
    ys, (bottom, top) = np.asarray(line.get_ydata(), float), sorted(ax.get_ylim())
    ys = ys[np.isfinite(ys)]
    return bool(len(ys) and ys.min() <= top and ys.max() >= bottom)


def _numbers(values: Values) -> Array:
    """Plain numbers, with a gap in place of each infinite one."""
    numbers = np.array([float(value) for value in values])
    return np.where(np.isinf(numbers), np.nan, numbers)


def _with_bars(values: Values) -> tuple[Array, Array]:
    """The values, and the lengths of their intervals below and above."""
    points = [e if isinstance(e, Estimate) else Estimate.exactly(e) for e in values]
    value, ends = _numbers(points), np.array([(e.low, e.high) for e in points], float).T
    return value, np.abs(ends - value)


def _next_style(ax: Axes, name: str) -> dict[str, Any]:
    """The colour and marker of a series' rule, and a dash that the rule has not had in ``ax``."""
    rule, named = _rule_of(name), [*_rules_in(*ax.figure.axes), _rule_of(name)]
    others = [other for other in dict.fromkeys(named) if other not in STYLES]
    color, marker = STYLES.get(rule) or _OTHERS[others.index(rule) % len(_OTHERS)]
    dash = _DASHES[_rules_in(ax).count(rule) % len(_DASHES)]
    return {"color": color, "marker": marker, "linestyle": dash}


def _rules_in(*axes: Axes) -> list[str]:
    """The rule of each series that ``curves`` or ``dots`` has drawn."""
    labels = [str(bars.get_label()) for ax in axes for bars in ax.containers]
    labels += [str(line.get_label()) for ax in axes for line in ax.lines if not line.get_gid()]
    return [_rule_of(label) for label in labels if not label.startswith("_")]


def _rule_of(name: str) -> str:
    first_word = re.split(r"\W", name)[0]
    return first_word if first_word in STYLES else name.split(",")[0]
