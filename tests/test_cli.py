"""Parameters as readers type them, and the quick commands."""

import argparse
import io
import re
import sys

import pytest
import tiny_book
from conftest import ROOT

from topk_cli import main as cli
from topk_cli.runs import parameters
from topk_cli.runs.sources import Book

SUMS = parameters.parse(tiny_book.SUMS_PARAMETERS)


@pytest.fixture
def source(tmp_path):
    return tiny_book.write(tmp_path / "source")


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("ns", "[16, 64]", [16, 64]),
        ("ns", "16,1e3", [16, 1000]),
        ("ns", "7", [7]),
        ("error", "1e-5", 1e-5),
        ("error", "0", 0.0),
        ("crash", "false", False),
        ("crash", "True", True),
        ("data", "007", "007"),
        ("seed", str(2**64 + 1), 2**64 + 1),
    ],
)
def test_values_arrive_with_the_type_of_their_default(name, typed, value):
    assert repr(parameters.resolve(SUMS, {name: typed})[name]) == repr(value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sum"], "choose from sums, coins"),
        (["sums.ipynb"], "no file sums.ipynb; for the book's chapter, write sums"),
        (["sums", "-p", "n", "3"], "choose from ns, error"),
        (["sums", "-p", "error", "1"], "outside its range: 0 <= error < 1"),
        (["sums", "-p", "error", "nan"], "must be a number"),
        (["sums", "-p", "error", "0,5"], "must be a number"),
        (["sums", "-p", "seed", "1.5"], "must be a whole number"),
        (["sums", "-p", "seed", "-1"], "outside its range"),
        (["sums", "-p", "ns", "[]"], "outside its range"),
        (["sums", "-p", "ns", "[1, 2"], "must be a list"),
        (["sums", "-p", "ns", "[1, 5000]"], "outside its range"),
        (["sums", "-p", "crash", "maybe"], "true or false"),
        (["sums", "-p", "seed", "1", "-p", "seed", "2"], "set twice"),
    ],
)
def test_bad_values_are_refused_before_anything_runs(source, tmp_path, capsys, arguments, message):
    assert cli.main(["run", *arguments, "--source", str(source), "--out", str(tmp_path / "o")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "o").exists()


def test_a_parameter_must_say_its_meaning_and_range():
    with pytest.raises(ValueError, match="n needs a comment"):
        parameters.parse("# The size.\nn = 4")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_values_sets_one_notebook_or_all(source, tmp_path, encoding):
    path = tmp_path / "values.yml"
    path.write_text("seed: 3\r\nsums:\r\n  error: 1e-5\r\n  seed: 4\r\n", encoding)
    values = Book.find(source).values(path)
    assert values["coins"] == {"seed": 3}
    assert (values["sums"]["seed"], values["sums"]["error"]) == (4, 1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sum: {seed: 1}", "unknown notebook 'sum'"),
        ("sede: 1", "unknown parameter 'sede'"),
        ("coins: {error: 0}", "coins: unknown parameter 'error'"),
        ("seed = 1", "must hold lines"),
        ("seed: [1", "not YAML"),
    ],
)
def test_a_bad_file_of_values_is_refused(source, tmp_path, text, message):
    (tmp_path / "values.yml").write_text(text)
    with pytest.raises(ValueError, match=message):
        Book.find(source).values(tmp_path / "values.yml")


def test_list_shows_defaults_meanings_and_ranges(source, capsys):
    assert cli.main(["list", "--source", str(source)]) == 0
    listing = capsys.readouterr().out
    assert "sums: Sums\n  ns = [2, 4]\n      Sizes to try. Range: len(ns) >= 1" in listing


def test_list_can_be_written_to_a_file_on_windows(monkeypatch):
    file = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", file)
    assert cli.main(["list", "upper_bound"]) == 0
    assert b"\\u221an" in file.buffer.getvalue()


def test_the_hint_for_the_missing_extra_names_its_packages(monkeypatch, capsys):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert cli.main(["run", "counting_gap"]) == 2
    hint = capsys.readouterr().err
    assert '"papermill' in hint and "topk-lib" not in hint.partition("pip install")[2]


@pytest.mark.parametrize("value", [[16, 64], [-1.5], [1e-5], ["a", "b"], ["a,b", "no"], 0.1, True])
def test_a_value_written_for_the_command_line_reads_back(value):
    assert parameters.Parameter("x", value, "", "").convert(parameters.as_typed(value)) == value


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(
        (ROOT / f"book/reference/{name}.md").read_text("utf-8") for name in ("cli", "data")
    )
    (commands,) = (a for a in cli.parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, command in commands.choices.items():
        for word in [f"topk {name}", *re.findall(r"--[\w-]+", command.format_usage())]:
            assert word in manual
