"""A notebook's parameters: read from its ``parameters`` cell, and checked before anything runs.

Each is a literal under a comment, ``# Meaning. Range: condition, condition``. The conditions are
Python, written by the notebook's author; a reader's values are only ever data.
"""

from __future__ import annotations

import ast
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from topk_lib import valid


@dataclass(frozen=True)
class Parameter:
    """One line of a ``parameters`` cell, with its comment."""

    name: str
    default: Any
    meaning: str
    range: str

    def convert(self, typed: Any) -> Any:
        """What a reader typed, as a value of the default's type."""
        try:
            if isinstance(self.default, list) and isinstance(typed, str):
                typed = read_yaml(typed if typed.lstrip().startswith("[") else f"[{typed}]")
            return _like(self.default, typed)
        except (ValueError, TypeError, KeyError):
            kind = _kind(self.default)
            message = f"{self.name} must be {kind}, such as {self.default!r}, not {typed!r}"
            raise ValueError(message) from None

    def allows(self, values: Mapping[str, Any]) -> bool:
        """Whether the values meet every condition of this parameter's range."""
        try:
            return all(eval(f"[{self.range}]", dict(values)))
        except (ArithmeticError, ValueError, IndexError, TypeError):  # as in the min of no values
            return False
        except (NameError, SyntaxError):
            raise ValueError(f"the range of {self.name} is not Python: {self.range}") from None


def parse(cell: str, *, explained: bool = True) -> list[Parameter]:
    """The parameters that a cell declares. In the book each line is one, and is ``explained``."""
    parameters = []
    for name, node in _assignments(cell):
        above = reversed(cell.splitlines()[: node.lineno - 1])
        lines = list(itertools.takewhile(lambda line: line.startswith("#"), above))
        comment = " ".join(line.lstrip("# ") for line in reversed(lines))
        meaning, _, conditions = (part.strip() for part in comment.partition("Range:"))
        if not _is_literal(node.value):
            if explained or conditions:
                raise ValueError(f"{name} must be written out, not as {ast.unparse(node.value)}")
            continue
        default = ast.literal_eval(node.value)
        if explained and not (meaning and (conditions or isinstance(default, bool | str))):
            raise ValueError(f"{name} needs a comment above it: '# Meaning. Range: conditions'")
        parameters.append(Parameter(name, default, meaning, conditions.rstrip(".")))
    return parameters


def resolve(parameters: list[Parameter], typed: Mapping[str, Any]) -> dict[str, Any]:
    """The value of every parameter, given those that the reader typed."""
    require_known("parameter", typed, [p.name for p in parameters])
    values = {
        p.name: p.convert(typed[p.name]) if p.name in typed else p.default for p in parameters
    }
    for p in sorted(parameters, key=lambda p: p.name not in typed):
        if not p.allows(values):
            raise ValueError(f"{p.name} = {values[p.name]!r} is outside its range: {p.range}")
    return values


def rewrite(cell: str, values: Mapping[str, Any]) -> str:
    """The cell with these values in place of its defaults."""
    lines = cell.splitlines()
    for name, node in reversed(_assignments(cell)):
        old = node.value
        if name in values and _is_literal(old) and values[name] != ast.literal_eval(old):
            # Only the literal is replaced. Its columns count bytes.
            before = lines[old.lineno - 1].encode()[: old.col_offset].decode()
            after = lines[(old.end_lineno or 0) - 1].encode()[old.end_col_offset :].decode()
            lines[old.lineno - 1 : old.end_lineno] = [f"{before}{values[name]!r}{after}"]
    return "\n".join(lines)


def as_typed(value: Any) -> str:
    """A value as a reader would type it, so that ``convert`` gives it back.

    >>> as_typed([16, 64]), as_typed(["a, b"]), as_typed(1e-5)
    ('16,64', '["a, b"]', '1e-05')
    """
    if not isinstance(value, list):
        return str(value)
    bare = ",".join(map(str, value))
    simple = re.fullmatch(r"\w[\w.,+-]*", bare) and bare.count(",") == len(value) - 1
    return bare if simple else json.dumps(value)


def require_known(kind: str, names: Iterable[str], choices: list[str]) -> None:
    """Refuse a name that is not one of the choices."""
    for name in names:
        valid.one_of(kind, name, choices)


def read_yaml(text: str | bytes) -> Any:
    """YAML with every scalar left as text, since the defaults give the types."""
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"this is not YAML: {error}") from None


def _assignments(cell: str) -> list[tuple[str, ast.Assign]]:
    try:
        nodes = [node for node in ast.parse(cell).body if isinstance(node, ast.Assign)]
    except SyntaxError as error:
        raise ValueError(f"the parameters cell is not plain Python: {error}") from None
    named = ((ast.unparse(node.targets[0]), node) for node in nodes if len(node.targets) == 1)
    return [(name, node) for name, node in named if name.isidentifier()]


def _is_literal(node: ast.expr) -> bool:
    """Whether this is a value that a reader could type."""
    if isinstance(node, ast.List):
        return bool(node.elts) and all(map(_is_literal, node.elts))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node = node.operand
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float | str)


def _like(default: Any, typed: Any) -> Any:
    if isinstance(default, list) and isinstance(typed, list):
        return [_like(default[0], item) for item in typed]
    if isinstance(default, list) or not isinstance(typed, str):
        raise TypeError
    if isinstance(default, str):
        return typed
    if isinstance(default, bool):
        return {"true": True, "false": False, "yes": True, "no": False}[typed.strip().lower()]
    number = float(typed)
    if not math.isfinite(number) or (isinstance(default, int) and not number.is_integer()):
        raise ValueError
    if isinstance(default, int):
        return int(typed if typed.isdigit() else number)  # a long seed keeps all its digits
    return number


def _kind(default: Any) -> str:
    if isinstance(default, list):
        return f"a list in which each item is {_kind(default[0])}"
    kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
    return kinds[type(default)]
