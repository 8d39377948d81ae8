"""Any bytes give baskets or an arm.Error; the two loaders agree; chunks add up; a schema repeats a reading."""

import contextlib
import io
import json
import os
import random
import tempfile
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import arm
from arm.reading import LAYOUTS, chunks
from arm.runtime import engine

EXAMPLES = int(os.environ.get("ARM_FUZZ_EXAMPLES", "150"))
PIECES = [
    *",,,;\t| \n\n\n\r\"'[]{}:#%@?=\u00d7\\\0\ufeff\xa0",
    *["a", "b", "é", "1", "0", "-2", "1,5", "²", "T1", "NA", "true", "null", "Total", "2024-01-02", "sep=", '"a"'],
    *["order", "item", "id", "qty", "date", "Item 1", "Item 2", "customer", "name", '{"item":', '"data"', '"columns"'],
    *["@relation r\n", "@attribute a {t}\n", "@data\n", "@ITEM=1=a\n", "order,item\n", "id,items\n"],
]
STARTS = [b"", b"", b"\x1f\x8b", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xfd7zXZ", b"BZh91AY", b"\xff\xfe"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode)
grids = st.lists(st.lists(st.sampled_from([*PIECES[23:-6], ""]), max_size=5).map(",".join), max_size=8)
noise = st.builds(bytes.__add__, st.sampled_from(STARTS), st.binary(max_size=60))
options = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from([None, "arma", *LAYOUTS]),
        "basket": st.sampled_from([None, None, 1, 2, "order"]),
        "item": st.sampled_from([None, None, 2, [2, 3], "item"]),
        "header": st.sampled_from([None, True, False]),
    },
)


@settings(max_examples=3 * EXAMPLES)
@given(texts | grids.map("\n".join).map(str.encode) | noise, options)
@example(b"[" * 100_000, {})
def test_any_bytes_give_baskets_or_an_error(content, options):
    with contextlib.suppress(arm.Error):
        baskets = arm.read(io.BytesIO(content), **options)
        assert len(baskets) > 0
        assert all(len(set(basket)) == len(basket) and not {"", None} & set(basket) for basket in baskets)


values = st.recursive(
    st.sampled_from([None, True, 0, 1, 2.5, "", "a", "a,b", "[1]"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["id", "item", "order", "qty", "name", "data", "columns", "0", "1"]), inner, max_size=4
        )
    ),
)


@settings(max_examples=EXAMPLES)
@given(values.filter(lambda value: isinstance(value, list | dict)), options)
def test_any_json_gives_baskets_or_an_error(value, options):
    with contextlib.suppress(arm.Error):
        assert all(None not in basket for basket in arm.read(value or [], **options))


def outcome(content, mode, **options):
    """Read with one loader."""
    with engine.forced(mode):
        try:
            baskets = arm.read(io.BytesIO(content.encode()), **options)
        except arm.Error as error:
            return type(error)
    return list(baskets), list(baskets.keys), baskets.reading


ODD = [
    "",
    " ",
    " a",
    "A",
    "é",
    "e\u0301",
    "a b",
    "NA",
    "Total",
    "# x",
    '"a,b"',
    '"a""b"',
    ' "a"',
    '12"',
    '"a\nb"',
    '"',
    "\x85",
]
KINDS = {
    "basket": ("Item 1,Item 2,Item 3", ["abc"] * 3),
    "id-basket": ("id,Item 1,Item 2", ["123456789", "abc", "abc"]),
    "long": ("order,item,qty,date", ["123", "abc", ["1", "2", "0", "-1"], ["2024-01-01 10:00", "2024-01-01 11:00"]]),
    "one-hot": ("id,a,b", ["123456789", "01", ["TRUE", "false", "2"]]),
    "list": ("id,items", ["123456789", ["a", '"a,b"', '"b, c,"', "['a']", "2\u00d7 a"]]),
    "table": ("x,y,z", ["ab", "ab?", "12"]),
}


