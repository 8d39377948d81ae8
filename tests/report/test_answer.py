"""What the report says first, and what it says when there is nothing."""

import re
import shutil
from pathlib import Path

import pytest

import arm
import arm.report

EXAMPLES = Path(__file__).parents[2] / "examples"
PAIRS = [["bread", "butter"], ["jam", "tea"], ["milk", "tea"], ["jam", "milk"]] * 40


def findings(page, section):
    return page.each(f"{section} .finding", "[...it.querySelectorAll('h3 .item')].map((item) => item.textContent)")


def test_it_opens_with_the_patterns_their_worth_what_avoids_what_and_the_groups(browser, sales):
    page = browser.open(sales)
    baskets = arm.read(EXAMPLES / "sales.csv", drop="carrier bag", amount="Quantity * UnitPrice", group="Store")
    found = arm.patterns(baskets, by="excess_amount")
    assert sorted(findings(page, "#together") + findings(page, "#failed")) == sorted(list(x.itemset) for x in found)
    best = next(each for each in found if list(each.itemset) == findings(page, "#together")[0])
    assert f"Together in {best.count} baskets, where chance gives {best.expected:.0f}." in page.texts(".finding")[0]
    assert page.texts(".worth")[0] == f"{best.excess_amount:,.0f} sales beyond chance {best.amount:,.0f} in all"
    assert findings(page, "#apart") == [list(each.itemset) for each in arm.patterns(baskets, apart=True)]
    station = next(text for text in page.texts(".group") if text.startswith("Station"))
    first = next(each for each in arm.contrast(baskets) if each.group == "Station")
    assert f"{first.itemset[0]} here {first.share:.0%} elsewhere" in station
    assert all(text.startswith("Held in sales_later.csv") for text in page.texts("#apart .fate, #groups .fate")[:3])


def test_a_pattern_is_put_as_its_surest_rule(browser, written):
    page = browser.open(written(PAIRS + [["bread", "tea"]] * 10))
    assert "Of 100 baskets with butter, 100 also hold bread." in page.texts(".finding")[0]


def test_what_did_not_last_never_leads_and_is_marked_everywhere(browser, sales):
    page = browser.open(sales)
    assert sorted(findings(page, "#failed")) == [["beer", "ice cream"], ["biscuits", "coffee"]]
    assert (page.each("#together .failed"), page.each("#failed .worth"), page.each("tr.failed")) == ([], [], [])
    page.ask(item="biscuits, coffee")
    assert "did not last" in page.text("#product")
    page.ask(antecedent="biscuits", consequent="coffee", min_count=20)
    assert page.rows()
    for place in ("tbody tr", ".dot", ".nodes button"):
        assert set(page.each(place, "it.classList.contains('failed')")) == {True}, place
    assert page.download().decode().count("did not last") == len(page.rows())
    page.click("[name=held]")
    assert page.rows() == []


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("with_baskets", [False, True])
def test_evaluated_rules_from_python_lead_with_what_lasted(browser, tmp_path, saved, with_baskets):
    baskets = arm.read(EXAMPLES / "invoices.csv", drop="carrier bag")
    rules = arm.mine(baskets, 0.02).rules(0.3).evaluate(EXAMPLES / "invoices_later.csv")
    if saved:
        rules.write(tmp_path / "rules.parquet")
        rules = arm.load(tmp_path / "rules.parquet")
    arm.report.write(rules, tmp_path / "report.html", baskets=baskets if with_baskets else None, title="a quarter")
    page = browser.open(tmp_path / "report.html")
    assert (findings(page, "#together")[0], findings(page, "#failed")) == (
        ["bread", "butter"],
        [["biscuits", "coffee"]],
    )
    assert page.js("document.title") == "What goes together in a quarter"
    assert str(EXAMPLES) not in (tmp_path / "report.html").read_text("utf-8")


def test_a_renamed_product_is_no_failure_and_the_page_says_why(browser, run_arm, tmp_path):
    for name, butter in (("may.csv", "butter"), ("june.csv", "salted butter")):
        (tmp_path / name).write_text("".join(",".join(basket).replace("butter", butter) + "\n" for basket in PAIRS))
    run_arm("arm report may.csv --layout basket --no-header --evaluate june.csv")
    page = browser.open(tmp_path / "report.html")
    assert "1 item is not in june.csv" in page.text("#notices")
    assert "butter (perhaps renamed to salted butter)" in page.text("#notices")
    assert "Could not be checked" in page.text("#together")
    page.ask(item="butter")
    assert ({row["note"] for row in page.rows()}, page.each(".failed")) == ({"not checked: a name is missing"}, [])


