"""`topk build`, on a tiny book."""

import json
import mimetypes
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup
from conftest import run_topk, serving

from topk_cli.runs import files
from topk_cli.runs.sources import Book, Page
from topk_cli.site import ledger
from topk_cli.site.serve import server
from topk_lib import __version__


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def words(element):
    return " ".join(element.get_text().split())


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new))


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
    assert any(cell.get("outputs") for cell in nbformat.read(tiny_site / button["href"], 4).cells)


def test_a_statement_shows_its_place_in_the_paper_and_links_to_itself(tiny_site):
    sums, coins = (article(tiny_site / f"{name}.html") for name in ("sums", "coins"))
    assert words(sums.select_one("#lem-sum .in-the-paper")) == "In the paper: Lemma 5.5"
    assert not coins.select(".in-the-paper")
    for label in ("def-share", "thm-half", "ex-product"):
        assert coins.select_one(f"#{label} > .admonition-title a")["href"] == f"#{label}"


def test_a_statement_has_one_verdict_with_its_further_checks_folded(tiny_site):
    (box,) = article(tiny_site / "sums.html").select(".verdict")
    folded = box.select_one("details:not([open])").extract()
    assert "the sum is at least" in words(box) and "the sum over" not in words(box)
    assert "Further checks: 1 supported" in words(folded) and "the sum over" in words(folded)


def test_the_parameters_are_a_folded_table_after_the_picture(tiny_site):
    coins = article(tiny_site / "coins.html")
    folded = coins.figure.find_next("details", class_="parameters")
    assert not folded.has_attr("open") and "Range:" not in words(coins)
    assert [words(cell) for cell in folded.select("td")] == [
        "seed",
        "0",
        "Seed of every draw.",
        "seed >= 0",
    ]
    assert words(folded.pre) == "topk run coins -p seed 0"


def test_a_figure_offers_the_files_that_a_run_writes(tiny, tiny_site, tmp_path):
    links = article(tiny_site / "coins.html").select("figure a[download]")
    assert [link.text for link in links] == ["SVG", "PDF", "CSV", "JSON"]
    assert run_topk("run", "coins", "--source", tiny, "--out", tmp_path).returncode == 0
    for link in links:
        offered = tiny_site / link["href"]
        assert offered.read_bytes() == next(tmp_path.rglob(offered.name)).read_bytes()


def test_the_ledger_lists_each_statement(tiny_site):
    text = words(article(tiny_site / "reference/ledger.html"))
    assert "Lemma 1.1. In the paper: Lemma 5.5." in text
    assert "Theorem 2.2. Ours, not in the paper. It uses Lemma 1.1. Code: count" in text
    assert "Supported: exact" in text and "Supported: simulated" in text
    assert "; seed 0" in text and "ns = [2, 4]" in text
    last = json.loads((tiny_site / "ledger.json").read_text("utf-8"))[-1]
    assert (last["chapter"], last["parameters"], last["seed"]) == ("coins", {"seed": 0}, 0)


def test_the_citation_has_no_address_without_a_repository(tiny_site):
    entry = words(article(tiny_site / "reference/wide.html").pre)
    assert entry == f"@misc{{tiny, note = {{Version {__version__}}} }}"


def test_statements_and_checks_must_match(tiny, tiny_site, tmp_path):
    pages, checks = (
        Book.find(tiny).pages,
        json.loads((tiny_site / "ledger.json").read_text("utf-8")),
    )
    assert not list(ledger.faults(pages, checks))
    assert list(ledger.faults(pages, checks[:1])) == ["coins: thm-half has no check"]
    assert "lem-typo" in next(ledger.faults(pages, [*checks, checks[0] | {"uses": ["lem-typo"]}]))
    (tmp_path / "bare.md").write_text(":::{prf:lemma} Bare\nText.\n:::\n")
    assert "no label" in next(ledger.faults([Page("bare", tmp_path / "bare.md")], []))


def test_an_unchanged_book_is_not_built_again(copy, tiny_site, tmp_path):
    done = run_topk("build", "--source", copy, "--out", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    assert files.digests(tmp_path / "out") == files.digests(tiny_site)


def test_a_damaged_page_in_the_cache_is_made_again(copy, tiny_site, tmp_path):
    (copy / "_build/cache/site/coins.html").write_bytes(b"\xff")
    assert run_topk("build", "--source", copy, "--out", tmp_path / "out").returncode == 0
    assert article(tmp_path / "out/coins.html") == article(tiny_site / "coins.html")


def test_a_build_with_a_readers_values_a_pdf_and_buttons(copy, tmp_path, browser):
    (tmp_path / "values.yml").write_text("sums: {ns: [3]}")
    edit(copy / "book/coins.ipynb", "Ask Python", "Ask anyone")
    options = ["--params", "values.yml", "--pdf", "--repository", "https://github.com/o/r.git"]
    done = run_topk("build", "--source", copy, "--out", "out", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "one size is too few" in done.stdout
    sums = article(tmp_path / "out/sums.html")
    assert "topk run sums -p ns" in words(sums) and "[2, 4]" not in words(sums)
    assert words(sums.select_one(".verdict")).startswith("Inconclusive")  # though one check passed
    assert "url = {https://github.com/o/r}," in words(article(tmp_path / "out/reference/wide.html"))
    assert "Ask anyone" in words(article(tmp_path / "out/coins.html"))
    assert [link["href"].partition("o/r/")[2] for link in sums.select(".buttons a")[1:]] == [
        "blob/notebooks/sums.ipynb",
        "HEAD?labpath=book/sums.ipynb",
    ]
    download = (tmp_path / "out/notebooks/sums.ipynb").read_text("utf-8")
    assert "pip install" in download and "github.com/o/r" in download
    bookmarks = re.findall(rb"/Title \((.*)\)\n/Dest", (tmp_path / "out/book.pdf").read_bytes())
    wrapped = b"A citation of the book that is long enough to need 2 lines when it is printed"
    assert {b"1. Sums", b"2. Coins", b"Tables", wrapped} <= set(bookmarks)


def test_a_control_that_passes_at_the_defaults_fails_the_build(copy, tmp_path):
    edit(copy / "book/sums.ipynb", "(n + 1) / n", "1")
    done = run_topk("build", "--source", copy, "--out", tmp_path / "out")
    assert done.returncode == 1 and "lem-sum" in done.stderr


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


def test_the_server_is_on_loopback_and_names_its_troubles(tmp_path):
    with pytest.raises(ValueError, match="topk build"):
        server(tmp_path, 0)
    (tmp_path / "index.html").write_text("hello")
    with serving(tmp_path) as url, urlopen(url) as response:
        assert response.read() == b"hello"
    with server(tmp_path, 0) as first, pytest.raises(ValueError, match="--port"):
        assert first.server_address[0] == "127.0.0.1"
        server(tmp_path, first.server_port)


def test_the_server_does_not_take_types_from_the_system(tmp_path, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_: ("text/plain", None))
    types = {"index.html": "text/html", "a.js": "text/javascript", "a.wasm": "application/wasm"}
    for name in types:
        (tmp_path / name).touch()
    with serving(tmp_path) as url:
        for name, expected in types.items():
            with urlopen(f"{url}/{name}") as response:
                assert response.headers["Content-Type"] == expected
