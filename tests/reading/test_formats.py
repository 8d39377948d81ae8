import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import arm

EXPECTED = [("jam", "tea"), ("tea",), ("bread", "jam")]
PURCHASES = [(7, "tea"), (8, "tea"), (7, "jam"), (9, "jam"), (9, "bread")]
CSV = "order,item\n" + "".join(f"{order},{item}\n" for order, item in PURCHASES)
ORDERS = [{"id": n, "products": list(basket)} for n, basket in enumerate(EXPECTED)]
LINES = [{"order": order, "item": item} for order, item in PURCHASES]


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def excel(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return file.getvalue()


def json_lines(values):
    return "".join(json.dumps(value) + "\n\n" for value in values)


HEADER = ["Invoice", "Description", "Quantity", "Date"]
SALES = [[order, item, 2, datetime(2024, 3, 1)] for order, item in PURCHASES]
FILES = {
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "a.zip": zipped(sales=CSV, README="About these sales"),
    "misnamed.xlsx": CSV,
    "words.txt": "jam tea\ntea\nbread  jam \n",
    "lists.json": json.dumps(EXPECTED),
    "indented.txt": json.dumps(ORDERS, indent=2),
    "wrapped.json": json.dumps({"page": 1, "orders": ORDERS}),
    "by id.json": json.dumps(dict(zip("abc", EXPECTED, strict=True))),
    "commented.json": "// our orders\n" + json.dumps(ORDERS),
    "long.json": json.dumps(LINES),
    "nested.json": json.dumps([{"order": {"id": order}, "product": {"name": item}} for order, item in PURCHASES]),
    "columns.json": json.dumps({field: dict(enumerate(line[field] for line in LINES)) for field in LINES[0]}),
    "split.json": json.dumps({"columns": ["order", "item"], "index": [0, 1, 2, 3, 4], "data": PURCHASES}),
    "rows.json": json.dumps([["order_id", "item"], *PURCHASES]),
    "amounts.json": json.dumps([{"id": n, "items": dict.fromkeys(b, 2) | {"gin": 0}} for n, b in enumerate(EXPECTED)]),
    "flags.jsonl": json_lines(dict.fromkeys(basket, True) for basket in EXPECTED),
    "lists.jsonl": json_lines(EXPECTED),
    "orders.jsonl.gz": gzip.compress(json_lines(ORDERS).encode()),
    "shop.jsonl": json_lines(
        {"tags": ["web"], "line_items": [{"id": 1, "name": i, "quantity": int(i != "gin")} for i in [*basket, "gin"]]}
        for basket in EXPECTED
    ),
    "long.parquet": parquet({"Order": [order for order, _ in PURCHASES], "Item": [item for _, item in PURCHASES]}),
    "lists.parquet": parquet({"n": [1, 2, 3], "anything": EXPECTED}),
    "flags.parquet.gz": gzip.compress(parquet({i: [i in b for b in EXPECTED] for i in ("jam", "tea", "bread")})),
    "report.xlsx": excel(Report=[["Sales in March"], [], HEADER, *SALES, [], ["Total", None, 10]], Empty=[]),
    "years.xlsx": excel(Notes=[["Prices are net"]], A=[HEADER, *SALES[:3]], B=[HEADER, *SALES[3:]]),
    "wide.xlsx": excel(Sheet1=[[n, *basket] for n, basket in enumerate(EXPECTED, 1)]),
    "spmf.txt": "@CONVERTED_FROM_TEXT\n@ITEM=1=jam\n@ITEM=2=tea\n@ITEM=3=bread\n1 2\n% a note\n2\n\n1 3",
    "dense.arff": "% sales\n@RELATION r\n@attribute jam {t}\n@attribute 'tea' { t}\n@attribute bread {t}\n@data\n"
    "t,t,?\n?, 't', ? % one\nt,?,t\n",
    "sparse.arff": "@relation r\n@attribute jam {0,1}\n@attribute tea numeric\n@attribute bread {f,t}\n@data\n"
    "{0 1, 1 1}\n{1 1}\n{0 1,2 t}\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_baskets(read, name):
    assert list(read(FILES[name], name)) == EXPECTED


@pytest.mark.parametrize("name", ["a.csv.gz", "long.parquet", "report.xlsx", "lists.jsonl", "misnamed.xlsx"])
def test_standard_input(monkeypatch, name):
    content = FILES[name]
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode() if isinstance(content, str) else content))
    )
    assert list(arm.read("-")) == EXPECTED
    assert not sys.stdin.closed


