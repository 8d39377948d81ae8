"""Working in the report, as its reader would: picking, bounding, downloading, jumping, on a phone and on paper."""

import csv
import io
import re

import pytest

import arm

HOSTILE = ["</script><b>", '"><img src=x onerror=alert(1)>', "=1+1", "{{ 7 * 7 }} &amp;", "salt, coarse", "全脂牛奶"]
HEBREW = ["חלב 3%", "לחם"]
LONG = ["Organic free-range eggs from the hills, large, box of " + "x" * 60 + end for end in ("6", "12")]


@pytest.fixture(scope="module")
def rules(data_dir):
    return arm.mine(data_dir / "groceries.csv", 0.001).rules(0.5)


def matches(page):
    return int(page.text("#status b").split()[0].replace(",", "").replace("No", "0"))


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_items_are_picked_by_side(either, groceries, rules):
    page = either.open(groceries)
    assert matches(page) == 5829
    page.ask(consequent="yogurt")
    assert matches(page) == 545
    assert all("yogurt" in row["consequent"] for row in page.rows())
    page.ask(antecedent="curd", without="butter")
    assert matches(page) == len(rules.where(consequent="yogurt", antecedent="curd", without="butter"))
    page.click("#clear")
    assert matches(page) == 5829


def test_a_name_means_that_item_and_commas_between_names_are_optional(browser, groceries, rules):
    page = browser.open(groceries)
    both = len(rules.where(item="whole milk").where(item="yogurt"))
    expected = {
        "ham": len(rules.where(item="ham")),
        "whole milk yogurt": both,
        "Whole Milk,yogurt": both,
        "yogurt, whole mi": both,
        "butter milk": len(rules.where(item="butter milk")),
        "butter, whole milk": len(rules.where(item="butter").where(item="whole milk")),
        "hamb": len(rules.where(item="hamburger meat")),
        "caviar": 0,
    }
    for text, amount in expected.items():
        page.ask(item=text)
        assert matches(page) == amount, text
    assert page.text("#item-hint") == "“caviar” is in no rule or finding."


def test_bounded_rules_go_to_a_spreadsheet_as_the_library_writes_them(either, groceries, rules, tmp_path):
    page = either.open(groceries)
    page.ask(min_lift=5, min_count=20)
    assert page.text("#status") == "20 rules: baskets at least 20; lift at least 5."
    rules.where(min_lift=5, min_count=20).write(tmp_path / "rules.csv")
    ours, theirs = records(page.download()), records((tmp_path / "rules.csv").read_bytes())
    assert len(ours) == 20
    assert sorted(tuple(row[name] for name in theirs[0]) for row in ours) == sorted(tuple(x.values()) for x in theirs)
    copied = page.js("(getSelection().selectAllChildren(document.querySelector('td.antecedent')), `${getSelection()}`)")
    assert copied.strip() == ours[0]["antecedent"]


def test_bounds_are_inclusive_and_columns_sort(browser, groceries, rules):
    page = browser.open(groceries)
    page.ask(min_confidence=56, max_confidence=70)
    kept = rules.where(min_confidence=0.56, max_confidence=0.7)
    assert matches(page) == len(kept)
    counts = sorted(rule.count for rule in kept)
    for expected in (counts[::-1], counts):
        page.click("th[data-name=count]")
        assert [int(row["count"]) for row in page.rows()] == expected[:20]
    page.click("th[data-name=antecedent]")
    assert [row["antecedent"] for row in page.rows()] == [", ".join(x) for x in sorted(x.antecedent for x in kept)[:20]]


def test_a_dot_says_how_many_it_hides_and_back_returns_to_the_plot(either, groceries):
    page = either.open(groceries)
    labels = [text or "1" for text in page.seen(".dot")]
    assert sum(map(int, labels)) == 5829
    crowded = max(range(len(labels)), key=lambda place: int(labels[place]))
    page.click(f".dot:nth-of-type({crowded + 1})")
    assert (matches(page), page.focused("#status")) == (int(labels[crowded]), True)
    assert (page.in_view("thead"), page.in_view("tbody tr"), page.in_view("#dots")) == (True, True, False)
    page.back()
    page.until(lambda: page.in_view("#dots"))
    assert (matches(page), page.focused(f".dot:nth-of-type({crowded + 1})")) == (5829, True)


