"""One set of baskets, written in the many ways that people publish them, must always read the same."""

import json
import random
import re
from itertools import product

import pytest

import arm

ITEMS = ["bread", "whole milk", "NA", "jam", "crème fraîche", "tea", "eggs", "7up"]
_random = random.Random(5)
BASKETS = [_random.sample(ITEMS, _random.choice([1, 2, 2, 3, 3, 4, 5])) for _ in range(60)]
BASKETS[0] = ["jam", "tea", "bread", "eggs", "7up"]
EXPECTED = [tuple(sorted(basket)) for basket in BASKETS]


def wide(row="{items}", sep=",", header="", pad=None, cell="{}"):
    """A row per basket. `row` may use n, items, count and date."""
    lines = [header] if header else []
    for n, basket in enumerate(BASKETS):
        cells = [cell.format(item) for item in basket] + ([] if pad is None else [pad] * (5 - len(basket)))
        fields = {"items": sep.join(cells), "count": len(basket), "date": f"2024-03-{n // 4 + 1:02}"}
        lines.append(row.format(n=n + 1, zero=n, python=basket, json=json.dumps(basket).replace('"', '""'), **fields))
    return "\n".join(lines) + "\n"


def long(header, row):
    """A row per purchase. `row` may use n, item, code, place, line, qty, price, customer and date."""
    purchases = [(n, place, item) for n, basket in enumerate(BASKETS) for place, item in enumerate(basket, 1)]
    lines = [header] if header else []
    for line, (n, place, item) in enumerate(purchases):
        code = ITEMS.index(item)
        fields = {"code": 22000 + code, "qty": line % 3 + 1, "price": f"{code + 1}.50", "customer": 900 + n % 7}
        lines.append(
            row.format(n=1001 + n, item=item, place=place, line=line, date=f"2024-03-{n // 4 + 1:02}", **fields)
        )
    return "\n".join(lines) + "\n"


def one_hot(yes, no, corner=None, row="{n}", sep=","):
    lines = [sep.join(ITEMS if corner is None else [corner, *ITEMS])]
    for n, basket in enumerate(BASKETS):
        flags = [yes.format(n % 4 + 1) if item in basket else no for item in ITEMS]
        lines.append(sep.join(flags if corner is None else [row.format(n=n), *flags]))
    return "\n".join(lines) + "\n"


def again(content, at=40):
    """The file as two exports that were joined."""
    lines = content.splitlines(keepends=True)
    return "".join([*lines[:at], "\ufeff" + lines[0], *lines[at:]])


