"""Put into the site what its lab needs: Python for the browser, a plotting library, and us."""

from __future__ import annotations

import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from topk_cli.lab import experiment
from topk_cli.runs import files
from topk_cli.runs.sources import LIBRARY
from topk_lib import __version__
from topk_lib.publish import plots
from topk_lib.rules.rule import Rule

PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
]
# Each npm package's version and the files taken from it. The page loads the first of them.
PACKAGES = {
    "pyodide": ("314.0.8", PYODIDE_FILES),
    "d3": ("7.9.2", ["dist/d3.min.js", "LICENSE"]),
    "@observablehq/plot": ("0.6.19", ["dist/plot.umd.min.js", "LICENSE"]),
}
# The wheel's Python version and platform must be those of the Pyodide above.
NUMPY, PYTHON, PLATFORM = "2.6.0", "3.14", "pyemscripten_2026_0_wasm32"
_GUESTS = {
    "bayes": "The best rule on average over the hidden set.",
    "own": "Your rule, from below.",
}


def install(html_dir: Path, cache_dir: Path) -> None:
    """Add the lab's runtime to a built site. Without npm, its page says how to get one."""
    folder = html_dir / "_static" / "lab"
    runtime = _runtime(folder, cache_dir)
    if runtime is None:
        print("npm was not found, so the book is built without its lab", file=sys.stderr)
    files.write(folder / "setup.json", json.dumps(_form() | {"runtime": runtime}))


def _form() -> dict[str, Any]:
    """What the page needs to show its controls while Python is still loading."""

    def plain(fields: dict[str, experiment.Field]) -> dict[str, Any]:
        return {n: f._asdict() | {"whole": isinstance(f.default, int)} for n, f in fields.items()}

    families = experiment.FAMILIES.items()
    styles = plots.STYLES | {name: tuple(plots.style(name).values()) for name in Rule.built_in}
    rules = {name: Rule.built_in[name].__doc__ for name in styles if name in Rule.built_in}
    return {
        "version": __version__,
        "families": {name: f._asdict() | {"fields": plain(f.fields)} for name, f in families},
        "settings": plain(experiment.SETTINGS),
        "rules": rules | _GUESTS,
        "styles": styles | {"bayes": styles["floor"]},
    }


def _runtime(folder: Path, cache: Path) -> dict[str, str] | None:
    """Copy in the files, under names that change with their content, and give those names."""
    found = {name: files.npm_package(name, pin, cache) for name, (pin, _) in PACKAGES.items()}
    if None in found.values():
        return None
    addresses = {}
    for name, package in found.items():
        assert package is not None
        wanted = PACKAGES[name][1]
        for file in wanted:
            files.write(folder / package.name.lstrip("@") / file, (package / file).read_bytes())
        addresses[name] = f"{package.name.lstrip('@')}/{wanted[0]}"
    wheel, library = _numpy_wheel(cache), _browser_modules()
    shutil.copy(wheel, folder)
    archive = f"topk_lib-{files.fingerprint(library)}.zip"
    files.write(folder / archive, _zipped(list(library)))
    return addresses | {"numpy": wheel.name, "topk_lib": archive}


def _browser_modules() -> dict[str, str]:
    """The digest of each module that the browser loads."""
    folders = ("topk_lib", "topk_cli/lab")
    found = {folder: files.digests(LIBRARY.parent / folder, "*.py") for folder in folders}
    return {f"{folder}/{name}": found[folder][name] for folder in found for name in found[folder]}


def _numpy_wheel(cache: Path) -> Path:
    tag = "cp" + PYTHON.replace(".", "")
    wheel = cache / "wheels" / f"numpy-{NUMPY}-{tag}-{tag}-{PLATFORM}.whl"
    if not wheel.is_file():
        with TemporaryDirectory() as scratch:
            pip = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", f"numpy=={NUMPY}"]
            options = ["--platform", PLATFORM, "--python-version", PYTHON, "--dest", scratch]
            done = subprocess.run([*pip, *options], capture_output=True, text=True)
            if done.returncode:
                raise OSError(f"pip could not fetch {wheel.name}:\n{done.stderr.strip()}")
            files.write(wheel, Path(scratch, wheel.name).read_bytes())
    return wheel


def _zipped(modules: list[str]) -> bytes:
    """These modules of the library, without dates, so that the same code gives the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in modules:
            entry = zipfile.ZipInfo(name)
            archive.writestr(entry, (LIBRARY.parent / name).read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
