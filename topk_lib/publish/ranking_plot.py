"""The picture of a ``tk.rank`` result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topk_lib.publish.plots import panels
from topk_lib.votes.result import percent, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from topk_lib.votes import Ranking

COLOURS = {"in": "#0072B2", "undecided": "#E69F00", "out": "#999999", "unplaced": "#999999"}
MOST_BARS = 40
LONGEST_NAME = 28


def plot(result: Ranking, *, ax: Axes | None = None) -> Axes:
    """A bar for each leading item's share of resamples in the top K, with its verdict."""
    items = result.leading()[-MOST_BARS:]
    first = len(result.leading()) - len(items)
    places = range(first + 1, first + len(items) + 1)
    ax = ax or panels(height=1.1 + 0.22 * len(items))[0]
    shares, colours = [i.share or 0 for i in items], [COLOURS[i.verdict] for i in items]
    ax.barh(places, shares, color=colours)
    ax.axhline(result.k + 0.5, color="black", lw=1)
    ax.set_yticks(places, [_label(item.name) for item in items], parse_math=False, fontsize=9)
    remarks = [
        f"{percent(i.share)} {result.remark(i)}".replace("Bradley–Terry", "BT") for i in items
    ]
    margin = ax.secondary_yaxis("right")
    margin.set_yticks(places, remarks, fontsize=9)
    margin.spines["right"].set_visible(False)
    margin.tick_params(length=0)
    ax.set(xlim=(0, 1), ylim=(places[-1] + 0.6, places[0] - 0.6))
    ax.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    ax.set_xlabel(f"share of resamples in the top {result.k}")
    ax.grid(False, axis="y")
    model = "\nBT: assumes Bradley–Terry" * any("(BT)" in remark for remark in remarks)
    ax.set_title(f"Places {places[0]} to {places[-1]} of {len(result.items)}{model}", fontsize=9)
    return ax


def _label(name: str) -> str:
    """A long name loses its middle, since names often differ only at the end."""
    name, half = printable(name), LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