NUMBERED = ",".join(f"Item {n}" for n in range(1, 6))
INVOICES = long(
    "Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country",
    "{n},{code},{item},{qty},{date} 08:{place:02}:00,{price},{customer}.0,France",
)
ID_BASKET = {
    "plain": wide("{n},{items}"),
    "spaced": wide("{n}, {items}", ", "),
    "spaced quotes": wide("{n} , {items}", " , ", cell='"{}"'),
    "tabs as white space": wide("{n},\t{items}", ",\t"),
    "letter ids": wide("T{n}00,{items}"),
    "hash sign ids": wide("#{n},{items}"),
    "hashed ids": wide("{n:08x}-4f3a-bc{n:02}-9e,{items}"),
    "BOM and CRLF": "\ufeff" + wide("{n},{items}").replace("\n", "\r\n"),
    "CR": wide("{n},{items}").replace("\n", "\r"),
    "blank rows": "\n" + wide("{n},{items}").replace("\n", "\n\n , ,\n"),
    "trailing separators": wide("{n},{items},"),
    "semicolons": wide("{n};{items}", ";", pad=""),
    "tabs": wide("{n}\t{items}", "\t"),
    "pipes": wide("{n}|{items}", "|"),
    "declared separator": "sep=;\n" + wide("{n};{items}", ";"),
    "short header": wide("{n}, {items}", ", ", "transaction_id, item_1"),
    "header with dots": wide("{n},{items}", header="transaction_id, item_1, item_2, ..."),
    "header of two": wide("{n},{items}", header="TID,Items"),
    "full header": wide("{n},{items}", header=f"Order ID,{NUMBERED}", pad=""),
    "foreign header": wide("{n},{items}", header="Kvitto,Vara1,Vara2,Vara3,Vara4,Vara5", pad=""),
    "worded header": wide("{n},{items}", header="which,first,second,third,fourth,fifth", pad=""),
    "header again": again(wide("{n},{items}", header=f"id,{NUMBERED}")),
    "title": "Corner shop baskets\n\n" + wide("{n},{items}"),
    "title and header": "Corner shop,,\nExported 2024-04-01,,\n,,\n" + wide("{n},{items}", header=f"id,{NUMBERED}"),
    "comment": "# id, then the items\n" + wide("{n},{items}") + "# the end\n",
    "totals": wide("{n},{items}") + "Total,60\n",
    "pandas": wide("{zero},{items}", header=",0,1,2,3,4", pad=""),
    "R": wide('"{n}",{items}', header='"","V1","V2","V3","V4","V5"', pad="", cell='"{}"'),
    "id and date": wide("{n},{date},{items}"),
    "quest": wide("{n},{n},{count},{items}"),
    "id and count": wide("{n},{count},{items}"),
    "id and customer": wide("{n},C{count},{items}", header="tid,customer,items"),
    "footer": wide("{n},{items}") + "\nSource: our till\n",
    "id and named date": wide("{n},{date},{items}", header=f"Receipt,Date,{NUMBERED}", pad=""),
    "total after": wide("{n},{items},{count}.50", header=f"Receipt,{NUMBERED},Total", pad=""),
}
OTHERS = {
    "baskets": wide(),
    "baskets padded": wide(pad=""),
    "baskets padded with nan": wide(pad="nan"),
    "baskets with a header": wide(header=NUMBERED, pad=""),
    "baskets from pandas": wide(header="0,1,2,3,4", pad=""),
    "baskets under a word": wide(header="Items"),
    "baskets under a singular": wide(header="Transaction"),
    "an item id that numbers the rows": long("id_item,id_pedido,id_produto", "{line},{n},{item}"),
    "pages and those before them": long("client_id,session_id,page_path,previous", "u{customer},s{n},{item},tea"),
    "baskets under a plural": wide(header="Baskets"),
    "baskets under a caption": wide(header="Transactions"),
    "id and slashes": wide("{n},{items}", " / ", "id,products"),
    "baskets with a title": "Corner shop\n\n" + wide(),
    "baskets under a word and a gap": "Groceries\n\n" + wide(),
    "baskets with semicolons": wide(sep=";"),
    "count": wide("{count},{items}"),
    "count with a header": wide("{count},{items}", header=f"Item(s),{NUMBERED}", pad=""),
    "date and id": wide("{date},{n},{items}"),
    "double colons": long("", "{n}::{item}"),
    "dates": wide("{date},{items}"),
    "index and id": wide("{zero},{n}0,{items}", header=f",order,{NUMBERED}", pad=""),
    "online retail": INVOICES,
    "online retail again": again(INVOICES),
    "online retail in capitals": INVOICES.replace("Invoice,", "INVOICE NO.,").replace("Description", " DESCRIPTION "),
    "title and totals": "Sales by invoice\nPeriod:,March\n\n" + INVOICES + "\nTotal,,,412,,99.50,,\n(171 rows)\n",
    "subtotals": INVOICES.replace("\n1003,", "\n1002 Total,,,4,,,,\n1003,", 1),
    "returns": INVOICES + "C9,1,jam,-1,2024-03-20,1,1,x\n1002,1,gin,0,2024-03-01,1,1,x\n9,1, ,1,2024-03-20,1,1,x\n",
    "bakery": long("Date,Time,Transaction,Item", "{date},09:58:11,{n},{item}"),
    "bakery with periods": long("TransactionNo,Items,DateTime,Daypart", "{n},{item},{date} 09:58,Morning"),
    "instacart": long(
        "order_id,product_id,add_to_cart_order,reordered,product_name,user_id,order_number",
        "{n},{code},{place},0,{item},{customer},3",
    ),
    "shopify": long(
        "Name,Email,Total,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Billing Name,Id,Tags",
        "#{n},c{customer}@example.com,{price},{date} 10:00:00 +0100,{qty},{item},S{code},C {customer},,",
    ),
    "square": long(
        "Date,Time,Category,Item,Qty,SKU,Gross Sales,Transaction ID,Payment ID,Customer ID,Customer Name",
        "{date},10:00:00,All,{item},{qty}.0,{code},${price},kQ{n}zzTx81PbV,p{n},{customer},Total",
    ),
    "woocommerce": long(
        "Order Number,Order Status,Order Date,SKU,Item #,Item Name,Quantity (- Refund),Item Cost",
        "{n},Completed,{date},S{code},{place},{item},{qty},{price}",
    ),
    "superstore": long(
        "Row ID,Order ID,Order Date,Customer Name,Product ID,Product Name,Sales",
        "{line},CA-2024-{n},{date},C {customer},FUR-{code},{item},{price}",
    ),
    "olist": long("order_id,order_item_id,product_id,price", "{n},{place},{item},{price}"),
    "a bare name": long("order_id,sku,name,qty", "{n},S{code},{item},{qty}"),
    "a customer's name": long("order_id,name,product,description", "{n},C {customer},{item},very good"),
    "sales are no key": long("Sales,Bill,Order No,Product", "{price},{price},{n},{item}"),
    "many blank columns": long("order,item,qty,note,x,y,z,w,gift", "{n},{item},{qty},,,,,,false"),
    "an id on each line": long("transaction_id,receipt_no,product", "{line},{n},{item}"),
    "decimal commas": long("BillNo;Itemname;Quantity;Price", "{n};{item};{qty},0;{code},50"),
    "german": long("Belegnummer;Artikelnummer;Bezeichnung;Menge", "{n};{code};{item};{qty}"),
    "spanish": long("Nº de pedido,Nombre del producto,Cantidad", "{n},{item},{qty}"),
    "unknown words": long("kvitto,vara", "{n},{item}"),
    "item first": long("product,order", "{item},{n}"),
    "customers": long("user,artist,country", "u{n},{item},France"),
    "long from pandas": long(",order,item", "{line},{n},{item}"),
    "long from write.table": long('"order" "item"', '"{line}" {n} "{item}"'),
    "long without a header": long("", "{n},{item}"),
    "long with letter ids": long("", "T{n}\t{item}"),
    "key on the first row only": re.sub(r"(?m)^\d+,[2-9],", ",0,", long("Order,Line,Product", "{n},{place},{item}")),
    "ones": one_hot("1", "0"),
    "floats": one_hot("1.0", "0.0", "InvoiceNo", "5{n}"),
    "booleans": one_hot("True", "False", ""),
    "words": one_hot("yes", "no", "Customer", "Mx {n}"),
    "words in Portuguese": one_hot("sim", "não", "id"),
    "ticks": one_hot("x", "", "Bon"),
    "question marks": one_hot("t", "?"),
    "quantities": one_hot("{}", "0", "anything", "7{n}"),
    "quantities with points": one_hot("{}.0", "0.0", "id"),
    "quantities with commas": one_hot("{},5", "", "id", sep=";"),
    "one-hot with totals": one_hot("1", "0", "Order") + "Grand Total" + ",20" * 8 + "\n",
    "one-hot with dates": one_hot("1", "0", "id,when", "{n},2024-03-01"),
    "one-hot with remarks": one_hot("{}", "0", "Remarks,id", "checked,{n}"),
    "one-hot with the index last": "".join(
        ",".join(line.split(",")[::-1]) + "\n" for line in one_hot("1", "0", "").splitlines()
    ),
    "one-hot with units": one_hot("1", "0", "id").replace("\n", "\n-" + ",pcs" * 8 + "\n", 1),
    "units, and no ids": one_hot("1", "0").replace("\n", "\n-" + ",pcs" * 7 + "\n", 1),
    "fenced": f"```csv\n{INVOICES}```\n",
    "full-width": INVOICES.replace("1001", "\uff11001", 1).replace("jam", "\uff4aam", 1),
    "one-hot again": again(one_hot("1", "0")),
    "quoted": wide('"{items}"'),
    "quoted under a header": wide('"{items}"', ", ", "Products"),
    "id and quoted": wide('{n},"{items}"'),
    "id and pipes": wide("{n},{items}", "|", "order_id,items"),
    "id and semicolons": wide("{n},{items}", ";"),
    "id and colon": wide("T{n}: {items}", ", "),
    "names with quantities": wide('{n},"{items}"', ", ", "order,items", cell="2 x {}"),
    "flags beside measurements": one_hot("1", "0", "name,weight", "Mx {n},{n}.25"),
    "decimal commas in the ids": long("OrderId;Κωδικός;Πελάτης", "{n},00;{item};0{customer}"),
    "a key under an unknown heading": long("NrParagonu,Produkt,Customer", "PA {n}/2019,{item},C{customer}"),
    "id, tab and commas": wide("{n}\t{items}"),
    "lines in a cell": wide('{n},"{items}"', "\n", "order,products"),
    "counted names": wide(
        '{date},{n},"{items}",{count}', ", ", "Date,Order #,Product(s),Items sold", cell="2\u00d7 {}"
    ),
    "python lists": wide('{n},{date},"{python}",{count}', header="Transaction_ID,Date,Product,Total_Items"),
    "json lists": wide('{zero},"{json}"', header=",anything"),
    "a python list a line": wide("{python}"),
    "id and unquoted lists": wide("{n},[{items}]"),
    "braces": wide("{{{items}}}"),
}


