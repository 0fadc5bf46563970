"""The points of a finished figure, read back from what was drawn, as a table for other tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch

from topk_lib.publish.spreadsheet import as_csv

Point = dict[str, Any]

# A column that no point fills is left out.
COLUMNS = [
    *("panel", "series"),
    *("x_axis", "x", "x_name", "x_low", "x_high"),
    *("y_axis", "y", "y_name", "y_low", "y_high"),
    "value",
]


def table(figure: Figure) -> str:
    """CSV with a row for each point, bar, step and matrix entry in a figure."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    rows = [{"panel": i, **row} for i, ax in enumerate(panels, 1) for row in _panel(ax)]
    filled = {column for row in rows for column in row if row[column] != ""}
    return as_csv([column for column in COLUMNS if column in filled], rows)


def _panel(ax: Axes) -> Iterator[Point]:
    x_names, y_names = _names(ax.xaxis), _names(ax.yaxis)
    in_containers = {part for container in ax.containers for part in container.get_children()}
    drawn: list[Any] = [*ax.containers, *ax.lines, *ax.patches, *ax.collections, *ax.images]
    for artist in drawn:
        if not isinstance(artist, tuple) and artist in in_containers:
            continue
        label = str(artist.get_label() or "")
        for point in _points(artist, ax):
            yield {
                "series": "" if label.startswith("_") else label,
                "x_axis": ax.get_xlabel(),
                "y_axis": ax.get_ylabel(),
                "x_name": x_names.get(round(point["x"], 9), ""),
                "y_name": y_names.get(round(point["y"], 9), ""),
                **point,
            }


def _names(axis: Axis) -> dict[float, str]:
    """The ticks that bear a name, such as an item's, and not just their number."""
    ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
    texts = {round(float(place), 9): label.get_text() for place, label in ticks}
    return {at: text for at, text in texts.items() if re.match(r"[^$]*[^\W\de]", text)}


def _points(artist: Any, ax: Axes) -> Iterable[Point]:
    """The data behind one artist. Guide lines, shading and text have none."""
    if isinstance(artist, ErrorbarContainer):
        return _with_intervals(artist)
    if isinstance(artist, BarContainer):
        along = "y" if artist.orientation == "vertical" else "x"
        bars = zip(artist.patches, np.asarray(artist.datavalues).tolist(), strict=True)
        return [_at(*bar.get_center()) | {along: length} for bar, length in bars]
    if isinstance(artist, StepPatch):
        heights, edges, _ = artist.get_data()
        steps = zip(edges[:-1].tolist(), edges[1:].tolist(), heights, strict=True)
        return [_at((a + b) / 2, y) | {"x_low": a, "x_high": b} for a, b, y in steps]
    if isinstance(artist, PathCollection):
        return [_at(x, y) for x, y in np.ma.filled(artist.get_offsets(), np.nan)]
    if isinstance(artist, QuadMesh):
        corners = np.asarray(artist.get_coordinates())
        return _entries(artist.get_array(), corners[0, :, 0], corners[:, 0, 1])
    if artist in ax.images:
        left, right, bottom, top = artist.get_extent()
        rows, columns = artist.get_array().shape[:2]
        ys = np.linspace(*((top, bottom) if artist.origin == "upper" else (bottom, top)), rows + 1)
        return _entries(artist.get_array(), np.linspace(left, right, columns + 1), ys)
    if artist in ax.lines and artist.get_transform() == ax.transData:
        return [_at(x, y) for x, y in artist.get_xydata()]
    return []


def _with_intervals(drawn: Any) -> list[Point]:
    line, _, bars = drawn.lines
    if line is None:
        return []
    points = [_at(x, y) for x, y in line.get_xydata()]
    axes = [(0, "x")] * drawn.has_xerr + [(1, "y")] * drawn.has_yerr
    for (index, name), collection in zip(axes, bars, strict=True):
        for point, bar in zip(points, collection.get_paths(), strict=False):
            low, high = bar.vertices[:, index].tolist()
            point |= {f"{name}_low": low, f"{name}_high": high}
    return points


def _entries(matrix: Any, x_edges: Any, y_edges: Any) -> list[Point]:
    if matrix.ndim != 2:  # colours, with no number behind them
        return []
    xs, ys = ((edges[:-1] + edges[1:]) / 2 for edges in (x_edges, y_edges))
    values = np.ma.filled(matrix.astype(float), np.nan)
    return [_at(xs[j], ys[i]) | {"value": float(v)} for (i, j), v in np.ndenumerate(values)]


def _at(x: Any, y: Any) -> Point:
    return {"x": float(x), "y": float(y)}
