"""Test the book itself: make each fault of faults.yml, and see whether a check notices.

`python benchmarks/bench_faults.py cubes floor` tries only the faults with one of those words in
their names, and writes no page. The chapters as they are go by the name "unbroken".
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import report
import yaml

from topk_lib.publish.page import markdown_table

HERE = Path(__file__).resolve().parent
LIBRARY, BOOK = HERE.parent / "topk_lib", HERE.parent / "book"
PATIENCE = 300  # seconds: a broken rule can send a search on for ever
METHOD = """\
**The book's checks catch {caught} of {total} faults.** Missed: {missed}. Crashed the chapter or ran
out of time before any check noticed: {crashed}. Without a fault, all {checks} checks of these
{chapters} chapters are supported.

Each fault is one edit to a copy of `topk_lib`, listed in `benchmarks/faults.yml`. The chapter that
should notice runs at its defaults, with seed {seeds}. The fault is caught if a check stops being
supported, and the table names the first. A proved bound is made ten times too strong, or a hundred
or a thousand times where its slack is larger. A smaller error in a bound can pass. Where a fault
on this list slipped past, the book gained a check, so the count is no estimate for other faults."""


class Fault(NamedTuple):
    name: str
    chapter: str
    file: str = ""
    old: str = ""
    new: str = ""

    def broken_source(self):
        source = (LIBRARY / self.file).read_text("utf-8")
        if source.count(self.old) != 1:
            raise ValueError(f"{self.name}: {self.file} must hold {self.old!r} exactly once")
        return source.replace(self.old, self.new)


FAULTS = [
    Fault(name, chapter, file, old, new)
    for file, faults in yaml.safe_load((HERE / "faults.yml").read_text("utf-8")).items()
    for name, (chapter, old, new) in faults.items()
]


def attempt(fault):
    """The outcome, and what first_doubt.py found."""
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(LIBRARY, Path(scratch, "topk_lib"))
        if fault.file:
            (copy / fault.file).write_text(fault.broken_source(), "utf-8")
        command = [sys.executable, HERE / "first_doubt.py", BOOK / f"{fault.chapter}.ipynb"]
        env = os.environ | {"PYTHONPATH": scratch, "OMP_NUM_THREADS": "1"}
        try:
            run = subprocess.run(
                command, env=env, capture_output=True, text=True, timeout=PATIENCE, check=True
            )
            found = json.loads(run.stdout.splitlines()[-1])
            outcome = "caught" if found["doubt"] else "missed" if fault.file else "supported"
        except subprocess.CalledProcessError as error:
            outcome, found = "crashed", {"error": error.stderr.splitlines()[-1:]}
        except subprocess.TimeoutExpired:
            outcome, found = "crashed", {"error": "out of time"}
    print(f"{outcome:9} {fault.name}: {found}", flush=True)
    return outcome, found


def main(words):
    for fault in FAULTS:
        fault.broken_source()  # a stale fault stops the run now, and not minutes into it
    unbroken = [Fault(f"unbroken {name}", name) for name in sorted({f.chapter for f in FAULTS})]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if words:
            pool.map(attempt, [f for f in unbroken + FAULTS if any(w in f.name for w in words)])
            return
        clean = list(pool.map(attempt, unbroken))
        if any(outcome != "supported" for outcome, _ in clean):
            sys.exit("A chapter is not all supported even without a fault.")
        results = list(pool.map(attempt, FAULTS))
    counts = Counter(outcome for outcome, _ in results)
    method = METHOD.format(
        **{outcome: counts[outcome] for outcome in ("caught", "missed", "crashed")},
        total=len(FAULTS),
        checks=sum(found["supported"] for _, found in clean),
        chapters=len(clean),
        seeds=" or ".join(sorted({str(found["seed"]) for _, found in clean})),
    )
    noticed = [found.get("doubt") or f"**{outcome}**" for outcome, found in results]
    table = markdown_table({"fault": [f.name for f in FAULTS], "check": noticed}, markdown=True)
    report.write("Faults that the checks catch", f"{method}\n\n{table}")


if __name__ == "__main__":
    main(sys.argv[1:])
