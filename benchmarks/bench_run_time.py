"""How long `topk run` takes for each headline chapter at its defaults, page and files included."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import report
from nbformat.v4 import new_code_cell, new_notebook

from topk_lib.publish.page import markdown_table

CHAPTERS = ["counting_gap", "max_failure", "upper_bound", "lower_bound"]
METHOD = """\
Seconds on the clock for one `topk run` at the defaults, on {cores} cores, from the start of the
command to the last file. The empty notebook shows what is not the chapter's own work: starting
Python and a kernel, and writing the page. MathJax is already in the cache."""


def seconds(notebook, out):
    command = [Path(sys.executable).with_name("topk"), "run", notebook, "--out", out]
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return round(time.perf_counter() - start, 1)


def main():
    with TemporaryDirectory() as scratch:
        empty, out = Path(scratch, "empty.ipynb"), Path(scratch, "out")
        nbformat.write(new_notebook(cells=[new_code_cell("pass")]), empty)
        seconds(empty, out)  # fills the cache
        times = [seconds(notebook, out) for notebook in [*CHAPTERS, empty]]
    table = markdown_table({"notebook": [*CHAPTERS, "an empty one"], "seconds": times})
    report.write("The time of a rerun", f"{table}\n\n{METHOD.format(cores=os.cpu_count())}")


if __name__ == "__main__":
    main()
