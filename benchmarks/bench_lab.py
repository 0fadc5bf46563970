"""How long the lab takes in headless Chromium, on the built site named or on a fresh build."""

import sys
import tempfile
import threading
import time
from pathlib import Path

from topk_cli.lab.experiment import FAMILIES
from topk_cli.runs.sources import Book
from topk_cli.site.build import build
from topk_cli.site.serve import server
from topk_cli.site.pdf import chromium

# Choose a family at its defaults (n = 256). The first curve is that of the first rule after the
# oracle, drawn from end to end, which it is once the legend names the rule after it.
CHANGE = """async ([family, next]) => {
  const lab = document.getElementById("lab"), menu = document.getElementById("lab-family");
  const start = performance.now();
  const until = async (test) => {
    while (!test()) await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
  };
  menu.value = family;
  menu.dispatchEvent(new Event("change", { bubbles: true }));
  const title = menu.selectedOptions[0].text, figure = document.getElementById("lab-curves");
  const drawn = () => [title, next].every((word) => figure.textContent.includes(word));
  return [await until(drawn), await until(() => lab.dataset.state === "done")];
}"""


def main(site: Path) -> None:
    with server(site, 0) as running, chromium() as browser:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        page, start = browser.new_page(), time.perf_counter()
        page.goto(f"http://127.0.0.1:{running.server_port}/lab.html?family=planted&rules=")
        page.wait_for_selector("#lab[data-state=done]", timeout=0)
        print(f"load from loopback: {time.perf_counter() - start:.1f} s")
        for name, family in FAMILIES.items():
            first, last = page.evaluate(CHANGE, [name, family.rules[1]])
            print(f"{name}: first curve {first:.2f} s, finished {last:.1f} s")
        running.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            build(Book.find(), Path(scratch))
        main(Path([*sys.argv[1:], scratch][0]))
