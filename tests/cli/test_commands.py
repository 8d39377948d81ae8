"""The subcommands of `arm`, against the library that they stand on."""

import inspect
import json
import re

import pytest

import arm
from arm.cli.main import COMMANDS
from arm.mining import registry


def sides(rules):
    return [(", ".join(rule.antecedent), ", ".join(rule.consequent)) for rule in rules]


def printed(outcome):
    assert outcome.status == 0, outcome.err
    return [(row["antecedent"], row["consequent"]) for row in outcome.rows]


def help_of(run, capsys, command):
    with pytest.raises(SystemExit) as stop:
        run(command, "--help")
    assert stop.value.code == 0
    return capsys.readouterr().out


def test_help_names_every_command_and_each_has_its_own(run, capsys):
    assert run("--version").out == f"arm {arm.__version__}\n"
    for command in COMMANDS:
        assert f"  {command} " in run().out
        assert help_of(run, capsys, command).startswith("usage:")


def test_every_keyword_of_the_library_is_a_flag(run, capsys):
    text = help_of(run, capsys, "rules")
    functions = arm.mine, arm.read, arm.Itemsets.rules, arm.Rules.significant
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    keywords -= {"self", "source", "reading", "keywords", "progress"}
    assert [name for name in keywords if f"--{name.replace('_', '-')}" not in text] == []


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--min-support 2%", {"min_support": 0.02}),
        ("--min-count 30 --min-length 2 --max-length 2", {"min_count": 30, "min_length": 2, "max_length": 2}),
        ("--top 7", {"top": 7}),
        ("--min-count 9 --only maximal --miner fp-growth", {"min_count": 9, "only": "maximal"}),
        ("--min-count 9 --generator extend --counter scan --drop tea jam", {"min_count": 9, "drop": ["tea", "jam"]}),
        ("--min-count 9 --memory 10kB", {"min_count": 9}),
        ("--min-count 9 --executor serial --partitioner random --partitions 3 --seed 1 --workers 1", {"min_count": 9}),
    ],
)
def test_a_pipe_gets_the_itemsets_of_the_library(run, shop, flags, keywords):
    outcome = run("itemsets", "shop.csv", "--show", 1, *flags.split())
    expected = [(", ".join(items), count) for items, count in arm.mine(shop, **keywords)]
    assert [(row["itemset"], int(row["count"])) for row in outcome.rows] == expected
    assert outcome.err.count("Read shop.csv") == 1


def test_saved_itemsets_can_be_narrowed(run, shop):
    for only in ((), ("--only", "closed")):
        run("itemsets", "shop.csv", "--min-count", 3, *only, "-o", "saved.parquet")
        for command in ("itemsets", "rules"):
            flags = "--min-support", "3%", "--min-length", 2, "--max-length", 3, "--format", "arma"
            assert run(command, "saved.parquet", *flags).out == run(command, "shop.csv", *only, *flags).out != ""


def test_the_trace_goes_to_standard_error(run, shop):
    outcome = run("itemsets", "shop.csv", "--min-count", 100, "--trace")
    assert "{chips, salsa}:105" in outcome.err and outcome.out == run("itemsets", "shop.csv", "--min-count", 100).out


def test_a_percentage_keeps_a_tie(run, tmp_path):
    (tmp_path / "tie.csv").write_text("c,d\n" * 989 + "a,b\n" * 11)
    assert 11 / 1000 < 1.1 / 100
    assert len(run("itemsets", "tie.csv", "--layout", "basket", "--no-header", "--min-support", "1.1%").rows) == 6


@pytest.mark.parametrize(
    ("flags", "step"),
    [
        ("", lambda rules: rules),
        ("--consequent milk --max-consequent 1", lambda rules: rules.where(consequent="milk", max_consequent=1)),
        (
            "--antecedent tea --with jam --without rice",
            lambda rules: rules.where(antecedent="tea", item="jam", without="rice"),
        ),
        ("--min-lift 3.2 --max-p-value 1e-9", lambda rules: rules.where(min_lift=3.2, max_p_value=1e-9)),
        ("--non-redundant --significant", lambda rules: rules.non_redundant().significant()),
        ("--productive --alpha 5%", lambda rules: rules.productive(0.05)),
        ("--significant --correction bonferroni --tests 9", lambda rules: rules.significant(0.01, "bonferroni", 9)),
        ("--top 3", lambda rules: rules.top(3)),
        ("--sort leverage", lambda rules: rules.top(None, "leverage")),
    ],
)
def test_rules_are_filtered_alike_from_baskets_and_from_saved_results(run, shop, flags, step):
    expected = sides(step(arm.mine(shop, 0.02).rules(0.4)))
    run("itemsets", "shop.csv", "--min-support", "1%", "-o", "itemsets.parquet")
    run("rules", "shop.csv", "--min-support", "1%", "--min-confidence", "30%", "-o", "rules.parquet")
    for source in ("shop.csv", "itemsets.parquet", "rules.parquet"):
        assert printed(run("rules", source, "--min-support", "2%", "--min-confidence", 0.4, *flags.split())) == expected
    assert expected