@pytest.mark.parametrize("kind", ID_BASKET | OTHERS)
def test_every_spelling_gives_the_same_baskets(read, kind):
    assert list(read((ID_BASKET | OTHERS)[kind])) == EXPECTED


@pytest.mark.parametrize("kind", ID_BASKET)
def test_arma_reads_every_spelling_of_its_layout(read, kind):
    assert list(read(ID_BASKET[kind], layout="arma")) == EXPECTED


@pytest.mark.parametrize("kind", OTHERS)
def test_arma_reads_another_layout_rightly_or_names_the_flag_that_does(read, kind):
    try:
        baskets = read(OTHERS[kind], layout="arma")
    except arm.ReadError as error:
        baskets = read(OTHERS[kind], layout=re.search(r"--layout (\S+)", str(error))[1])
    assert list(baskets) == EXPECTED


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,a", ["a"]),
        ("1,a,b\n2\n\n3,b,b\n", ["a b", "", "b"]),
        ("1\n2,a,b\n3,a\n", ["", "a b", "a"]),
        ("1,2,3\n2,1,3\n3,007,7\n", ["2 3", "1 3", "007 7"]),
        ("1,0,1\n2,1,1\n3,0,0\n4,1,0\n", ["0 1", "1", "0", "0 1"]),
        ("a,b,c\nb,a\nc,a,B\n", ["b c", "a", "B a"]),
        ("ann,tea,jam\nbob,tea\ncy,jam\n", ["jam tea", "tea", "jam"]),
        ("1,item_1,item_2\n2,item_1\n", ["item_1 item_2", "item_1"]),
        ("T1,item,product\nT2,tea,jam\n", ["item product", "jam tea"]),
        ("0,1,2\n1,a,b\n2,a,c\n", ["1 2", "a b", "a c"]),
        ("transaction_id, item_1\n1, a\n2, b\n", ["a", "b"]),
        ("transaction_id,item\n1,a\n2,\n3,b\n", ["a", "", "b"]),
        ("transaction_id, item_1, item_2\n1, 1, 2\n2, 2, 3\n3,1\n", ["1 2", "2 3", "1"]),
        ("id,item1,item2\n1,item1,item2\n2,item1\n", ["item1 item2", "item1"]),
        ('1,"a,b",c\n2,"a,b"\n3,c;d\n', ["a,b c", "a,b", "c;d"]),
        ("1;a,b;c\n2;a,b\n3;c\n", ["a,b c", "a,b", "c"]),
        ('1,12" pizza,a\n2,a,7" pizza\n', ['12" pizza a', '7" pizza a']),
        ("transaction_id,item_1,item_2\n1,x,y\n2,x\n", ["x y", "x"]),
        ("1 A B\n2 A C\n", ["A B", "A C"]),
        ("1,Total,All\n2,NA,nan\n", ["All Total", "NA nan"]),
        ("1,A100,A105\n2,A101,A105\n3,A102\n", ["A100 A105", "A101 A105", "A102"]),
        ("1,a,b\n2,a\n2,b,c\n", ["a b", "a", "b c"]),
        ("ann,a,b\nbob,a\ncy,b\ndi,a,b\nann,b\n", ["a b", "a", "b", "a b", "b"]),
        ("ann\n\nbob,a\n", ["", "a"]),
        ("trans1,item2,item4\n", ["item2 item4"]),
        ("# 1,a,b\n# 2,a\n", ["a b", "a"]),
        ("1,10:30,11:00\n2,10:30\n", ["10:30 11:00", "10:30"]),
        ("customer,basket\nann,a,b\nbob,c\n", ["a b", "c"]),
        ("tid,item,item\n1,a,b\n2,b,c\n", ["a b", "b c"]),
        ("id,item1,item2\nx7,item,id\n3y,id\n", ["id item", "id"]),
    ],
)
def test_arma_on_tiny_files(read, content, expected):
    assert [" ".join(basket) for basket in read(content, layout="arma")] == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a", ["a"]),
        ("a,b", ["a b"]),
        ("a,b\nx,y\nx,y\nb,x\n", ["a b", "x y", "x y", "b x"]),
        ("TID,Tea,Jam\n1,Tea,\n2,,Jam\n3,Tea,Jam\n", ["Tea", "Jam", "Jam Tea"]),
        ("a,b\nb,c\n", ["a b", "b c"]),
        ("a\nb,c\na,c\n", ["a", "b c", "a c"]),
        ("a,b\na,b\na,c\na,c\n", ["a b", "a b", "a c", "a c"]),
        ("Total,milk\nAll\nmilk,All\nTotal\n", ["Total milk", "All", "All milk", "Total"]),
        ("item1,item2\nitem2,item3\nitem1\n", ["item1 item2", "item2 item3", "item1"]),
        ("I1,I2,I5\nI2,I4\nI2,I3\n", ["I1 I2 I5", "I2 I4", "I2 I3"]),
        ("book,ticket\nticket,tea\nbook\n", ["book ticket", "tea ticket", "book"]),
        ("1 2 3\n2 3\n1 4\n", ["1 2 3", "2 3", "1 4"]),
        ("5,7,9\n7,9\n5,8\n", ["5 7 9", "7 9", "5 8"]),
        ("a,b\n" * 3 + "c,d\n" * 200, ["a b"] * 3 + ["c d"] * 200),
        ("1,[red]a[/red],b\n2,[red]a[/red],c\n", ["[red]a[/red] b", "[red]a[/red] c"]),
        ("1,[new],b\n2,[new],c\n", ["[new] b", "[new] c"]),
        ("1,a\n2,a,b\n", ["a", "a b"]),
        ("tea,jam\ntea=2,jam\njam=0.5\ntea\n", ["jam tea", "jam tea", "jam", "tea"]),
        ("age=2,sex=1\nage=3\nsex=1\n", ["age=2 sex=1", "age=3", "sex=1"]),
        ("wipes x50,tea\nwipes x20\ntea\n", ["tea wipes x50", "wipes x20", "tea"]),
        ("Vara1,Vara2,Vara3\na,b,c\nd\ne,a\n", ["a b c", "d", "a e"]),
        ("Item1,Item2\na,b\nc,d\ne,a\n", ["a b", "c d", "a e"]),
        ("order;product\n1;5,2,6\n2;5,2\n3;6,4,5\n", ["2 5 6", "2 5", "4 5 6"]),
        ("7,8,9\n1,,1\n,1\n", ["7 9", "8"]),
        ("1 a,b\n2 b\n3 b,c\n", ["a b", "b", "b c"]),
        (
            "tea,# 2 pencil\n# 2 pencil,jam\ntea,Total\nTotal,7\n",
            ["# 2 pencil tea", "# 2 pencil jam", "Total tea", "7 Total"],
        ),
        ("1,2024-03-01,10:30,tea\n2,2024-03-01,10:35,jam\n3,2024-03-02,09:00,tea,jam\n", ["tea", "jam", "jam tea"]),
        ("A1,B\n" * 3, ["A1 B"] * 3),
        ("8e000a1f,3\n11e3779b,4,3\n80000000,4\n", ["3", "3 4", "4"]),
        ("order,product\n1,0\n1,1\n", ["0 1"]),
        ("order,product\n1,[new]\n1,tea\n2,[new]\n", ["[new] tea", "[new]"]),
        ("name\ntotal\nname\ndate\n", ["name", "total", "name", "date"]),
        ("1 2\n1 3\n2 3\n", ["1 2", "1 3", "2 3"]),
        ("1,a\n1,b\n2,a\n", ["a b", "a"]),
        ("1,7,9\n2,7\n3,9,8\n", ["7 9", "7", "8 9"]),
        ("order,item\n007,1\n7,2\n007,3\n", ["1 3", "2"]),
        ("order,item\n1,a\n", ["a"]),
        ('order,item\n1,"Milk, whole"\n2,"Milk, skim"\n3,Tea\n', ["Milk, whole", "Milk, skim", "Tea"]),
        ("id,items\n1,a b\n2,\n3,b c\n", ["a b", "", "b c"]),
        ("a,b\n1,0\n0,0\n1,1\n", ["a", "", "a b"]),
        ("Date,Total,Order\n1,0,1\n0,1,1\n", ["Date Order", "Order Total"]),
        ("A1,no,A3\n1,1,0\n0,1,0\n0,0,1\n", ["A1 no", "no", "A3"]),
        ("1;a|b;c\n2;a|b\n3;d;a|b\n", ["a|b c", "a|b", "a|b d"]),
        ('basket\n"a,b"\n"a,c"\n', ["a b", "a c"]),
        ("k,l,m\na,c,e\nb,d,e\na,d,g\n", ["k=a l=c m=e", "k=b l=d m=e", "k=a l=d m=g"]),
        ("101,102,103\n1,0,1\n0,0,1\n", ["101 103", "103"]),
        ("e\u0301,a\n\xe9\xa0,b\n\xe9\n", ["a é", "b é", "é"]),
        ('"",V1,V2,V3\n1,"a",NA,NA\n2,"a","b","c"\n3,"b","c",NA\n', ["a", "a b c", "b c"]),
    ],
)
def test_tiny_files(read, content, expected):
    assert [" ".join(basket) for basket in read(content)] == expected


