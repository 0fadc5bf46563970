"""The picture of a ``tk.rank`` result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.font_manager import fontManager, get_font

from topk_lib.publish.plots import panels
from topk_lib.votes.result import IN_GROUP, Ranking, percent, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = {"in": "#0072B2", IN_GROUP: "#56B4E9", "undecided": "#E69F00"}
FONT = "DejaVu Sans"  # matplotlib's own
MOST_BARS = 40
LONGEST_NAME = 28


def plot(result: Ranking, *, ax: Axes | None = None) -> Axes:
    """A bar for each leading item's share of resamples in the top K, with its verdict."""
    items = result.leading()[-MOST_BARS:]
    first = len(result.leading()) - len(items)
    places = range(first + 1, first + len(items) + 1)
    ax = ax or panels(height=1.1 + 0.22 * len(items))[0]
    shares, colours = [i.share or 0 for i in items], [COLOURS.get(i.verdict, "0.6") for i in items]
    ax.barh(places, shares, color=colours)
    ax.axhline(result.k + 0.5, color="black", lw=1)
    labels, fonts = _drawable([_label(item.name) for item in items])
    ax.set_yticks(places, labels, parse_math=False, fontsize=9, fontfamily=fonts)
    remarks = [f"{percent(item.share)} {result.remark(item)}" for item in items]
    margin = ax.secondary_yaxis("right")
    margin.set_yticks(places, remarks, fontsize=9)
    margin.spines["right"].set_visible(False)
    margin.tick_params(length=0)
    ax.set(xlim=(0, 1), ylim=(places[-1] + 0.6, places[0] - 0.6))
    ax.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    ax.set_xlabel(f"share of resamples in the top {result.k}")
    ax.grid(False, axis="y")
    ax.set_title(f"Places {places[0]} to {places[-1]} of {len(result.items)}", fontsize=9)
    return ax


def _label(name: str) -> str:
    """A long name loses its middle, since names often differ only at the end."""
    name, half = printable(name), LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _drawable(labels: list[str]) -> tuple[list[str], list[str]]:
    """The labels, and fonts for them. A character that no font has is written as its code."""
    fonts, lacking = list[str](), set("".join(labels))
    for entry in sorted(fontManager.ttflist, key=lambda font: (font.name != FONT, font.name)):
        regular = (entry.weight, entry.style, entry.stretch) == (400, "normal", "normal")
        if not regular or entry.name.startswith("Last Resort"):  # which draws only boxes
            continue
        if found := {c for c in lacking if get_font(entry.fname).get_char_index(ord(c))}:
            fonts, lacking = [*fonts, entry.name], lacking - found
    codes = {ord(c): ascii(c)[1:-1] for c in lacking}
    return [label.translate(codes) for label in labels], fonts or [FONT]