@st.composite
def tables(draw):
    layout = draw(st.sampled_from(LAYOUTS))
    header, columns = KINDS[layout]
    clean = st.tuples(*map(st.sampled_from, columns))
    odd = st.tuples(*(st.sampled_from([*column * 6, *ODD]) for column in map(list, columns)))
    rows = clean | odd | odd | st.lists(st.sampled_from(ODD), max_size=5) | st.just(header.split(","))
    first = [header.split(","), *draw(st.lists(clean, min_size=2, max_size=2))]
    sep = draw(st.sampled_from(",;\t "))
    content = "\n".join(sep.join(row) for row in first + draw(st.lists(rows, max_size=12)))
    return content, {
        "layout": draw(st.sampled_from([layout, layout, None])),
        "sep": sep,
        "drop": draw(st.sampled_from([(), "b"])),
    }


@settings(max_examples=2 * EXAMPLES)
@given(tables())
def test_the_loaders_agree(table):
    content, options = table
    assert outcome(content, "compiled", **options) == outcome(content, "plain", **options)


@settings(max_examples=EXAMPLES)
@given(st.lists(st.lists(st.sampled_from(["a", " b", "é", "", None, 1, 'c"']), max_size=3), min_size=2), st.booleans())
def test_the_loaders_agree_on_json_lines(baskets, in_records):
    values = [{"id": n, "items": basket} if in_records else basket for n, basket in enumerate(baskets)]
    content = "".join(json.dumps(value) + "\n" for value in values)
    assert outcome(content, "compiled") == outcome(content, "plain")


@settings(max_examples=EXAMPLES)
@given(tables())
def test_a_schema_repeats_its_reading(table):
    content, options = table
    first = outcome(content, "plain", **options)
    if isinstance(first, tuple):
        stored = json.loads(json.dumps(first[2].schema.to_dict()))
        assert outcome(content, "plain", schema=stored)[:2] == first[:2]
        assert outcome(content, "plain", **first[2].schema.keywords())[0] == first[0]


@settings(max_examples=EXAMPLES)
@given(st.data(), st.sampled_from(LAYOUTS), st.booleans())
def test_with_layout_and_header_given_the_order_of_rows_changes_nothing(data, layout, header):
    names, columns = KINDS[layout]
    cells = [st.sampled_from([*column, "Cider 2019"] if layout == "basket" else column) for column in columns]
    rows = data.draw(st.lists(st.tuples(*cells).map(",".join), min_size=1, max_size=15))
    options = {"layout": layout, "header": header, "sep": ","} | ({"basket": 1, "item": 2} if layout == "long" else {})
    results = [
        outcome("\n".join([names] * header + list(order)), "plain", **options)
        for order in (rows, data.draw(st.permutations(rows)))
    ]
    first, second = (sorted(result[0]) if isinstance(result, tuple) else result for result in results)
    assert first == second


HEADINGS = {
    "key": ["order_id", "Invoice No", "Beleg", "kvitto", "ref_a"],
    "item": ["product", "Item Name", "Description", "vara", "what"],
}
EXTRAS = {
    ("Date", "when"): lambda basket, draw: f"2024-03-{basket // 5 + 1:02}",
    ("Customer", "who"): lambda basket, draw: f"C{basket % 7}",
    ("Country", "land"): lambda basket, draw: ["France", "Spain", "Chile"][basket % 3],
    ("Price", "pris"): lambda basket, draw: f"{draw.randint(1, 40)}.{draw.choice([25, 50, 99])}",
    ("Qty", "antal"): lambda basket, draw: draw.randint(1, 4),
}


