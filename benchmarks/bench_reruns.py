"""Rerun every notebook with values drawn across its stated ranges: no crash, and nothing refuted.

python benchmarks/bench_reruns.py [NOTEBOOK ...] [--draws 2] [--seconds 10] [--seed 0]
"""

import argparse
import contextlib
import io
import json
import math
import multiprocessing
import random
import re
import signal
import sys
from collections import Counter
from pathlib import Path

import report
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from topk_cli.runs import parameters
from topk_cli.runs.run import Run
from topk_cli.runs.sources import Book
from topk_lib.publish import page as shown
from topk_lib.publish import plots  # noqa: F401 (imported once, before the workers start)

SMALL = Path(__file__).parents[1] / "tests" / "reruns.yml"
FARTHEST = 10**18  # where the search for the end of a range gives up
ATTEMPTS = 100  # at a value that the other parameters allow
METHOD = """\
A draw starts from the notebook's small values in `tests/reruns.yml`, takes a new seed, and changes
each other parameter with chance ½. A number goes to either end of its range, or between them on a
logarithmic scale. A list may be unsorted, repeat an item or hold only one. `precision` is only made
coarser, and a number of trials only smaller. A run is stopped after {seconds:g} CPU-seconds; the
checks that it had made by then are counted. Figures are laid out but not saved. The draws have
seed {seed}; `--draws` and `--seed` try others."""


class OutOfTime(BaseException):
    """Not an Exception, so that no handler in a notebook can swallow it."""


def draw(page, start, rng):
    values = dict(start)
    for p in rng.sample(page.parameters, len(page.parameters)):

        def allowed(value, name=p.name):
            return all(other.allows(values | {name: value}) for other in page.parameters)

        if p.name == "seed":
            values["seed"] = rng.randrange(1000)
        elif rng.random() < 0.5:
            tries = (proposal(p, values[p.name], allowed, rng) for _ in range(ATTEMPTS))
            values[p.name] = next(filter(allowed, tries), values[p.name])
    return values


def proposal(p, now, allowed, rng):
    if isinstance(now, bool):
        return not now
    if isinstance(now, list):
        i = rng.randrange(len(now))

        def changed(item):
            return [*now[:i], item, *now[i + 1 :]]

        def item():
            return proposal(p, now[i], lambda x: allowed(changed(x)), rng)

        length = rng.randrange(len(now) + 2)
        return [item() for _ in range(length)] if length else changed(item())
    if isinstance(now, str):
        return rng.choice(re.findall(r"[\"'](\w+)[\"']", p.range) or [now])
    low = now if p.name == "precision" else end(now, -FARTHEST, allowed)
    high = now if "trials" in p.name else end(now, FARTHEST, allowed)
    if low <= 0:
        between = rng.uniform(low, high)
    else:
        between = math.exp(rng.uniform(math.log(low), math.log(high)))
    return rng.choice([low, high, *[type(now)(float(f"{between:.3g}"))] * 2])


def end(inside, outside, allowed):
    """The last allowed value on the way from one to the other, by bisection."""
    for _ in range(120):
        middle = (inside + outside) // 2 if isinstance(inside, int) else (inside + outside) / 2
        inside, outside = (middle, outside) if allowed(middle) else (inside, middle)
    tidy = type(inside)(round(inside, 12))
    return tidy if allowed(tidy) else inside


def rerun(job):
    """The outcome and the checks of one run, made in this process to save starting a kernel."""
    page, values, seconds = job
    outputs, outcome = [], "finished"
    shown._display = lambda data, metadata: outputs.append({"metadata": metadata})
    shown._pictures = lambda figure: figure.draw_without_rendering() or {"png": b""}

    def stop(*_):
        raise OutOfTime

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    cells = [cell for cell in json.loads(page.text)["cells"] if cell["cell_type"] == "code"]
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            for cell in cells:
                code = "".join(cell["source"])
                if "parameters" in cell["metadata"].get("tags", []):
                    code = parameters.rewrite(code, values)
                exec(code, shell.user_ns)
    except OutOfTime:
        outcome = "stopped"
    except Exception as error:
        outcome = f"crashed: {error!r}"
    signal.setitimer(signal.ITIMER_PROF, 0)
    run = Run(page, values, [outputs])
    return run.command, outcome, run.checks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*")
    parser.add_argument("--draws", type=int, default=2, help="for each notebook")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU for each run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, help="default: one for each core")
    args, book = parser.parse_args(), Book.find()
    small, rng = book.values(SMALL), random.Random(args.seed)
    pages = [book.notebook(name) for name in args.notebooks or book.notebooks]
    jobs = [(p, draw(p, small[p.name], rng), args.seconds) for p in pages * args.draws]
    outcomes, verdicts = Counter(), Counter()
    with multiprocessing.Pool(args.workers, maxtasksperchild=1) as pool:
        for command, outcome, checks in pool.imap(rerun, jobs):
            outcomes[outcome.partition(":")[0]] += 1
            verdicts.update(check["verdict"] for check in checks)
            refuted = [
                f"{c['label']}: {c['measured']}" for c in checks if c["verdict"] == "refuted"
            ]
            if refuted or outcome.startswith("crashed"):
                print(command, outcome, *refuted, sep="\n    ", file=sys.stderr)
    counts = {"runs": len(jobs)}
    counts |= {name: outcomes[name] for name in ("finished", "stopped", "crashed")}
    counts |= {name: verdicts[name] for name in ("supported", "inconclusive", "refuted")}
    table = shown.markdown_table({name: [count] for name, count in counts.items()})
    if args.notebooks:
        print(table)
    else:
        report.write("Reruns across the ranges", f"{table}\n\n{METHOD.format(**vars(args))}")
    return bool(counts["crashed"] or counts["refuted"])


if __name__ == "__main__":
    sys.exit(main())
