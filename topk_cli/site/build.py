"""``topk build``: from notebooks to finished pages in the reader's folder."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from filelock import FileLock
from sphinx.util.console import strip_colors

from topk_cli.lab import install as lab
from topk_cli.runs import files
from topk_cli.runs.destination import Destination
from topk_cli.runs.download import download
from topk_cli.runs.execute import BuildError, Run, execute_all
from topk_cli.runs.sources import COMMAND, LIBRARY, Book
from topk_cli.site import ledger, staging, standalone
from topk_lib import __version__

PDF = "book.pdf"


def build(
    book: Book,
    out: Path,
    params: Path | None = None,
    *,
    pdf: bool = False,
    repository: str | None = None,
) -> list[Run]:
    """Build the whole book into ``out``, running the notebooks whose results are not cached."""
    values, destination = book.values(params), Destination(out, "build")
    destination.require_free(f"{name}.html" for name in book.order)
    repository = _github(repository or _config(book)["repository"]["url"])
    mathjax = files.mathjax(book.cache)
    runtime = lab.fetch(book.cache) if "lab" in book.order else None
    runs = execute_all(book, values)
    with TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        _stage_frame(book, source, mathjax)
        _stage_pages(book, runs, source, repository, pdf)
        _sphinx_through_cache(source, site, book.cache)
        if runtime is not None:
            lab.install(site, runtime)
        if pdf:
            document = standalone.join(site, book.order, _config(book)["title"], mathjax)
            files.write(site / PDF, standalone.pdf(document))
        destination.receive(site)
    return runs


def _config(book: Book) -> Any:
    return yaml.safe_load((book.root / "_config.yml").read_bytes())


def _github(address: str) -> str:
    address = address.rstrip("/").removesuffix(".git")
    if address and not re.fullmatch(re.escape(staging.GITHUB) + r"[\w.-]+/[\w.-]+", address):
        raise ValueError(f"the repository must be {staging.GITHUB}OWNER/NAME, not {address!r}")
    return address


def _stage_frame(book: Book, source: Path, mathjax: Path | None) -> None:
    """Everything that Sphinx needs but the pages."""
    # Not named _static, whose every script Jupyter Book would load on every page.
    shutil.copytree(book.root / "book" / "_static", source / "_assets")
    shutil.copy(book.root / "book" / "references.bib", source)
    config = _config(book)
    config["html"]["extra_footer"] = f"Version {__version__}"
    config["sphinx"]["config"] |= {"html_static_path": ["_assets"], "release": __version__}
    if mathjax:
        script, fonts = "tex-chtml-full.js", "output/chtml/fonts/woff-v2"
        shutil.copytree(mathjax / "es5" / fonts, source / "_assets/mathjax" / fonts)
        for path in (mathjax / "es5" / script, mathjax / "LICENSE"):
            shutil.copy(path, source / "_assets/mathjax")
        config["sphinx"]["config"]["mathjax_path"] = f"mathjax/{script}"
    files.write(source / "_config.yml", yaml.safe_dump(config))
    files.write(source / "_toc.yml", book.toc)


def _stage_pages(book: Book, runs: list[Run], source: Path, repository: str, pdf: bool) -> None:
    for page in book.pages:
        if not page.is_notebook:
            files.write(source / f"{page.name}.md", page.text.replace("{{version}}", __version__))
    for done in runs:
        buttons = staging.launchers(done.page.name, repository)
        if pdf and done.page.name == book.order[0]:
            buttons["The whole book as a PDF"] = PDF
        staging.stage(done, source, buttons)
        path = source / "_extra" / "notebooks" / f"{done.page.name}.ipynb"
        files.write(path, download(book, done, repository))
    checks = [check for done in runs for check in done.checks]
    files.write(source / f"{ledger.NAME}.md", ledger.markdown(book.pages, checks))
    files.write(source / "_extra" / "ledger.json", json.dumps(checks, indent=1))


def _sphinx_through_cache(source: Path, site: Path, cache: Path) -> None:
    packages = sorted(f"{package.name} {package.version}" for package in metadata.distributions())
    code = [files.digests(folder, "*.py") for folder in (LIBRARY, COMMAND)]
    key = files.fingerprint(files.digests(source), code, packages)
    saved, saved_key = cache / "site", cache / "site.key"
    with FileLock(cache / "site.lock"):
        if not (saved.is_dir() and saved_key.is_file() and saved_key.read_text() == key):
            print("making the pages", file=sys.stderr)
            saved_key.unlink(missing_ok=True)
            shutil.rmtree(saved, ignore_errors=True)
            _sphinx(source, saved, "--warningiserror", "--nitpick", "--keep-going")
            files.write(saved_key, key)
        shutil.copytree(saved, site)


def _sphinx(source: Path, site: Path, *options: str) -> None:
    jupyter_book = [sys.executable, "-P", "-c", "from jupyter_book.cli.main import main; main()"]
    command = [*jupyter_book, "build", "--quiet", *options, str(source)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        warnings = done.stderr.rpartition("Traceback (most recent")[0] or done.stderr
        raise BuildError("Sphinx failed:\n" + strip_colors(warnings).replace(str(source), "book"))
    shutil.move(source / "_build" / "html", site)
