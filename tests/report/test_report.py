"""The report, in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import arm
import arm.report

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = ["</script><b>", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }} $x^2$ &amp;", "全脂牛奶"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the path")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. Any error in the page, dialog or request for another file fails the test."""
    path, faults = tmp_path / "report.html", []
    page = browser.new_page(offline=True, viewport={"width": 1200, "height": 900})
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def opened(rules, **options):
        arm.report.write(rules, path, **options)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def invoices():
    baskets = arm.read(EXAMPLES / "invoices.csv", drop=["carrier bag"])
    return baskets, arm.mine(baskets, 0.02).rules(0.3)


def column(page, number):
    return [text.strip() for text in page.locator(f"tbody td:nth-child({number})").all_text_contents()]


def test_it_shows_the_reading_the_items_the_rules_and_the_command(show, invoices):
    baskets, rules = invoices
    page = show(rules, baskets=baskets, title="invoices.csv", command="arm report invoices.csv")
    assert page.title() == "What goes together in invoices.csv"
    assert baskets.reading.summary in page.inner_text("#reading")
    milk = sum("milk" in basket for basket in baskets) / len(baskets)
    assert page.inner_text(".chart").split()[:2] == ["milk", f"{milk:.1%}"]
    assert page.locator(".sentence").first.inner_text() == (
        "Of 100 baskets with mozzarella and tomatoes, 86 also hold basil: 16 times the usual."
    )
    assert page.locator("article:has-text('pasta')").count() == 1
    assert page.locator("#plot svg a").count() == len(rules)
    assert "basil" in page.locator("#graph svg").text_content()
    assert column(page, 7) == [f"{rule.lift:.2f}" for rule in rules.worth_reading(20).rules]
    assert "cover only" not in page.inner_text("#table")
    assert page.inner_text("footer code") == "arm report invoices.csv"


def test_the_bars_the_graph_and_the_plot_put_each_number_and_side_in_its_place(show):
    baskets = [["jam", "tea"]] * 30 + [["tea"]] * 10 + [["bun", "egg"]] * 50 + [["bun"]] * 50 + [["salt"]] * 60
    page = show(arm.mine(baskets, 0.1).rules(consequent=["tea", "egg"]))
    assert page.locator("article:has-text('jam') .bar b").all_inner_texts() == ["100%", "20%"]
    jam, tea = (page.locator(f"#graph svg > text:has-text('{item}')").bounding_box() for item in ("jam", "tea"))
    assert jam["x"] < tea["x"]
    common, sure = (dot.bounding_box() for dot in page.locator("#plot svg a").all())  # bun => egg, then jam => tea
    assert (common["x"] > sure["x"], common["y"] > sure["y"]) == (True, True)


def test_a_rule_that_changes_no_chance_is_no_finding(show):
    page = show(arm.mine([["a", "b"], ["a"]], 0.5).rules())
    assert "None of the listed rules makes an item more likely" in page.inner_text("#findings")


def test_the_table_is_searched_sorted_and_paged(show, invoices):
    _, rules = invoices
    page = show(rules)
    page.fill("input", "PASTA parm")
    assert len(column(page, 1)) == len(rules.where(item="pasta").where(item="parmesan")[:20])
    page.fill("input", "caviar")
    assert (column(page, 1), page.inner_text("output")) == ([], "No listed rule matches")
    page.fill("input", "")
    counts = sorted(rule.count for rule in rules)
    for expected in (counts[::-1], counts):
        page.click("th:has-text('Baskets')")
        assert list(map(int, column(page, 4))) == expected[:20]
    page.click("th:has-text('Also holds')")
    assert column(page, 3) == sorted(column(page, 3))
    page.click("#more")
    assert len(column(page, 1)) == min(120, len(rules))


def test_a_dot_is_named_and_leads_to_its_row(show, invoices):
    _, rules = invoices
    page = show(rules)
    page.locator("#plot svg a").last.click()
    assert page.locator("#plot svg a").last.text_content().strip() == "mozzarella, tomatoes → basil (lift 16.35)"
    assert page.get_attribute("tr.chosen", "id") == "rule-1"


def test_names_stay_text(show):
    baskets = arm.read([HOSTILE[:2]] * 30 + [HOSTILE[2:]] * 30)
    page = show(arm.mine(baskets, 0.1).rules(consequent=HOSTILE), baskets=baskets, title=HOSTILE[0], command=HOSTILE[1])
    for place in ("#findings", "#items", "#reading", "#graph", "#table"):
        assert all(name in page.text_content(place) for name in HOSTILE), place
    assert (page.locator("script").count(), page.locator("img, h1 b, .item b").count()) == (1, 0)
    page.fill("input", "</script>")
    assert len(column(page, 1)) == 2


def test_it_says_when_it_shows_a_part_and_marks_weak_rules(show):
    found = arm.mine(np.random.default_rng(0).random((80, 11)) < 0.6, 0.1).rules(0.3)
    rules = found.where(min_lift=1)
    page = show(rules)
    assert f"cover only 2,000 of the {len(rules):,} rules" in page.inner_text("#table")
    assert f"Filters kept {len(rules):,} of the {len(found):,} rules" in page.inner_text("#reading")
    assert "No rule qualifies" in page.inner_text("#findings")
    assert set(column(page, 8)) == {"could be chance"}


def test_evaluated_rules_show_which_held(show, invoices):
    page = show(invoices[1].evaluate(EXAMPLES / "invoices_later.csv"))
    assert page.locator("article:has-text('basil') .held").count()
    assert "In the other baskets" in page.inner_text("article:has-text('biscuits') .mark")
    assert page.locator("th:has-text('Other lift')").count() == 1


def test_rules_that_are_all_redundant_are_still_put_in_words(show, invoices):
    page = show(invoices[1].where(antecedent="milk").where(antecedent="bread"))
    assert "Of 100 baskets with bread and milk" in page.inner_text("#findings")


@pytest.mark.parametrize("baskets", [[["a"], ["b"]], [["a", "b"]], [["a", "b"], ["a"], ["c"]]])
@pytest.mark.filterwarnings("error")
def test_no_rules_or_a_few_still_make_a_page(show, baskets):
    rules = arm.mine(baskets, min_count=1).rules()
    page = show(rules)
    assert len(column(page, 1)) == len(rules)
    assert ("No rule meets" in page.inner_text("#findings")) == (not rules)


def test_it_fits_a_phone_even_with_long_names(show):
    page = show(arm.mine([["x" * 200, "long name " * 20]] * 30 + [["tea"]] * 30, 0.1).rules(), title="y" * 100)
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_same_rules_give_the_same_bytes(invoices, tmp_path):
    for name in "ab":
        arm.report.write(invoices[1], tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