@pytest.mark.parametrize("command", ["itemsets", "rules"])
@pytest.mark.parametrize("memory", [(), ("--memory", "10kB")])
def test_the_chosen_thresholds_are_stated_and_give_the_same_result_again(run, shop, command, memory):
    outcome = run(command, "shop.csv", *memory)
    chosen = re.search(r"Chose (--min-support .*?)\. ", outcome.err)[1]
    assert len(outcome.rows) >= 50 and run(command, "shop.csv", *chosen.split()).out == outcome.out


def test_a_table_leads_with_the_rules_worth_reading_and_marks_the_rest(run, shop):
    outcome = run("rules", "shop.csv", "--min-count", 30, "--format", "table", "--show", 9)
    lines, shortlist = outcome.out.splitlines(), arm.mine(shop, min_count=30).rules().worth_reading(9)
    assert max(map(len, lines)) <= 80 and 0 < shortlist.worthy < 9
    assert [tuple(re.split(r"  +", line)[:2]) for line in lines[2:11]] == sides(shortlist.rules)
    assert [line.rstrip()[-1].isalpha() for line in lines[2:11]] == list(map(bool, shortlist.marks))
    assert shortlist.caption in outcome.prose and f"a: {shortlist.marks[shortlist.worthy]}" in outcome.prose


def test_a_table_states_its_order_and_total_and_crops_no_number(run, shop):
    outcome = run(
        "rules", "shop.csv", "--min-count", 30, "--format=table", "--sort=cosine", "--measures=all", "--show=2"
    )
    assert f"2 of {len(arm.mine(shop, min_count=30).rules())} rules, by cosine" in outcome.prose
    assert "No room for" in outcome.prose and "…" not in outcome.out and "lift cosine" in outcome.prose
    outcome = run("itemsets", "shop.csv", "--min-count", 30, "--format=table", "--sort=length", "--show=2")
    assert f"2 of {len(arm.mine(shop, min_count=30))} itemsets" in outcome.prose and "longest first" in outcome.prose


def test_a_long_value_of_a_table_is_broken_after_its_column(run, tmp_path):
    rows = ["Married-civ-spouse,Husband", "Never-married,Own-child"] * 20
    (tmp_path / "people.csv").write_text("\n".join(["marital-status,relationship", *rows]))
    table = run("rules", "people.csv", "--layout", "table", "--format", "table").out
    assert "marital-status=" in table.split() and "Married-civ-spouse" in table.split()


def test_a_contrast_without_groups_first_says_which_columns_there_are(run, tmp_path):
    (tmp_path / "lines.csv").write_text("order,product,store\n1,tea,north\n1,jam,north\n2,tea,south\n")
    summary, error = run("contrast", "lines.csv").err.splitlines()
    assert "store" in summary and error.endswith("Give --group the column that names them.")


def test_sorted_itemsets_stay_sorted_in_a_pipe(run, shop):
    counts = [int(row["count"]) for row in run("itemsets", "shop.csv", "--min-count", 9, "--sort", "count").rows]
    assert counts == sorted((count for _, count in arm.mine(shop, min_count=9)), reverse=True)


def test_the_arma_format_has_both_kinds_of_row(run, shop):
    from arm.cli.arma_command import main

    outcome = run("rules", "shop.csv", "--min-support", 0.1, "--format", "arma")
    assert outcome.out == run("shop.csv", "-", 0.1, 0.5, command=main).out


