"""The tiny book in Chromium: searching, folding, and a phone's width."""

import re

import pytest
from playwright.sync_api import expect
from reading import PHONE, RAW_MARKUP, cut_off, prose, search, visit


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Lemma 5.5", "sums.html#lem-sum"),  # the paper's number
        ("lem. 5.5", "sums.html#lem-sum"),
        ("Lemma 1.1", "sums.html#lem-sum"),  # the book's, which another page mentions
        ("thm 2.2", "coins.html#thm-half"),
        ("Exercise 2.1", "coins.html#ex-product"),
        ("Figure 2.1", "coins.html#fig-shares"),
        ("chapter 2", "coins.html"),
        ("Sums", "sums.html"),
        ("multiplying sevens", "coins.html#ex-product"),
        ("Lemma 9.9", None),
        ("Lemma 5.55", None),
        ("Theorem 5.5", None),
        ("frac", None),
        ("([", None),
    ],
)
def test_a_search_finds_the_right_place_first(tiny_url, page, query, first):
    assert next(iter(search(page, tiny_url, query)), None) == first


def test_an_excerpt_is_typeset_even_from_disk(tiny_site, page):
    search(page, tiny_site.as_uri(), "share tends")
    expect(page.locator(".context mjx-container")).to_have_count(1)
    expect(page.locator(".context mark")).to_have_text(["share", "tends"])
    assert not re.findall(RAW_MARKUP, prose(page))


def test_a_permalink_can_be_tapped(tiny_url, page):
    visit(page, f"{tiny_url}/coins.html", PHONE)
    page.click("#thm-half .headerlink")
    assert page.url.endswith("/coins.html#thm-half")


def test_any_part_of_a_solutions_bar_opens_it(tiny_url, page):
    visit(page, f"{tiny_url}/coins.html")
    solution, bar = page.locator(".solution"), page.locator(".solution > .admonition-title")
    for x in range(10, int(bar.bounding_box()["width"]), 60):
        expect(solution).to_contain_class("toggle-hidden")
        bar.click(position={"x": x, "y": 15})
        expect(solution).not_to_contain_class("toggle-hidden")
        bar.click(position={"x": x, "y": 15})


def test_the_contents_drawer_closes_after_a_tap(tiny_url, page):
    visit(page, f"{tiny_url}/reference/wide.html", PHONE | {"height": 400})
    page.click("button.secondary-toggle:visible")
    page.click("dialog[open] a[href^='#a-citation']")
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("h2", has_text="A citation")).to_be_in_viewport()


def test_only_what_is_cut_off_has_a_cue(tiny_url, page):
    visit(page, f"{tiny_url}/reference/wide.html")
    assert not cut_off(page) and not page.locator(".scrolls").count()
    visit(page, f"{tiny_url}/reference/wide.html", PHONE)
    formula, numbers = cut_off(page)  # the table of prose is stacked instead
    assert formula["formula"] and not numbers["formula"]
    assert formula["cue"] and numbers["cue"] and page.locator(".scrolls").count() == 2
    expect(page.locator(".stacks td .heading:visible")).to_have_text(["Meaning", "Python"])
    page.locator("div.scrolls.math").evaluate("box => box.scrollLeft = box.scrollWidth")
    expect(page.locator("div.scrolls.math")).to_contain_class("at-end")
