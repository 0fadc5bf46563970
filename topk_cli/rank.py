"""``topk rank``: arguments and printing."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from topk_lib.votes.layout import ROLES
from topk_lib.votes.ranking import rank
from topk_lib.votes.result import Ranking, printable
from topk_lib.votes.schedule import METHODS

PICTURES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="a CSV file of comparisons, or a labelled square matrix of wins")
    add("-k", type=int, required=True, help="how many items make the top")
    add("--json", action="store_true", help="print the whole result as JSON")
    add("--plot", type=Path, metavar="FILE", help=f"also save a picture ({', '.join(PICTURES)})")
    add("--method", choices=METHODS, default="auto", help="default: chosen from the data")
    add("--resamples", type=int, metavar="N", help="default: 1000, or fewer if slow; 0 for none")
    add("--seed", type=int, default=0, help="of the resamples; default: %(default)s")
    add("--encoding", default="utf-8", help="of the file; default: %(default)s")
    columns = parser.add_argument_group(
        "columns", "Not needed for winner,loser or left,right,winner or model_a,model_b,winner."
    )
    for role, meaning in ROLES.items():
        columns.add_argument(f"--{role.replace('_', '-')}", metavar="COLUMN", help=meaning)


def run(args: argparse.Namespace) -> int:
    """Print the ranking and return 0, or print one message and return 2."""
    options = {name: getattr(args, name) for name in ("method", "resamples", "seed", "encoding")}
    try:
        if args.plot:
            _check_picture(args.plot)
        result = rank(args.file, args.k, **options, **{role: getattr(args, role) for role in ROLES})
        if args.plot:
            _save_picture(result, args.plot)
    except (ValueError, OSError) as error:
        print(printable(f"topk rank: {args.file}: {error}"), file=sys.stderr)
        return 2
    text = json.dumps(result.to_dict(), indent=2) if args.json else str(result)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0


def _check_picture(path: Path) -> None:
    if path.suffix.lower() not in PICTURES:
        raise ValueError(f"--plot needs a name that ends in one of {', '.join(PICTURES)}")
    if not path.parent.is_dir():
        raise ValueError(f"--plot: there is no folder {str(path.parent)!r}")


def _save_picture(result: Ranking, path: Path) -> None:
    from topk_lib.publish.plots import finish
    from topk_lib.publish.ranking_plot import plot

    finish(plot(result)).savefig(path, dpi=200)