@settings(max_examples=2 * EXAMPLES)
@given(st.sampled_from(["long", "list", "one-hot", "id-basket"]), st.randoms(use_true_random=True))
def test_a_generated_export_is_read_rightly_or_gets_a_question(layout, draw):
    wares = ["oats", "figs", "kale", "brown rice", "soap", "tuna", "green tea", "jam"]
    baskets = [draw.sample(wares, draw.randint(1, 4)) for _ in range(draw.choice([12, 30, 80]))]
    key, item = (draw.choice(names) for names in HEADINGS.values())
    extras = {draw.choice(names): cell for names, cell in EXTRAS.items() if draw.random() < 0.4}
    headings, spell = {
        "long": ([item], lambda basket: [[ware] for ware in basket]),
        "list": ([item], lambda basket: [["|".join(basket)]]),
        "one-hot": (wares, lambda basket: [[int(ware in basket) for ware in wares]]),
        "id-basket": ([f"{item} {n}" for n in range(1, 5)], lambda basket: [[*basket, "", "", ""][:4]]),
    }[layout]
    rows = [
        [1001 + number, *(cell(number, draw) for cell in extras.values()), *cells]
        for number, basket in enumerate(baskets)
        for cells in spell(basket)
    ]
    content = "".join(",".join(map(str, row)) + "\n" for row in [[key, *extras, *headings], *rows])
    try:
        assert list(map(set, arm.read(io.StringIO(content)))) == list(map(set, baskets)), content[:200]
    except arm.ReadError as error:
        assert "Say how to read it" in str(error)


def scattered(baskets):
    draw = random.Random(3)
    rows = [f"T{n},item {draw.randrange(50)},1\n" for n in range(baskets) for _ in range(draw.randint(1, 5))]
    draw.shuffle(rows)
    return "order,item,qty\n" + "".join(rows) + "T1,gin,-1\n"


LARGE = {
    "long": scattered(20_000),
    "id-basket": "".join(f"{n},a{n % 7},b{n % 11}" + ",c" * (n % 2) + "\n" for n in range(40_000)),
    "one-hot": "a,b,c\n" + "".join(f"{n % 2},{n % 3 % 2},1\n" for n in range(40_000)),
    "list": "".join(f'["a{n % 7}", "b"]\n' for n in range(20_000)),
}


@pytest.mark.parametrize("layout", LARGE)
@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_chunks_add_up_to_the_whole(tmp_path, layout, mode):
    path = tmp_path / "large.txt"
    path.write_text(LARGE[layout])
    with engine.forced(mode):
        whole, parts = arm.read(path), list(chunks(path, 1_000_000))
    assert len(parts) > 2
    assert sorted(pair for part in parts for pair in zip(part.keys, part, strict=True)) == sorted(
        zip(whole.keys, whole, strict=True)
    )
    assert parts[-1].reading == whole.reading


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_buckets_that_are_too_large_are_dealt_again(mode):
    content = scattered(300) + "".join(f"one huge order,item {n},1\n" for n in range(2000))
    with engine.forced(mode):
        parts = list(chunks(io.BytesIO(content.encode()), 50_000))
    assert len(parts) > 2
    assert sorted(basket for part in parts for basket in part) == sorted(arm.read(io.StringIO(content)))


def test_a_key_meets_its_rows_whether_its_block_holds_numbers_or_text():
    numbers = "".join(f"{n},tea\n" for n in range(30_000))
    mixed = "".join(f"{n},jam\nC{n},jam\n" for n in range(30_000))
    with engine.forced("compiled"):
        parts = list(chunks(io.StringIO("order,item\n" + numbers + mixed), 1_000_000, layout="long"))
    assert Counter(basket for part in parts for basket in part) == {("jam", "tea"): 30_000, ("jam",): 30_000}


@pytest.mark.parametrize("mode", ["plain", "compiled"])
def test_a_quoted_line_break_may_fall_between_two_blocks(mode):
    content = "order,item\n" + "".join(f'{n // 2},"tea\nfor {n % 3}"\n' for n in range(12_000))
    with engine.forced(mode):
        parts = list(chunks(io.StringIO(content), 200_000, layout="long"))
    assert sum(map(len, parts)) == 6000
    assert {label for part in parts for label in part.labels} == {f"tea\nfor {n}" for n in range(3)}


@pytest.mark.parametrize("ending", ["success", "error", "abandoned"])
def test_rows_set_aside_leave_no_file(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    opened, real = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: opened.append(real(**options)) or opened[-1])
    parts = chunks(io.StringIO(scattered(9000) + "1,2,3,4\n" * (ending == "error")), 1_000_000)
    with pytest.raises(arm.ReadError) if ending == "error" else contextlib.nullcontext():
        next(parts) if ending == "abandoned" else list(parts)
    parts.close()
    assert opened
    assert all(file.closed for file in opened)
    assert not list(tmp_path.iterdir())