ODD_ITEMS = {
    "numbers": ["1", "2", "007", "7"],
    "bits": ["0", "1"],
    "flags": ["true", "false", "yes"],
    "placeholders": ["NA", "None", "null"],
    "headings": ["item", "product", "total", "id"],
    "dates": ["2020-01-01", "01/02/2021", "2020-03-04"],
    "brackets": ["[NEW] mug [blue]", "[1]", "(x)"],
    "separators": ["a;b", "c|d", "f;g;h"],
    "signs": ["#1", '12" pizza', "@home"],
}


@pytest.mark.parametrize("kind", ODD_ITEMS)
@pytest.mark.parametrize("header", ["", "transaction_id, item_1, item_2\n", "TID,Items\n"])
def test_arma_takes_any_text_for_an_item(read, kind, header):
    draw, items = random.Random(2), ODD_ITEMS[kind]
    for rows, spelling in product([1, 2, 5, 20, 300], ["{}", "T{}00"]):
        baskets = [items[:2], *(draw.sample(items, draw.randrange(3)) for _ in range(rows - 1))]
        lines = [", ".join([spelling.format(n), *basket]) for n, basket in enumerate(baskets, 1)]
        assert list(map(set, read(header + "\n".join(lines), layout="arma"))) == list(map(set, baskets))


