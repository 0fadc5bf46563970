"""`topk run` on a tiny book: the files that a student gets, and their own notebooks."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest
import tiny_book
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from topk_cli import main as cli
from topk_cli.runs import cache, files, plain
from topk_cli.runs.download import download
from topk_cli.runs.run import Run
from topk_cli.runs.sources import Book, has_tag
from topk_lib import __version__

AUTHOR = "Zoë </script><b>*x*</b>"


def topk(tiny, *args):
    return cli.main([*map(str, args), "--source", str(tiny)])


def read(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture(scope="module")
def coins(tiny, tmp_path_factory):
    """The results of one signed run."""
    out = tmp_path_factory.mktemp("coins")
    assert topk(tiny, "run", "coins", "-p", "seed", 3, "--author", AUTHOR, "--out", out) == 0
    return out


def test_a_run_writes_its_figures_and_numbers(coins):
    figures = [f"coins-figures/fig-shares.{suffix}" for suffix in ("csv", "pdf", "png", "svg")]
    written = {name for name in files.digests(coins) if not name.startswith(".")}
    assert written == {"coins.html", "coins.ipynb", "coins.json", *figures}
    facts = json.loads((coins / "coins.json").read_bytes())
    assert (facts["topk_version"], facts["author"], facts["seed"]) == (__version__, AUTHOR, 3)
    assert (facts["chapter"], facts["parameters"]) == ("coins", {"seed": 3})
    check, last_point = facts["checks"][0], facts["points"]["fig-shares"][-1].split(",")
    assert check["verdict"] == "supported"
    assert [float(x) for x in last_point[-3:]] == pytest.approx(
        [*map(float, check["estimates"][0])]
    )


def test_the_page_is_a_finished_document(coins):
    page = read(coins / "coins.html")
    assert page.select_one(".author").get_text() == AUTHOR
    assert "executable companion" in words(page.header) and "Jon Schneider" in words(page.header)
    text = words(page.article)
    for part in ["2. Coins", "See Lemma 1.1 and Shah and Wainwright [2018]", "Figure 2.1. Shares"]:
        assert part in text
    assert "Theorem 2.2 (A title). Ours, not in the paper." in text
    assert "Solution to Exercise 2.1" in text and "It is 42." in text and "printed 56" in text
    assert "References Nihar B. Shah" in text and "Your answer" not in text
    assert len(page.select(".verdict")) == 1
    assert words(page.footer).endswith("seed = 3. To run it again: topk run coins -p seed 3")


def test_the_page_needs_no_other_file_and_prints_whole(coins, page):
    page.set_content((coins / "coins.html").read_text("utf-8"))
    page.evaluate("MathJax.startup.promise")
    assert page.evaluate("document.images[0].naturalWidth") > 0
    on_screen = page.inner_text("body")
    assert "A folded step." in on_screen and "\\frac" not in on_screen
    assert "default_rng" not in on_screen
    page.pdf()
    assert "default_rng" in page.inner_text("body")


def test_a_download_says_how_to_run_it_and_has_places_for_answers(coins):
    notebook = nbformat.read(coins / "coins.ipynb", 4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    assert f"version {__version__}" in sources[1] and 'pip install ".[book]"' in sources[1]
    first = sources.index(plain.UNANSWERED)
    assert "Exercise 2.1" in sources[first - 1]
    assert sources[first + 1] == "#### Solution to Exercise 2.1"
    assert sources.count(plain.UNANSWERED) == 2


def test_a_download_installs_the_library_from_a_known_repository(tiny):
    book = Book.find(tiny)
    page = book.notebook("sums")
    run = Run(page, page.values({}), [[], []])
    cells = nbformat.reads(download(book, run, "https://github.com/o/r"), 4).cells
    assert '"topk-lib[book] @ https://github.com/o/r/archive/' in cells[1].source
    assert "%pip install --quiet https://github.com/o/r/archive/" in cells[2].source


def test_the_stamp_is_true_after_plain_papermill_and_its_values_carry_on(tiny, coins, tmp_path):
    again = tmp_path / "again.ipynb"
    papermill.execute_notebook(coins / "coins.ipynb", again, {"seed": 8}, progress_bar=False)
    outputs = [o for cell in nbformat.read(again, 4).cells for o in cell.get("outputs", [])]
    shown = " ".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    assert "with ` seed = 8 `" in shown and "seed = 3" not in shown and "**Figure 2.1.**" in shown
    assert Book.find(tiny).notebook(str(again)).values({}) == {"seed": 8}


def test_a_students_copy_keeps_their_answers_and_can_lose_the_solutions(tiny, coins, tmp_path):
    notebook = nbformat.read(coins / "coins.ipynb", 4)
    answer = next(cell for cell in notebook.cells if has_tag(cell, "answer"))
    answer.source += " Forty-two, as $6 \\cdot 7$ shows."
    nbformat.write(notebook, mine := tmp_path / "my work.ipynb")
    before = mine.read_bytes()
    assert topk(tiny, "run", mine, "--out", tmp_path) == 2
    assert topk(tiny, "run", mine, "--no-solutions", "--out", tmp_path / "out") == 0
    assert mine.read_bytes() == before
    text = words(read(tmp_path / "out/my work.html").body)
    assert "Your answer. Forty-two" in text and "Figure 2.1." in text and "seed = 3" in text
    assert text.count("References") == 1 and "pip install" not in text
    for name in ("my work.html", "my work.ipynb"):
        content = (tmp_path / "out" / name).read_text("utf-8")
        assert not any(part in content for part in ("Solution to", "Ask Python", "It is 42"))
    assert json.loads((tmp_path / "out/my work.json").read_bytes())["chapter"] == "coins"


def test_any_notebook_runs_in_its_own_folder(tiny, tmp_path):
    (tmp_path / "helper.py").write_text("WORD = '<found>'")
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    prose = "## Part one\n\n[up](#Part-one), [gone](notes.txt), [lost](#none), ![dot](dot.svg)"
    cells = [
        new_markdown_cell(prose + "\n\n```\n:::{note}\n{ref}`x`\n:::\n```"),
        tiny_book.tagged(new_code_cell("n = 2  # size\ndouble = 2 * n"), "parameters"),
        new_code_cell("import helper\nprint(helper.WORD, double)"),
        new_code_cell("from IPython.display import HTML\nHTML('<table><tr><td>cell</table>')"),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "own.ipynb")
    assert topk(tiny, "run", tmp_path / "own.ipynb", "-p", "n", 5, "--out", tmp_path / "out") == 0
    article = read(tmp_path / "out/own.html").article
    assert "<found> 10" in words(article) and "n = 5 # size" in words(article)
    assert ":::{note} {ref}`x` :::" in words(article) and article.td.get_text() == "cell"
    assert [link["href"] for link in article.select("a[href]")] == ["#Part-one"]
    assert article.img["src"].startswith("data:image/svg+xml;base64,")


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4}'])
def test_a_file_that_is_no_notebook_is_named(tiny, tmp_path, capsys, content):
    (tmp_path / "my.ipynb").write_bytes(content)
    assert topk(tiny, "run", tmp_path / "my.ipynb", "--out", tmp_path / "out") == 2
    assert "my.ipynb is not a Jupyter notebook" in capsys.readouterr().err


def test_a_second_run_keeps_the_first(tiny, coins, tmp_path, capsys):
    out = shutil.copytree(coins, tmp_path / "out")
    assert topk(tiny, "run", "coins", "--out", out) == 0
    assert f"kept in {out / 'earlier' / 'coins-1'}" in capsys.readouterr().out
    first = {name: code for name, code in files.digests(coins).items() if name[0] != "."}
    assert files.digests(out / "earlier/coins-1") == first
    assert json.loads((out / "coins.json").read_bytes())["seed"] == 0


def test_a_refuted_run_is_written_and_a_broken_one_leaves_it_whole(
    tiny, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("{i}.txt").write_text("<b>bold</b> $x$ {ref}`y`")
    command = ["run", "sums", "--out", "out"]
    assert topk(tiny, *command, "-p", "error", "0.5", "-p", "data", "{i}.txt") == 1
    assert "refuted: Odd numbers" in capsys.readouterr().out
    text = words(read(tmp_path / "out/sums.html").body)
    assert "says <b>bold</b> $x$ {ref}`y`." in text and "data = '{i}.txt'; seed" in text
    assert "As Figure 2.1 shows" in text and "In the paper: Lemma 5.5." in text
    before = files.digests(tmp_path / "out")

    assert topk(tiny, *command, "-p", "crash", "true") == 1
    assert "asked to crash" in capsys.readouterr().err
    assert topk(tiny, *command, "-p", "data", "absent.csv") == 2
    message = capsys.readouterr().err.partition("topk: ")[2]
    assert "absent.csv" in message and message.count("\n") == 1

    program = [Path(sys.executable).with_name("topk"), *command, "--source", tiny]
    options = {"stderr": subprocess.PIPE, "env": os.environ | {"TQDM_MININTERVAL": "0"}}
    with subprocess.Popen([*program, "-p", "wait", "600"], **options) as process:
        progress = b""
        while b"4/5" not in progress and process.poll() is None:
            progress += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert files.digests(tmp_path / "out") == before


def test_a_run_does_without_an_npm_that_cannot_fetch(tmp_path, monkeypatch, capsys):
    failed = subprocess.CompletedProcess([], 1, "", "ENOTFOUND")
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: failed)
    assert files.mathjax_script(files.mathjax(tmp_path)).startswith('<script src="https://')
    assert "need a connection" in capsys.readouterr().err


def test_the_cache_runs_a_notebook_again_exactly_when_it_must(tmp_path, monkeypatch):
    copy = tiny_book.write(tmp_path / "book")
    library, data = tmp_path / "topk_lib", tmp_path / "data.txt"
    for path in (library / "rules.py", tmp_path / "topk_cli/main.py", data):
        files.write(path, "one")
    monkeypatch.setattr(cache, "LIBRARY", library)
    ran, outputs = [], [{"text": "41"}]

    def note(page, values):
        ran.append(page.name)
        return Run(page, values, [outputs])

    def rerun(**changes):
        book = Book.find(copy)
        values = book.values(None)
        values["sums"] |= changes
        ran.clear()
        cache.execute_all(book, values)
        return sorted(ran)

    monkeypatch.setattr(cache, "execute", note)
    assert (rerun(), rerun()) == (["coins", "sums"], [])
    edit(copy / "book/coins.ipynb", "Ask Python", "Ask anyone")
    edit(tmp_path / "topk_cli/main.py", "one", "two")
    assert rerun() == []
    edit(copy / "book/coins.ipynb", "6 * 7", "6 * 8")
    assert rerun() == ["coins"]
    saved = copy / "_build/cache/notebooks/coins.default.json"
    for damage in (saved.read_bytes().replace(b'"41"', b'"42"'), b'{"key', b"[]", b"{}", b"\xff"):
        saved.write_bytes(damage)
        assert (rerun(), rerun()) == (["coins"], [])
    assert (rerun(data=str(data)), rerun(data=str(data)), rerun()) == (["sums"], [], [])
    edit(data, "one", "two")
    assert rerun(data=str(data)) == ["sums"]
    edit(library / "rules.py", "one", "two")
    assert rerun() == ["coins", "sums"]
    outputs.append({"metadata": {"topk": {"provisional": True}}})
    assert rerun(seed=1) == rerun(seed=1) == ["sums"]
