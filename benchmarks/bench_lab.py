"""How long the lab takes in headless Chromium, on the built site named or on a fresh build."""

import sys
import tempfile
import threading
import time
from pathlib import Path

import report

from topk_cli.lab.comparison import news
from topk_cli.runs.sources import Book
from topk_cli.site.build import build
from topk_cli.site.pdf import chromium
from topk_cli.site.serve import server

COMPUTED = "family=planted&s=9&norm=0.013&base=0.37&rules=cubes,untied,adaptive"
RUNS = {
    "two coordinates, at its defaults": "family=counting_gap",
    "planted, three computed rules, n = 10³": f"{COMPUTED}&n=1000",
    "the same, n = 10⁹": f"{COMPUTED}&n=1000000000",
    "the hard distribution, at its defaults": "family=hard_distribution",
    "the worst case of `adaptive`, n = 256": "family=worst_case",
    "Top-K, the gap instance, at its defaults": "family=top_k_gap",
    "the same, `adaptive` alone, n = 128": "family=top_k_gap&n=128&k=32&rules=adaptive",
    "Top-K, BTL, at its defaults": "family=btl",
}
# Set the form and press Run. The first result is that of the first rule after the oracle.
RUN = """async (query) => {
  const form = await import("./_static/lab/form.js"), lab = document.getElementById("lab");
  const setup = await (await fetch("_static/lab/setup.json")).json();
  const start = performance.now();
  const until = async (test) => {
    while (!test()) await new Promise((go) => setTimeout(go, 20));
    return (performance.now() - start) / 1000;
  };
  form.fill(setup, new URLSearchParams(query));
  form.$("run").click();
  const shown = () => !lab.classList.contains("lab-stale") && lab.querySelector(".lab-lead");
  const over = () => lab.dataset.state !== "running";
  return [await until(() => shown() || over()), await until(over), lab.dataset.state];
}"""


def main(site: Path) -> None:
    rows = []
    with server(site, 0) as running, chromium() as browser:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        page, start = browser.new_page(), time.perf_counter()
        page.goto(f"http://127.0.0.1:{running.server_port}/lab.html?n=2&rules=")
        page.wait_for_selector("#lab[data-state=done]", timeout=0)
        loading = time.perf_counter() - start
        for name, query in RUNS.items():
            first, whole, state = page.evaluate(RUN, query)
            assert state == "done", page.text_content("#lab-refusal")
            start = time.perf_counter()
            list(news(query))
            native = time.perf_counter() - start
            rows.append(f"| {name} | {first:.1f} s | {whole:.1f} s | {native:.1f} s |")
        running.shutdown()
    report.write(
        "The lab",
        f"""
Wall-clock time in headless Chromium, from pressing Run, once each. A whole run finds the oracle and
each ticked rule's r_min and curve. The last column is the same work in ordinary Python. Loading the
lab from the same machine takes {loading:.1f} s.

| Run | First ratio | Whole run | Outside the browser |
|---|--:|--:|--:|
"""
        + "\n".join(rows),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            build(Book.find(), Path(scratch))
        main(Path([*sys.argv[1:], scratch][0]))
