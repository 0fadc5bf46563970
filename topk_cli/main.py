"""The ``topk`` command: arguments and printing. Each subcommand imports only what it needs."""

from __future__ import annotations

import argparse
import io
import os
import sys
import textwrap
from collections.abc import Callable, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from topk_cli import rank
from topk_lib import __version__

if TYPE_CHECKING:
    from topk_cli.runs.sources import Book
    from topk_lib.publish.claims import Check

SITE = Path("_build/html")
WIDEST_COLUMN = 48  # of a printed table: a longer cell pushes only its own row along
_BOOK_EXTRA = ["bs4", "filelock", "ipykernel", "jupyter_book", "papermill", "sphinx_exercise"]


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 for success, 1 if a claim or a notebook fails, and 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file on Windows has no √ or ε
        sys.stdout.reconfigure(errors="backslashreplace")
    args = parser().parse_args(argv)
    try:
        status = int(args.action(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as in `topk list | head`: nobody is reading any more
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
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
    run.add_argument("notebook", help="a name from `topk list`, or your own FILE.ipynb")
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a value"
    )
    run.add_argument("--out", type=Path, default=Path("_build/runs"), help="default: %(default)s")
    run.add_argument("--author", default="", metavar="NAME", help="sign the page")
    run.add_argument("--no-solutions", action="store_true", help="leave out the book's solutions")
    check = command("check", _check, "see whether handed-in results reproduce")
    check.add_argument("places", nargs="+", type=Path, metavar="DIR", help="one for each student")
    check.add_argument("--csv", type=Path, metavar="FILE", help="also write the table")
    build = command("build", _build, "build the whole book")
    build.add_argument("--out", type=Path, default=SITE, help="default: %(default)s")
    build.add_argument("--params", type=Path, metavar="FILE", help="your values, in YAML or JSON")
    build.add_argument("--pdf", action="store_true", help="also write book.pdf")
    build.add_argument("--repository", metavar="URL", help="on GitHub; adds Colab and Binder links")
    for sub in (listing, run, check, build):
        sub.add_argument("--source", type=Path, metavar="DIR", help="your own copy of the book")
    serve = command("serve", _serve, "serve the built book to this machine")
    serve.add_argument("site", nargs="?", type=Path, default=SITE, help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    rank.add_arguments(command("rank", rank.run, "find the top K in a file of votes"))
    return top


def _list(args: argparse.Namespace) -> int:
    if (args.notebook or "").endswith(".ipynb"):
        _require_book_extra()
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
    from topk_cli.runs import results

    options = {"author": args.author.strip(), "solutions": not args.no_solutions}
    done, earlier = results.run(book, page, values, args.out, **options)
    print(f"topk-lib {__version__}, {page.name}: {values}")
    for check in done.checks:
        _print_check(check)
    figures = f", and {args.out / page.name}-figures" * bool(done.points)
    print(f"Wrote {args.out / page.name}.html, .ipynb and .json{figures}")
    if earlier:
        print(f"The earlier result is kept in {earlier}")
    return _fail("; ".join(map(_fault, done.failures)), 1) if done.failures else 0


def _check(args: argparse.Namespace) -> int:
    _require_book_extra()
    from topk_cli.runs import marking
    from topk_cli.runs.destination import Destination
    from topk_lib.publish.spreadsheet import as_csv

    table = Destination(args.csv.parent, f"check {args.csv.name}") if args.csv else None
    if table:
        table.require_free([args.csv.name])
    results = marking.check(_book(args), args.places)
    rows = [result.row() for result in results]
    if table:  # with the mark by which Excel knows UTF-8
        text = as_csv(marking.COLUMNS, rows).encode("utf-8-sig", "backslashreplace")
        table.write({args.csv.name: text})
    _print_table(rows)
    return int(any(result.fault for result in results))


def _build(args: argparse.Namespace) -> int:
    _require_book_extra()
    from topk_cli.runs.verdicts import tally
    from topk_cli.site import build as site
    from topk_cli.site import ledger

    book = _book(args)
    runs = site.build(book, args.out, args.params, pdf=args.pdf, repository=args.repository)
    checks = [check for done in runs for check in done.checks]
    for check in checks:
        if check["verdict"] != "supported" or not check["control_fails"]:
            _print_check(check)
    print(f"Checks: {tally(checks)}. Wrote {args.out / 'index.html'}")
    if args.pdf:
        print(f"Wrote {args.out / site.PDF}")
    faults = [_fault(check) for done in runs for check in done.failures]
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
        listed = (line.split(";") for line in metadata.requires("topk-lib") or [])
        wanted = " ".join(f'"{name}"' for name, *when in listed if "book" in "".join(when))
        raise ValueError(
            f"this needs the packages of the book extra:\n{sys.executable} -m pip install {wanted}"
        )


def _print_check(check: Check) -> None:
    print(f"{check['verdict']}: {check['title']} [{check['label']}]")
    print(_indent(f"predicted: {check['predicted']} (band: {check['band']})"))
    print(_indent(f"measured: {check['measured']}"))
    if not check["control_fails"]:
        print(_indent(f"control: {check['control']}: {check['control_measured']}"))
    if check["reason"]:
        print(_indent(check["reason"]))


def _fault(check: Check) -> str:
    if check["verdict"] == "supported":
        return f"the control of {check['label']} is not outside its band"
    return f"{check['label']} is {check['verdict']}"


def _print_table(rows: list[dict[str, str]]) -> None:
    """Columns that line up. A character that a terminal would obey is written as its code."""
    lines = [list(rows[0]), *(list(map(_printable, row.values())) for row in rows)]
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def _indent(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 94), " " * 6)


def _fail(message: object, status: int) -> int:
    print(f"topk: {message}", file=sys.stderr)
    return status
