"""Every notebook of the real book: away from its defaults, and as a reader downloads it."""

import json
import re
import shlex
from pathlib import Path

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from topk_cli.main import parser
from topk_cli.runs import numbering, plain, results
from topk_cli.runs.citations import Bibliography
from topk_cli.runs.run import Run, code_cells
from topk_cli.runs.sources import Book, has_tag

BOOK = Book.find()
SMALL = Path(__file__).with_name("reruns.yml")
each_notebook = pytest.mark.parametrize("page", BOOK.notebooks.values(), ids=list(BOOK.notebooks))


@each_notebook
def test_each_notebook_has_other_values_to_run_with(page):
    changed = {n for n, v in BOOK.values(SMALL)[page.name].items() if v != page.values({})[n]}
    assert changed - {"seed"}, f"give {page.name} an entry in {SMALL.name}"


def test_a_file_of_values_from_version_0_1_opens(capsys):
    file = SMALL.with_name("params_0_1.yml")
    values, notices = BOOK.values(file), capsys.readouterr().err
    for notebook, old in yaml.safe_load(file.read_bytes()).items():
        for name, value in old.items():
            if name in BOOK.notebooks[notebook].values({}):
                assert values[notebook][name] == value
            else:
                assert f"{notebook} no longer has {name}" in notices


@pytest.mark.parametrize("page", BOOK.pages, ids=lambda page: page.name)
def test_every_rerun_that_the_book_suggests_is_allowed(page):
    for command in re.findall(r"topk (run \w+ -[^`\n|]*)", page.prose.replace("\\\n", " ")):
        args = parser().parse_args(shlex.split(command))
        assert dict(args.p).keys() <= BOOK.notebook(args.notebook).values(dict(args.p)).keys()


def source_code(page):
    return code_cells(nbformat.reads(page.text, 4))


def plain_cells(page):
    return plain.cells(BOOK, Run(page, page.values({}), [[] for _ in source_code(page)]))


@each_notebook
def test_each_exercise_has_a_hint_or_a_solution(page):
    sources = [cell.source for cell in plain_cells(page)] + [""]
    for i in (i for i, source in enumerate(sources) if source == plain.UNANSWERED):
        assert "<summary>Hint" in sources[i - 1] or sources[i + 1].startswith("#### Solution")


@each_notebook
def test_no_myst_is_left_in_a_download(page):
    code, cells = source_code(page), plain_cells(page)
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.findall(r":::.*|\{[\w:]+\}`.*|```\{.*|\]\((?!#|http)[^)]*\.(?:md|ipynb).*", text)
    assert not re.findall(r"\{(?:prf:ref|numref|cite[:\w]*)\}+`", "".join(c.source for c in code))
    numbers = numbering.numbers(BOOK)
    assert set(re.findall(r"\{(?:prf:ref|numref)\}`([\w-]+)`", page.prose)) <= numbers.keys()
    assert all(f'<a id="{label}"></a>' in text for _, label in page.blocks)
    assert text.count(plain.UNANSWERED) == sum(kind == "exercise" for kind, _ in page.blocks)


def test_every_work_can_be_cited_and_listed():
    bibliography = Bibliography(BOOK)
    assert bibliography.cite(["chen2017", "shah2018"], in_sentence=False) == (
        r"\[Chen et al., 2017; Shah and Wainwright, 2018\]"
    )
    bibliography.cite(list(bibliography.entries), in_sentence=True)
    listed = bibliography.references()
    assert len(listed.splitlines()) == len(bibliography.entries) and not set("{}") & set(listed)


@pytest.mark.slow
@each_notebook
def test_a_rerun_refutes_nothing_and_makes_a_finished_page(page, tmp_path):
    values = BOOK.values(SMALL)[page.name]
    run, _ = results.run(BOOK, page, values, tmp_path)
    assert [check for check in run.checks if check["verdict"] == "refuted"] == []
    assert json.loads((tmp_path / f"{page.name}.json").read_bytes())["parameters"] == values
    assert list(run.points) == page.figures
    assert all(len(table.splitlines()) > 1 for table in run.points.values())
    article = BeautifulSoup((tmp_path / f"{page.name}.html").read_bytes(), "html.parser").article
    for literal in article.select("pre, code, .math"):
        literal.extract()
    assert not re.findall(r".*(?:\$|\*\*|:::|\bnan\b).*", article.get_text())


@each_notebook
def test_a_copy_without_solutions_gives_the_same_numbers(page):
    """A solution may draw from the chapter's generator, so none may come before other code."""
    is_solution = [has_tag(cell, "solution") for cell in source_code(page)]
    assert is_solution == sorted(is_solution)
