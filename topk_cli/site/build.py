"""``topk build``: from notebooks to finished pages in the reader's folder."""

from __future__ import annotations

import shutil
import subprocess
import sys
from copy import deepcopy
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from filelock import FileLock
from sphinx.util.console import strip_colors

from topk_cli.lab import install as lab
from topk_cli.runs import files, results
from topk_cli.runs.cache import execute_all
from topk_cli.runs.destination import Destination
from topk_cli.runs.download import download
from topk_cli.runs.execute import BuildError
from topk_cli.runs.run import Run
from topk_cli.runs.sources import COMMAND, LIBRARY, Book
from topk_cli.site import ledger, staging
from topk_cli.site.pdf import join, printed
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
    repository = book.repository(repository)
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
            files.write(site / PDF, printed(join(site, book.order, book.config["title"], mathjax)))
        destination.receive(site)
    return runs


def _stage_frame(book: Book, source: Path, mathjax: Path | None) -> None:
    """Everything that Sphinx needs but the pages."""
    # Not named _static, whose every script Jupyter Book would load on every page.
    shutil.copytree(book.root / "book" / "_static", source / "_assets")
    shutil.copy(book.root / "book" / "references.bib", source)
    config = deepcopy(book.config)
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
            files.write(source / f"{page.name}.md", _filled(page.text, repository))
    for done in runs:
        buttons = staging.launchers(done.page.name, repository)
        if pdf and done.page.name == book.order[0]:
            buttons["The whole book as a PDF"] = PDF
        staging.stage(done, source, buttons)
        path = source / "_extra" / "notebooks" / f"{done.page.name}.ipynb"
        files.write(path, download(book, done, repository))
        path = source / "_extra" / staging.RESULTS / f"{done.page.name}.json"
        files.write(path, results.summary(book, done))
    files.write(source / f"{ledger.NAME}.md", ledger.markdown(runs))
    files.write(source / "_extra" / "ledger.json", ledger.records(runs))


def _filled(text: str, repository: str) -> str:
    """A page with its blanks filled in. A line that needs an unknown repository is left out."""
    lines = (line for line in text.splitlines(True) if repository or "{{repository}}" not in line)
    return "".join(lines).replace("{{version}}", __version__).replace("{{repository}}", repository)


def _sphinx_through_cache(source: Path, site: Path, cache: Path) -> None:
    packages = sorted(f"{package.name} {package.version}" for package in metadata.distributions())
    code = [files.digests(folder, "*.py") for folder in (LIBRARY, COMMAND)]
    inputs, saved, seal = files.digests(source), cache / "site", cache / "site.key"

    def key() -> bytes:  # of the saved pages too, so that damaged ones are made again
        return files.fingerprint(inputs, code, packages, files.digests(saved)).encode()

    with FileLock(cache / "site.lock"):
        if not (seal.is_file() and seal.read_bytes() == key()):
            print("making the pages", file=sys.stderr)
            shutil.rmtree(saved, ignore_errors=True)
            _sphinx(source, saved)
            files.write(seal, key())
        shutil.copytree(saved, site)


def _sphinx(source: Path, site: Path) -> None:
    # Sphinx keeps most of what it makes, and looking for garbage in that takes a third of its time.
    script = "import gc; gc.disable(); from jupyter_book.cli.main import main; main()"
    options = ["--quiet", "--warningiserror", "--nitpick", "--keep-going"]
    command = [sys.executable, "-P", "-c", script, "build", *options, str(source)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        warnings = done.stderr.rpartition("Traceback (most recent")[0] or done.stderr
        raise BuildError("Sphinx failed:\n" + strip_colors(warnings).replace(str(source), "book"))
    shutil.move(source / "_build" / "html", site)