@pytest.mark.parametrize(
    ("kind", "left_out"),
    [("plain", ""), ("short header", ""), ("id and date", "columns 1 and 2"), ("totals", "1 totals or note row")],
)
def test_arma_has_a_notice_for_all_that_it_leaves_out_but_ids_and_their_header(read, kind, left_out):
    notices = read(ID_BASKET[kind], layout="arma").reading.notices
    assert [left_out in notice for notice in notices] == [True] * bool(left_out)


@pytest.mark.parametrize(("word", "is_title"), [("Groceries", True), ("caviar", False), ("Bread", False)])
def test_a_lone_word_is_a_title_only_where_it_is_unlike_the_items(read, word, is_title):
    assert len(read(f"{word}\n{wide().lower()}")) == len(BASKETS) + (not is_title)


def test_a_research_file_may_count_its_baskets_and_their_items(read):
    assert list(read("60\n" + wide("{n}\t{count}\t{items}"))) == EXPECTED


def test_quantities_are_not_cut_from_names_without_a_word(read):
    assert "Quantities" in read(OTHERS["names with quantities"]).reading.notices[0]


def test_scattered_keys_of_a_wide_export_may_repeat_only_after_many_rows(read):
    rows = [f"{n % 400 * 7},{ITEMS[n % 7]},C{n % 400 % 9}" + ",a note" * 40 for n in range(800)]
    assert len(read("\n".join(["Order ID,Product,Customer" + ",Remark" * 40, *rows]))) == 400


