from collections import namedtuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import arm

LISTS = [["tea", "jam"], ["tea"], ["jam", "bread"], ["bread", "jam", "tea"]] * 300
EXPECTED = [tuple(sorted(basket)) for basket in LISTS]
NAMES = ["tea", "jam", "bread"]
FLAGS = pd.DataFrame([[name in basket for name in NAMES] for basket in LISTS], columns=NAMES)
LONG = pd.DataFrame([(n, item, 2) for n, b in enumerate(LISTS) for item in b], columns=["order_id", "product", "qty"])
PADDED = pd.DataFrame([[*basket, None, None][:3] for basket in LISTS])
Line = namedtuple("Line", LONG.columns)

SOURCES = {
    "lists": lambda: LISTS,
    "sets": lambda: tuple(map(set, LISTS)),
    "padded lists": lambda: [[f" {item}", None, float("nan"), pd.NA, "", *b] for b in LISTS for item in b[:1]],
    "generators": lambda: (iter(basket) for basket in LISTS),
    "arrays in a list": lambda: list(map(np.array, LISTS)),
    "by id": lambda: dict(enumerate(LISTS)),
    "values": lambda: dict(enumerate(LISTS)).values(),
    "records": lambda: LONG.to_dict("records"),
    "columns": lambda: LONG.to_dict("list"),
    "named tuples": lambda: [Line(*row) for row in LONG.to_numpy().tolist()],
    "rows under a header": lambda: [list(LONG.columns), *LONG.to_numpy().tolist()],
    "booleans": lambda: FLAGS,
    "integers": lambda: FLAGS.astype("uint8"),
    "ones and NaN": lambda: FLAGS.astype(float).replace(0, np.nan),
    "mixed flags": lambda: FLAGS.astype({"tea": "Int64", "jam": "boolean", "bread": object}),
    "quantities": lambda: FLAGS * 3,
    "flags with ids": lambda: FLAGS.reset_index(),
    "flags with named ids": lambda: FLAGS.assign(InvoiceNo=[f"A{n}" for n in range(len(LISTS))]),
    "sparse": lambda: FLAGS.astype(pd.SparseDtype(bool, False)),
    "sparse with NaN": lambda: (FLAGS * 2.0).replace(0, np.nan).astype(pd.SparseDtype(float)),
    "sparse with ids": lambda: FLAGS.astype(pd.SparseDtype(bool, False)).reset_index(),
    "sparse with ones left out": lambda: FLAGS.astype(pd.SparseDtype(bool, True)),
    "crosstab": lambda: pd.crosstab(LONG["order_id"], LONG["product"]),
    "crosstab with margins": lambda: pd.crosstab(LONG["order_id"], LONG["product"], margins=True),
    "pivot": lambda: LONG.pivot_table(index="order_id", columns="product", values=["qty"]),
    "long": lambda: LONG,
    "long with categories": lambda: LONG.astype("category"),
    "long with an index": lambda: LONG.set_index("order_id"),
    "long with mixed keys": lambda: LONG.assign(order_id=[n if n % 2 else f"C{n}" for n in LONG["order_id"]]),
    "long with gaps": lambda: pd.concat([LONG, pd.DataFrame({"order_id": [None, 1], "product": ["gin", None]})]),
    "padded frame": lambda: PADDED,
    "padded and made text": lambda: [[*basket, "nan", "nan"][:3] for basket in LISTS],
    "series of lists": lambda: pd.Series(LISTS),
    "series of texts": lambda: pd.Series(LISTS).str.join(", "),
    "grouped": lambda: LONG.groupby("order_id")["product"].agg(list),
    "grouped sets": lambda: LONG.groupby("order_id")["product"].agg(set).reset_index(),
    "exploded": lambda: pd.Series(LISTS).explode(),
    "arrow long": lambda: pa.table(LONG),
    "arrow flags": lambda: pa.table(FLAGS),
    "arrow lists": lambda: pa.array(LISTS),
    "arrow batches": lambda: pa.table({"items": LISTS}).to_reader(100),
    "arrow structs": lambda: pa.table({"lines": [[{"name": item, "qty": 1} for item in b] for b in LISTS]}),
    "arrow list views": lambda: pa.array(LISTS, pa.list_view(pa.string())),
    "arrow large types": lambda: pa.array(LISTS, pa.large_list(pa.large_string())),
    "arrow maps": lambda: pa.array([dict.fromkeys(b, 1) | {"gin": 0} for b in LISTS], pa.map_(pa.string(), pa.int8())),
    "arrow slices": lambda: pa.chunked_array(
        [pa.array([["gin"], *LISTS])[1:][a:b] for a, b in [(0, 0), (0, 7), (7, None)]]
    ),
    "array of names": lambda: PADDED.to_numpy(),
    "structured array": lambda: LONG.to_records(index=False),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_object_gives_the_same_baskets(kind):
    assert list(arm.read(SOURCES[kind]())) == EXPECTED


def test_polars():
    pl = pytest.importorskip("polars")
    long = pl.from_pandas(LONG)
    categories = long.with_columns(pl.col("product").cast(pl.Categorical))
    for source in (long, long.lazy(), categories, pl.from_pandas(FLAGS), pl.Series(LISTS)):
        assert list(arm.read(source)) == EXPECTED


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_matrix_has_column_numbers_for_items(form, kind):
    assert list(arm.read(form(np.array([[1, 0, 1], [0, 0, 0], [0, 1, 0]], kind)))) == [(0, 2), (), (1,)]


def test_a_matrix_may_be_masked_or_big_endian():
    for matrix in (np.ma.array([[1, 1], [0, 1]], mask=[[0, 1], [0, 0]]), np.eye(2, dtype=">i4")):
        assert list(arm.read(matrix)) == [(0,), (1,)]


@pytest.mark.parametrize("kind", ["boolean", "bool[pyarrow]", "Int8", "double[pyarrow]"])
def test_a_blank_flag_is_a_no(kind):
    frame = pd.DataFrame({"jam": [True, None, False], "tea": [True, True, None]}, dtype="boolean").astype(kind)
    assert list(arm.read(frame)) == [("jam", "tea"), ("tea",), ()]


def test_chunks_may_have_dictionaries_that_do_not_fit_in_one():
    names = [[f"{letter}{n}" for n in range(100)] for letter in "ab"]
    chunks = [pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), each) for each in names]
    table = pa.table({"order": range(200), "item": pa.chunked_array(chunks)})
    assert list(arm.read(table)) == [(name,) for each in names for name in each]


