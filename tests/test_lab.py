"""The lab without a browser: its addresses, its runs, its script, and what the build installs."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topk_lib as tk
from topk_cli.lab import install as lab
from topk_cli.lab.comparison import _remembered, news
from topk_cli.lab.experiment import Experiment, address
from topk_cli.lab.form import FAMILIES, SETTINGS
from topk_cli.runs.sources import Book
from topk_cli.site import build
from topk_lib.rules import RULES

QUICK = "n=16&k=4&trials=128&precision=0.3&seed=5"
SUM = "def my_rule(x, y, r):\n    return (x - y).sum(axis=-1)"
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="the runtime comes from npm")


@pytest.fixture(autouse=True)
def afresh():
    _remembered.cache_clear()


def finish(query, code=""):
    told = {}
    for item in news(query, code):
        told |= item
    return told | {found["rule"]: found for found in told.get("standings", [])}


def plain(estimate):
    return {name: getattr(estimate, name) for name in ("value", "low", "high", "kind")}


def assert_script_agrees(told, capsys):
    """The script prints every number of the run, and no other."""
    expected = [told["worst"]] if "worst" in told else []
    for row in csv.DictReader(told["csv"].splitlines()):
        ends = (float(row[end]) for end in ("value", "low", "high"))
        found = tk.Estimate(*ends, row["kind"] == "exact", row["kind"] == "computed")
        expected.append(" ".join(f"{row['rule']} {row['quantity']} {row['r']} {found}".split()))
    exec(compile(told["python"], "script", "exec"), {})
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(expected)


def test_computed_rules_take_any_n_and_give_the_librarys_answers():
    code = "my_rule = tk.additive(lambda x, y, r: (x - y) ** 3)"
    told, C = finish("n=1e9&eps=0.1&rules=count,untied", code), tk.families.counting_gap(10**9, 0.1)
    for rule in ("count", "untied"):
        assert told[rule]["r_min"] == plain(tk.sample_complexity(C, rule))
        assert told[rule]["ratio"] == plain(tk.competitive_ratio(C, rule))
    kinds = [told[rule]["r_min"]["kind"] for rule in ("count", "untied", "own")]
    assert kinds == ["exact", "computed", "computed"]


def test_a_simulated_rule_of_the_readers_is_refused_a_large_n():
    told = finish("n=5000&rules=count", SUM)
    assert "n can be at most 4,096" in told["own"]["problem"] and told["count"]["ratio"]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_script_prints_every_number_of_the_run(family, capsys):
    # The reader's globals have the names of the script's own variables.
    code = "needed, seed = 3, 1\nmy_rule = tk.additive(lambda x, y, r: seed * (x - y) ** needed)"
    told = finish(f"family={family}&{QUICK}&target=0.8&against=count", code)
    assert all(told[rule]["curve"] for rule in ["own", *FAMILIES[family].rules])
    assert_script_agrees(told, capsys)


@pytest.mark.parametrize(
    "code",
    [
        f'"""Mine."""\nfrom __future__ import (\n    annotations,\n)\n{SUM}',
        f"w = np.random.rand(16)\n{SUM} + (x - y) @ w + np.random.normal(0, 9, len(x))",
        f"from numpy import *\n{SUM}",
    ],
    ids=["future", "np.random", "numpy's min and round"],
)
def test_the_script_agrees_for_awkward_code(code, capsys):
    told = finish(f"{QUICK}&rules=count", code)
    assert told["own"]["r_min"]
    assert_script_agrees(told, capsys)


def test_top_k_shows_the_matrix_and_bounds_each_ratio(capsys):
    code = "def my_rule(wins, k):\n    return np.argsort(-wins.sum(axis=1))[:k]"
    told = finish(f"family=top_k_gap&{QUICK}&eps=0.1&rules=count,majority", code)
    assert np.array_equal(told["instance"]["P"], tk.families.top_k_gap(16, 4, 0.1).P)
    count, majority, floor = (
        told[rule]["r_min"]["value"] for rule in ("count", "majority", "told")
    )
    assert floor < majority < count
    assert told["majority"]["ratio_at_least"]["value"] == 1
    assert told["count"]["ratio_at_least"]["value"] == pytest.approx(count / majority)
    assert told["count"]["ratio_at_most"]["value"] == pytest.approx(count / floor)
    assert told["own"]["r_min"]["low"] < told["count"]["r_min"]["high"]  # it is counting too
    assert told["count"]["r_min"]["low"] < told["own"]["r_min"]["high"]
    assert_script_agrees(told, capsys)


def test_the_worst_case_is_the_librarys_and_follows_the_code(capsys):
    query = f"family=worst_case&{QUICK}&rules=&against=own"
    assert finish(query)["field"] == "code"
    assert "Line 1" in finish(query, "my_rule = 1 / 0")["refusal"]
    finish(query, "my_rule = tk.rules.max")
    told = finish(query, "my_rule = tk.rules.count")
    worst = tk.worst_case(16, "count", seed=5, precision=0.3)
    assert told["worst"] == str(worst) and worst.growing
    assert sorted(told["instance"]["p"]) == sorted(worst.instance.p)
    assert told["own"]["ratio"]["value"] == pytest.approx(worst.ratio.value)
    assert_script_agrees(told, capsys)


def test_a_second_run_measures_only_what_is_new():
    first = finish(f"{QUICK}&rules=count", SUM)
    items = list(news(f"{QUICK}&rules=count,max", SUM + " + x[:, 0] - y[:, 0]"))
    assert {item["doing"].split()[-1] for item in items if "doing" in item} == {"max", "own"}
    progress = [item["progress"] for item in items if "progress" in item]
    assert progress == sorted(progress)
    _, count, _, own = items[-1]["standings"]
    assert count == first["count"] and own["curve"] != first["own"]["curve"]
    assert finish(f"{QUICK}&rules=count&target=0.9")["count"] != count


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("family=suite", "unknown family 'suite'"),
        ("rules=count,own", "unknown rule 'own'"),
        ("rules=bayes", "unknown rule 'bayes'"),
        ("rules=majority", "unknown rule 'majority'"),
        ("family=worst_case&against=exit()", "unknown rule 'exit()'"),
        ("n=", "n must be a whole number"),
        ("n=16.5", "n must be a whole number"),
        ("eps=nan", "eps must be a number"),
        ("eps=0,1", "eps = 0,1 has a comma"),
        ("eps=__import__('os')", "eps must be a number"),
        ("seed=-1", "seed must be"),
        ("family=planted&n=4&s=5", "s, the number of coordinates with a gap, must be"),
        ("family=planted&base=0.001", "norm must be"),
        ("family=hard_distribution&n=4&share=3", "share must be a number from 0 to 2"),
        ("family=btl&n=8&k=8", "k must be a whole number from 1 to 7"),
    ],
)
def test_a_bad_address_is_refused_by_the_name_of_its_field(query, start):
    (item,) = news(query)
    assert item["refusal"].startswith(start)


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 10**10), st.floats(1e-6, 1), st.integers(0, 2**63))
def test_an_address_keeps_its_values_to_the_last_digit(n, eps, seed):
    query = address("counting_gap", ["max", "sinh"], n=n, eps=eps, seed=seed).split("?")[1]
    read = Experiment.read(query)
    assert (read.parameters, read.settings["seed"]) == ({"n": n, "eps": eps}, seed)
    assert (read.rules, read.query) == (["max", "sinh"], query)


@pytest.mark.parametrize(
    "instance",
    [
        "counting_gap&n=1000000000&eps=0.1&rules=count,max",
        "max_failure&n=256&eps=0.005&rules=count,max,combined",
        "planted&n=4096&s=6&norm=0.05&base=0.5&rules=cubes,blocks,sinh,adaptive",
        "rare_event&n=256&eps=0.02&s=6&rules=",
        "hard_distribution&n=1024&eps=1e-07&share=0.37&rules=count,max,bayes",
    ],
)
def test_an_address_from_version_0_1_keeps_all_its_values(instance):
    stored = f"family={instance}&target=0.75&seed=0&precision=0.1&trials=2000&version="
    experiment = Experiment.read(stored + "0.1.0")
    assert experiment.query == stored + tk.__version__ and experiment.build()


def test_a_chapters_address_refuses_what_the_lab_would():
    with pytest.raises(ValueError, match="unknown parameter 'epsilon'"):
        address("counting_gap", ["max"], epsilon=0.2)
    with pytest.raises(ValueError, match="k must be"):
        address("top_k_gap", ["count"], n=4, k=4)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return z", "Line 2: return z\nNameError"),
        ("return (x", "Line 2: return (x\nSyntaxError"),
        ("raise SystemExit", "Line 2: raise SystemExit\nSystemExit"),
        ("return (x - y).sum()", "axis=-1"),
        ("return x.sum(axis=-1) > y.sum(axis=-1)", "return a difference"),
        ("return (y - x).sum(axis=-1)", "changing its sign"),
        ("return 0 * x[:, 0]", "No r_min was found: success is only 0.5"),
        ("pass\ndel my_rule", "def my_rule(x, y, r)"),
    ],
)
def test_a_faulty_rule_is_explained_and_the_others_finish(body, problem):
    told = finish(f"{QUICK}&rules=count", f"def my_rule(x, y, r):\n    {body}")
    assert problem in told["own"]["problem"]
    assert "r_min" not in told["own"] and "my_rule" not in told["python"]
    assert told["count"]["r_min"]["value"] == 91


def test_without_npm_the_form_is_written_and_no_runtime(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    lab.install(tmp_path / "site", lab.fetch(tmp_path / "cache"))
    setup = json.loads((tmp_path / "site/_static/lab/setup.json").read_bytes())
    assert setup["runtime"] is None and "without its lab" in capsys.readouterr().err
    offered = {rule for family in FAMILIES.values() for rule in family.offered}
    assert set(RULES) < offered < set(setup["rules"]) < set(setup["styles"])
    assert list(setup["settings"]) == list(SETTINGS)


def test_a_download_that_fails_does_so_before_any_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(lab.files, "npm_package", lambda *_: tmp_path)
    monkeypatch.setattr(build, "execute_all", None)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(OSError, match="pip could not fetch numpy"):
        build.build(Book(Book.find().root, tmp_path / "cache"), tmp_path / "site")


def installed(site):
    """The lab's folder in a site, and the archive of the library in it."""
    lab.install(site, lab.fetch(Book.find().cache))
    folder = site / "_static/lab"
    runtime = json.loads((folder / "setup.json").read_bytes())["runtime"]
    assert all((folder / file).is_file() for file in runtime.values())
    return folder / runtime["topk_lib"]


