"""Files and DataFrames become the right counts, or an error that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topk_lib.votes import read_votes

# Every accepted file below holds these votes: ash beat elm twice, lost once, and tied with fir.
NAMES, WINS = ["ash", "elm", "fir"], [[0, 2, 0.5], [1, 0, 0], [0.5, 0, 0]]
PLAIN = "left,right,winner\nash,elm,left\nelm,ash,right\nash,elm,right\nfir,ash,tie\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "votes.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_votes(path, **options)

    return read


def relabelled(header, left, right, tie):
    rows = [f"ash,elm,{left}", f"elm,ash,{right}", f"ash,elm,{right}", f"fir,ash,{tie}"]
    return "\n".join([header, *rows])


SAME = {
    "plain": PLAIN,
    "arena": relabelled("model_a,model_b,winner", "model_a", "model_b", "tie (bothbad)"),
    "letters": relabelled("Model A,Model B,Winner", "A", "B", "Draw"),
    "names": "left,right,winner\nash,elm,ash\nelm,ash,ASH\nash,elm,elm\nfir,ash,tie",
    "counts": "left,right,winner,count\nash,elm,ash,2\nash,elm,elm,1\nash,fir,tie,1\nelm,fir,tie,0",
    "weights": "winner_name;loser_name;weight\nash;elm;2\nelm;ash;1\nash;fir;0,5\nfir;ash;0.5",
    "matrix": ",ash,elm,fir\nash,0,2,0.5\nelm,1,0,0\nfir,0.5,0,0",
    "shuffled matrix": "Wins\n\nitem,fir,ash,elm,\nelm,,1,-,\nash,.5,-,2,\n,,,,\nfir,-,.5,,",
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "spaces": PLAIN.replace(",", " ,\u00a0"),
    "quotes after spaces": PLAIN.replace(",elm", ', "elm"'),
    "title": 'sep=,\n"Trees, ranked",,\n\n' + PLAIN,
    "empty rows": PLAIN.replace("left\n", "left\n\n,,\n   \n") + "\n\n",
    "one capital": PLAIN.replace("fir,ash", "fir,Ash."),
    "other columns": "note," + PLAIN.replace("\n", '\n"two,\nlines",', 4),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_every_form_gives_the_same_counts(read, content):
    votes = read(content)
    assert (votes.names, votes.wins.tolist()) == (NAMES, WINS)


@pytest.mark.parametrize(
    ("cells", "flags"),
    [
        (("H,0", "A,0", "D,0"), {"result": "x"}),
        (("H,0", "A,0", "D,0"), {"winner": "x"}),
        (("1,0", "0,0", "0.5,0"), {"result": "x"}),
        (("1-0,0", "0-1,0", "1/2-1/2,0"), {"result": "x"}),
        (("Win,0", "Loss,0", "Draw,0"), {"result": "x"}),
        (("10,9", "-1,0", "2,2.0"), {"left_score": "x", "right_score": "Y"}),
    ],
)
def test_flags_name_other_columns(read, cells, flags):
    votes = read(relabelled("host,guest,x,y", *cells), left="host", right="guest", **flags)
    assert votes.wins.tolist() == WINS


def test_a_means_away_even_if_no_home_side_ever_won(read):
    votes = read("away,home,r\nash,elm,A", left="away", right="home", result="r")
    assert votes.wins.tolist() == [[0, 1], [0, 0]]
    votes = read("away,home,r\nash,elm,A", left="home", right="away", result="r")
    assert votes.wins.tolist() == [[0, 1], [0, 0]]


REFUSED = [
    ("", "empty"),
    ('[{"winner": "ash", "loser": "elm"}]', "looks like JSON"),
    ("left,right,winner", "no comparisons"),
    ("left,right,winner\n", "no comparisons"),
    ("winner,loser\nash,ash", "no comparisons between two different"),
    (PLAIN + ",ash,left\nash, ,left", r"row 6: a name is blank \(the first of 2"),
    ("Title\n\n" + PLAIN + "\n  \nash,elm,maybe", "row 10: unknown outcome 'maybe'"),
    (PLAIN + "ash,elm,fir", "row 6: unknown outcome 'fir'"),
    (PLAIN + "ash,elm,", "row 6: unknown outcome ''"),
    ("left,right,winner\nash,elm,1", "row 2: unknown outcome '1'.*--result"),
    ("id,winner,loser\n1,ash,elm\n2,,", "row 3: a name is blank"),
    (PLAIN + "ash,elm", "Row #6: Expected 3 columns"),
    ('winner,loser,note\nash,elm,"good\nelm,ash,bad\n', "row 2: a quotation mark is never closed"),
    ("winner,loser\nash,elm\ntie,tie", "row 3: a tie needs"),
    ("winner,loser\nash,elm\nash,Ash", "row 3: 'ash' meets 'Ash'"),
    ("winner,loser,count\nash,elm,-1", "row 2: '-1' under 'count'"),
    ("winner,loser,count\nash,elm,inf", "row 2: 'inf' under 'count'"),
    ("winner;loser;count\nash;elm;1.200", "thousands separator"),
    ("winner,loser,count,weight\nash,elm,1,2", "'count' and 'weight' could both be"),
    ("ash,elm\nelm,fir", "The columns are 'ash', 'elm'"),
    (",ash,elm\nash,0,1\nfir,1,0", "0 rows labelled 'elm'"),
    (",ash,elm\nash,0,1\nash,0,1\nelm,1,0", "2 rows labelled 'ash'"),
    (",ash,elm\nash,,3\nelm,,", "'elm' over 'ash' are blank"),
    (",ash,elm,All\nash,0,1,1\nelm,2,0,2\nAll,2,1,3", "totals"),
    ("winner,loser\nbjörk,ash".encode("cp1252"), "--encoding"),
    (PLAIN.encode("utf-16"), "--encoding"),
    ("winner,loser\n" + "".join(f"{i},{i + 1}\n" for i in range(2000)), "more than 2,000 items"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[m for _, m in REFUSED])
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_named_column_must_exist(read):
    with pytest.raises(ValueError, match="no column 'n'"):
        read(PLAIN, count="n")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_named_encoding_is_used(read, encoding):
    content = "Träd\nwinner,loser\nbjörk,ash".encode(encoding)
    assert read(content, encoding=encoding).names == ["ash", "björk"]


def test_compressed_files_are_read(tmp_path):
    (tmp_path / "votes.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    assert read_votes(tmp_path / "votes.csv.gz").wins.tolist() == WINS


def test_every_row_is_accounted_for(read):
    rows = "ash,elm,tie,3\n\nash,ash,left,1\nelm,elm,tie,1\nash,elm,left,0\nash,elm,left,1\n"
    votes = read("left,right,winner,count\n" + rows)
    left_out = {"left_out": 4, "empty": 1, "self_pairs": 2, "zero_count": 1}
    assert votes.rows == {"read": 6, "tied": 1, **left_out}
    assert (votes.wins.tolist(), votes.ties.tolist()) == ([[0, 2.5], [1.5, 0]], [[0, 3], [3, 0]])


def test_names_that_look_like_something_else_stay_names(read):
    assert read("winner,loser\nNA,null\n007,7\n7,NA").names == ["007", "7", "NA", "null"]


def test_items_named_like_sides(read):
    by_name = read("model_a,model_b,winner\nB,A,A\nA,C,C")
    assert by_name.wins.tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    by_side = read("model_a,model_b,winner\nB,A,A\nC,A,B\nC,B,A")
    assert by_side.wins.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    with pytest.raises(ValueError, match="row 2: the winner may be an item's name or a side"):
        read("model_a,model_b,winner\nB,A,A\nC,B,A\nA,C,C")


def test_a_file_of_many_blocks_is_counted_and_its_bad_row_named(read):
    many = "winner,loser\n" + "ash,elm\n" * 600_000 + "fir,ash\n" * 600_000
    assert read(many).wins.tolist() == [[0, 600_000, 0], [0, 0, 0], [600_000, 0, 0]]
    with pytest.raises(ValueError, match="row 1200002: a name is blank"):
        read(many + ",elm\n")


def test_dataframes():
    assert read_votes(pd.DataFrame(WINS, NAMES, NAMES)).wins.tolist() == WINS
    numbered = pd.DataFrame({"left": [1, 2], "right": [2, 3], "winner": [2.0, 3.0]})
    assert read_votes(numbered).wins.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    with pytest.raises(ValueError, match="index 8: a name is blank"):
        read_votes(pd.DataFrame({"winner": ["ash", None], "loser": "elm"}, [7, 8]))
    with pytest.raises(TypeError, match="path or a pandas DataFrame"):
        read_votes(np.eye(2))


ITEMS = st.sampled_from(["ash", "elm, red", 'fir "tall"', "橡"])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(ITEMS, ITEMS, st.sampled_from([0, 0.5, 1]), st.integers(0, 9))))
def test_counts_match_a_plain_loop(tmp_path_factory, rows):
    rows, path = [("ash", "橡", 1, 1), *rows], tmp_path_factory.mktemp("loop") / "votes.csv"
    frame = pd.DataFrame(rows, columns=["left", "right", "points", "count"])
    frame.to_csv(path, index=False)
    for votes in (read_votes(source, result="points") for source in (path, frame)):
        expected = np.zeros_like(votes.wins)
        for left, right, points, count in rows:
            i, j = votes.names.index(left), votes.names.index(right)
            expected[i, j] += count * points * (i != j)
            expected[j, i] += count * (1 - points) * (i != j)
        assert votes.wins.tolist() == expected.tolist()