def test_a_matrix_of_other_numbers():
    assert list(arm.read(np.array([[5, 7], [7, 9]]))) == [(5, 7), (7, 9)]
    with pytest.raises(arm.ReadError, match="layout='one-hot'"):
        arm.read(np.array([[2, 0, 0], [0, 3, 1]]))
    with pytest.raises(arm.ReadError, match="layout='one-hot'"):
        arm.read(pd.DataFrame([[1, 0, 2], [0, 3, 0], [0, 0, 1]]))
    assert list(arm.read(np.array([[2, 0, 0], [0, 3, -1]]), layout="one-hot")) == [(0,), (1,)]


def test_types_are_kept():
    for source in ([[np.int64(3), 20], [3]], pd.DataFrame({"order": [1, 1, 2], "item": [3, 20, 3]})):
        assert repr(list(arm.read(source))) == "[(3, 20), (3,)]"
    assert repr(list(arm.read(pd.DataFrame([[1, 2], [2, np.nan], [1, 3]])))) == "[(1, 2), (2,), (1, 3)]"
    assert list(arm.read([[1, "1", ("a", 2)]])) == [(1, ("a", 2), "1")]
    assert list(arm.read(pd.DataFrame([[True, False]], columns=[7, 8]))) == [(7,)]
    assert list(arm.read([[1, 2], [2]], drop="2")) == [(1,), ()]


def test_empty_baskets_count():
    for source in (
        [["a"], [], None],
        pd.Series([["a"], [], None]),
        pa.array([["a"], [], None]),
        pd.DataFrame([["a"], [None], [None]]),
    ):
        assert list(arm.read(source)) == [("a",), (), ()]
    assert list(arm.read(pa.table({"items": pa.array([[], []], pa.list_(pa.string()))}), item="items")) == [(), ()]
    assert list(arm.read([])) == list(arm.read(pd.DataFrame())) == []


@pytest.mark.parametrize(
    "source", [["milk", "tea"], [["milk"], "tea"], iter(["milk"]), [1, 2], 7, None, b"ab", [[["a"]]]]
)
def test_a_string_is_never_a_basket_of_letters(source):
    with pytest.raises(arm.ReadError):
        arm.read(source)


def test_texts_are_split_on_request():
    assert list(arm.read(["tea, jam", "tea"], layout="list")) == [("jam", "tea"), ("tea",)]


def test_mining_takes_the_keywords():
    frame = LONG.rename(columns={"order_id": "a", "product": "b"})
    assert arm.mine(frame, min_count=900, basket="a", item="b", drop=["jam"]).to_dict() == {frozenset({"tea"}): 900}
