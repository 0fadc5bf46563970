"""The lab as a reader uses it, in Chromium, against the library running natively."""

import csv
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import topk_lib as tk
from topk_cli.lab.experiment import Experiment
from topk_cli.lab.race import news
from topk_cli.runs.sources import Book
from topk_cli.site import pdf
from topk_lib.rules.rule import Rule

QUICK = "n=16&trials=256&precision=0.3"
CHAPTERS = {  # the family that each links to, and the parameters that it passes on unchanged
    "counting_gap": ("counting_gap", ["eps", "seed"]),
    "max_failure": ("max_failure", ["seed"]),
    "upper_bound": ("planted", ["norm", "seed"]),
    "lower_bound": ("hard_distribution", ["eps", "seed"]),
}
PATIENCE = 180_000  # milliseconds, for a machine that is busy with other work


@pytest.fixture
def lab(page, site, site_url):
    """Open the lab at a query, and wait until it is done or has refused."""

    def visit(query, state="done"):
        page.goto(f"{site_url}/lab.html?{query}")
        reach(page, state)

    if not json.loads((site / "_static/lab/setup.json").read_bytes())["runtime"]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the book was built without npm")
    page.set_default_timeout(PATIENCE)
    return visit


def reach(page, state="done"):
    page.wait_for_selector("#lab:not([data-state=running])[data-state]")
    assert page.get_attribute("#lab", "data-state") == state, page.inner_text("#lab-refusal")


def enter(page, name, text, state="done"):
    page.fill(f"#lab-{name}", text)
    page.keyboard.press("Enter")
    reach(page, state)


def race(page, body):
    page.fill("#lab-code", f"def my_rule(x, y, r):\n    {body}")
    page.keyboard.press("Control+Enter")


def download(page, kind):
    with page.expect_download() as saved:
        page.click(f"#lab-{kind}")
    return Path(saved.value.path()).read_text("utf-8")


def numbers(table):
    rows, ends = csv.DictReader(table.splitlines()), ("value", "low", "high")
    return {(r["rule"], r["quantity"], r["r"], end): float(r[end]) for r in rows for end in ends}


def assert_native(page, code=""):
    """The page's numbers and script are those that its address gives outside the browser."""
    *_, native = news(page.url.partition("?")[2], code)
    assert [found["problem"] for found in native["standings"] if found["problem"]] == []
    assert numbers(download(page, "csv")) == pytest.approx(numbers(native["csv"]), rel=1e-7)
    assert download(page, "py") == page.text_content("#lab-python") == native["python"]


def test_a_changed_parameter_gives_the_native_numbers_and_a_link_that_repeats_them(lab, page):
    lab(f"{QUICK}&seed=7&rules={','.join(Rule.built_in)}")
    enter(page, "n", "48")
    assert_native(page)
    needed = tk.sample_complexity(tk.families.counting_gap(48, 0.1), "cubes", seed=7, precision=0.3)
    expect(page.locator("#lab-table tr", has_text="cubes")).to_contain_text(
        f"{needed.value:,} ({needed.low:,} to {needed.high:,})"
    )
    figure = " ".join(ElementTree.fromstring(download(page, "svg")).itertext())
    assert all(words in figure for words in ["n = 48", "seed = 7", *Rule.built_in])
    first = download(page, "csv")
    page.reload()
    reach(page)
    assert download(page, "csv") == first


def test_every_family_agrees_with_native_even_past_32_bits(lab, page):
    lab(f"family=hard_distribution&{QUICK}&eps=0.00001&share=1&rules=max,cubes,adaptive,bayes")
    assert numbers(download(page, "csv"))["bayes", "r_min", "", "value"] > 2**32
    assert_native(page)
    for family in ("max_failure", "planted", "rare_event", "counting_gap"):
        page.select_option("#lab-family", family)
        reach(page)
        assert f"family={family}" in page.url
        assert_native(page)
    page.uncheck("#lab-rule-combined")
    enter(page, "n", "1e9")
    assert_native(page)


