"""Files and DataFrames become the right counts, or an error that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topk_lib import read_votes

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
    "numbered sides": relabelled("model_1,model_2,winner", "model_1", "Model 2", "tie"),
    "wins of each side": "player1,player2,win1,win2,draws,count\nash,elm,2,1,0,3\nfir,ash,0,0,1,1",
    "matrix from R": '"","ash","elm","fir"\n"ash",NA,2,0.5\n"elm",1,NA,NA\n"fir",0.5,NA,NA',
    "no result": PLAIN + "ash,elm,\nash,fir,NA\nelm,fir,*\n,fir,\n",
    "broken heading": '"a\nnote",' + PLAIN.replace("\n", "\nx,", 4),
    "fractions": "winner_name;loser_name;count\nash;elm;2\nelm;ash;1\nash;fir;0,5\nfir;ash;0.5",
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
        (("H,0", "A,0", "D,0"), {"result": "x", "outcomes": "H,A,D"}),
        (("1.0,0", "0,0", "0.5,0"), {"result": "x", "outcomes": "1,0,.5"}),
        (("0,0", "1,0", "tie,0"), {"winner": "x", "outcomes": [0, 1]}),
        (("TRUE,0", "FALSE,0", "NA,0"), {"winner": "x", "outcomes": (True, False, "NA")}),
        (("1,0", "0,1", ".5,.5"), {"left_wins": "x", "right_wins": "y"}),
        (("1-0,0", "0-1,0", "1/2-1/2,0"), {"result": "x"}),
        (("Win,0", "Loss,0", "Draw,0"), {"result": "x"}),
        (("10,9", "-1,0", "2,2.0"), {"left_score": "x", "right_score": "Y"}),
    ],
)
def test_flags_name_other_columns(read, cells, flags):
    votes = read(relabelled("host,guest,x,y", *cells), left="host", right="guest", **flags)
    assert votes.wins.tolist() == WINS


@pytest.mark.parametrize("role", ["winner", "result"])
@pytest.mark.parametrize("codes", ["0,1", "1,0", "1,2", "TRUE,FALSE", "H,A", "A,H", "home,away"])
def test_codes_are_never_guessed(read, codes, role):
    content = relabelled("visitor,host,x", *codes.split(","), "tie")
    columns = {"left": "visitor", "right": "host", role: "x"}
    with pytest.raises(ValueError, match=r"--outcomes LEFT,RIGHT.*a win of 'visitor'"):
        read(content, **columns)
    votes = read(content, outcomes=codes, **columns)
    assert votes.wins.tolist() == WINS
    assert f"row 2 (ash, elm, {codes.split(',')[0]}) means: ash beat elm" in votes.notes[0]


@pytest.mark.parametrize("codes", ["0", "0,0", "0,1,2,3", "0,"])
def test_codes_must_be_two_or_three(read, codes):
    with pytest.raises(ValueError, match="different codes"):
        read(PLAIN, outcomes=codes)


def test_a_weight_counts_votes_only_if_the_user_says_so(read):
    content = "winner,loser,Weight\nash,elm,155"
    with pytest.raises(ValueError, match="--count 'Weight'.*--ignore 'Weight'"):
        read(content)
    assert read(content, count="weight").wins.sum() == 155
    assert read(content, ignore="weight").wins.sum() == 1


@pytest.mark.parametrize("header", ["id1,id2,win1,win2", "a,b,x,y"])
def test_pairs_of_numbered_items_are_not_a_matrix(read, header):
    content = f"{header}\n1,2,3,4\n2,3,4,1\n3,4,2,2\n4,1,0,9"
    if header.startswith("id"):
        assert read(content).wins.tolist()[0] == [0, 3, 0, 9]
    else:
        with pytest.raises(ValueError, match="--left-wins and --right-wins"):
            read(content)


def test_an_extra_column_beside_a_matrix_is_named(read):
    content = "team,ash,elm,games\nash,0,3,4\nelm,1,0,4"
    with pytest.raises(ValueError, match="extra column 'games'.*--ignore 'games'"):
        read(content)
    assert read(content, ignore=["games"]).wins.tolist() == [[0, 3], [1, 0]]


def test_rows_without_a_result_are_counted_and_make_no_item(read):
    scores = "left,right,x,y\nash,elm,2,0\nelm,ash,NA,NA\nelm,ash,,\nelm,ash,P,P"
    votes = read(scores, left_score="x", right_score="y", skip="p")
    assert (votes.wins.sum(), votes.rows["no_result"], votes.rows["skipped"]) == (1, 2, 1)
    votes = read("winner,loser\nash,elm\nNA,NA\nvoid,ash", skip="void")
    assert (votes.names, votes.rows["left_out"]) == (["ash", "elm"], 2)
    votes = read("left,right,winner\nEU,NA,NA\nEU,SA,NA\nEU,SA,SA")
    assert (votes.wins.sum(1).tolist(), votes.rows["no_result"]) == ([0, 1, 1], 1)


@pytest.mark.parametrize("rows", [5, 600_000])
@pytest.mark.parametrize("closing", ["ok", 'about 6" wide', 'about 6"'])
def test_a_stray_quotation_mark_swallows_no_row(read, rows, closing):
    head = 'winner,loser,note\nash,elm,ok\nash,elm,"best so far\n'
    with pytest.raises(ValueError, match="row 3: a quotation mark"):
        read(head + "elm,ash,ok\n" * rows + f"elm,ash,{closing}\nash,elm,ok\n")


def test_cells_of_several_lines_are_read_and_reported(read):
    votes = read('winner,loser,note\nash,elm,ok\nash,elm,"Well,\nash, I think, won"\nelm,ash,6"')
    assert votes.wins.tolist() == [[0, 2], [1, 0]]
    assert votes.notes[-1] == "Rows of several lines: 1, from row 3."


def test_seats_are_kept_where_the_file_has_them(read):
    lead, met = read(PLAIN).left
    assert (lead[0, 1], met[0, 1], lead[1, 0], met[1, 0], met[2, 0]) == (0, 2, -1, 1, 1)
    assert read(PLAIN, seats=False).left is read("winner,loser\nash,elm").left is None


WRITERS = {
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, startrow=2),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_other_formats_are_read_by_their_suffix(tmp_path, suffix):
    frame = pd.DataFrame({"left": ["007", "7"], "right": "NA", "winner": ["left", None]})
    WRITERS[suffix](frame, path := tmp_path / f"votes.{suffix}")
    votes = read_votes(path)
    assert (votes.names, votes.wins[0, 2], votes.rows["no_result"]) == (["007", "7", "NA"], 1, 1)
    path = path.with_name(path.name.removesuffix(".gz"))
    path.write_text(PLAIN)
    with pytest.raises(ValueError, match="cannot read it as a"):
        read_votes(path)


def test_no_sheet_of_a_workbook_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "votes.xlsx") as book:
        for year in ("2023", "2024"):
            pd.DataFrame({"winner": ["ash"], "loser": "elm"}).to_excel(book, sheet_name=year)
    with pytest.raises(ValueError, match=r"several sheets \(2023, 2024\)"):
        read_votes(tmp_path / "votes.xlsx")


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
    (PLAIN + ",ash,left\nash, ,left", r"row 6 \(the first of 2\): a name is blank"),
    ("Title\n\n" + PLAIN + "\n  \nash,elm,maybe", "row 10: unknown outcome 'maybe'"),
    (PLAIN + "ash,elm,fir", "row 6: unknown outcome 'fir'"),
    (PLAIN + "ash,elm,error", "row 6: unknown outcome 'error'.*--skip 'error'"),
    ("left,right,winner\n1,2,1\n2,1,1", "may hold names or sides"),
    ("model_a,model_b,winner\nA,B,A\nB,A,A", "may be a name or a side"),
    ("id,winner,loser\n1,ash,elm\n2,ash,", "row 3: a name is blank"),
    (PLAIN + "ash,elm", "row 6 has 2 cells, and the header 3"),
    ("winner,loser\nash & elm,fir & yew\nelm & fir,ash & yew", "several items. Teams"),
    ("winner,winner2,loser,loser2\nash,elm,fir,yew", "third item. Teams"),
    ("first,second,third\nash,elm,fir", "full rankings"),
    ("model_a,model_b,winner\nash,elm,A>>B", "graded verdicts"),
    ('winner,loser,note\nash,elm,"good\nelm,ash,bad\n', "row 2: a quotation mark is not closed"),
    ("winner,loser\nash,elm\ntie,tie", "row 3: a tie needs"),
    ("winner,loser\nash,elm\nash,Ash", "row 3: 'ash' meets 'Ash'"),
    ("winner,loser,count\nash,elm,-1", "row 2: '-1' under 'count'"),
    ("winner,loser,count\nash,elm,inf", "row 2: 'inf' under 'count'"),
    ("winner;loser;count\nash;elm;1.200", "thousands separator"),
    ("winner,loser,count,counts\nash,elm,1,2", "'count' and 'counts' could both be"),
    ("ash,elm\nelm,fir", "The columns are 'ash', 'elm'"),
    (",ash,elm\nash,0,1\nelm,1,0\nfir,1,0", "0 columns labelled 'fir'"),
    (",ash,elm\nash,0,1\nash,0,1\nelm,1,0", "2 rows and 1 columns labelled 'ash'"),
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
    votes = read("left,right,winner,count\n" + rows + "ash,elm,*,\nash,elm,?,1", skip=["?"])
    left_out = {"empty": 1, "self_pairs": 2, "zero_count": 1, "no_result": 1, "skipped": 1}
    assert votes.rows == {"read": 8, "tied": 1, "left_out": 6, **left_out}
    assert (votes.wins.tolist(), votes.ties.tolist()) == ([[0, 2.5], [1.5, 0]], [[0, 3], [3, 0]])


def test_names_that_look_like_something_else_stay_names(read):
    assert read("winner,loser\nNA,null\n007,7\n7,NA").names == ["007", "7", "NA", "null"]


def test_items_named_like_sides(read):
    by_name = read("model_a,model_b,winner\nB,A,A\nA,C,C")
    assert by_name.wins.tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    by_side = read("model_a,model_b,winner\nB,A,A\nC,A,B\nC,B,A")
    assert by_side.wins.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    with pytest.raises(ValueError, match="row 2: the winner may be a name or a side"):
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
    with pytest.raises(ValueError, match="teams and full rankings"):
        read_votes(pd.DataFrame({"winner": [["ash", "elm"]], "loser": [["fir", "yew"]]}))
    with pytest.raises(TypeError, match="path or a pandas DataFrame"):
        read_votes(np.eye(2))


ITEMS = st.sampled_from(["ash", "elm, red", 'fir "tall"', "橡"])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(ITEMS, ITEMS, st.sampled_from([0, 0.5, 1]), st.integers(0, 9))))
def test_counts_match_a_plain_loop(tmp_path_factory, rows):
    rows, path = [("ash", "橡", 1, 1), *rows], tmp_path_factory.mktemp("loop") / "votes.csv"
    frame = pd.DataFrame(rows, columns=["left", "right", "points", "count"])
    frame.to_csv(path, index=False)
    for votes in (
        read_votes(source, result="points", outcomes="1,0,0.5") for source in (path, frame)
    ):
        expected = np.zeros_like(votes.wins)
        for left, right, points, count in rows:
            i, j = votes.names.index(left), votes.names.index(right)
            expected[i, j] += count * points * (i != j)
            expected[j, i] += count * (1 - points) * (i != j)
        assert votes.wins.tolist() == expected.tolist()
