"""The real book: its sources, its ledger, and its pages in Chromium."""

import json
import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import readme
import yaml
from bs4 import BeautifulSoup
from conftest import ROOT
from reading import DESKTOP, PHONE, RAW_MARKUP, cut_off, prose, search, visit

import topk_lib as tk
from topk_cli.runs import numbering
from topk_cli.runs.sources import Book, has_tag
from topk_cli.site import ledger

BOOK = Book.find()
# MathJax draws a command that it does not know in red, and reports no error.
BAD_MATHS = "mjx-merror, mjx-mtext[style*='color: red']"
# The cells whose code is shown, and would be wider if its lines did not wrap.
WRAPPED_CODE = """[...document.querySelectorAll(".cell > .cell_input pre")].filter(code => {
    const height = code.clientHeight;
    code.style.whiteSpace = "pre";
    const wraps = code.clientHeight < height;
    code.style.whiteSpace = "";
    return wraps;
}).map(code => code.textContent)"""


@pytest.fixture(scope="module")
def checks(site):
    return json.loads((site / "ledger.json").read_bytes())


@pytest.mark.parametrize("name", BOOK.notebooks)
def test_a_notebook_is_committed_clean_with_a_seed(name):
    source = BOOK.notebooks[name]
    code = [cell for cell in nbformat.reads(source.text, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert [cell for cell in code if has_tag(cell, "parameters")] == code[:1]
    assert "seed" in source.values({})
    assert source.prose.startswith("# ")


def test_the_citation_has_the_version_and_title():
    citation, config = (
        yaml.safe_load((ROOT / f).read_bytes()) for f in ("CITATION.cff", "_config.yml")
    )
    assert (citation["version"], citation["title"]) == (tk.__version__, config["title"])


def test_every_statement_is_supported_by_a_check_whose_control_fails(checks):
    assert not list(ledger.faults(BOOK.pages, checks))
    assert {(check["verdict"], check["control_fails"]) for check in checks} == {("supported", True)}


def test_the_readme_agrees_with_the_ledger(checks):
    text = (ROOT / "README.md").read_text("utf-8")
    assert readme.FIGURE.search(text), "the README quotes no figure from the ledger"
    assert not readme.disagreements(text, checks), "run `make readme`"
    assert readme.PICTURE.is_file() and readme.PICTURE.relative_to(ROOT).as_posix() in text


def test_a_wrong_figure_in_the_readme_is_caught_and_mended():
    checks = [{"label": "thm-x", "estimates": [["1234.56", "1230", "1240"]]}]
    wrong = 'It is [9.9](book/x.ipynb "thm-x").'
    assert readme.disagreements(wrong, checks)
    assert readme.refreshed(wrong, checks) == 'It is [1,234.6](book/x.ipynb "thm-x").'
    assert not readme.disagreements(readme.refreshed(wrong, checks), checks)


def test_the_api_page_has_every_public_name(site):
    api = BeautifulSoup((site / "reference/api.html").read_bytes(), "html.parser")
    documented = {element["id"].rpartition(".")[2] for element in api.select("article [id]")}
    assert set(tk.__all__) <= documented


def test_no_link_is_broken_and_every_figure_is_described(site):
    paths = [(site / f"{name}.html").resolve() for name in BOOK.order]
    soups = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}
    anchors = {path: {tag["id"] for tag in soup.select("[id]")} for path, soup in soups.items()}
    for path, soup in soups.items():
        for tag in soup.select("a[href], img[src]"):
            link = urlsplit(tag.get("href") or tag["src"])
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert link.scheme or target.is_file(), f"{path.name}: {tag}"
            if target in anchors and link.fragment and "=" not in link.fragment:
                assert link.scheme or unquote(link.fragment) in anchors[target], f"{path}: {tag}"
        for image in soup.select("article img"):
            assert image.find_parent("figure") and " " in image["alt"], f"{path.name}: {image}"


@pytest.mark.parametrize("name", BOOK.order)
def test_a_page_renders_at_desktop_and_phone_width(site_url, page, name):
    visit(page, f"{site_url}/{name}.html")
    assert not re.findall(RAW_MARKUP, prose(page))
    assert not page.locator(BAD_MATHS).count()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        # A table of numbers or a line of code may scroll, if it says so. Break a long formula.
        assert not [box for box in cut_off(page) if box["formula"] or not box["cue"]]
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert name != "reference/notation" or not cut_off(page)
        if size == DESKTOP:
            assert not page.evaluate(WRAPPED_CODE)


def test_downloads_and_hand_in_pages_number_things_as_the_site_does(site):
    pages = (BeautifulSoup((site / f"{n}.html").read_bytes(), "html.parser") for n in BOOK.order)
    shown = {
        number.find_parent(id=True)["id"]: number.text.strip()
        for soup in pages
        for number in soup.select("article .caption-number")
    }
    assert shown == numbering.numbers(BOOK)


def test_the_page_on_the_paper_has_each_of_its_numbered_results(checks):
    rows = (ROOT / "book/reference/paper.md").read_text("utf-8").splitlines()
    for check in checks:
        for result in re.findall(r"(?:Lemma|Theorem|Corollary) [\d.]*\d", check["paper"] or ""):
            assert any(result in row and f"`{check['label']}`" in row for row in rows), result


def test_search_finds_the_papers_numbers_and_the_chapters(site_url, page):
    assert search(page, site_url, "Lemma 5.5")[0] == "max_failure.html#thm-max-failure"
    assert search(page, site_url, "Lemma 9.9") == []
    for source in BOOK.notebooks.values():
        assert search(page, site_url, source.title)[0] == f"{source.name}.html"
    assert len(search(page, site_url, "bound")) > 20
    page.wait_for_selector(".context mjx-container")
    assert not re.findall(RAW_MARKUP, prose(page))


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_menu_works(site_url, page, size):
    page.set_viewport_size(size)
    page.goto(f"{site_url}/index.html")
    if size == PHONE:
        page.locator("button.primary-toggle:visible").click()
    page.locator("nav.bd-links a[href='reference/ledger.html']:visible").click()
    page.wait_for_url("**/reference/ledger.html")
    assert page.inner_text("article h1").startswith("Ledger")


def test_maths_renders_from_disk(site, page):
    page.goto((site / "reference/ledger.html").as_uri())
    page.evaluate("MathJax.startup.promise")
    assert page.locator("mjx-container").count() > 0
