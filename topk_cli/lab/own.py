"""The reader's own rule: running their code, and explaining its errors."""

from __future__ import annotations

import traceback
from typing import Any

import numpy as np

import topk_lib as tk
from topk_cli.lab.form import MAX_SIMULATED_N
from topk_lib.measure.computed import has_law
from topk_lib.rules import Rule

FILE, NAME = "<your rule>", "my_rule"


def define(code: str, n: float, seed: int) -> Any:
    """The rule that ``code`` defines, if a browser can measure it on ``n`` coordinates."""
    names: dict[str, Any] = {"__name__": "__main__", "np": np, "tk": tk}
    reseed(seed)
    exec(compile(code, FILE, "exec", dont_inherit=True), names)
    rule = names.get(NAME)
    if not (callable(rule) or isinstance(rule, Rule)):
        raise ValueError(f"define a function that starts: def {NAME}(x, y, r):")
    computed = isinstance(rule, Rule) and has_law(tk.Domination([1], [0]), rule)
    if n > MAX_SIMULATED_N and not computed:
        raise ValueError(
            f"n can be at most {MAX_SIMULATED_N:,} for a simulated rule. "
            "One made with @tk.additive, and without rng, is computed at any n."
        )
    return rule


def reseed(seed: int) -> None:
    """Fix numpy's global generator, which the library never uses but a reader's code may."""
    np.random.seed(seed % 2**32)  # noqa: NPY002


def explain(error: BaseException, code: str) -> str:
    """An error in a few lines, with the line of the reader's code that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [frame.lineno for frame in frames if frame.filename == FILE]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        places, message = [error.lineno], error.msg
    if not places and isinstance(error, ValueError):
        return message  # the library's own, which is written for the reader
    quoted = (
        f"Line {i}: {s.strip()}" for i, s in enumerate(code.split("\n"), 1) if [i] == places[-1:]
    )
    return "\n".join([*quoted, f"{type(error).__name__}: {message}"])