def test_the_keyboard_reaches_every_dot_from_one_stop(either, groceries):
    page = either.open(groceries)
    page.js("document.querySelector('#more').focus()")
    page.press("Tab")
    assert page.focused(".dot:nth-of-type(1)")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.press(key)
    assert page.focused(".dot:nth-of-type(2)")
    amount = int(page.seen(".dot")[1] or 1)
    page.press("Enter")
    assert (matches(page), page.focused("#status")) == (amount, True)
    page.back()
    page.press("Tab")
    assert page.focused("#network .item")


def test_a_lone_dot_lies_where_its_figures_put_it_and_leads_to_them(browser, written):
    baskets = [["jam", "tea"]] * 30 + [["tea"]] * 10 + [["bun", "egg"]] * 50 + [["bun"]] * 50 + [["salt"]] * 60
    page = browser.open(written(baskets, rules=arm.mine(baskets, 0.1).rules(consequent=["tea", "egg"])))
    sure, common = page.each(".dot", "it.getBoundingClientRect().toJSON()")  # jam => tea, then bun => egg
    assert (common["x"] > sure["x"], common["y"] > sure["y"]) == (True, True)
    assert sorted(page.seen("#network .antecedent .item")) == ["bun", "jam"]
    page.click(".dot:first-of-type")
    (row,) = page.rows()
    assert list(row.values())[:6] == ["jam", "tea", "30", "15.00%", "100.0%", "5.00"]


def test_a_product_shows_all_that_goes_with_it_even_with_no_rule(either, groceries):
    page = either.open(groceries)
    page.ask(item="ham")
    assert "ham is in 256 baskets" in page.text("#product")
    assert "processed cheese" in page.text("#product .together")
    page.ask(item="UHT-milk")
    assert "whole milk" in page.text("#product .apart")


def test_the_focus_follows_a_jump_and_show_more(either, groceries):
    page = either.open(groceries)
    page.js("document.querySelector('#more').focus()")
    page.press("Enter")
    assert (len(page.each("tbody tr")), page.focused("tbody tr:nth-child(21)")) == (70, True)
    page.press("Tab")
    name = page.js("document.activeElement.innerText")
    page.press("Enter")
    assert (page.focused("#product"), page.in_view("#product")) == (True, True)
    assert page.text("#product > p b") == name
    page.back()
    assert page.focused("tbody tr:nth-child(21) .item")
    page.js("document.querySelector('.nodes button').focus()")
    page.press("Enter")
    assert (matches(page), page.focused("#status")) == (1, True)


def test_names_stay_text_in_the_page_and_in_the_download(either, written, tmp_path):
    baskets = [HOSTILE[:2], HOSTILE[2:4], HOSTILE[4:]] * 40
    page = either.open(written(baskets, title=HOSTILE[0], command=HOSTILE[1]))
    for place in ("#together", "#items", "#network", "tbody"):
        assert set(page.seen(f"{place} .item")) == set(HOSTILE), place
    assert (len(page.each("script")), page.each("img, h1 b, .item b")) == (2, [])
    arm.mine(baskets, 0.1).rules().write(tmp_path / "rules.csv")
    ours, theirs = (
        {row["antecedent"] for row in records(data)}
        for data in (page.download(), (tmp_path / "rules.csv").read_bytes())
    )
    assert ours == theirs
    assert '"=1+1"' in ours
    for name in ("</script>", "salt, coarse", "牛奶", "salt, coarse 全脂牛奶"):
        page.ask(item=name)
        assert matches(page) == 2, name


