import math
import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend import frequent_patterns
from scipy import stats

import arm
from arm.analysis.fisher import at_most, log_p_values
from arm.analysis.measures import MEASURES, Counts, values


def measure(name, k, a, c, n):
    return values(name, Counts(np.array([k]), np.array([a]), np.array([c]), n))[0]


@st.composite
def tables(draw, most, least=0):
    both, given, then, neither = (draw(st.integers(least, most)) for _ in range(4))
    return both, both + given, both + then, max(1, both + given + then + neither)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_twelve_measures_equal_mlxtends_where_defined_and_where_not():
    frame = pd.DataFrame(np.random.default_rng(0).random((60, 5)) < 0.5, columns=list("abcde"))
    frame = frame.assign(always=True, twin=frame["a"])
    theirs = frequent_patterns.association_rules(
        frequent_patterns.apriori(frame, 0.09, use_colnames=True), min_threshold=0
    ).set_index(["antecedents", "consequents"])
    ours = arm.mine(frame, 0.09).rules(0).to_pandas(theirs.columns)
    theirs = theirs.loc[[(frozenset(a), frozenset(c)) for a, c in zip(ours.antecedent, ours.consequent, strict=True)]]
    assert theirs.shape == (len(ours), 12)
    assert np.isinf(ours.conviction).any()
    for name in theirs.columns:
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-12, err_msg=name)


@given(st.sampled_from([30, 10**7, 10**12]).flatmap(lambda most: tables(most, least=1)))
def test_a_measure_is_the_float_nearest_its_definition_at_any_size(table):
    k, a, c, n = table
    both, given, then = Fraction(k, n), Fraction(a, n), Fraction(c, n)
    confidence = both / given
    expected = {
        "lift": confidence / then,
        "leverage": both - given * then,
        "conviction": (1 - then) / (1 - confidence),
        "zhangs_metric": (both - given * then) / max(both * (1 - given), given * (then - both)),
        "certainty": (confidence - then) / (1 - then),
        "kulczynski": (confidence + both / then) / 2,
        "odds_ratio": Fraction(k, a - k) / Fraction(c - k, n - a - c + k),
        "imbalance_ratio": abs(given - then) / (given + then - both),
        "all_confidence": min(confidence, both / then),
    }
    assert {name: measure(name, *table) for name in expected} == {name: float(x) for name, x in expected.items()}
    assert measure("cosine", *table) == pytest.approx(math.sqrt(confidence * both / then))


@pytest.mark.parametrize(
    ("name", "table", "expected"),
    [
        ("conviction", (2, 2, 3, 5), math.inf),
        ("conviction", (2, 2, 5, 5), math.inf),
        ("zhangs_metric", (2, 5, 2, 5), 0),
        ("certainty", (2, 2, 5, 5), 0),
        ("odds_ratio", (2, 2, 3, 5), math.inf),
        ("odds_ratio", (2, 2, 5, 5), math.nan),
        ("p_value", (2, 2, 5, 5), 1),
        ("p_value", (5000, 5000, 5000, 10000), 0),
        *[(name, (0, 0, 3, 5), math.nan) for name in ("confidence", "lift", "conviction", "certainty")],
        *[(name, (0, 3, 0, 5), math.nan) for name in ("lift", "kulczynski", "cosine", "odds_ratio")],
        ("zhangs_metric", (0, 3, 0, 5), 0),
    ],
)
@pytest.mark.filterwarnings("error")
def test_undefined_values_are_as_documented(name, table, expected):
    np.testing.assert_equal(measure(name, *table), expected)


def test_p_values_equal_scipys_on_every_small_table():
    k, given, then, neither = np.array(list(product(range(8), repeat=4))[1:]).T
    a, c, n = k + given, k + then, k + given + then + neither
    np.testing.assert_allclose(np.exp(log_p_values(k, a, c, n)), stats.hypergeom.sf(k - 1, n, a, c), rtol=1e-11)


@pytest.mark.parametrize("n", [300, 20_000, 3_000_000])
def test_p_values_equal_scipys_in_both_tails_and_the_bounds_agree(n):
    random = np.random.default_rng(n)
    a, c = random.integers(1, n, (2, 150))
    law = stats.hypergeom(n, a, c)
    k = np.clip(np.rint(law.mean() + random.uniform(-4, 12, 150) * law.std()), *law.support()).astype(int)
    logs = log_p_values(k, a, c, n)
    np.testing.assert_allclose(np.exp(logs), law.sf(k - 1), rtol=1e-6)
    limits = np.minimum(logs + random.normal(0, 1, 150), 0)
    assert at_most(limits, k, a, c, n).tolist() == (logs <= limits).tolist()


@pytest.mark.parametrize(("a", "c", "n"), [(7300, 7400, 15_000), (1000, 30_000, 10**7), (10**5, 10**5, 10**7)])
def test_a_long_tail_equals_the_sum_of_its_terms(a, c, n):
    """SciPy's own error is too large to tell. The terms are taken as shares of their sum, so none needs a factorial."""
    mean, spread = a * c / n, (a * c * (n - a) * (n - c) / (n * n * (n - 1))) ** 0.5
    k = np.arange(max(0, round(mean - 12 * spread)), mean + 15 * spread + 20).astype(int)
    tails = np.cumprod(np.append(1, ((a - k) * (c - k) / ((k + 1) * (n - a - c + k + 1)))[:-1]))[::-1].cumsum()[::-1]
    near = abs(k - mean) < 4 * spread
    np.testing.assert_allclose(np.exp(log_p_values(k[near], a, c, n)), tails[near] / tails[0], rtol=1e-13 * n)


def test_the_p_value_is_fishers_one_sided(shop):
    row = shop.where(antecedent="tea", consequent="milk", max_length=2).to_pandas("p_value").iloc[0]
    assert row.p_value == pytest.approx(stats.fisher_exact([[8, 1], [4, 7]], alternative="greater").pvalue)


def test_columns_follow_the_usual_ones_once_each(shop):
    usual = ["antecedent", "consequent", "count", "support", "confidence", "lift"]
    assert list(shop.to_pandas()) == usual
    assert list(shop.to_pandas(["cosine", "Lift", "cosine"])) == [*usual, "cosine"]
    assert set(shop.to_arrow("all").column_names) == {*usual, *MEASURES}
    assert list(shop[:0].to_pandas("all")) == list(shop.to_pandas("all"))
    with pytest.raises(arm.OptionError, match="Did you mean 'conviction'"):
        shop.to_pandas(["convicton"])


def test_the_docs_give_each_measure_its_formula():
    page = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
    formulas = dict(re.findall(r"^\| `(\w+)` \| `(.+?)` \|", page, re.MULTILINE))
    assert list(formulas) == list(MEASURES)
    del formulas["mutual_information"], formulas["p_value"]  # which are in words, and have tests of their own
    for name, formula in formulas.items():
        python = re.sub(r"(?<=[\w)]) (?=[\w(])", " * ", formula).replace("²", " ** 2").replace("√", "sqrt")
        for k, a, c, n in [(7, 11, 17, 53), (2, 29, 13, 47)]:
            written = eval(python, {"k": k, "a": a, "c": c, "n": n, "sqrt": np.sqrt})
            assert measure(name, k, a, c, n) == pytest.approx(written), name
