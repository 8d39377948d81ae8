"""What a column holds, going by its heading."""

import re
from functools import lru_cache
from typing import NamedTuple


class Role(NamedTuple):
    """`kind` is order, customer, id, item, quantity, date, store, index, amount or "". A lower rank is preferred."""

    kind: str = ""
    rank: int = 0


KEYS = ("order", "id", "customer")
ASIDES = (
    r"(grand[ -]?|sub[ -]?)?totals?( (general|rows|items|orders|sales|baskets|transactions))?( ?[:(].*)?|\S*\d\S* total"
    r"|sum|all|(gesamt|zwischen)?summe|gesamt(ergebnis)?|totale|totaal|合计|总计|合計|итого"
    r"|# .*|\(?\d+ (rows|records)\b.*|end of (report|file|data).*|(report )?(generated|exported|printed)[ :].*"
    r"|page \d+ of \d+"
)
"""What starts a row of totals, a comment or a footer. Python and Arrow both read this pattern."""

_ORDERS = """order invoice transaction trans tran txn trx tx basket receipt bill ticket cart session sale purchase visit
check checkout document doc bestell bestellung auftrag auftrags rechnung rechnungs beleg bon kassenbon pedido factura
compra venda venta transaccion transacao commande facture panier ordine scontrino transaksi faktur siparis fis 订单 交易
заказ чек"""
_CUSTOMERS = """customer cust member user client household shopper buyer account visitor person patient student card
kunde kunden cliente usuario 用户 会员 клиент"""
_ITEMS = """item product prod article good sku stock merchandise dish movie film book song artist track page tag
ingredient symptom course drug artikel produkt ware producto produto articulo produit prodotto articolo barang produk urun
商品 产品 товар"""
_NAMES = "name description desc title label bezeichnung nombre nome nom descripcion descricao libelle nama adi 名称"
_CODES = "id no nr num number nummer numero n code codigo cod key ref reference sku uuid 号 编号"
_FILLERS = ("", "s", "n", "en", "de", "do", "da", "del", "of")
_WHOLE = {
    "id": "id tid uid uuid no nr number key",
    "index": "index idx row rowid rownumber rowno sno srno slno unnamed0 indexlevel0 level0",
    "quantity": """quantity qty quantityordered orderquantity orderqty orderedquantity quantitysold qtysold units
    unitssold netquantity quantityrefund itemquantity itemqty productquantity productqty quantitypurchased
    menge anzahl cantidad quantidade qtd qtde quantite qte quantita aantal jumlah 数量 количество""",
    "date": """date datetime timestamp time day orderdate invoicedate transactiondate purchasedate saledate billdate
    receiptdate transdate createdat eventtime datum fecha data tanggal 日期 дата""",
    "store": "store storeid storeno storenumber storename branch branchid shop shopid till register terminal filiale",
    "amount": """price unitprice total totals grandtotal sum all amount totalamount totalprice cost revenue value count
    size itemcount nitems numitems numberofitems totalitems basketsize preis precio preco prix""",
}


def squashed(heading: str) -> str:
    """Return a heading without its case, accents, spaces and punctuation."""
    if not heading.isascii():
        from unicodedata import normalize

        heading = normalize("NFKD", heading.replace("°", "").replace("º", ""))
    return "".join(filter(str.isalnum, heading.casefold()))


@lru_cache(maxsize=1024)
def role(heading: str) -> Role:
    """Recognise a heading.

    >>> [role(heading).kind for heading in ("InvoiceNo", "Member_number", "Lineitem name", "QTY", "whole milk")]
    ['order', 'customer', 'item', 'quantity', '']
    """
    name = squashed(heading)
    for prefix in ("", "line", "sales", "pos", "menu", "order", "variant"):
        if name.startswith(prefix) and (found := _role(name[len(prefix) :])) and (not prefix or found.kind != "id"):
            return found
    return Role("id") if heading == "#" else Role()


def _role(name: str) -> Role | None:
    for kind, words in _WHOLE.items():
        if name in words.split():
            return Role(kind)
    if name in ("description", "itemlist", "productlist", "itemset", "itemspurchased", "itemsbought", "bezeichnung"):
        return Role("item", 1)
    for kind, nouns in (("order", _ORDERS), ("item", _ITEMS), ("customer", _CUSTOMERS)):
        for noun in nouns.split():
            if (rest := _beside(noun, name)) is None:
                continue
            if kind != "item":
                return Role(kind, 0 if rest == "id" else 2 if rest in _NAMES.split() else 1)
            coded = rest in _CODES.split() or noun == "sku"
            return Role(kind, 0 if rest in _NAMES.split() else 4 if coded else 2)
    if name in _NAMES.split():
        return Role("item", 3 if name in ("title", "descripcion", "descricao", "libelle") else 6)
    return Role("item", 5) if name in ("upc", "ean", "barcode", "asin", "isbn", "plu", "url") else None


def _beside(noun: str, name: str) -> str | None:
    """Return the word such as "id" or "name" that `name` adds to `noun`, "" for none, or None if it is no such name."""
    if noun not in name:
        return None
    before, _, after = name.partition(noun)
    for word in ("", *_CODES.split(), *_NAMES.split()):
        if any((before, after) in (("", filler + word), (word + filler * bool(word), "")) for filler in _FILLERS):
            return word
    return None


def stem(heading: str) -> str | None:
    """Return what is left of a numbered heading without its number, or None if it has none.

    >>> [stem(heading) for heading in ("Item 12", "V3", "Unnamed: 4", "2", "Product 1 Name", "milk")]
    ['item', '', '', '', 'productname', None]
    """
    name, numbers = re.subn(r"\d+", "", squashed(heading))
    anonymous = name in ("v", "x", "c", "f", "col", "column", "unnamed", "field", "var", "spalte")
    return None if numbers != 1 else "" if anonymous else name


def is_aside(cell: str) -> bool:
    """Tell whether a cell could start a row of totals, a comment or a footer."""
    return len(cell) > 1 and not cell.isdigit() and re.fullmatch(ASIDES, cell, re.IGNORECASE) is not None
