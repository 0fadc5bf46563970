"""The lab without a browser: its addresses, its runs, its script, and what the build installs."""

import csv
import json
import shutil
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topk_lib as tk
from topk_cli.lab import install as lab
from topk_cli.lab.experiment import FAMILIES, SETTINGS, Experiment, address
from topk_cli.lab.race import news
from topk_cli.runs.sources import Book
from topk_lib.rules.rule import Rule

QUICK = "n=16&trials=256&precision=0.3&seed=5"


def finish(query, code=""):
    told = {}
    for item in news(query, code):
        told |= item
    return told | {found["rule"]: found for found in told.get("standings", [])}


def test_exact_rules_give_the_librarys_answers():
    told, C = finish("n=1000000&eps=0.1&rules=count,max"), tk.families.counting_gap(10**6, 0.1)
    for rule in ("count", "max"):
        assert told[rule]["r_min"] == vars(tk.sample_complexity(C, rule))
        assert told[rule]["ratio"] == vars(tk.competitive_ratio(C, rule))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_script_prints_every_number_of_the_run(family, capsys):
    # The reader's globals have the names of the script's own variables.
    code = "C, seed = 3, 1\ndef my_rule(x, y, r):\n    return (seed * (x - y) ** C).sum(axis=-1)"
    told = finish(f"family={family}&{QUICK}&target=0.8", code)
    exec(told["python"], {})
    expected = []
    for row in csv.DictReader(told["csv"].splitlines()):
        found = tk.Estimate(
            *(float(row[k]) for k in ("value", "low", "high")), row["exact"] == "True"
        )
        expected.append(" ".join(f"{row['rule']} {row['quantity']} {row['r']} {found}".split()))
    expected.remove("oracle ratio 1 (exact)")
    assert capsys.readouterr().out.splitlines() == expected
    assert {line.split()[0] for line in expected} == {"oracle", "own", *FAMILIES[family].rules}


def test_every_curve_is_sketched_first_and_its_intervals_then_narrow():
    def width(item):
        return {p["r"]: p["high"] - p["low"] for p in item["standings"][1]["curve"]}

    *during, last = list(news("n=16&rules=cubes&precision=0.3"))[1:]
    sketch = next(item for item in during if not item["doing"].startswith("Sketching"))
    assert sum(width(last)[r] for r in width(sketch)) < sum(width(sketch).values()) / 2
    assert [item["progress"] for item in during] == sorted(item["progress"] for item in during)
    assert last["standings"][1]["curve"][-1]["value"] > 0.95


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("family=suite", "no family 'suite'"),
        ("rules=count,own", "no rule 'own'"),
        ("rules=bayes", "no rule 'bayes'"),
        ("n=", "n must be a whole number"),
        ("n=16.5", "n must be a whole number"),
        ("eps=nan", "eps must be a number"),
        ("eps=0,1", "has a comma"),
        ("eps=__import__('os')", "eps must be a number"),
        ("seed=-1", "seed must be"),
        ("n=5000&rules=cubes", r"at most 4,096 for a simulated rule \(cubes\)"),
        ("family=planted&n=4&s=5", "from 1 to 4, not 5"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(query, cause):
    with pytest.raises(ValueError, match=cause) as error:
        Experiment.read(query)
    assert list(news(query)) == [{"refusal": str(error.value)}]


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 4096), st.floats(1e-6, 1), st.integers(0, 2**63))
def test_an_address_keeps_its_values_to_the_last_digit(n, eps, seed):
    query = address("counting_gap", ["max", "sinh"], n=n, eps=eps, seed=seed).split("?")[1]
    read = Experiment.read(query)
    assert (read.parameters, read.settings["seed"]) == ({"n": n, "eps": eps}, seed)
    assert (read.rules, read.query) == (["max", "sinh"], query)


def test_an_address_refuses_a_misspelt_parameter():
    with pytest.raises(ValueError, match="no parameter 'epsilon'"):
        address("counting_gap", ["max"], epsilon=0.2)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return z", "Line 2: return z\nNameError"),
        ("return (x", "Line 2: return (x\nSyntaxError"),
        ("raise SystemExit", "Line 2: raise SystemExit\nSystemExit"),
        ("return (x - y).sum()", "axis=-1"),
        ("return (y - x).sum(axis=-1)", "changing its sign"),
        ("return 0 * x[:, 0]", "No r_min was found: success is only 0.500"),
        ("pass\ndel my_rule", "def my_rule(x, y, r)"),
    ],
)
def test_a_faulty_rule_is_explained_and_the_others_finish(body, problem):
    told = finish(f"{QUICK}&rules=count", f"def my_rule(x, y, r):\n    {body}")
    assert problem in told["own"]["problem"]
    assert told["own"]["r_min"] is None and "my_rule" not in told["python"]
    assert told["count"]["r_min"]["value"] == 91


def test_without_npm_the_form_is_written_and_no_runtime(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    lab.install(tmp_path / "site", tmp_path / "cache")
    setup = json.loads((tmp_path / "site/_static/lab/setup.json").read_text())
    assert setup["runtime"] is None and "npm" in capsys.readouterr().err
    assert set(Rule.built_in) < set(setup["rules"]) <= set(setup["styles"])
    assert list(setup["settings"]) == list(SETTINGS)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="the runtime comes from npm")
def test_a_second_install_fetches_nothing_and_ships_the_library_as_it_is_now(tmp_path, monkeypatch):
    def install(name):
        lab.install(tmp_path / name, Book.find().cache)
        folder = tmp_path / name / "_static/lab"
        runtime = json.loads((folder / "setup.json").read_text())["runtime"]
        assert all((folder / file).is_file() for file in runtime.values())
        return folder / runtime["topk_lib"]

    first = install("first")
    monkeypatch.setattr(subprocess, "run", None)
    assert install("same").read_bytes() == first.read_bytes()
    monkeypatch.setattr(lab, "LIBRARY", shutil.copytree(lab.LIBRARY, tmp_path / "edited"))
    (lab.LIBRARY / "checks.py").write_text("edited = True")
    changed = install("changed")
    assert changed.name != first.name
    assert zipfile.ZipFile(changed).read("topk_lib/checks.py") == b"edited = True"
