"""Small made-up files and objects, each of a kind that is easily misread."""

import bz2
import io
import json
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from pyarrow import feather

import arm
from arm.cli.main import main
from arm.data.schema import Together
from arm.reading import chunks

CASES = Path(__file__).parent / "cases"
CLEAR = {
    "shop_tax_columns_empty.csv": (12, 6, 7),
    "orders_address_lines.csv": (12, 6, 7),
    "unknown_order_heading.csv": (24, 6, 13),
    "price_headed_sale.csv": (24, 6, 13),
    "description_is_a_note.csv": (24, 6, 13),
    "renamed_product.csv": (24, 6, 13),
    "headerless_high_low.csv": (20, 26, 13),
    "plain_categories.csv": (45, 9, 43),
    "sets_in_braces.csv": (6, 6, 4),
    "comment_with_comma.txt": (12, 6, 7),
    "comment_between_baskets.txt": (24, 6, 13),
    "refund_negative_amount.csv": (3, 3, 2),
    "tab_separated.arff": (3, 2, 2),
    "line_break_in_a_cell.csv": (25, 7, 14),
    "stray_nul.csv": (24, 6, 13),
    "names_then_flags.csv": (12, 6, 7),
    "catalogue_with_tag_list.csv": (30, 6, 16),
}
DOUBTFUL = {
    "long_unknown_headings.csv": (8, 5, 6),
    "receipts_restart_daily.csv": (24, 6, 13),
    "onehot_quantities_with_hour.csv": (30, 6, 16),
}


def figures(baskets):
    return len(baskets), len(baskets.labels), max(Counter(item for basket in baskets for item in basket).values())


@pytest.mark.parametrize("name", CLEAR)
def test_a_clear_file_is_read_rightly(name):
    assert figures(arm.read(CASES / name)) == CLEAR[name]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_question_offers_the_right_reading(name):
    with pytest.raises(arm.ReadError) as raised:
        arm.read(CASES / name)
    lines = [dict(part.parts) for part in raised.value.message.parts[-1].parts if isinstance(part, Together)]
    assert DOUBTFUL[name] in [figures(arm.read(CASES / name, **line)) for line in lines if ... not in line.values()]


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("first_basket_like_a_title.csv", {"layout": "basket", "header": False}, (25, 7, 13)),
        ("region_called_na.csv", {"basket": ["region", "order_id"]}, (24, 6, 13)),
        ("basket_with_two_item_columns.csv", {"basket": "order_id", "item": ["product", "weekday"]}, (6, 7, 5)),
        ("baskets_with_counts.csv", {"repeat": "count"}, (1000, 4, 960)),
    ],
)
def test_options_are_not_overruled(name, options, right):
    assert figures(arm.read(CASES / name, **options)) == right


def test_mining_logs_the_notices_of_the_reading(caplog):
    arm.mine(CASES / "baskets_with_counts.csv", 0.5)
    assert "repeat='count'" in caplog.text


LONG = pd.DataFrame({"order": [1, 1, 2, 3], "item": ["tea", "jam", "tea", "oats"]})