def test_a_few_slips_in_the_names_do_not_make_the_codes_the_items(read):
    rows = [f"{n // 2},S{n % 3},{['tea', 'jam', 'oats'][n % 3]}{'.' * (n < 2)}" for n in range(30)]
    assert set(read("\n".join(["order,sku,description", *rows])).labels) == {"tea", "jam", "oats"}


def test_arma_asks_about_a_first_row_that_may_be_a_header(read):
    with pytest.raises(arm.ReadError, match="--no-header"):
        read("who,items\nann,a,b\nbob,c\n", layout="arma")


def categories(header):
    draw = random.Random(1)
    rows = [[draw.choice(values) for values in ("ep", "xbf", "sf", "nfe?", "tf", "pn")] for _ in range(80)]
    names = header.split(",") if header else list("123456")
    expected = [tuple(sorted(f"{n}={v}" for n, v in zip(names, row, strict=True) if v != "?")) for row in rows]
    return "".join(",".join(row) + "\n" for row in [names] * bool(header) + rows), expected


@pytest.mark.parametrize(
    "header", ["class,cap,surface,colour,bruises,odour", "Q1,Q2,Q3,Q4,Q5,Q6", "V1,V2,V3,V4,V5,V6", ""]
)
def test_categorical_columns_become_items(read, header):
    content, expected = categories(header)
    assert list(read(content)) == expected


def test_a_table_leaves_out_ids_and_measurements(read):
    rows = [f"{n},{'fm'[n % 2]},{20 + n}.5,{n % 3},{['Oslo', 'Rome'][n % 2]}" for n in range(40)]
    baskets = read("\n".join(["PassengerId,sex,age,class,port", *rows]))
    assert baskets[0] == ("class=0", "port=Oslo", "sex=f")
    assert "left out columns PassengerId and age" in baskets.reading.summary


