"""What a column holds, going by its heading."""

import re
from functools import lru_cache
from typing import NamedTuple


class Role(NamedTuple):
    """`kind` is order, customer, item, one of the kinds in `_WHOLE`, or "". A lower rank is preferred."""

    kind: str = ""
    rank: int = 0


KEYS = ("order", "id", "customer")
DESCRIPTION, CODE = 3, 4
"""The ranks of headings for an item's description and for its code. Those for its name come before them."""
BARE_NAME = 6
"""The rank of a heading such as "name", which may as well be a person's."""
LAST_RESORT = 10
"""From this rank on, a heading such as "tag" or "artist" names the items only where no product is named."""
ASIDES = (
    r"(grand[ -]?|sub[ -]?)?totals?( (general|rows|items|orders|sales|baskets|transactions))?( ?[:(].*)?|\S*\d\S* total"
    r"|sum|all|(gesamt|zwischen)?summe|gesamt(ergebnis)?|totale|totaal|合计|总计|合計|итого"
    r"|# \d*\D.*|\(?\d+ (rows|records)\b.*|end of (report|file|data).*|(report )?(generated|exported|printed)[ :].*"
    r"|page \d+ of \d+|(source|notes?): .*"
)
"""What starts a row of totals, a comment or a footer. Python and Arrow both read this pattern."""

_NAMES = "name title label nombre nome nom nama adi naam 名称 名 название"
_DETAILS = "description desc detail details bezeichnung descripcion descricao libelle designation"
_CODES = "id no nr num number nummer numero n code codigo cod kode key ref reference sku uuid 号 编号 番号 номер код"
_NOUNS = {
    Role("order"): """order invoice transaction trans tran txn trx tx basket receipt bill ticket cart session sale
        purchase visit check checkout document doc bestell bestellung auftrag rechnung beleg bon kassenbon pedido
        factura compra venda venta transaccion transacao commande facture panier ordine scontrino transaksi faktur nota
        siparis fis 订单 交易 注文 伝票 レシート заказ заказа чек чека""",
    Role("customer"): """customer cust member user client household shopper buyer account visitor person patient
        student card kunde cliente usuario pelanggan 用户 会员 客户 клиент""",
    Role("item"): """item product prod article good sku merchandise artikel produkt ware producto produto articulo
        produit prodotto articolo barang produk urun 商品 产品 товар товара""",
    Role("item", LAST_RESORT): """stock material dish movie film book song artist track page tag ingredient symptom
        course drug event component""",
}
"""Words that may come with another such as "id" or "name"."""
_WHOLE = {
    Role("id"): "id tid uid uuid no nr number key",
    Role("index"): "index idx row rowid rownumber rowno lineid lineno sno srno slno unnamed0 indexlevel0 level0",
    Role("quantity"): """quantity qty quantityordered orderedquantity qtyordered quantitysold qtysold units unitssold
        netquantity itemquantity itemqty productquantity productqty quantitypurchased menge anzahl cantidad quantidade
        qtd qtde quantite qte quantita aantal jumlah 数量 количество""",
    Role("date"): """date datetime timestamp time day invoicedate purchasedate saledate billdate receiptdate transdate
        createdat eventtime datum fecha data tanggal 日期 дата""",
    Role("store"): """store storeid storeno storenumber storename branch branchid shop shopid till register terminal
        filiale""",
    Role("amount"): """total totals grandtotal sum all amount totalamount totalprice revenue sales netsales grosssales
        netamount linetotal lineamount subtotal umsatz betrag importe montant""",
    Role("price"): """price unitprice cost preis precio preco prix harga
        itemcount nitems numitems numberofitems totalitems basketsize""",
    Role("count"): "count counts freq frequency weight occurrences",
    Role("item", 2): "orderlinename itemlist productlist itemset itemspurchased itemsbought purchases",
    Role("item", DESCRIPTION): _DETAILS,
    Role("item", CODE + 1): "upc ean barcode asin isbn plu url",
    Role("item", BARE_NAME): _NAMES,
}
_NOUN_ROLES, _WHOLE_ROLES = ({w: r for r, words in table.items() for w in words.split()} for table in (_NOUNS, _WHOLE))
_QUALIFIERS = dict.fromkeys(["", "path", "url", "viewed", "purchased", "bought", "sold"], 2)
_QUALIFIERS |= dict.fromkeys(_CODES.split(), CODE) | dict.fromkeys(_NAMES.split(), 0)
_QUALIFIERS |= dict.fromkeys(_DETAILS.split(), DESCRIPTION)
_FILLERS = ("", "s", "n", "en", "de", "do", "da", "del", "of")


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
    if "_id/" in heading:  # a field of another table, as in order_id/name
        heading = re.sub(r".*?([^/]*)_id/", r"\1 ", heading)
    name = squashed(heading.partition("(")[0])
    for prefix in ("", "line", "sales", "pos", "menu", "order", "transaction", "variant"):
        found = _role(name.removeprefix(prefix)) if name.startswith(prefix) else None
        if found and (not prefix or found.kind != "id") and name != "salesperson":
            # An order_item_id numbers the lines of an order, where a product_id does not.
            return Role("item", CODE + 1) if prefix and found == Role("item", CODE) else found
    if name.endswith(("qty", "quantity")):
        return Role("quantity", 1)
    return Role("id") if heading == "#" else Role()


def _role(name: str) -> Role | None:
    if name in _WHOLE_ROLES:
        return _WHOLE_ROLES[name]
    for noun in filter(name.__contains__, _NOUN_ROLES):
        (before, _, after), (kind, rank) = name.partition(noun), _NOUN_ROLES[noun]
        words = (before.removesuffix(filler) or before or after.removeprefix(filler) for filler in _FILLERS)
        for word in () if before and after else filter(_QUALIFIERS.__contains__, words):
            if kind == "item":
                return Role(kind, rank + (CODE if name == "sku" else _QUALIFIERS[word]))
            return Role(kind, 0 if word == "id" else 1 if not word or _QUALIFIERS[word] == CODE else 2)
    return None


def could_be_sold(heading: str) -> bool:
    """Tell whether a word that `role` knows is just as well the name of a product."""
    word = heading.lower().removesuffix("s")
    return word in ("ticket", "card", "basket", "cart", "date", "total") or role(word).rank == LAST_RESORT + 2


@lru_cache(maxsize=1024)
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
    is_id = cell.isalnum() and cell[-1].isdigit()  # so most files are spared the time to compile the pattern
    return 1 < len(cell) < 200 and not is_id and re.fullmatch(ASIDES, cell, re.IGNORECASE) is not None
