"""``topk rank``, and the table and picture of a result."""

import io
import json
import os
import subprocess
import sys
import warnings
from pathlib import Path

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
    assert json.loads(capsys.readouterr().out)["top"] == ["ash"]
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


# What version 0.1 printed for VOTES with -k 1 --json, less the sentences.
RELEASED = {
    "k": 1,
    "top": ["ash"],
    "level": [],
    "items": [
        {"name": "ash", "share": 1.0, "verdict": "in", "basis": "sst", "wins": 185, "votes": 195},
        {"name": "elm", "share": 0.0, "verdict": "out", "basis": "sst", "wins": 90, "votes": 200},
        {"name": "fir", "share": 0.0, "verdict": "out", "basis": "sst", "wins": 20, "votes": 195},
    ],
    "method": "adaptive",
    "resamples": 1000,
    "seed": 0,
}
RELEASED_ROWS = {"read": 6, "tied": 0, "left_out": 1, "empty": 0, "self_pairs": 1, "zero_count": 0}


def test_json_has_all_that_it_had_in_the_first_release(path, capsys):
    assert main(["rank", path, "-k", "1", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer.keys() == {*RELEASED, "reason", "rows", "notes"}
    assert {name: answer[name] for name in RELEASED} == RELEASED
    assert answer["rows"].items() >= RELEASED_ROWS.items()


def test_the_flags_reach_the_reader(tmp_path, capsys):
    rows = "ash,elm,0,9\n" * 40 + "ash,elm,error,9\nash,elm,late,9\n"
    (path := tmp_path / "votes.csv").write_text("left,right,winner,weight\n" + rows)
    flags = "--outcomes 0,1 --skip error --skip late --ignore weight --ignore-seats"
    assert main(["rank", str(path), "-k", "1", *flags.split()]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "ash in >99% 40 40" in out
    assert "2 left out (2 skipped)" in out


def test_a_picture_never_replaces_the_votes(tmp_path, capsys):
    (path := tmp_path / "votes.svg").write_text(VOTES)
    os.link(path, tmp_path / "same.png")
    for picture in (path, tmp_path / "same.png"):
        assert main(["rank", str(path), "-k", "1", "--plot", str(picture)]) == 2
        assert "would replace" in capsys.readouterr().err
    assert path.read_text("utf-8") == VOTES


def test_a_failed_write_leaves_the_old_picture(path, tmp_path, monkeypatch):
    def full_disk(self, content):
        self.write_text("half")
        raise OSError("No space left on device")

    (picture := tmp_path / "top.png").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert main(["rank", path, "-k", "1", "--plot", str(picture)]) == 2
    assert (picture.read_text("utf-8"), len(list(tmp_path.iterdir()))) == ("old", 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_ends_quietly(path):
    code = "import sys; from topk_cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "rank", path, "-k", "1", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_names_in_any_script_draw_without_warnings(kind, caplog):
    names = ["橡树", "榆树", "شجرة", "पेड़", "ясень", "🌳", "\U0010fffd"]
    ax = tk.plot(tk.rank(pd.DataFrame({"winner": names, "loser": "ash"}), 1))
    with warnings.catch_warnings(action="error"):
        ax.figure.savefig(io.BytesIO(), format=kind)
    labels = {label.get_text() for label in ax.get_yticklabels()}
    assert (len(labels), "ясень" in labels, caplog.text) == (8, True, "")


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