def test_saved_rules_still_tell_a_missing_product_from_a_rare_one(browser, tmp_path):
    later = [[item.replace("butter", "salted butter") for item in basket] for basket in PAIRS]
    arm.mine(PAIRS, 0.1).rules().evaluate(later).write(tmp_path / "rules.parquet")
    arm.report.write(arm.load(tmp_path / "rules.parquet"), tmp_path / "report.html")
    page = browser.open(tmp_path / "report.html")
    page.ask(item="butter")
    assert {row["note"] for row in page.rows()} == {"not checked: a name is missing"}


def test_input_that_is_read_in_parts_gives_the_same_page(tmp_path):
    arm.datasets.write(tmp_path / "quest.dat", arm.datasets.quest(30_000, items=100, patterns=20))
    for name, memory in (("whole", None), ("parts", "2MB")):
        arm.report.write(arm.mine(tmp_path / "quest.dat", 0.1, memory=memory).rules(), tmp_path / name)
    whole, parts = ((tmp_path / name).read_text("utf-8").partition("<footer>")[0] for name in ("whole", "parts"))
    assert "in baskets of the same size" in parts and whole == parts


def test_no_folder_shows_the_terms_stay_in_the_footer_and_its_command_works(browser, sales, run_arm, tmp_path):
    page, source = browser.open(sales), sales.read_text("utf-8")
    assert not any(str(folder) in source for folder in (EXAMPLES, sales.parent, "examples/"))
    assert ("layout" in page.text("main"), "long layout" in page.text("footer")) == (False, True)
    assert not re.search("support|confidence|lift|itemset", " ".join(page.texts("#together, #apart, #groups")), re.I)
    for name in ("sales.csv", "sales_later.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    run_arm(page.text("footer code"))
    assert (tmp_path / "report.html").read_text("utf-8") == source


def test_the_notices_of_the_reading_reach_the_page(browser, written):
    baskets = arm.read([(number, f"item {number}") for number in range(9)], layout="long")
    assert baskets.reading.notices[0] in browser.open(written(baskets)).text("#notices")


def test_a_report_on_one_item_opens_with_that_item(browser, written):
    baskets = PAIRS + [["gin", "tonic"]] * 30
    page = browser.open(written(baskets, rules=arm.mine(baskets, 0.1).rules(consequent="tonic")))
    assert page.text("#together h2") == "What goes together with tonic"
    assert findings(page, "#together") == [["gin", "tonic"]]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--min-count 30 --min-lift 99", "--min-lift 99 removed the last"),
        ("--min-count 30 --min-lift 1.1 --max-confidence 0.01", "--max-confidence 0.01 removed the last"),
        ("--min-support 0.9", "no 2 items are together that often"),
        ("--min-support 0.1 --min-confidence 0.99", "with a confidence of 0.99"),
    ],
)
def test_an_empty_report_names_the_cause_and_a_value_that_works(browser, run_arm, tmp_path, flags, cause):
    shutil.copy(EXAMPLES / "invoices.csv", tmp_path)
    run_arm(f"arm report invoices.csv {flags}")
    said = browser.open(tmp_path / "report.html").text("#why-none")
    assert cause in said
    remedy = " ".join(re.findall(r"--[a-z-]+ \d+(?:\.\d+)?", said.partition("Try")[2]))
    run_arm(f"arm report invoices.csv {flags} {remedy}")
    assert browser.open(tmp_path / "report.html").rows()


@pytest.mark.parametrize("baskets", [[["a"], ["b"]], [["a", "b"]], [["a", "b"], ["a"], ["c"]]])
@pytest.mark.filterwarnings("error")
def test_a_few_baskets_still_make_a_page(browser, written, baskets):
    rules = arm.mine(baskets, min_count=1).rules()
    page = browser.open(written(baskets, rules=rules))
    assert (len(page.rows()), bool(page.each("#why-none"))) == (len(rules), not rules)
    assert "too little data" in page.text("#together")


def test_baskets_that_the_rules_did_not_come_from_are_refused(written):
    with pytest.raises(arm.OptionError, match="not the baskets"):
        written(PAIRS, rules=arm.mine([["gin", "tonic"]], 1).rules())


def test_the_folder_of_a_catalogue_does_not_show(run_arm, tmp_path):
    run_arm("report", EXAMPLES / "sales.csv", "--catalogue", EXAMPLES / "products.csv", "--level", "category")
    source = (tmp_path / "report.html").read_text("utf-8")
    assert ("in products.csv" in source, EXAMPLES.name + "/" in source) == (True, False)


def test_a_single_group_costs_only_its_own_section(browser, written):
    baskets = arm.read(EXAMPLES / "sales.csv", where="Store = 'Market'", group="Store")
    page = browser.open(written(baskets))
    assert (page.each("#groups"), ["bread", "butter"] in findings(page, "#together")) == ([], True)
    assert "leaves out what differs between groups. Every basket is in the group 'Market'." in page.text("footer")
