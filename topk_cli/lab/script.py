"""A script that prints the numbers of a finished run, with the public library alone."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Mapping

from topk_cli.lab import own
from topk_cli.lab.experiment import Experiment
from topk_cli.lab.form import FAMILIES

_IMPORTS = "import numpy as np\nimport topk_lib as tk\n\n"
_BODY = """\
target, seed, precision, trials = {target}, {seed}, {precision}, {trials}
{instance}
needed = {{}}

def report(name, instance, rule, steps, seed=seed):
    needed[name] = tk.sample_complexity(instance, rule, target, seed, precision=precision)
    print(name, "r_min", needed[name])
    for r in sorted({{int(2 ** (step / 2)) for step in steps}}):
        success = tk.success_probability(instance, rule, r, seed, trials=trials, target=target)
        print(name, "success", r, success)

{calls}
"""
_WORST = "worst = {}\nprint(worst)\ninstance = worst.instance"
_RATIOS = {
    "Domination": """\
best = needed.pop("oracle")
for name in needed:
    print(name, "ratio", needed[name] / best)""",
    "Top-K": """\
told = tk.told_complexity(instance, target, seed + 1, precision=precision)
print("told r_min", told)
for name, r_min in needed.items():
    best = sorted(needed.values(), key=float)[0]
    print(name, "ratio_at_least", tk.Estimate.exactly(1) if r_min is best else r_min / best)
    print(name, "ratio_at_most", r_min / told)""",
}


def script(experiment: Experiment, steps: Mapping[str, range], code: str) -> str:
    """The script for the rules that have a curve, which is measured at their ``steps``."""
    instance, seeding = f"instance = {experiment.call}", "np.random.seed({})"
    seeding = seeding.format(experiment.settings["seed"] % 2**32)
    if experiment.family == "hard_distribution":
        instance = f"hidden = {experiment.call}\ninstance = hidden.hardest"
    if experiment.against:
        against = own.NAME if experiment.against == "own" else f'"{experiment.against}"'
        instance = f"against = {against}\n" + _WORST.format(experiment.call)
    special = {
        "oracle": 'report("oracle", instance, "oracle", {}, seed + 1)',
        "bayes": 'report("bayes", hidden, "bayes", {})',
        "own": f'{seeding}\nreport("own", instance, {own.NAME}, {{}})',
    }
    calls = [
        special.get(name, f'report("{name}", instance, "{name}", {{}})').format(span)
        for name, span in steps.items()
    ]
    calls.append(_RATIOS[FAMILIES[experiment.family].problem])
    body = _BODY.format(instance=instance, calls="\n".join(calls), **experiment.settings)
    if "own" not in (*steps, experiment.against):
        return _IMPORTS + body
    # Python wants __future__ first. In a function, our names cannot replace the reader's.
    imports = (node for node in ast.parse(code).body if isinstance(node, ast.ImportFrom))
    cut = max((node.end_lineno or 0 for node in imports if node.module == "__future__"), default=0)
    lines = [f"{line}\n" for line in code.rstrip().split("\n")]
    theirs = "".join([*lines[:cut], _IMPORTS, f"{seeding}\n\n", *lines[cut:]])
    return f"{theirs}\n\ndef run_the_lab():\n{textwrap.indent(body, '    ')}\n\nrun_the_lab()\n"
