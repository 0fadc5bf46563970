"""Write a benchmark's results into the book's page of measurements."""

import platform
import re
import sys
from pathlib import Path

from topk_lib.publish.page import markdown_table

PAGE = Path(__file__).parents[1] / "book" / "reference" / "measurements.md"
OPENING = """\
# Measurements

`make bench` writes this page. Each section names the script that measured it, and the machine.
Simulated figures come with their 95% intervals, and use seed 0 unless they say otherwise.
Timings are approximate.
"""


def write(title, markdown):
    """Print a section, and put it in place of the one with this title, or else last."""
    parts = re.split(r"^## (.*)\n", PAGE.read_text("utf-8") if PAGE.exists() else "", flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    script = f"benchmarks/{Path(sys.argv[0]).name}"
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    sections[title] = f"{markdown.strip()}\n\n*From `{script}`, on {machine}.*"
    print(f"## {title}\n\n{markdown.strip()}\n")
    body = "".join(f"\n## {name}\n\n{text.strip()}\n" for name, text in sections.items())
    PAGE.write_text(OPENING + body, "utf-8")


def table(names, rows):
    """A Markdown table, whose numbers are written as in the book."""
    return markdown_table(dict(zip(names, zip(*rows, strict=True), strict=True)), markdown=True)