AMBIGUOUS = {
    "members and dates": (
        long("Member_number,Date,itemDescription", "{n},{date},{item}"),
        "--basket Member_number Date",
    ),
    "no key": (long("Date,Till,Product,Qty", "{date},1,{item},{qty}"), "--basket"),
    "unknown words": (long("kvitto,vara,antal,pris", "{n},{item},{qty},{price}"), "--basket kvitto --item vara"),
    "no header": (long("", "{n},{item},{qty}"), "--layout long"),
    "no header, and an index": (long("", "{line},{n},{item}"), "--basket 2 --item 3"),
    "no header, and the date first": (long("", "{date},{n},{item},{price}"), "--basket"),
    "no header, and the item first": (long("", "{item},{n}"), "--basket"),
    "pairs of numbers": (long("", "{n},{code}"), "--layout long"),
    "pairs of numbers with spaces": (long("", "{n} {code}"), "--layout long"),
    "numbers used again": (long("Receipt,Date,Item", "{customer},{date},{item}"), "--basket Receipt Date"),
    "two keys": (long("Order No,Invoice No,Item", "{n},{customer},{item}"), "--basket 'Invoice No'"),
    "names or items": ("ann,tea,jam\nbob,tea\ncy,jam\n", "--layout id-basket"),
    "two numbers that may be ids": ("10,1,2\n20,2,3\n", "--layout id-basket"),
    "items that may count up by chance": ("1,2,3\n2,3,4\n3,4,5\n", "--layout id-basket"),
    "ids in hundreds, with spaces": ("100 1 3 4\n200 2 3 5\n300 1 2 3 5\n400 2 5\n", "--layout id-basket"),
    "two orders of numbers": ("1,101\n1,122\n2,101\n2,122\n", "--layout long"),
    "two orders whose numbers are items too": ("1,6\n1,7\n1,2\n2,8\n2,3\n", "--layout long"),
    "headings or products": ("book,ticket\ntea,jam\njam,milk\n", "--no-header"),
    "a row with another separator": (wide("{n},{items}") + "61; tea; jam\n", "'61; tea; jam' has a separator"),
    "one item of several words a line": ('ham\n12" pizza\ntea\n12" pizza\n', "--sep ,"),
    "repeating ids": (wide("C{count}0,{items}"), "--layout id-basket"),
    "prices last": (wide("{n},{items},{count}.99"), "unlike the items"),
    "flags and a category": (
        one_hot("1", "0", "id,region", "{n},north").replace("0,north", "0,south"),
        "--layout one-hot",
    ),
    "unlabelled sums": ("a,b\n" + "1,0\n1,1\n" * 4 + "8,4\n", "--layout one-hot"),
    "customers first": (wide("{count},{items}").translate(str.maketrans("12345", "ABCDE")), "--layout id-basket"),
    "ids that Excel has rounded": ("Invoice,Item\n5.36E+11,tea\n5.36E+11,jam\n", "rounded"),
    "a separator only past the sample": ("tea\n" * 20_000 + "tea;jam\n", "--sep"),
    "keys that repeat only past the sample": (
        "kvitto,vara,land\n" + "".join(f"{n % 3000},{'abc'[n % 3]},{'xz'[n % 2]}\n" for n in range(9000)),
        "ids repeat",
    ),
    "lists that share no item": ('id,product\n1,"a, b, c"\n2,"d, e"\n3,f\n', "--layout list"),
    "one known word among rare items": ("pen,label,glue\n" + wide(), "may be headings or items"),
    "whole rows in quotes": ('"a,b,c"\n' + "".join(f'"{n},{n % 3}1,2.50"\n' for n in range(9)), "Say how"),
    "a lone word that never recurs": ("inkop\n" + wide() * 9, "may be headings or items"),
    "a record in a cell": ("who,product\n" + 'ann,"{""sku"":""W3"",""qty"":1}"\n' * 2, "records"),
    "a till with no receipts": (long("Nom,Quantite,Table,Date", "{item},{qty},T{qty},{date}"), "--basket Date"),
    "only row numbers for items": (long("order_id,item_id,price", "{n},{line},{price}"), "could be mined"),
    "ratings": ("a,b,c\n" + "1,5,5\n2,2,4\n3,1,3\n" * 9, "--layout table"),
    "a list cut short": (OTHERS["python lists"] + "99,2024-03-01,\"['tea', 'ja\",2\n", "not a whole"),
    "flags without names": (one_hot("1", "0").partition("\n")[2], "--layout one-hot"),
    "id and item in one cell": (wide("T{n} {items}"), "share a cell"),
    "two words that may be yes and no": (one_hot("var", "yok"), "there if its cell is 'var'"),
    "categories as small numbers": ("a,b,c\n" + "0,1,2\n1,0,0\n2,2,0\n0,0,1\n" * 9, "--layout table"),
    "measurements that share values": ("id,a,b\n" + "".join(f"{n},{n}.5,{n + 1}.5\n" for n in range(60)), "Say how"),
    "words": ("whole milk\nrye bread\ntea\n", "--sep space"),
    "a comma too many": (INVOICES + "9,1,tea, green,1,2024-03-20,1,1,x\n", "has 8 columns, but this row has 9"),
    "a stray quote": (wide("{n},{items}").replace("\n7,", '\n7,"'), "line 7: a quote"),
    "two stray quotes": ('1,a,b\n2,"a,c\n3,b\n4,a,12"\n5,a\n', "line 2: a quote"),
    "a word among flags": (one_hot("1", "0") + "1,0,maybe,0,0,0,0,0\n" * 1, "maybe|--layout"),
    "sequences": ("1 -1 2 3 -1 -2\n2 -1 -2\n", "sequences"),
    "nothing": ("\n ,\n", "no baskets"),
    "only ids": ("id,item1,item2\n1,,\n2,,\n", "no items|--layout"),
    "only a header": ("transaction_id,item_1,item_2\n", "no baskets"),
    "only returns": ("order,item,qty\n1,tea,-1\n", "1 return"),
}


