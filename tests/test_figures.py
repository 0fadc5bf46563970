"""What a figure leaves behind for reuse: its pictures, and its points."""

import csv
import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from topk_cli.runs.run import figure_files
from topk_lib.publish import page, points


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "_display", lambda d, m: outputs.append({"data": d, "metadata": m}))
    return outputs


@pytest.fixture
def ax():
    return Figure(figsize=(5, 3), layout="constrained").subplots()


def read(ax, *columns):
    rows = csv.DictReader(io.StringIO(points.table(ax.figure)))
    return [tuple(row.get(column, "") for column in columns) for row in rows]


def test_points_keep_their_intervals_and_guides_are_left_out(ax):
    ax.errorbar([1, 2, 4], [3, np.nan, 7], [[1, 1, 2], [2, 1, 3]], label="count", capsize=2)
    ax.errorbar([5], [1], xerr=[0.5], label="sideways")
    ax.plot([1, 4], [0.5, 2], label="theory")
    ax.scatter([9], [8])
    ax.axhline(1, label="guide")
    ax.set(xlabel="n", xscale="log")
    assert read(ax, "series", "x", "y", "y_low", "y_high", "x_low", "x_name") == [
        ("count", "1", "3", "2", "5", "", ""),
        ("count", "2", "", "", "", "", ""),
        ("count", "4", "7", "5", "10", "", ""),
        ("sideways", "5", "1", "", "", "4.5", ""),
        ("theory", "1", "0.5", "", "", "", ""),
        ("theory", "4", "2", "", "", "", ""),
        ("", "9", "8", "", "", "", ""),
    ]


def test_bars_carry_their_names_as_text(ax):
    ax.barh([1, 2], [0.25, 0.75])
    ax.set_yticks([1, 2], ["=cmd()", "Ada"])
    assert read(ax, "y_name", "x") == [("'=cmd()", "0.25"), ("Ada", "0.75")]


@pytest.mark.parametrize("kind", ["image", "mesh"])
def test_a_matrix_gives_each_entry_at_its_place(ax, kind):
    matrix, edges = [[1, 2], [3, 4]], [0.5, 1.5, 2.5]
    if kind == "image":
        ax.figure.colorbar(ax.imshow(matrix, extent=(0.5, 2.5, 2.5, 0.5)))
    else:
        ax.pcolormesh(edges, edges, matrix)
    assert list(map("".join, read(ax, "y", "x", "value"))) == ["111", "122", "213", "224"]


def test_a_figure_is_the_same_files_every_time(shown):
    for _ in range(2):
        ax = Figure(figsize=(5, 3), layout="constrained").subplots()
        ax.stairs([2, 1], [0, 2, 3], label="$p_i$")
        page.figure(ax, "fig-steps", caption="Steps.", alt="Two steps.")
    first, second = figure_files(shown[0]), figure_files(shown[2])
    assert first == second
    assert first["fig-steps.pdf"].startswith(b"%PDF") and b"<svg" in first["fig-steps.svg"]
    assert first["fig-steps.csv"].splitlines()[1] == b"1,$p_i$,1,0,2,2"
