"""`topk check` on a tiny class: honest results, altered ones, and files that are none."""

import csv
import json
import shutil

import nbformat
import pytest

from topk_cli import main as cli
from topk_cli.runs import marking, results
from topk_cli.runs.sources import Book


@pytest.fixture(scope="module")
def book(tiny):
    return Book.find(tiny)


@pytest.fixture(scope="module")
def honest(book, tmp_path_factory):
    out = tmp_path_factory.mktemp("honest")
    results.run(book, book.notebook("coins"), {"seed": 3}, out, author="Ada", solutions=False)
    return out


@pytest.fixture
def reruns(monkeypatch):
    """The path and the values of each notebook that is run."""
    ran, execute = [], marking.execute

    def noted(page, values, **options):
        ran.append((page.path, values))
        return execute(page, values, **options)

    monkeypatch.setattr(marking, "execute", noted)
    return ran


def hand_in(honest, folder, *suffixes, **changes):
    folder.mkdir()
    for suffix in suffixes:
        shutil.copy(honest / f"coins.{suffix}", folder)
    if changes:
        facts = json.loads((honest / "coins.json").read_bytes())
        (folder / "coins.json").write_text(json.dumps(facts | changes))
    return folder


def test_a_class_gets_a_row_each_from_one_run_for_each_set_of_values(
    book, honest, tmp_path, reruns
):
    facts = json.loads((honest / "coins.json").read_bytes())
    check, points = facts["checks"][0], facts["points"]["fig-shares"]
    rounded = [[repr(float(x) * (1 + 1e-12)) for x in check["estimates"][0]]]
    forged = check | {"estimates": [["0.5", "0.49", "0.51"]]}
    students = {
        "both": (["html", "json", "ipynb"], {}, ""),
        "page": (["html"], {}, ""),
        "machine": ([], {"checks": [check | {"estimates": rounded}]}, ""),
        "forged": ([], {"checks": [forged]}, "thm-half differs"),
        "verdict": ([], {"checks": [check | {"verdict": "refuted"}]}, "thm-half differs"),
        "cut": ([], {"checks": [], "points": {}}, "thm-half is missing; fig-shares is missing"),
        "points": ([], {"points": {"fig-shares": points[:-1]}}, "fig-shares differs"),
        "seed": ([], {"parameters": {"seed": 4}, "topk_version": "0.3"}, "with version 0.3"),
        "mixed": (["html"], {"author": "Bo"}, "not from the same run"),
        "range": ([], {"parameters": {"seed": -1}}, "outside its range"),
        "typed": ([], {"parameters": {"seed": "three"}}, "must be a whole number"),
        "foreign": ([], {"chapter": None}, "not a run of one of the book's chapters"),
        "damaged": ([], {"checks": 7}, "coins.json is damaged"),
        "nothing": (["ipynb"], {}, "holds no result"),
        "edited": (["html", "json"], {}, "the page does not show what was measured"),
    }
    folders = [hand_in(honest, tmp_path / n, *s, **c) for n, (s, c, _) in students.items()]
    page = tmp_path / "edited/coins.html"
    page.write_bytes(page.read_bytes().replace(b"Measured:</em> 0.", b"Measured:</em> 1."))
    rows = [result.row() for result in marking.check(book, folders)]
    for row, (_, _, why) in zip(rows, students.values(), strict=True):
        assert why in row["why not"] and row["reproduces"] == ("no" if why else "yes"), row
    assert (rows[0]["author"], rows[0]["chapter"], rows[0]["values"]) == ("Ada", "coins", "seed=3")
    assert sorted(values["seed"] for _, values in reruns) == [3, 4]


def test_only_the_books_code_is_run(book, honest, tmp_path, reruns):
    notebook = nbformat.read(honest / "coins.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("share(n, 0.5)", "share(n, 0.51)")
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    page = book.notebook(str(tmp_path / "mine.ipynb"))
    results.run(book, page, page.values({}), tmp_path / "out")
    (result,) = marking.check(book, [tmp_path / "out"])
    assert result.fault == "thm-half differs; fig-shares differs"
    assert reruns == [(book.notebook("coins").path, {"seed": 3})]


def test_a_data_file_is_read_only_from_among_what_was_handed_in(book, tmp_path, reruns):
    page, data = book.notebook("sums"), tmp_path / "votes.txt"
    data.write_text("votes")
    results.run(book, page, page.values({"data": str(data)}), tmp_path / "out")
    assert "votes.txt was not handed in" in marking.check(book, [tmp_path / "out"])[0].fault
    assert not reruns
    shutil.move(data, tmp_path / "out")
    assert not marking.check(book, [tmp_path / "out"])[0].fault


def test_the_table_holds_a_students_text_as_text(tiny, honest, tmp_path, capsys):
    folder = hand_in(honest, tmp_path / "zoe", author="=Zoë\x1b[2J\n1")
    shutil.copytree(honest, folder / "earlier/coins-1")
    table = tmp_path / "marks.csv"
    command = ["check", "--source", str(tiny), "--csv", str(table), str(folder)]
    assert cli.main(command) == 0
    _, line = capsys.readouterr().out.splitlines()
    assert "=Zoë\\x1b[2J 1" in line
    (row,) = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert row["author"].startswith("'=Zoë") and row["reproduces"] == "yes"
    table.write_text("with marks added")
    assert cli.main(command) == 2 and table.read_text("utf-8") == "with marks added"
    (tmp_path / "empty").mkdir()
    assert cli.main([*command[:3], str(tmp_path / "empty")]) == 1
    assert cli.main([*command[:3], str(tmp_path / "absent")]) == 2