def test_open_files_are_read_and_left_open():
    for file in (io.StringIO(CSV), io.BytesIO(CSV.encode()), io.BytesIO(FILES["long.parquet"])):
        assert list(arm.read(file)) == EXPECTED
        assert not file.closed


@pytest.mark.parametrize(
    ("named", "nameless"),
    [
        ({"id": 7, "name": "tea"}, {"id": 8}),
        ({"sku": "S7", "title": "tea"}, {"sku": "S8", "title": None}),
        ({"id": 7, "sku": "tea"}, {"id": 8, "quantity": 1}),
        ({"id": 7, "product": {"id": 3, "name": "tea"}}, {"id": 8, "product": {"id": 4}}),
    ],
)
def test_an_order_line_without_a_name_is_no_item(read, named, nameless):
    orders = [[nameless], [named, nameless]]
    in_cells = "".join(f"{n}\t{json.dumps(lines)}\n" for n, lines in enumerate(orders))
    for content in (json.dumps([{"items": lines} for lines in orders]), "order\titems\n" + in_cells):
        baskets = read(content)
        assert list(baskets) == [(), ("tea",)]
        assert "left out 2 blank names" in baskets.reading.summary


def test_nominal_arff_attributes_become_items(read):
    content = (
        "@relation w\n@attribute sky {sunny,'wet, cold'}\n@attribute play {yes,no}\n@data\nsunny,no\n'wet, cold',?\n"
    )
    assert list(read(content)) == [("play=no", "sky=sunny"), ("sky=wet, cold",)]


def test_sparse_arff_rows_read_as_their_dense_twins(read):
    head = "@relation r\n@attribute id numeric\n@attribute a {0,1}\n@attribute b numeric\n@data\n"
    rows = [(n + 1, n % 2, n % 3) for n in range(2500)]
    dense = read(head + "".join(f"{n},{a},{b}\n" for n, a, b in rows), drop="a")
    sparse = read(head + "".join(f"{{0 {n}{', 1 1' * a}, 2 {b}}}\n" for n, a, b in rows), drop="a")
    assert list(sparse) == list(dense) == [("b",) * bool(b) for *_, b in rows]
    assert sparse.reading == dense.reading
    with pytest.raises(arm.ReadError, match="maybe"):
        read(head + "{0 1, 1 1}\n" * 1500 + "{2 maybe}\n", layout="one-hot")


def test_text_gives_strings_and_typed_formats_keep_types(read):
    assert list(read("1 2\n2 10\n1\n")) == [("1", "2"), ("10", "2"), ("1",)]
    assert list(read("[[1, 2], [], [10, 2, null]]", "a.json")) == [(1, 2), (), (2, 10)]
    assert list(read(parquet({"order": [1, 1], "item": [10, 2]}))) == [(2, 10)]
    assert list(read(excel(S=[["Order", "SKU"], [1, 22423], [1, "85123A"]]))) == [("22423", "85123A")]


def test_unlike_sheets_need_a_choice(read):
    content = excel(Old=[["a", "b"], ["b"]], New=[["c", "d"], ["d", "c"]])
    with pytest.raises(arm.ReadError, match="--sheet New"):
        read(content)
    assert list(read(content, sheet="new")) == list(read(content, sheet=2)) == [("c", "d")] * 2


def test_several_files_and_a_folder(tmp_path):
    (tmp_path / "b").mkdir()
    files = {"a.csv": "order,item\n7,tea\n8,tea\n", "b/c.tsv": "Item\tOrder\njam\t7\njam\t9\nbread\t9\n", "d.csv": ""}
    for name, content in (files | {"README.txt": "Our sales", "_SUCCESS": "", ".a.csv": "x,y"}).items():
        (tmp_path / name).write_text(content)
    baskets = arm.read(tmp_path)
    assert list(baskets) == list(arm.read([str(tmp_path / name) for name in files])) == EXPECTED
    assert "1 key in more than one file" in baskets.reading.notices[0]


def test_files_of_different_layouts_are_not_mixed(tmp_path):
    (tmp_path / "a.csv").write_text("1,tea,jam\n2,tea\n")
    (tmp_path / "b.csv").write_text(CSV)
    with pytest.raises(arm.ReadError, match=r"b\.csv has the long layout"):
        arm.read(tmp_path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "gbk"])