def test_the_policy_lets_no_other_script_or_style_in(browser, written):
    path = written([["jam", "tea"]] * 5)
    added = "<script>document.title = 'ran'</script><style>h1 { display: none }</style></body>"
    path.write_text(path.read_text("utf-8").replace("</body>", added), "utf-8")
    page = browser.open(path)
    assert (page.js("document.title"), page.in_view("h1"), len(page.rows())) == ("What goes together", True, 2)
    page.faults.clear()


def test_right_to_left_names_leave_a_sentence_in_order(either, written):
    page = either.open(written([HEBREW] * 40 + [["jam", "tea"], ["egg", "tea"], ["egg", "jam"]] * 30))
    for selector in (".finding h3 bdi", ".finding p bdi", "tbody bdi"):
        first, second = page.each(selector, "it.getBoundingClientRect().toJSON()")[:2]
        assert (first["y"], first["x"]) < (second["y"], second["x"]), selector


def spilling(page):
    """Return what is visible and reaches past its section, or is cut off."""
    outside = "it.getBoundingClientRect().right > it.closest('section').getBoundingClientRect().right + 1"
    cut = "it.matches('td, th, .item, p, h3') && it.clientWidth && it.scrollWidth > it.clientWidth + 1"
    return list(filter(None, page.each("section *", f"({outside} || {cut}) && it.outerHTML.slice(0, 80)")))


def test_a_phone_shows_every_figure_the_whole_plot_and_the_graph(either, sales):
    either.resize(390)
    page = either.open(sales)
    assert page.js("document.documentElement.scrollWidth <= innerWidth && innerWidth <= 520")
    assert not spilling(page)
    assert all(page.each("td.number", "it.offsetWidth > 40 && getComputedStyle(it, '::before').content != 'none'"))
    centre = "(box => document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))"
    page.js("document.querySelector('#dots').scrollIntoView({ block: 'center' })")
    assert all(page.each(".dot", f"{centre}(it.getBoundingClientRect()) === it"))  # so no dot hides another
    assert page.each(".nodes", "it.clientWidth")[0] >= 110


def test_long_names_that_differ_at_the_end_show_whole(browser, written):
    browser.resize(390)
    page = browser.open(written([[LONG[0], "ham"], [LONG[1], "tea"], ["a", "b"]] * 40, title="y" * 100))
    for place in ("#together", "#items", "#network", "tbody"):
        assert set(LONG) <= set(page.seen(f"{place} .item")), place
    assert (page.js("document.documentElement.scrollWidth"), spilling(page)) == (390, [])


def test_a4_holds_every_column_and_whole_numbers(browser, sales):
    page = browser.open(sales)
    on_screen = page.rows()
    page.resize(703)  # A4, less the margins
    page.tab.emulate_media(media="print")
    try:
        page.js("dispatchEvent(new Event('beforeprint'))")
        assert (page.rows(), spilling(page), page.in_view("h1")) == (on_screen, [], True)
        lines = "(range = new Range(), range.selectNodeContents(it), range.getClientRects().length)"
        assert set(page.each("td.number", lines)) == {1}
        assert min(page.each("tbody td", "it.offsetWidth")) > 20
    finally:
        page.tab.emulate_media(media="null")


def test_past_its_limit_the_page_says_so_and_offers_a_command_that_works(browser, run_arm, tmp_path):
    (tmp_path / "my data.csv").write_text("a,b,c,d,e,f,g,h,i,j,k\n" * 3 + "l,m\n")
    asked = "--layout", "basket", "--no-header", "--min-count", 2
    run_arm("report", tmp_path / "my data.csv", *asked, "--title", "Big", "-o", tmp_path / "big.html")
    page = browser.open(tmp_path / "big.html")
    assert (matches(page), re.findall(r"[\d,]{7}", page.text("#cut"))) == (100_000, ["100,000", "173,052"])
    run_arm(page.text("#cut code"))
    assert len((tmp_path / "rules.csv").read_text().splitlines()) == 1 + 173_052
