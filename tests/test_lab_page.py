"""The lab as a reader uses it, in Chromium and Firefox, against the library running natively."""

import csv
import json
import os
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from xml.etree import ElementTree

import browsers
import pytest
from browsers import until
from bs4 import BeautifulSoup

import topk_lib as tk
from topk_cli.lab.comparison import news
from topk_cli.lab.experiment import Experiment
from topk_cli.runs.sources import Book
from topk_cli.site import pdf
from topk_cli.site.serve import server
from topk_lib.rules import RULES

QUICK = "n=16&trials=128&precision=0.3"
CHAPTERS = {  # the family that each links to, and the parameters that it passes on unchanged
    "counting_gap": ("counting_gap", ["eps", "seed"]),
    "max_failure": ("max_failure", ["seed"]),
    "upper_bound": ("planted", ["norm", "seed"]),
    "lower_bound": ("hard_distribution", ["eps", "seed"]),
}
missing = pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with ExitStack() as stack:
        try:
            launched = stack.enter_context(browsers.firefox(tmp_path_factory.mktemp("firefox")))
        except FileNotFoundError as error:
            missing(str(error))
        yield launched


@pytest.fixture(params=["chromium", "firefox"])
def lab(request, site, site_url):
    if not json.loads((site / "_static/lab/setup.json").read_bytes())["runtime"]:
        missing("the book was built without npm")
    if request.param == "chromium":
        tab = browsers.Chromium(request.getfixturevalue("page"))
    else:
        tab = request.getfixturevalue("firefox")
    tab.resize(1280, 900)
    yield Lab(tab, site_url)
    tab.js("localStorage.clear()")
    tab.goto("about:blank")


class Lab:
    """The lab's page, whose elements are named without their common prefix."""

    def __init__(self, tab, url):
        self.tab, self.url = tab, url

    def open(self, query, state="done"):
        self.tab.goto(f"{self.url}/lab.html?{query}")
        self.reach(state)

    def reach(self, state="done"):
        until(lambda: self.tab.get("#lab", "dataset.state") not in (None, "running"))
        assert self.tab.get("#lab", "dataset.state") == state, self.text("refusal")

    def text(self, name):
        return self.tab.text(f"#lab-{name}")

    def click(self, name, state="done"):
        self.tab.click(f"#lab-{name}")
        self.reach(state)

    def enter(self, name, text, state="done"):
        self.tab.fill(f"#lab-{name}", text)
        self.tab.press("Enter")
        self.reach(state)

    def choose(self, family):
        self.tab.choose("#lab-family", family)
        self.reach()
        assert f"family={family}" in self.query

    def write(self, body, arguments="x, y, r"):
        self.tab.fill("#lab-code", f"def my_rule({arguments}):\n    {body}")

    def run_own(self, body, arguments="x, y, r"):
        self.write(body, arguments)
        self.tab.press("Control+Enter")
        self.reach()

    def download(self, kind):
        return self.tab.download(f"#lab-{kind}")

    @property
    def query(self):
        return self.tab.js("location.search")[1:]

    def assert_native(self):
        """The numbers and the script are those of its address and its code, outside the browser."""
        own = self.tab.get("#lab-rule-own", "checked")
        *_, native = news(self.query, self.tab.get("#lab-code", "value") if own else "")
        assert [found["problem"] for found in native["standings"] if found["problem"]] == []
        table = self.download("csv")
        for column, margin in {"value": 1e-5, "low": 1e-3, "high": 1e-3}.items():
            expected = numbers(native["csv"], column)  # rounding moves a computed interval's ends
            assert numbers(table, column) == pytest.approx(expected, rel=margin)
        assert self.download("py") == self.text("python") == native["python"]

    def distance(self, one, other):
        """From the bottom of one element down to the top of another, in pixels."""
        bottom = self.tab.get(one, "getBoundingClientRect().bottom")
        return self.tab.get(other, "getBoundingClientRect().top") - bottom


def numbers(table, column="value"):
    rows = csv.DictReader(table.splitlines())
    return {(row["rule"], row["quantity"], row["r"]): float(row[column]) for row in rows}


def test_every_rule_gives_the_native_numbers_at_any_n_and_its_link_repeats_them(lab):
    lab.open(f"{QUICK}&seed=7&rules={','.join(RULES)}")
    lab.assert_native()
    lab.enter("n", "1e10")
    lab.assert_native()
    needed = tk.sample_complexity(tk.families.counting_gap(10**10, 0.1), "cubes")
    assert f"cubes{needed.value:,.0f} computed, ±0." in lab.text("table")
    figure = " ".join(ElementTree.fromstring(lab.download("svg")).itertext())
    assert all(words in figure for words in ["n = 10000000000", "seed = 7", *RULES])
    first = lab.download("csv")
    lab.open(lab.query)
    assert lab.download("csv") == first and lab.text("note") == ""


