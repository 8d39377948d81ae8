"""Write invoices.csv and invoices_later.csv: two quarters of sales of a made-up grocery. All of it is synthetic.

Shoppers pick products independently, but for the habits planted below. One of those is a promotion that ends with the
first quarter. As in a real export, there are returns, lines with no name, and a charge that is not a product.

    python examples/make_invoices.py [FOLDER]
"""

import csv
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

# name: (share of baskets that pick it for its own sake, price)
PRODUCTS = {
    "milk": (0.30, 1.15), "bread": (0.26, 2.40), "bananas": (0.20, 1.10), "eggs": (0.17, 2.85),
    "coffee": (0.13, 5.90), "apples": (0.13, 2.20), "yogurt": (0.12, 0.95), "cheddar": (0.11, 3.60),
    "tomatoes": (0.16, 1.95), "potatoes": (0.10, 1.70), "onions": (0.10, 0.90), "chicken": (0.09, 6.40),
    "pasta": (0.11, 1.30), "butter": (0.06, 2.55), "orange juice": (0.08, 2.30), "rice": (0.07, 1.80),
    "chocolate": (0.08, 1.90), "tea": (0.07, 2.75), "red wine": (0.06, 8.50), "beer": (0.07, 5.20),
    "cereal": (0.07, 3.10), "carrots": (0.06, 0.80), "mozzarella": (0.10, 1.60), "ice cream": (0.05, 3.90),
    "tortilla chips": (0.06, 1.75), "olive oil": (0.04, 6.80), "flour": (0.05, 1.20), "biscuits": (0.03, 1.45),
    "dish soap": (0.04, 1.85), "paper towels": (0.04, 2.95), "lemons": (0.04, 1.25), "salmon": (0.03, 7.30),
    "tomato sauce": (0.03, 1.65), "parmesan": (0.02, 4.20), "basil": (0.02, 1.35), "salsa": (0.01, 2.10),
    "sugar": (0.03, 1.05), "honey": (0.02, 4.60), "jam": (0.02, 2.45), "cat food": (0.03, 4.10),
}  # fmt: skip

# (with all of these, this is added, in this share of baskets)
Habit = tuple[set[str], str, float]
HABITS: list[Habit] = [
    ({"pasta"}, "tomato sauce", 0.55),
    ({"pasta", "tomato sauce"}, "parmesan", 0.55),
    ({"tortilla chips"}, "salsa", 0.60),
    ({"mozzarella", "tomatoes"}, "basil", 0.80),
    ({"cereal"}, "milk", 0.70),
    ({"bread"}, "butter", 0.35),
]
PROMOTION: Habit = ({"coffee"}, "biscuits", 0.50)

HEADER = ("InvoiceNo", "InvoiceDate", "CustomerID", "StockCode", "Description", "Quantity", "UnitPrice")


def basket(random: Random, habits: list[Habit]) -> list[str]:
    """Draw one basket, which is never empty."""
    picked = [name for name, (share, _) in PRODUCTS.items() if random.random() < share]
    for given, then, share in habits:
        if given <= set(picked) and then not in picked and random.random() < share:
            picked.append(then)
    return sorted(picked, key=lambda _: random.random()) or basket(random, habits)


def quarter(first_day: date, first_invoice: int, invoices: int, habits: list[Habit]) -> Iterator[tuple[object, ...]]:
    """Give the lines of 90 days of invoices. Only `random()` is used, as its sequence is the same in every Python."""
    random = Random(first_invoice)
    codes = {name: f"P{1010 + 10 * number}" for number, name in enumerate(PRODUCTS)}
    for number in range(invoices):
        invoice, day = first_invoice + number, first_day + timedelta(90 * number // invoices)
        customer = 7000 + int(400 * random.random()) if random.random() < 0.7 else ""
        names = basket(random, habits)
        for name in names:
            yield (
                invoice,
                day,
                customer,
                codes[name],
                name,
                1 + int(3 * random.random() ** 3),
                f"{PRODUCTS[name][1]:.2f}",
            )
        if random.random() < 0.1 * min(len(names) - 1, 7):
            yield invoice, day, customer, "S0001", "carrier bag", 1, "0.10"
        if random.random() < 0.01:
            yield invoice, day, customer, "S0999", "", 1, "1.00"
        if random.random() < 0.03:
            yield f"C{invoice}", day, customer, codes[names[0]], names[0], -1, f"{PRODUCTS[names[0]][1]:.2f}"


def main(folder: Path) -> None:
    """Write both files."""
    for name, lines in {
        "invoices.csv": quarter(date(2025, 1, 1), 100001, 1500, [*HABITS, PROMOTION]),
        "invoices_later.csv": quarter(date(2025, 4, 1), 101501, 800, HABITS),
    }.items():
        with open(folder / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([HEADER, *lines])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
