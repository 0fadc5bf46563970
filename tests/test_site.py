"""`topk run` and `topk build`, on a tiny book."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from conftest import run_topk

from topk_cli.runs import execute, files
from topk_cli.runs.sources import Book, Page
from topk_cli.site import ledger
from topk_lib import __version__


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def words(element):
    return " ".join(element.get_text().split())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def copy(tiny, tiny_site, tmp_path):
    """The tiny book with its warm cache, free to be changed."""
    return shutil.copytree(tiny, tmp_path / "copy")


def test_a_page_has_numbers_anchors_results_and_a_stamp(tiny_site):
    coins = article(tiny_site / "coins.html")
    assert words(coins.find(id="thm-half")).startswith("Theorem 2.2")
    assert words(coins.find(id="ex-product")).startswith("Exercise 2.1")
    assert words(coins.find(id="fig-shares")).startswith("Figure 2.1 Shares near")
    assert coins.img["alt"] == 'Points: "level" at one half'
    solution = words(coins.select_one(".solution.dropdown"))
    assert "It is 42." in solution and "printed 56" in solution and "again" not in solution
    assert words(coins.select_one(".stamp")).endswith(f"topk-lib {__version__} with seed = 0.")
    (button,) = coins.select(".buttons a")
    assert nbformat.read(tiny_site / button["href"], 4).cells[5].outputs


def test_the_ledger_lists_each_statement(tiny_site):
    text = words(article(tiny_site / "reference/ledger.html"))
    assert "Lemma 1.1. In the paper: Lemma 1." in text
    assert "Theorem 2.2. Ours, not in the paper. It uses Lemma 1.1. Code: count" in text
    assert "Supported: exact" in text and "Supported: simulated" in text


def test_statements_and_checks_must_match(tiny, tiny_site, tmp_path):
    pages, checks = Book.find(tiny).pages, json.loads((tiny_site / "ledger.json").read_text())
    assert not list(ledger.faults(pages, checks))
    assert list(ledger.faults(pages, checks[:1])) == ["coins: thm-half has no check"]
    assert "lem-typo" in next(ledger.faults(pages, [*checks, checks[0] | {"uses": ["lem-typo"]}]))
    (tmp_path / "bare.md").write_text(":::{prf:lemma} Bare\nText.\n:::\n")
    assert "no label" in next(ledger.faults([Page("bare", tmp_path / "bare.md")], []))


def test_the_cache_runs_a_notebook_again_exactly_when_it_must(copy, tmp_path, monkeypatch):
    library, data = tmp_path / "library", tmp_path / "data.txt"
    for path in (library / "rules.py", library / "publish/site.py", data):
        files.write(path, "one")
    monkeypatch.setattr(execute, "LIBRARY", library)
    ran, outputs = [], []

    def note(page, values):
        ran.append(page.name)
        return execute.Run(page, values, [outputs])

    def rerun(**changes):
        book = Book.find(copy)
        values = book.values(None)
        values["sums"] |= changes
        ran.clear()
        execute.execute_all(book, values)
        return sorted(ran)

    monkeypatch.setattr(execute, "execute", note)
    assert (rerun(), rerun()) == (["coins", "sums"], [])
    edit(copy / "book/coins.ipynb", "Ask Python", "Ask anyone")
    edit(library / "publish/site.py", "one", "two")
    assert rerun() == []
    edit(copy / "book/coins.ipynb", "6 * 7", "6 * 8")
    assert rerun() == ["coins"]
    assert (rerun(data=str(data)), rerun(data=str(data)), rerun()) == (["sums"], [], [])
    edit(data, "one", "two")
    assert rerun(data=str(data)) == ["sums"]
    edit(library / "rules.py", "one", "two")
    assert rerun() == ["coins", "sums"]
    outputs.append({"metadata": {"topk": {"provisional": True}}})
    assert rerun(seed=1) == rerun(seed=1) == ["sums"]


def test_an_unchanged_book_is_not_built_again(copy, tiny_site, tmp_path):
    done = run_topk("build", "--source", copy, "--out", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    assert files.digests(tmp_path / "out") == files.digests(tiny_site)


def test_a_build_with_a_readers_values_a_pdf_and_buttons(copy, tmp_path, browser):
    (tmp_path / "values.yml").write_text("sums: {ns: [3]}")
    edit(copy / "book/coins.ipynb", "Ask Python", "Ask anyone")
    options = ["--params", "values.yml", "--pdf", "--repository", "https://github.com/o/r.git"]
    done = run_topk("build", "--source", copy, "--out", "out", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "one size is too few" in done.stdout
    sums = article(tmp_path / "out/sums.html")
    assert "ns = [3]" in words(sums) and "[2, 4]" not in words(sums)
    assert "Ask anyone" in words(article(tmp_path / "out/coins.html"))
    assert [link["href"].partition("o/r/")[2] for link in sums.select(".buttons a")[1:]] == [
        "blob/notebooks/sums.ipynb",
        "HEAD?labpath=book/sums.ipynb",
    ]
    download = (tmp_path / "out/notebooks/sums.ipynb").read_text()
    assert "pip install --quiet git+https://github.com/o/r" in download
    assert (tmp_path / "out/book.pdf").read_bytes().count(b"/Type /Page\n") >= 6


def test_an_inconclusive_check_at_the_defaults_fails_the_build(copy, tmp_path):
    edit(copy / "book/sums.ipynb", "(n + 1) / n", "1")
    done = run_topk("build", "--source", copy, "--out", tmp_path / "out")
    assert done.returncode == 1 and "lem-sum is inconclusive" in done.stderr


def test_a_warning_fails_the_build_and_nothing_is_written(copy, tmp_path):
    edit(copy / "book/index.md", "After", "{prf:ref}`thm-absent`")
    done = run_topk("build", "--source", copy, "--out", tmp_path / "out")
    assert done.returncode == 1 and "thm-absent" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_bare_jupyter_book_names_the_right_command(copy):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "."]
    done = subprocess.run(command, cwd=copy, capture_output=True, text=True)
    assert done.returncode and "topk build" in done.stderr
    assert not list(copy.glob("_build/html/**/*.html"))


def test_a_run_is_one_file_with_the_books_numbers(tiny, tiny_site, tmp_path, page):
    done = run_topk("run", "coins", "--source", tiny, "--out", tmp_path)
    assert done.returncode == 0 and "supported: Shares settle" in done.stdout
    again = (tmp_path / "coins.ipynb").read_text()
    assert again == (tiny_site / "notebooks/coins.ipynb").read_text()
    page.set_content((tmp_path / "coins.html").read_text())
    page.evaluate("MathJax.startup.promise")
    text = page.inner_text("body")
    assert all(part in text for part in ("See Lemma 1.1", "Theorem 2.2", "Figure 2.1", "seed = 0"))
    assert "\\frac" not in text and page.evaluate("document.images[0].naturalWidth") > 0


def test_a_refuted_run_is_written_and_a_broken_one_leaves_it_whole(tiny, tmp_path):
    (tmp_path / "<i>.txt").write_text("<b>bold</b> $x$ {ref}`y`")
    command = ["run", "sums", "--source", tiny, "--out", tmp_path / "out"]
    done = run_topk(*command, "-p", "error", "0.5", "-p", "data", "<i>.txt", cwd=tmp_path)
    assert done.returncode == 1 and "refuted: Odd numbers" in done.stdout
    text = words(article(tmp_path / "out/sums.html"))
    assert "says <b>bold</b> $x$ {ref}`y`." in text and "data = '<i>.txt'; seed" in text
    assert "As Figure 2.1 shows" in text
    before = files.digests(tmp_path / "out")

    done = run_topk(*command, "-p", "crash", "true")
    assert done.returncode == 1 and "asked to crash" in done.stderr
    assert "Traceback" not in done.stderr

    topk = Path(sys.executable).with_name("topk")
    waiting = [topk, *command, "-p", "wait", "600"]
    options = {"stderr": subprocess.PIPE, "env": os.environ | {"TQDM_MININTERVAL": "0"}}
    with subprocess.Popen(waiting, **options) as process:
        progress = b""
        while b"4/5" not in progress and process.poll() is None:
            progress += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert files.digests(tmp_path / "out") == before
