"""The table of faults keeps up with the library. `make bench` runs the faults themselves."""

import inspect

import pytest
from bench_faults import BOOK, FAULTS, Fault, attempt

from topk_lib.model import bounds
from topk_lib.rules import RULES

BOUNDS = {
    f"bounds.{name}": function
    for name, function in inspect.getmembers(bounds, inspect.isfunction)
    if function.__module__ == bounds.__name__ and not name.startswith("_")
}
SCORES = {name: rule.score for name, rule in RULES.items()}


def test_every_fault_changes_the_source_into_valid_python():
    for fault in FAULTS:
        assert fault.old != fault.new
        assert (BOOK / f"{fault.chapter}.ipynb").exists()
        compile(fault.broken_source(), fault.name, "exec")


def test_a_fault_whose_text_is_gone_is_refused():
    with pytest.raises(ValueError, match="stale: .* exactly once"):
        Fault("stale", "problems", "model/bounds.py", "no such text", "").broken_source()


@pytest.mark.parametrize("name", BOUNDS | SCORES)
def test_every_bound_and_rule_has_a_fault(name):
    source = inspect.getsource((BOUNDS | SCORES)[name])
    assert any(f.name.startswith(f"`{name}`") and f.old in source for f in FAULTS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "outcome"),
    [("levels", "caught"), ("undefined", "crashed"), ("levels * weight[i]", "missed")],
)
def test_the_chapter_runs_on_the_broken_copy(new, outcome):
    fault = Fault("trial", "problems", "measure/exact.py", "weight[i] * levels", new)
    assert attempt(fault)[0] == outcome
