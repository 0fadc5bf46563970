"""The README's measured figures. `make readme` runs this to copy them from a built site.

A figure is a link whose title names a claim: ``[1.00](book/counting_gap.ipynb "thm-label")``. Its
text is the value measured by that claim's first check, or by its second with ``"thm-label 2"``, to
as many decimals as the text already has.
"""

import base64
import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PICTURE = ROOT / "book/_static/opening.png"
FIGURE = re.compile(r'\[(-?[\d,.]+)\](\(\S+ "([a-z0-9-]+)(?: (\d+))?"\))')


def measured(match, checks):
    """The value, low and high behind a figure, rounded as the figure is."""
    own = [check for check in checks if check["label"] == match[3]]
    assert own, f"the README quotes {match[3]}, which is not in the ledger"
    estimates = own[int(match[4] or 1) - 1]["estimates"]
    assert len(estimates) == 1, f"the README quotes {match[3]}, which measures several values"
    decimals = len(match[1].partition(".")[2])
    return [f"{float(number):,.{decimals}f}" for number in estimates[0]]


def disagreements(text, checks):
    """The figures that lie outside their interval in the ledger."""
    found = []
    for match in FIGURE.finditer(text):
        quoted = [match[1], *measured(match, checks)]
        shown, value, low, high = (float(number.replace(",", "")) for number in quoted)
        if not low <= shown <= high:
            found.append(f"{match[3]}: the README has {shown}, the ledger {value}")
    return found


def refreshed(text, checks):
    return FIGURE.sub(lambda match: f"[{measured(match, checks)[0]}]{match[2]}", text)


def opening_picture(site):
    cells = json.loads((site / "notebooks/index.ipynb").read_bytes())["cells"]
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    return base64.b64decode(next(data["image/png"] for data in shown if "image/png" in data))


if __name__ == "__main__":
    site, path = Path(sys.argv[1]), ROOT / "README.md"
    checks = json.loads((site / "ledger.json").read_bytes())
    path.write_text(refreshed(path.read_text("utf-8"), checks), "utf-8")
    PICTURE.write_bytes(opening_picture(site))