def test_a_rule_of_the_readers_races_and_its_errors_show_beside_it(lab, page):
    lab(f"{QUICK}&rules=count")
    page.click("#lab-race")
    reach(page)
    assert_native(page, page.input_value("#lab-code"))
    expect(page.locator("#lab-own-result")).to_contain_text("Your rule needs")
    race(page, "print('<b>hi</b>'); return z")
    reach(page)
    expect(page.locator("#lab-code-error")).to_contain_text("Line 2: print('<b>hi</b>'); return z")
    expect(page.locator("#lab-printed")).to_have_text("<b>hi</b>")
    page.reload()
    reach(page)
    assert "return z" in page.input_value("#lab-code")
    assert page.text_content("#lab-printed") == "" and not page.is_checked("#lab-rule-own")


@pytest.mark.parametrize(
    ("loop", "workers"),
    [("while True: pass", 1), ("import itertools; any(itertools.repeat(0))", 2)],
    ids=["interrupted", "deaf to interrupts"],
)
def test_stop_recovers_from_an_endless_loop(lab, page, loop, workers):
    started = []
    page.on("worker", lambda worker: started.append(worker))
    lab(f"{QUICK}&rules=count")
    race(page, f"print('looping')\n    {loop}")
    page.wait_for_selector("#lab-printed:has-text('looping')")
    page.click("#lab-stop")
    reach(page, "stopped")
    expect(page.locator("#lab-csv")).to_be_disabled()
    race(page, "return (x - y).sum(axis=-1)")
    reach(page)
    assert_native(page, page.input_value("#lab-code"))
    assert len(started) == workers


def test_bad_values_get_a_message_and_an_address_stays_text(lab, page):
    lab(f"{QUICK}&eps=<b>big</b>&<i>code</i>=print(1)&version=<u>0</u>", "refused")
    expect(page.locator("#lab-refusal")).to_contain_text("not '<b>big</b>'")
    expect(page.locator("#lab-note")).to_contain_text("Ignored in the address: <i>code</i>")
    expect(page.locator("#lab-note")).to_contain_text("version <u>0</u>")
    assert page.input_value("#lab-eps") == "<b>big</b>"
    enter(page, "eps", "0.2")
    expect(page.locator("#lab-refusal")).to_be_hidden()
    enter(page, "eps", "2", "refused")
    expect(page.locator("#lab-refusal")).to_contain_text("eps must be a number from")
    expect(page.locator("#lab-csv")).to_be_disabled()
    assert "eps=0.2" in page.url


def test_it_works_by_keyboard_on_a_dark_phone(lab, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    lab(f"{QUICK}&rules=count")
    page.focus("#lab-family")
    for key in ["Tab", "ArrowRight", "ArrowRight", "Tab", "Tab", "ArrowLeft"]:
        page.keyboard.press(key)
    while page.evaluate("document.activeElement.id") != "lab-rule-max":
        page.keyboard.press("Tab")
        assert page.locator("#lab :focus").count()
    page.keyboard.press("Space")
    reach(page)
    assert "n=32&eps=0.07&rules=count,max" in page.url
    assert page.get_attribute("html", "data-theme") == "dark"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_runtime_loads_on_no_other_page(page, site_url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site_url}/counting_gap.html", wait_until="networkidle")
    assert requests and not [url for url in requests if "/lab/" in url]


def test_where_it_cannot_run_the_page_says_how_to_get_it(page, site, site_url):
    page.goto((site / "lab.html").resolve().as_uri())
    expect(page.locator("#lab-absent")).to_be_visible()
    expect(page.locator("#lab-absent")).to_contain_text("topk serve")
    page.route("**/setup.json", lambda route: route.fulfill(body=json.dumps({"runtime": None})))
    page.goto(f"{site_url}/lab.html")
    expect(page.locator("#lab-absent")).to_contain_text("built without npm")
    expect(page.locator("#lab-absent")).to_be_visible()
    expect(page.locator("#lab")).to_be_hidden()


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_headline_chapter_links_to_its_own_instance_but_not_in_print(site, chapter):
    links = BeautifulSoup((site / f"{chapter}.html").read_bytes(), "html.parser")
    (link,) = links.select("article a[href^='lab.html?']")
    linked = Experiment.read(link["href"].partition("?")[2])
    family, names = CHAPTERS[chapter]
    values = Book.find().notebook(chapter).values({})
    carried = linked.parameters | linked.settings
    assert linked.family == family
    assert carried["n"] in [*values["ns"], values.get("shown_n")]
    assert [carried[name] for name in names] == [values[name] for name in names]
    assert link.text not in pdf.join(site, [chapter], "A title", None)
