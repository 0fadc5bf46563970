"""``topk rank``: arguments and printing."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
from pathlib import Path

import topk_lib as tk
from topk_cli.runs import files
from topk_lib.votes.layout import ROLES
from topk_lib.votes.result import METHODS, Ranking, printable

PICTURES = (".png", ".svg", ".pdf")
OPTIONS = ("method", "resamples", "seed", "encoding", "outcomes", "skip", "ignore", "seats", *ROLES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="comparisons or a matrix of wins: CSV, .jsonl, .parquet or .xlsx")
    add("-k", type=int, required=True, help="how many items make the top")
    add("--json", action="store_true", help="print the whole result as JSON")
    add("--plot", type=Path, metavar="FILE", help=f"also save a picture ({', '.join(PICTURES)})")
    add("--method", choices=METHODS, default="auto", help="default: chosen from the data")
    add("--resamples", type=int, metavar="N", help="default: 1000, or fewer if slow; 0 for none")
    add("--seed", type=int, default=0, help="of the resamples; default: %(default)s")
    add = parser.add_argument_group("reading the file").add_argument
    add("--encoding", default="utf-8", help="default: %(default)s")
    add("--outcomes", metavar="LEFT,RIGHT[,TIE]", help="the codes for each side's win, and a tie")
    add("--skip", action="append", metavar="LABEL", help="leave out the rows with this outcome")
    add("--ignore", action="append", metavar="COLUMN", help="do not read this column")
    add("--ignore-seats", action="store_false", dest="seats", help="left and right mean nothing")
    add = parser.add_argument_group(
        "columns", "Not needed for winner,loser or left,right,winner or model_a,model_b,winner."
    ).add_argument
    for role, meaning in ROLES.items():
        add(f"--{role.replace('_', '-')}", metavar="COLUMN", help=meaning)


def run(args: argparse.Namespace) -> int:
    """Print the ranking and return 0, or print one message and return 2."""
    try:
        if args.plot:
            _check_picture(args.plot, args.file.expanduser())
        result = tk.rank(args.file, args.k, **{name: getattr(args, name) for name in OPTIONS})
        if args.plot:
            files.write(args.plot, _picture(result, args.plot.suffix))
    except (ValueError, OSError) as error:
        print(printable(f"topk rank: {args.file}: {error}"), file=sys.stderr)
        return 2
    text = json.dumps(result.to_dict(), indent=2) if args.json else str(result)
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _check_picture(path: Path, source: Path) -> None:
    if path.suffix.lower() not in PICTURES:
        raise ValueError(f"--plot needs a name that ends in one of {', '.join(PICTURES)}")
    if not path.parent.is_dir():
        raise ValueError(f"--plot: there is no folder {str(path.parent)!r}")
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError("--plot names the file of votes, which it would replace")


def _picture(result: Ranking, suffix: str) -> bytes:
    from topk_lib.publish.plots import finish

    picture = io.BytesIO()
    finish(tk.plot(result)).savefig(picture, format=suffix[1:].lower(), dpi=200)
    return picture.getvalue()