@pytest.mark.parametrize("kind", AMBIGUOUS)
def test_doubt_is_an_error_that_says_what_to_do(read, kind):
    content, advice = AMBIGUOUS[kind]
    with pytest.raises(arm.ReadError, match=advice):
        read(content)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("members and dates", {"basket": ["member_number", "DATE"]}),
        ("unknown words", {"basket": "kvitto", "item": "vara"}),
        ("no header", {"basket": 1, "item": 2}),
        ("no header, and an index", {"basket": "2", "item": "3"}),
        ("two keys", {"basket": "order no"}),
        ("two words that may be yes and no", {"layout": "one-hot"}),
        ("repeating ids", {"layout": "id-basket"}),
    ],
)
def test_flags_settle_the_doubt(read, kind, options):
    assert list(read(AMBIGUOUS[kind][0], **options)) == EXPECTED


@pytest.mark.parametrize("layout", [None, "arma"])
def test_ids_that_repeat_only_past_the_sample(read, layout):
    content = "".join(f"{n},{item}\n" for item in ("tea", "jam") for n in range(1, 9001))
    if layout:
        with pytest.raises(arm.ReadError, match="--layout long"):
            read(content, layout=layout)
    else:
        assert list(read(content)) == [("jam", "tea")] * 9000


def test_receipt_numbers_that_restart_only_past_the_sample(read):
    rows = [f"2024-03-0{day},{n},{item}" for day in (1, 2) for n in range(2000) for item in ("tea", "jam")]
    with pytest.raises(arm.ReadError, match="--basket Receipt Date"):
        read("\n".join(["Date,Receipt,Item", *rows]))


def test_a_stray_repeated_id_gets_a_notice(read):
    baskets = read(wide("{n},{items}") + "7,tea\n", layout="arma")
    assert list(baskets) == [*EXPECTED, ("tea",)]
    assert baskets.reading.notices == ("1 row with a repeated id, such as '7': each stays a separate basket.",)


def test_the_summary_says_what_was_left_out(read):
    summary = read(OTHERS["returns"]).reading.summary
    assert summary.endswith(
        "long layout, a basket per Invoice, items from Description (the commonest for each StockCode); "
        "left out 1 blank name, 2 returns, columns InvoiceDate, Price, Customer ID and Country."
    )
    assert len(read(OTHERS["returns"], quantity="none")) == len(EXPECTED) + 1


def test_dropping_empties_a_basket_but_removes_it_only_from_the_long_layout(read):
    content = "order,item\n1,NONE\n2,tea\n2,NONE\n"
    assert "drop='NONE'" in read(content).reading.notices[0]
    assert list(read(content, drop="NONE")) == [("tea",)]
    assert list(read("1,NONE\n2,tea,NONE\n", drop=["NONE"])) == [(), ("tea",)]
    assert "matches no item" in read(content, drop="none").reading.notices[0]


def test_case_is_kept_unless_ignored(read):
    content = "1,Tea,jam\n2,tea,TEA,None\n"
    assert "'TEA' and 'Tea'" in read(content).reading.notices[0]
    assert list(read(content, ignore_case=True, drop="NONE")) == [("jam", "tea"), ("tea",)]


@pytest.mark.parametrize("step", [1, -1])
def test_ignoring_case_keeps_a_spelling_from_the_data_in_any_order_of_rows(read, step):
    rows = [["WHOLE MILK", "IPA"], ["Whole Milk", "WHOLE MILK"]][::step]
    content = "".join(f"{n},{','.join(row)}\n" for n, row in enumerate(rows))
    for baskets in (arm.read(rows, ignore_case=True), read(content, ignore_case=True)):
        assert list(baskets)[::step] == [("IPA", "Whole Milk"), ("Whole Milk",)]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"layout": "lung"}, "Did you mean 'long'"),
        ({"item": "Descripton"}, "Did you mean 'Description'"),
        ({"basket": "Invoice", "item": "Invoice"}, "both"),
        ({"encoding": "hex"}, "unknown"),
        ({"sep": ""}, "--sep"),
        ({"header": 3}, "True, False or None"),
    ],
)
def test_bad_options(read, options, advice):
    with pytest.raises(arm.OptionError, match=advice):
        read(INVOICES, **options)