def test_evaluate_puts_the_other_counts_beside_the_own(run, shop, tmp_path):
    (tmp_path / "later.csv").write_text("1,tea,milk\n2,tea,jam\n3,rice,jam\n4,rice,jam\n")
    words = "--min-support", "20%", "--evaluate", "later.csv", "--min-other-lift", 1, "--format", "jsonl"
    rows = map(json.loads, run("rules", "shop.csv", *words).out.splitlines())
    assert {(*row["antecedent"], row["other_confidence"]) for row in rows} == {("tea", 0.5), ("milk", 1)}


def test_recommend_serves_one_cart_or_many_from_saved_rules(run, shop, tmp_path):
    run("rules", "shop.csv", "--min-count", 20, "--min-confidence", 0.2, "-o", "rules.parquet")
    rules, carts = arm.load("rules.parquet"), [["tea", "jam"], [], ["chips", "cake"]]
    rows = run("recommend", "rules.parquet", "--by", "lift", "tea", "jam").rows
    assert [(row["item"], float(row["lift"])) for row in rows] == [
        offer[:2] for offer in rules.recommend(carts[0], by="lift")
    ]
    (tmp_path / "carts.csv").write_text("1,tea,jam\n2\n3,chips,cake\n")
    rows = run("recommend", "rules.parquet", "--carts", "carts.csv", "--top", 1).rows
    assert [(row["cart"], row["item"]) for row in rows] == [("1", "milk"), ("3", "salsa")]
    assert "milk tea" in run("recommend", "shop.csv", "--cart", "tea", "--format", "table").prose


def test_the_report_holds_the_command_that_made_it(run, shop, tmp_path):
    assert run("report", "shop.csv", "--min-count", 30).status == 0
    assert "arm report shop.csv --min-count 30" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("memory", [(), ("--memory", "10kB")])
def test_inspect_counts_baskets_items_and_itemsets(run, shop, memory):
    prose = run("inspect", "shop.csv", "--seconds", 60, *memory).prose
    breads, sizes = sum("bread" in basket for basket in shop), arm.mine(shop, 0.05).table.sizes()
    assert "Baskets 400 Items 8" in prose and f"bread {breads} {breads / 400:.4f}" in prose
    assert f"1 to {max(map(len, shop))} items" in prose
    assert f" 0.05 20 {sum(sizes.values())} {sum(sizes.values()) - 8} {max(sizes)} " in prose


def test_inspect_stops_at_a_flood_or_when_time_is_up(run, shop, tmp_path):
    (tmp_path / "twins.csv").write_text((",".join(f"i{item}" for item in range(60)) + "\n") * 2)
    assert "gives over 1,000,000" in run("inspect", "twins.csv", "--layout", "basket", "--seconds", 60).prose
    assert "time ran out" in run("inspect", "shop.csv", "--seconds", 1e-9).prose


def test_inspect_tells_how_a_saved_result_was_found(run, shop):
    run("rules", "shop.csv", "--min-support", "5%", "--consequent", "milk", "-o", "rules.parquet")
    assert "0.05, containing milk, min_confidence 0.5, consequent milk" in run("inspect", "rules.parquet").prose


def test_strategies_lists_every_name(run):
    assert set(registry.names()) <= set(run("strategies").out.split())
    assert "apriori" not in run("strategies", "counter").out.split()


def test_check_passes_a_sound_strategy_and_fails_a_broken_one(run, tmp_path):
    (tmp_path / "zero.py").write_text(
        "class Zero:\n    name, kind, summary = 'zero', 'counter', 'Counts nothing'\n"
        "    def index(self, baskets):\n        return lambda itemsets: [0] * len(itemsets)\n"
    )
    outcome = run("check", "zero.py:Zero", "scan", "--examples", 10)
    assert outcome.status == 1 and "'zero'" in outcome.err and "'scan' passed" in outcome.out