def test_other_encodings_need_their_name(read, encoding):
    content = ("1,tea\n" + "".join(f"{n},tea,jam\n" for n in range(2, 9000)) + "9000,café\n").encode(encoding)
    with pytest.raises(arm.ReadError, match="--encoding"):
        read(content)
    assert read(content, encoding=encoding)[-1] == ("café",)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", FILES["a.csv.gz"][:-12], "Cannot read"),
        ("a.parquet", FILES["long.parquet"][:-12], "Cannot read"),
        ("a.xlsx", FILES["report.xlsx"][:-120], "Cannot read"),
        ("a.json", '[\n["a"],\n["b" "c"]]', "line 3"),
        ("a.jsonl", '["a"]\n["b"]\n["c"', "line 3"),
        ("a.json", '[["a", ["b"]]]', "cannot be an item"),
        ("a.xls", "<html><table></table></html>", "web page"),
        ("a.arff", "@relation r\n@attribute a {t}\n@data\nt,t\n", "declares 1"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_broken_files(read, name, content, message):
    with pytest.raises(arm.ReadError, match=message):
        read(content, name)


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "sales.csv").write_text(CSV)
    with pytest.raises(arm.ReadError, match=r"Did you mean .sales\.csv"):
        arm.read(tmp_path / "sale.csv")


@pytest.mark.parametrize(("rows", "flags"), [(3, []), (100_000, ["-S"])], ids=["small", "large with nothing installed"])
def test_text_needs_only_the_standard_library(tmp_path, rows, flags):
    (tmp_path / "a.csv").write_text("".join(f"{n},tea,jam,a long name to fill the file\n" for n in range(rows)))
    script = (
        f"import sys; sys.path.insert(0, {str(Path(arm.__file__).parents[1])!r}); import arm.runtime.dependencies as d;"
        f"d.installed = (lambda module: False) if {bool(flags)} else d.installed;"
        "import arm; print(len(arm.read('a.csv')), {'numpy', 'pyarrow', 'pandas'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, *flags, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (f"{rows} set()\n", "")


@pytest.mark.parametrize(
    ("name", "options", "baskets", "items", "top", "count"),
    [
        ("groceries.csv", {}, 9835, 169, "whole milk", 2513),
        ("course/input.csv", {}, 10, 6, "B", 8),
        ("benchmark/retail.dat", {}, 88162, 16470, "39", 50675),
        ("benchmark/mushroom.dat", {}, 8124, 119, "85", 8124),
        ("exports/kaggle_groceries_count_column.csv", {}, 9835, 169, "whole milk", 2513),
        ("exports/GroceryStoreDataSet.csv", {}, 20, 11, "BREAD", 13),
        ("exports/onehot_truefalse_index.csv", {}, 999, 16, "Chocolate", 421),
        ("exports/online_retail_2010-12-01.csv", {}, 127, 1338, "HAND WARMER RED RETROSPOT", 18),
        ("exports/Groceries_dataset.csv", {"basket": ["Member_number", "Date"]}, 14963, 167, "whole milk", 2363),
        ("exports/Groceries_dataset.csv", {"basket": "Member_number"}, 3898, 167, "whole milk", 1786),
        ("exports/GoodsOrder_gbk.csv", {"encoding": "gbk"}, 9835, 169, "全脂牛奶", 2513),
        ("exports/padaria.json", {}, 123, 24, "Queijo Mussarela", 39),
        ("exports/spmf_item_names.txt", {}, 5, 5, "bread", 4),
        ("exports/supermarket.arff", {}, 4627, 124, "bread and cake", 3330),
    ],
)
def test_public_files(data_dir, name, options, baskets, items, top, count):
    read = arm.read(data_dir / name, **options)
    counts = Counter(item for basket in read for item in basket)
    assert (len(read), len(read.labels), counts[top], max(counts.values())) == (baskets, items, count, count)


def test_visits_of_one_click_at_a_time_are_baskets(read):
    assert list(read("1 -1 2 -1 -2\n2 -1 3 -1 2 -1 -2\n1 -1 -2\n")) == [("1", "2"), ("2", "3"), ("1",)]


def test_a_sheet_with_a_single_row_is_only_a_note(read):
    assert list(read(excel(Sales=[["a", "b"], ["b"], ["a"]], Query=[["select * from sales"]]))) == [
        ("a", "b"),
        ("b",),
        ("a",),
    ]


def test_the_schema_of_a_text_file_reads_the_same_columns_in_json(read):
    assert list(read(json_lines(LINES), "later.jsonl", schema=read(CSV).schema)) == EXPECTED
