"""Run a notebook's code up to the first check that is not supported, and print that as JSON.

It needs no kernel and renders no figures, so bench_faults.py can afford it for every fault.
"""

import json
import sys
from pathlib import Path

from topk_lib.publish import claims, page

names, supported = {}, []


def finish(doubt=None):
    print(json.dumps({"doubt": doubt, "supported": len(supported), "seed": names["seed"]}))
    sys.exit()


def record(markdown, check):
    if check["verdict"] != "supported":
        finish(f"`{check['label']}`, {check['verdict']}")
    supported.append(check)


if __name__ == "__main__":
    claims.emit = record
    page.figure = page.emit = lambda *args, **kwargs: None
    for cell in json.loads(Path(sys.argv[1]).read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    finish()