def test_compare_is_reached(run):
    assert "reduction" in run("compare", "--strategy", "join-prune", "extend", "--runs", 2).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rule shop.csv", "Did you mean 'rules'"),
        ("shop.csv", "A command goes before the file"),
        ("rules shop.csv --min-suport 1", "Did you mean '--min-support'"),
        ("rules shop.csv --min-support 2", "write 0.02"),
        ("rules shop.csv --min-support two", "0.02 or as 2%"),
        ("rules shop.csv --min-confidence 50", "write 0.5"),
        ("rules shop.csv --consequent mlk", "Did you mean 'milk'"),
        ("rules shop.csv --sort lft", "Did you mean 'lift'"),
        ("rules shop.csv --sort other_lift", "--evaluate"),
        ("rules shop.csv --min-other-lift 1", "goes with --evaluate"),
        ("rules shop.csv --alpha 0.1", "goes with --significant"),
        ("rules shop.csv --show 0", "at least 1"),
        ("rules shop.csv -o shop.csv", "is the input"),
        ("rules . -o shop.csv", "is the input"),
        ("rules rules.parquet --evaluate shop.csv -o shop.csv", "is the input"),
        ("report shop.csv -o shop.csv", "is the input"),
        ("rules shop.csv -o out.xls", "does not tell which format"),
        ("rules rules.parquet --min-support 1%", "more than this result was found with"),
        ("rules rules.parquet --min-confidence 0.1", "more than this result was found with"),
        ("rules rules.parquet --drop tea", "needs the baskets"),
        ("rules rules.parquet rules.parquet", "saved result"),
        ("itemsets rules.parquet", "holds rules"),
        ("recommend shop.csv", "one cart"),
        ("recommend shop.csv tee", "Did you mean 'tea'"),
        ("check scna", "Did you mean 'scan'"),
    ],
)
def test_a_mistake_gets_a_message_that_names_the_remedy(run, shop, words, message):
    arm.mine(shop, 0.1).rules().write("rules.parquet")
    outcome = run(*words.split())
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


def test_finding_nothing_is_a_success_with_a_header_and_a_hint(run, shop):
    for words, hint in (("--min-support 1", "Lower --min-support"), ("--min-lift 99", "passes the filters")):
        outcome = run("rules", "shop.csv", *words.split())
        assert outcome[:2] == (0, "antecedent,consequent,count,support,confidence,lift\n") and hint in outcome.err


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_the_hint_blames_the_confidence_where_items_are_together(run, shop, monkeypatch, mode):
    monkeypatch.setenv("ARM_ENGINE", mode)
    said = run("rules", "shop.csv", "--min-count", 60, "--min-confidence", 1, "--consequent", "milk").err
    assert "with a confidence of 1. Lower --min-confidence, say to 0.5" in said


def test_a_second_file_takes_the_reading_flags_of_the_first_unless_it_has_its_own(run, shop, tmp_path):
    (tmp_path / "carts.csv").write_text("tea;jam\nchips;rice\n")
    words = "recommend", "shop.csv", "--layout", "id-basket", "--drop", "rice", "--carts", "carts.csv", "--top", 1
    assert "took --layout from the first" in run(*words).err
    offers = run(*words, "--other-layout", "basket", "--other-sep", ";").rows
    assert [(row["cart"], row["item"]) for row in offers] == [("1", "milk"), ("2", "salsa")]


def test_a_saved_evaluation_can_be_filtered_and_sorted_by(run, shop):
    flags = "--min-support", 0.1, "--min-other-lift", 2, "--sort", "other_count"
    run("rules", "shop.csv", "--min-support", 0.05, "--evaluate", "shop.csv", "-o", "rules.parquet")
    saved, mined = run("rules", "rules.parquet", *flags), run("rules", "shop.csv", "--evaluate", "shop.csv", *flags)
    assert saved.rows and saved.rows == mined.rows


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rules missing.csv --workers 0", "--workers: it must be at least 1"),
        ("rules missing.csv --min-support 2", "--min-support must be"),
        ("rules --drop jam missing.csv", "before any flag"),
        ("rules shop.csv --other-layout basket", "goes with --evaluate"),
        ("report shop.csv -o rules.csv", "in .html"),
        ("itemsets shop.csv --min-count 5 --miner eclet", "Did you mean 'eclat'"),
        ("patterns shop.csv --by ration", "Did you mean 'ratio'"),
    ],
)
def test_a_wrong_flag_is_named_before_any_reading(run, shop, words, message):
    outcome = run(*words.split())
    assert outcome.status == 2 and message in outcome.err and "Read" not in outcome.err


@pytest.mark.parametrize("budget", [(), ("--memory", "1GB")])
def test_choosing_a_threshold_leaves_the_file_for_spark_to_read(run, shop, budget):
    """A trace is refused just where the baskets are not in memory, which shows that without starting Spark."""
    pytest.importorskip("pyspark")
    chose, refused = run("rules", "shop.csv", "--executor", "spark", "--trace", *budget).err.splitlines()
    assert chose.startswith("Chose --min-support") and refused.endswith("Mine without Spark.")
