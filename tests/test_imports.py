"""Each folder imports only from those before it, and a notebook only what the manual shows."""

import ast
import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = [
    "topk_lib.model",
    "topk_lib.rules",
    "topk_lib.measure",
    "topk_lib.votes",
    "topk_lib.publish",
    "topk_cli.runs",
    "topk_cli.lab",
    "topk_cli.site",
    "topk_cli",
]
SOURCES = sorted({*ROOT.glob("topk_*/**/*.py")} - {ROOT / "topk_lib" / "__init__.py"})
NOTEBOOKS = sorted(ROOT.glob("book/*.ipynb"))


def layer(name):
    """The place of a module in the order. The helpers at the top of topk_lib come first."""
    return next((i for i, folder in enumerate(ORDER) if f"{name}.".startswith(f"{folder}.")), -1)


def imported(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute, so that this test can read them"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_one_way():
    assert len(SOURCES) > len(ORDER)
    for path in SOURCES:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        later = [name for name in imported(path.read_text("utf-8")) if layer(name) > layer(module)]
        assert not later, f"{module} imports {later}"
    assert "topk_cli" not in (ROOT / "topk_lib" / "__init__.py").read_text("utf-8")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_uses_only_names_that_the_manual_shows(path):
    manual = (ROOT / "book" / "reference" / "api.md").read_text("utf-8")
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"{eval-rst}(.*?)```", manual, re.S))))
    cells = json.loads(path.read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    names = [name for name in imported(code) if name.startswith("topk_")]
    names += re.findall(r"\btk\.((?:rules\.)?\w+)", code)
    assert names
    assert not {name for name in names if not {*name.split(".")} <= shown}
