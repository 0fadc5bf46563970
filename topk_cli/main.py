"""The ``topk`` command: arguments and printing. Each subcommand imports only what it needs."""

from __future__ import annotations

import argparse
import sys
import textwrap
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from topk_cli import rank
from topk_lib import __version__

if TYPE_CHECKING:
    from topk_cli.runs.sources import Book
    from topk_lib.publish.claims import Check

SITE = Path("_build/html")
_BOOK_EXTRA = ["bs4", "filelock", "ipykernel", "jupyter_book", "papermill", "sphinx_exercise"]


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 for success, 1 if a claim or a notebook fails, and 2 for bad input."""
    args = parser().parse_args(argv)
    try:
        return int(args.action(args))
    except (ValueError, OSError) as error:
        return _fail(error, 2)
    except RuntimeError as error:
        return _fail(error, 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)


def parser() -> argparse.ArgumentParser:
    """The arguments of every subcommand."""
    top = argparse.ArgumentParser(prog="topk", description="Rerun the Top-K book, or rank votes.")
    top.add_argument("--version", action="version", version=f"topk-lib {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        return sub

    listing = command("list", _list, "show the notebooks and their parameters")
    listing.add_argument("notebook", nargs="?", help="show only this one")
    run = command("run", _run, "run one notebook with your own values")
    run.add_argument("notebook", help="a name from `topk list`")
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a value"
    )
    run.add_argument("--out", type=Path, default=Path("_build/runs"), help="default: %(default)s")
    build = command("build", _build, "build the whole book")
    build.add_argument("--out", type=Path, default=SITE, help="default: %(default)s")
    build.add_argument("--params", type=Path, metavar="FILE", help="your values, in YAML or JSON")
    build.add_argument("--pdf", action="store_true", help="also write book.pdf")
    build.add_argument("--repository", metavar="URL", help="on GitHub; adds Colab and Binder links")
    for sub in (listing, run, build):
        sub.add_argument("--source", type=Path, metavar="DIR", help="your own copy of the book")
    serve = command("serve", _serve, "serve the built book to this machine")
    serve.add_argument("site", nargs="?", type=Path, default=SITE, help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    rank.add_arguments(command("rank", rank.run, "find the top K in a file of votes"))
    return top


def _list(args: argparse.Namespace) -> int:
    book = _book(args)
    for page in [book.notebook(args.notebook)] if args.notebook else book.notebooks.values():
        print(f"{page.name}: {page.title}")
        for p in page.parameters:
            print(f"  {p.name} = {p.default!r}")
            print(_indent(p.meaning + (f" Range: {p.range}" if p.range else "")))
        print()
    return 0


def _run(args: argparse.Namespace) -> int:
    _require_book_extra()
    book, typed = _book(args), dict(args.p)
    page = book.notebook(args.notebook)
    if len(typed) < len(args.p):
        raise ValueError("a parameter is set twice")
    values = page.values(typed)
    from topk_cli.site import build as site

    done = site.run(book, page, values, args.out)
    print(f"topk-lib {__version__}, {page.name}: {values}")
    for check in done.checks:
        _print_check(check)
    print(f"Wrote {args.out / page.name}.html and {args.out / page.name}.ipynb")
    return int(bool(done.failures))


def _build(args: argparse.Namespace) -> int:
    _require_book_extra()
    from topk_cli.site import build as site
    from topk_cli.site import ledger

    book = _book(args)
    runs = site.build(book, args.out, args.params, pdf=args.pdf, repository=args.repository)
    checks = [check for done in runs for check in done.checks]
    for check in checks:
        if check["verdict"] != "supported":
            _print_check(check)
    print(f"Checks: {ledger.tally(checks)}. Wrote {args.out / 'index.html'}")
    if args.pdf:
        print(f"Wrote {args.out / site.PDF}")
    faults = [f"{c['label']} is {c['verdict']}" for done in runs for c in done.failures]
    faults += ledger.faults(book.pages, checks)
    return _fail("the book fails:\n  " + "\n  ".join(faults), 1) if faults else 0


def _serve(args: argparse.Namespace) -> int:
    from topk_cli.site.serve import server

    with server(args.site, args.port) as running:
        print(f"Serving http://127.0.0.1:{running.server_port}/ (Ctrl-C stops)", flush=True)
        running.serve_forever()
    return 0


def _book(args: argparse.Namespace) -> Book:
    from topk_cli.runs.sources import Book

    return Book.find(args.source)


def _require_book_extra() -> None:
    if not all(map(find_spec, _BOOK_EXTRA)):
        raise ValueError(
            f'this needs the book extra: {sys.executable} -m pip install "topk-lib[book]"'
        )


def _print_check(check: Check) -> None:
    print(f"{check['verdict']}: {check['title']} [{check['label']}]")
    print(_indent(f"predicted: {check['predicted']} (band: {check['band']})"))
    print(_indent(f"measured: {check['measured']}"))
    if check["reason"]:
        print(_indent(check["reason"]))


def _indent(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 94), " " * 6)


def _fail(message: object, status: int) -> int:
    print(f"topk: {message}", file=sys.stderr)
    return status
