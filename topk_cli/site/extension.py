"""A Sphinx extension that stops a bare ``jupyter-book build``, whose pages would lack results."""

from pathlib import Path

from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, bool]:
    if Path(app.srcdir, "book").is_dir():
        raise SystemExit(
            "This book's notebooks must first be run through papermill. "
            "Build it with `make book` or `topk build`."
        )
    return {"parallel_read_safe": True}