def written(write):
    write(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def wide_integers():
    pl = pytest.importorskip("polars")
    return pl.from_pandas(LONG).with_columns(extra=pl.lit(1, pl.Int128))


SOURCES = {
    "a DuckDB relation": lambda: duckdb.connect().from_df(LONG),
    "chunks of pandas": lambda: pd.read_csv(io.StringIO(LONG.to_csv(index=False)), chunksize=1),
    "frames in a list": lambda: [LONG[:1], LONG[1:]],
    "a ParquetFile": lambda: pq.ParquetFile(written(LONG.to_parquet)),
    "structs": lambda: pa.chunked_array([LONG.to_dict("records")]),
    "an unused Int128": wide_integers,
    "Feather": lambda: written(lambda file: feather.write_feather(LONG, file)),
    "zstd": lambda: io.BytesIO(pa.compress(LONG.to_csv(index=False).encode(), "zstd", asbytes=True)),
    "quick bzip2": lambda: io.BytesIO(bz2.compress(LONG.to_csv(index=False).encode(), 1)),
    "a very long cell": lambda: io.StringIO(LONG.assign(note="a," * 70_000).to_csv(index=False)),
    "export details": lambda: io.StringIO("# Exported: 2024-03-03\n" + LONG.to_csv(index=False)),
    "ids with thousands": lambda: io.StringIO(LONG.assign(order=LONG.order.map("1,00{}".format)).to_csv(index=False)),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_other_sources(kind):
    assert list(arm.read(SOURCES[kind]())) == [("jam", "tea"), ("tea",), ("oats",)]


def test_a_folder_of_partitions_keeps_their_column(tmp_path):
    pd.concat([LONG.assign(branch=1), LONG.assign(branch=2)]).to_parquet(tmp_path, partition_cols=["branch"])
    with pytest.raises(arm.ReadError, match=r"basket=\['order', 'branch'\]"):
        arm.read(tmp_path)
    assert len(arm.read(tmp_path, basket=["order", "branch"], where="branch = 2")) == 3
    assert len(arm.read(tmp_path / "*" / "*.parquet", basket=["order", "branch"])) == 6


@pytest.mark.parametrize("rows", [6, 60, 5000])
def test_a_table_keeps_the_same_columns_at_any_length(rows):
    numbers = np.arange(rows)
    frame = pd.DataFrame({"sex": np.where(numbers % 2, "f", "m"), "mark": numbers * 3 % 5, "age": pd.qcut(numbers, 2)})
    assert set(arm.read(frame, layout="table").attributes) == {"sex", "mark", "age"}


def test_unknown_votes_are_no_padding(read):
    votes = np.random.default_rng(0).choice(["y", "n", "?"], (60, 8))
    with pytest.raises(arm.ReadError, match="--layout table"):
        read("".join(",".join(row) + "\n" for row in votes))


def test_passengers_on_one_ticket_are_no_basket(read):
    rows = [f"{n},Doe {n},{'fm'[n % 2]},{n % 3},{n // 2}" for n in range(1, 90)]
    with pytest.raises(arm.ReadError, match="--layout table"):
        read("\n".join(["PassengerId,Name,Sex,Class,Ticket", *rows]))


def workbook(*cells):
    def write(file):
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for place, row in cells:
                sheet.write_row(place, row)

    return written(write)


def test_a_workbook_numbers_its_columns_from_a():
    assert list(arm.read(workbook(("B1", [7, "tea"]), ("B2", [7, "jam"])), basket=2, item=3)) == [("jam", "tea")]


def test_what_would_burst_the_memory_is_refused():
    with pytest.raises(arm.ReadError, match="Z1048576"):
        arm.read(workbook(("A1", ["tea", "jam"]), ("Z1048576", ["x"])))
    with pytest.raises(arm.ReadError, match="line of more than 16 MB"):
        arm.read(io.BytesIO(b"tea," * 5_000_000))
    with pytest.raises(arm.ReadError, match="only be read whole"):
        list(chunks(io.BytesIO(b"[" + b'["tea"],' * 2_000_000 + b"[]]"), 1_000_000))


@pytest.mark.parametrize("rows", ["t,?,{3}\nt,t\n", "{0 t}, {3}\n{0 t,1 t}\n"])
def test_the_weight_of_an_arff_row_is_its_count(read, rows):
    content = "@relation r\n@attribute tea {f,t}\n@attribute jam {f,t}\n@data\n" + rows
    assert list(read(content)) == [("tea",)] * 3 + [("jam", "tea")]


@pytest.mark.parametrize("types", ["discrete\tdiscrete\tdiscrete\n\t\tclass\n", "d\td\td\r\t\t\r"])
def test_the_types_below_an_orange_header_are_no_baskets(read, types):
    assert figures(read("age\tsight\tlenses\n" + types + "young\tnear\tsoft\nold\tfar\tnone\n" * 4)) == (8, 6, 4)
    assert list(read("tea\tjam\toats\n" + types + "1\t\t1\n\t1\t\n")) == [("oats", "tea"), ("jam",)]


@pytest.mark.parametrize("row", ["{0}\t{1}\t{2}\t8812{3:05}", "{0},{1},{2}", "u{0},film {1},2{3}x"])
def test_ratings_with_no_header_are_no_baskets(read, row):
    rows = np.random.default_rng(0).integers(1, [300, 900, 6, 99_999], (1500, 4))
    with pytest.raises(arm.ReadError, match="--basket 1 --item 2"):
        read("\n".join(row.format(*each) for each in rows))


def test_a_cell_may_repeat_its_heading_to_say_yes(read):
    content = "tea,jam,oats\ntea,0,oats\n0,jam,0\n0,0,0\ntea,jam,0\n"
    assert list(read(content)) == [("oats", "tea"), ("jam",), (), ("jam", "tea")]


def test_ragged_rows_whose_columns_share_nothing_are_not_taken_for_baskets(read):
    rows = [f"day {n % 4};tea, jam {n % 3}" + ";;a remark" * (n < 2) for n in range(8)]
    with pytest.raises(arm.ReadError, match="Say how"):
        read("\n".join(rows), sep=";")


def test_lists_as_python_2_prints_them(read):
    content = 'film,actors\n1,"[u\'Zo\\xeb\', u\'Al\']"\n2,"[u\'Al\', u""O\'Hara""]"\n'
    assert list(read(content)) == [("Al", "Zoë"), ("Al", "O'Hara")]


def test_options_are_checked_on_baskets_that_were_read_already():
    with pytest.raises(arm.OptionError, match="no layout"):
        arm.read(arm.read([["tea"]]), layout="nonsense")


def test_a_later_file_with_the_same_columns_is_read_like_the_first(tmp_path, capsys):
    first, later, saved, stored = (tmp_path / name for name in ("a.csv", "b.csv", "rules.parquet", "schema.json"))
    first.write_text("kvitto,vara,antal\n1,tea,1\n1,jam,1\n2,tea,1\n2,jam,1\n")
    later.write_text("Our sales\n\nkvitto;vara;antal\n5;tea;1\n5;jam;1\n6;tea;1\n7;tea;0\n")
    rules = arm.mine(first, 0.5, basket="kvitto", item="vara", quantity="antal").rules(0.5)
    assert (
        str(rules.origin.reading.schema)
        == "--sep , --header --layout long --basket kvitto --item vara --quantity antal"
    )
    assert rules.evaluate(later).other.total == 2
    rules.write(saved)
    assert main(["rules", str(saved), "--evaluate", str(later)]) == 0
    assert "1 return" in capsys.readouterr().err
    stored.write_text(json.dumps(rules.origin.reading.schema.to_dict()))
    assert list(arm.read(first, schema=saved)) == list(arm.read(first, schema=stored)) == [("jam", "tea")] * 2
    with pytest.raises(arm.OptionError, match="no column 'kvitto'"):
        arm.read(LONG, schema=saved)


def test_the_one_field_beside_a_quantity_names_the_item(read):
    orders = [{"items": [{"part": part, "qty": 2} for part in parts]} for parts in ([7, 8], [8])]
    assert list(read(json.dumps(orders))) == [(7, 8), (8,)]


def test_lists_under_a_heading_for_one_item_are_among_the_choices(read):
    cells = ["Soft pillow, soft quilt", "Soft pillow", "Firm pillow, firm quilt, cover", "Firm pillow, firm quilt"] * 3
    content = "product_name,buyer,transaction_no\n" + "".join(f'"{x}",B{n % 9},T{n}\n' for n, x in enumerate(cells))
    try:
        assert len(read(content).labels) == 5
    except arm.ReadError as error:
        assert "--layout list --item product_name" in str(error)


def test_a_few_padded_rows_under_numbered_headings_are_no_table(read):
    content = "who,Gear 1,Gear 2,Gear 3\nann,tent,rope,lamp\nbob,stove,map,lamp\ncy,boots,hat,\n"
    try:
        assert read(content)[0] == ("lamp", "rope", "tent")
    except arm.ReadError as error:
        assert "--layout id-basket" in str(error)