def test_every_family_agrees_with_native_even_past_32_bits(lab):
    lab.open(f"family=hard_distribution&{QUICK}&eps=0.00001&share=1&rules=max,cubes,bayes")
    assert numbers(lab.download("csv"))["bayes", "r_min", ""] > 2**32
    assert "simulated, " in lab.text("table")
    lab.assert_native()
    for family in ("max_failure", "planted", "rare_event", "btl", "thurstone"):
        lab.choose(family)
        lab.assert_native()


def test_top_k_shows_its_matrix_and_takes_every_kind_of_rule(lab):
    lab.open(f"family=top_k_gap&{QUICK}&n=8&k=2&eps=0.2&rules=majority,{','.join(RULES)}")
    assert lab.tab.visible("#lab-instance svg image") and "wins 70%" in lab.text("instance")
    assert "at least" in lab.text("table") and "at most" in lab.text("table")
    lab.run_own("return np.argsort(-wins.sum(axis=1), kind='stable')[:k]", "wins, k")
    lab.assert_native()


def test_the_buttons_find_the_worst_case_of_a_chosen_rule_and_of_the_readers(lab):
    lab.open(f"{QUICK}&rules=max")
    lab.tab.choose("#lab-against", "count")
    lab.click("worst")
    assert "family=worst_case&n=16&against=count&rules=count,max" in lab.query
    assert str(tk.worst_case(16, "count", precision=0.3)) in lab.text("found")
    lab.assert_native()
    lab.click("worst-own")
    assert "lower bound on the true worst case" in lab.text("own-result")
    lab.assert_native()
    lab.open(lab.query, "refused")  # no address runs the reader's code
    assert "holds no code" in lab.text("refusal")


def test_what_is_reported_and_downloaded_is_the_code_in_the_box(lab):
    lab.open(f"{QUICK}&rules=count")
    lab.click("run-own")
    lab.assert_native()
    assert "Your rule needs" in lab.text("own-result")
    lab.write("return (x - y)[:, :4].sum(axis=-1) + np.random.normal(size=len(x))")
    assert lab.text("own-result") == "" and "my_rule" not in lab.text("python")
    assert lab.tab.get("#lab-csv", "disabled") and lab.tab.get("#lab-py", "disabled")
    lab.click("run")
    lab.assert_native()
    lab.write("return (x - y).sum(axis=-1)")
    lab.enter("eps", "0.2")
    lab.assert_native()


def test_errors_and_output_show_beside_the_code_and_belong_to_one_run(lab):
    lab.open(f"{QUICK}&rules=count")
    lab.run_own("print('<b>hi</b>', end=''); return z")
    assert "Line 2: print('<b>hi</b>', end=''); return z" in lab.text("code-error")
    assert lab.text("printed") == "<b>hi</b>"
    lab.run_own("print('next'); return x[:, 0] > y[:, 0]")
    assert lab.text("printed") == "next\n" and "return a difference" in lab.text("code-error")
    lab.open(lab.query)
    assert "print('next')" in lab.tab.get("#lab-code", "value")
    assert lab.text("printed") == "" and not lab.tab.get("#lab-rule-own", "checked")


@pytest.mark.parametrize(
    ("loop", "replaced"),
    [("while True: pass", 0), ("import itertools; any(itertools.repeat(0))", 1)],
    ids=["interrupted", "deaf to interrupts"],
)
def test_an_endless_loop_can_be_stopped_and_mended(lab, loop, replaced):
    lab.open(f"{QUICK}&rules=count")
    lab.tab.js(
        "void window.eval('var made = 0;"
        " Worker = class extends Worker { constructor(...a) { super(...a); made++; } }')"
    )
    lab.write(f"print('looping')\n    {loop}")
    lab.tab.press("Control+Enter")
    until(lambda: "looping" in lab.text("printed"))
    assert "own" in lab.text("own .lab-status")
    assert 0 <= lab.distance("#lab-code", "#lab-own progress") < 120
    lab.click("stop-own", "stopped")
    lab.write("return (x - y).sum(axis=-1)")
    lab.click("run")
    lab.assert_native()
    assert lab.tab.js("window.eval('made')") == replaced


def test_a_long_search_says_how_it_is_going_beside_the_editor(lab):
    lab.open(f"{QUICK}&rules=")
    lab.write("import time; time.sleep(0.2); return (x - y).sum(axis=-1)")
    lab.tab.click("#lab-worst-own")
    until(lambda: lab.text("own .lab-status").endswith(" s)"))
    assert "worst case of own" in lab.text("own .lab-status") and lab.text("printed") == ""
    lab.click("stop-own", "stopped")


