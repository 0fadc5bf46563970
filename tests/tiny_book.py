"""A book of two quick chapters with the real book's configuration, for testing the machinery."""

import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[1]

TOC = """\
format: jb-book
root: book/index
parts:
  - caption: Chapters
    numbered: 1
    chapters:
      - file: book/sums
      - file: book/coins
  - caption: Reference
    chapters:
      - file: book/reference/ledger
      - file: book/reference/wide
      - file: book/reference/bibliography
"""

SUMS_PARAMETERS = """\
# Sizes to try. Range: len(ns) >= 1, min(ns) >= 1, max(ns) <= 1000
ns = [2, 4]
# Error added to each sum. Range: 0 <= error < 1
error = 0.0
# Whether the last cell raises.
crash = False
# Seconds to wait. Range: wait >= 0
wait = 0
# A file to show.
data = ""
# Seed of every draw. Range: seed >= 0
seed = 0"""

SUMS_CHECK = """\
import time
from pathlib import Path

from topk_lib import Estimate
from topk_lib.publish.claims import Claim, Control
from topk_lib.publish.page import plain, say

claim = Claim("lem-sum", "Odd numbers sum to squares", paper="Lemma 5.5", code=[Estimate])
claim.at_least(
    "the sum is at least $n$",
    [Estimate.exactly(sum(range(1, 2 * n, 2))) for n in ns],
    ns,
    tried=f"n up to {max(ns)}",
    control=Control("no numbers", [Estimate.exactly(0) for n in ns]),
)
claim.check(
    "the sum over $n^2$ is 1",
    band=(1, 1),
    measured=[Estimate.exactly(sum(range(1, 2 * n, 2)) / n**2 + error) for n in ns],
    tried=f"n up to {max(ns)}",
    control=Control("even numbers", [Estimate.exactly((n + 1) / n) for n in ns]),
    untestable="one size is too few" if len(ns) < 2 else None,
)
say(f"The file says {plain(Path(data).read_text('utf-8'))}." if data else "No file.")
time.sleep(wait)
assert not crash, "asked to crash"
"""

COINS_CHECK = r"""
import numpy as np

from topk_lib import Estimate
from topk_lib.publish import plots
from topk_lib.publish.claims import Claim, Control
from topk_lib.publish.page import figure, say, table

rng, ns = np.random.default_rng(seed), [1000, 4000, 16000]


def share(n, p):
    mean = rng.binomial(n, p) / n
    return Estimate(mean, mean - n**-0.5, mean + n**-0.5, exact=False)


shares = [share(n, 0.5) for n in ns]
ax = plots.curves(ns, {"count": shares}, xlabel="$n$", ylabel="share", log="x")
figure(ax, "fig-shares", caption=r"Shares near $\frac12$.", alt='Points: "level" at one half')
table({"$n$": ns, "share": shares})
Claim("thm-half", "Shares settle", paper=None, uses=["lem-sum"], code=["count"]).check(
    r"the share is near $\frac12$",
    band=(0.4, 0.6),
    measured=shares[-1],
    tried="n = 16,000",
    control=Control("a bent coin", share(ns[-1], 0.8)),
)
"""

WIDE = r"""# Things that are wide

$$a + b = b + a$$

:::{dropdown} A long sum
$$1 + 2 + 3 + 4 + 5 + 6 + 7 + 8 + 9 + 10 + 11 + 12 + 13 + 14 = 105$$
:::

## Tables

| Symbol | Meaning | Python |
| --- | --- | --- |
| $\alpha$ | The error allowed, which is 1 less the target $\frac34$ | `long_name(of_it)` |

| $n$ | first | second | third | fourth |
| --- | --- | --- | --- | --- |
| 1,000,000,000 | 1,000,000,000 | 1,000,000,000 | 1,000,000,000 | 1,000,000,000 |

## A citation of the book that is long enough to need $2$ lines when it is printed

```bibtex
@misc{tiny,
  url  = {{{repository}}},
  note = {Version {{version}}}
}
```
"""


def statement(kind, label, text):
    return new_markdown_cell(f":::{{{kind}}} A title\n:label: {label}\n{text}\n:::")


def tagged(cell, tag):
    cell.metadata["tags"] = [tag]
    return cell


def write(root):
    """Write the book into a folder, and return that folder."""
    book = root / "book"
    shutil.copytree(ROOT / "book/_static", book / "_static")
    (book / "reference").mkdir()
    for name in ("_config.yml", "book/references.bib", "book/reference/bibliography.md"):
        shutil.copy(ROOT / name, root / name)
    (root / "_toc.yml").write_text(TOC)
    (book / "index.md").write_text("# A tiny book\n\nAfter {cite:t}`chen2017`.\n")
    (book / "reference/wide.md").write_text(WIDE)
    sums = [
        new_markdown_cell("# Sums\n\nAs {numref}`fig-shares` shows, nothing."),
        statement("prf:lemma", "lem-sum", r"$$\sum_{i=1}^n (2i - 1) = n^2$$"),
        tagged(new_code_cell(SUMS_PARAMETERS), "parameters"),
        new_code_cell(SUMS_CHECK),
    ]
    coins = [
        new_markdown_cell("# Coins\n\nSee {prf:ref}`lem-sum` and {cite:t}`shah2018`."),
        statement("prf:definition", "def-share", "Heads over $n$."),
        statement("prf:theorem", "thm-half", r"The share tends to $\frac12$."),
        new_markdown_cell("::::{prf:proof}\nAdd.\n\n:::{dropdown} Long\nA folded step.\n:::\n::::"),
        tagged(new_code_cell("# Seed of every draw. Range: seed >= 0\nseed = 0"), "parameters"),
        tagged(new_code_cell(COINS_CHECK), "hide-input"),
        statement("exercise", "ex-product", "Multiply six by seven."),
        tagged(new_markdown_cell("Ask Python."), "solution"),
        tagged(new_code_cell("say(f'It is {6 * 7}.')\nprint('printed', 7 * 8)"), "solution"),
        statement("exercise", "ex-homework", "Do it again."),
    ]
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    for name, cells in {"sums": sums, "coins": coins}.items():
        nbformat.write(new_notebook(cells=cells, metadata=metadata), book / f"{name}.ipynb")
    return root