@pytest.mark.slow
@needs_npm
def test_the_browser_gets_the_mathematics_and_no_site_builder(tmp_path):
    archive = installed(tmp_path)
    folders = {name.rpartition("/")[0] for name in zipfile.ZipFile(archive).namelist()}
    mathematics = {f"topk_lib/{name}" for name in ("model", "rules", "measure")}
    assert folders == {"topk_lib", "topk_cli", "topk_cli/lab", *mathematics}
    script = (
        f"import sys; sys.path.insert(0, {str(archive)!r})\n"
        "from topk_cli.lab import comparison; assert sys.path[0] in comparison.__file__\n"
        "assert not {'scipy', 'pandas', 'matplotlib', 'yaml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
@needs_npm
def test_a_second_install_fetches_nothing_and_ships_the_library_as_it_is_now(tmp_path, monkeypatch):
    first = installed(tmp_path / "first")
    monkeypatch.setattr(subprocess, "run", None)
    assert installed(tmp_path / "same").read_bytes() == first.read_bytes()
    for name in ("topk_lib", "topk_cli"):
        shutil.copytree(lab.LIBRARY.with_name(name), tmp_path / "edited" / name)
    monkeypatch.setattr(lab, "LIBRARY", tmp_path / "edited/topk_lib")
    (lab.LIBRARY / "valid.py").write_text("edited = True")
    changed = installed(tmp_path / "changed")
    assert changed.name != first.name
    assert zipfile.ZipFile(changed).read("topk_lib/valid.py") == b"edited = True"