@pytest.fixture
def faulty(site):
    """The site's address, and a fault: the file whose download is cut, or else stalls."""
    fault, over = SimpleNamespace(file="none", stall=False, met=False), threading.Event()
    with server(site, 0) as running:

        class Handler(running.RequestHandlerClass.func):
            def end_headers(self):
                self.send_header("Cache-Control", "no-store")  # so that each try asks again
                super().end_headers()

            def copyfile(self, source, outputfile):
                spoilt = self.path.endswith(fault.file)
                outputfile.write(source.read(50_000 if spoilt else -1))
                if spoilt and fault.stall:
                    fault.met = True
                    over.wait(browsers.PATIENCE)

        running.RequestHandlerClass = lambda *given: Handler(*given, directory=site)
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", fault
        over.set()
        running.shutdown()


def test_a_download_that_is_cut_or_stalls_can_be_tried_again(lab, faulty):
    lab.url, fault = faulty
    fault.file = ".wasm"
    lab.open(f"{QUICK}&rules=count", "refused")
    assert "Python did not load" in lab.text("refusal")
    for file in ("python_stdlib.zip", ".whl"):
        fault.file = file
        lab.click("run", "refused")
    fault.file, fault.stall = ".wasm", True
    lab.tab.click("#lab-run")
    # Playwright lets requests through only while it is being called.
    until(lambda: "Loading" in lab.text("form .lab-status") and fault.met)
    lab.click("stop", "stopped")
    fault.file = "none"
    lab.click("run")
    lab.assert_native()


def test_on_a_phone_an_error_stands_under_its_field_and_an_address_stays_text(lab):
    lab.tab.resize(390, 740)
    lab.open(f"family=planted&{QUICK}&rules=count&seed=<b>big</b>&<i>code</i>=1", "refused")
    assert "not '<b>big</b>'" in lab.text("refusal") and lab.tab.visible("#lab-refusal")
    assert "Ignored in the address: <i>code</i>" in lab.text("note")
    assert 0 <= lab.distance("#lab-seed", "#lab-refusal") < 30
    lab.enter("seed", "3")
    assert not lab.tab.visible("#lab-refusal")
    lab.enter("s", "17", "refused")
    assert 0 <= lab.distance("#lab-s", "#lab-refusal") < 30
    assert lab.tab.get("#lab-csv", "disabled") and "&s=6&" in lab.query
    lab.choose("top_k_gap")
    assert lab.tab.js("document.documentElement.scrollWidth <= innerWidth")


def test_a_link_from_version_0_1_opens_and_says_that_numbers_may_differ(lab):
    stored = (
        "family=planted&n=256&s=6&norm=0.05&base=0.5&rules=count,adaptive"
        "&target=0.75&seed=0&precision=0.1&trials=2000&version="
    )
    lab.open(stored + "0.1.0")
    assert "version 0.1.0" in lab.text("note") and "numbers may differ" in lab.text("note")
    assert lab.tab.visible("#lab-note") and lab.query == stored + tk.__version__


def test_it_works_by_keyboard(lab):
    lab.open(f"{QUICK}&rules=count")
    lab.tab.get("#lab-family", "focus()")
    for key in ["Tab", "ArrowRight", "ArrowRight", "Tab", "Tab", "ArrowLeft"]:
        lab.tab.press(key)
    while lab.tab.js("document.activeElement.id") != "lab-rule-max":
        lab.tab.press("Tab")
        assert lab.tab.get("#lab", "contains(document.activeElement)")
    lab.tab.press("Space")
    lab.reach()
    assert "n=32&eps=0.07&rules=count,max" in lab.query


def test_the_runtime_loads_on_no_other_page(page, site_url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site_url}/counting_gap.html", wait_until="networkidle")
    assert requests and not [url for url in requests if "/lab/" in url]


def test_where_it_cannot_run_the_page_says_how_to_get_it(page, site, site_url):
    page.goto((site / "lab.html").resolve().as_uri())
    assert page.is_visible("#lab-absent") and "topk serve" in page.text_content("#lab-absent")
    page.route("**/setup.json", lambda route: route.fulfill(body=json.dumps({"runtime": None})))
    page.goto(f"{site_url}/lab.html")
    page.wait_for_selector("#lab-absent:has-text('built without npm')")
    assert not page.is_visible("#lab")


def test_the_page_links_to_pyodides_licence(site):
    link = BeautifulSoup((site / "lab.html").read_bytes(), "html.parser").find(
        "a", string="licence"
    )
    assert "Mozilla Public License Version 2.0" in (site / link["href"]).read_text("utf-8")


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_headline_chapter_links_to_its_own_instance_but_not_in_print(site, chapter):
    page = BeautifulSoup((site / f"{chapter}.html").read_bytes(), "html.parser")
    link = page.select("article .buttons a[href^='lab.html?']")[0]
    linked = Experiment.read(link["href"].partition("?")[2])
    family, names = CHAPTERS[chapter]
    values = Book.find().notebook(chapter).values({})
    carried = linked.parameters | linked.settings
    assert linked.family == family
    assert [carried[name] for name in names] == [values[name] for name in names]
    assert link.text not in pdf.join(site, [chapter], "A title", None)
