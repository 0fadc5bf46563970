"""``topk rank``, and the table and picture of a result."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import topk_lib as tk
from topk_cli.main import main

VOTES = (
    "winner,loser,count\nash,elm,90\nelm,ash,10\nelm,fir,80\nfir,elm,20\nash,fir,95\nash,ash,1\n"
)
MARKUP = ["<script>alert(1)</script>", r"$\broken{$", "\x1b[2Jwipe"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "votes.csv").write_text(VOTES)
    return str(tmp_path / "votes.csv")


def test_the_table_says_what_became_of_the_rows(path, capsys):
    assert main(["rank", path, "-k", "2"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert out.startswith("Top 2: ash, elm item verdict share wins votes ash in >99% 185 195")
    assert "6 read, 0 tied (half a win each), 1 left out (1 where an item meets itself)" in out


def test_json_and_a_picture(path, tmp_path, capsys):
    assert main(["rank", path, "-k", "1", "--json", "--plot", str(tmp_path / "top.png")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["top"], answer["method"]) == (["ash"], "adaptive")
    assert [(item["name"], item["share"], item["verdict"]) for item in answer["items"]] == [
        ("ash", 1, "in"),
        ("elm", 0, "out"),
        ("fir", 0, "out"),
    ]
    assert (tmp_path / "top.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-k", "3"], "k must be a whole number from 1 to 2"),
        (["-k", "1", "--count", "n"], "no column 'n'"),
        (["-k", "1", "--encoding", "klingon"], "unknown encoding"),
        (["-k", "1", "--plot", "votes.csv"], "--plot needs a name"),
        (["-k", "1", "--plot", "no/such/folder.png"], "no folder"),
    ],
)
def test_errors_exit_2_with_one_line(path, capsys, flags, message):
    assert main(["rank", path, *flags]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_names_stay_text():
    result = tk.rank(pd.DataFrame({"winner": MARKUP, "loser": "ash"}), 1)
    assert "\x1b" not in str(result)
    assert "<script>" not in result._repr_html_()
    assert "&lt;script&gt;" in result._repr_html_()
    ax = tk.plot(result)
    ax.figure.savefig(io.BytesIO())  # would fail on the broken formula, if it were read as one
    assert MARKUP[1] in [label.get_text() for label in ax.get_yticklabels()]


def test_the_bars_are_the_shares():
    result = tk.rank(pd.DataFrame({"winner": list("aabbc"), "loser": list("bccaa")}), 1)
    assert [bar.get_width() for bar in tk.plot(result).patches] == [i.share for i in result.items]


def test_the_command_loads_no_heavy_library_until_it_runs():
    code = "import sys, topk_cli.rank; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"choix", "matplotlib", "pandas", "pyarrow", "scipy"} & set(loaded)
