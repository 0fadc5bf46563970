"""Put into the site what its lab needs: Python for the browser, a plotting library, and us."""

from __future__ import annotations

import io
import json
import sys
import zipfile
from pathlib import Path
from typing import Any

from topk_cli.lab.form import FAMILIES, SETTINGS, Field
from topk_cli.runs import files
from topk_cli.runs.sources import LIBRARY
from topk_lib import __version__, wheels
from topk_lib.publish import plots
from topk_lib.rules import RULES

PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
]
# Each npm package's version and the files taken from it. The page loads the first of them.
# Pyodide's package lacks its licence, so that is among the lab's own files.
PACKAGES = {
    "pyodide": ("314.0.8", PYODIDE_FILES),
    "d3": ("7.9.2", ["dist/d3.min.js", "LICENSE"]),
    "@observablehq/plot": ("0.6.19", ["dist/plot.umd.min.js", "LICENSE"]),
}
# The wheel's Python version and platform must be those of the Pyodide above.
NUMPY = "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
# What the browser imports: the mathematics, and the lab without this module.
MODULES = [
    "topk_lib/*.py",
    "topk_lib/model/*.py",
    "topk_lib/rules/*.py",
    "topk_lib/measure/*.py",
    "topk_cli/__init__.py",
    "topk_cli/lab/*.py",
]
_OTHER_RULES = {
    "majority": "Give each pair to the item that won most of its games, and count those.",
    "bayes": "The best rule on average over the hidden set.",
    "own": "Your rule, from below.",
}


def fetch(cache: Path) -> dict[str, Path]:
    """Where each part of the runtime lies in the cache. Without npm, or offline, there are none."""
    parts = {}
    for name, (version, _) in PACKAGES.items():
        try:
            package = files.npm_package(name, version, cache, "--fetch-retries=0")
            if package is None:
                raise OSError("npm was not found")
        except OSError as error:
            print(f"{error}\nThe book is built without its lab.", file=sys.stderr)
            return {}
        parts[name] = package
    return parts | {"numpy": wheels.download(NUMPY, cache / "wheels")}


def install(site: Path, parts: dict[str, Path]) -> None:
    """Add what ``fetch`` gave to a built site. Without it, the lab's page says how to get one."""
    folder = site / "_static" / "lab"
    runtime = _copy(parts, folder) if parts else None
    files.write(folder / "setup.json", json.dumps(_form() | {"runtime": runtime}))


def _form() -> dict[str, Any]:
    """What the page needs to show its controls while Python is still loading."""

    def plain(fields: dict[str, Field]) -> dict[str, Any]:
        return {n: f._asdict() | {"whole": isinstance(f.default, int)} for n, f in fields.items()}

    styles = plots.STYLES
    return {
        "version": __version__,
        "families": {
            name: f._asdict() | {"fields": plain(f.fields), "offered": f.offered}
            for name, f in FAMILIES.items()
        },
        "settings": plain(SETTINGS),
        "rules": {name: rule.score.__doc__ for name, rule in RULES.items()} | _OTHER_RULES,
        "styles": styles | {"bayes": styles["floor"], "told": styles["oracle"]},
    }


def _copy(parts: dict[str, Path], folder: Path) -> dict[str, str]:
    """Copy in the files, under names that change with their content, and give those names."""
    addresses = {}
    for name, (_, wanted) in PACKAGES.items():
        home = parts[name].name.lstrip("@")
        for file in wanted:
            files.write(folder / home / file, (parts[name] / file).read_bytes())
        addresses[name] = f"{home}/{wanted[0]}"
    files.write(folder / NUMPY, parts["numpy"].read_bytes())
    root = LIBRARY.parent
    paths = sorted(path for pattern in MODULES for path in root.glob(pattern))
    modules = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    del modules["topk_cli/lab/install.py"]
    archive = f"topk_lib-{files.fingerprint(modules)}.zip"
    files.write(folder / archive, _zipped(modules))
    return addresses | {"numpy": NUMPY, "topk_lib": archive}


def _zipped(modules: dict[str, str]) -> bytes:
    """An archive without dates, so that the same code gives the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in modules.items():
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
