"""`arm.read`."""

import csv
import os
from typing import Any

from arm.baskets import Baskets
from arm.encoding import codes_of_lists, codes_of_matrix, from_codes
from arm.errors import ReadError


def read(source: Any, *, layout: str | None = None, **options: Any) -> Baskets:
    """Read baskets from a text file, lists of items or a one-hot DataFrame."""
    if isinstance(source, Baskets):
        return source
    if hasattr(source, "columns"):
        return from_codes(*codes_of_matrix(source.to_numpy(bool)), list(source.columns))
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, encoding="utf-8-sig", newline="") as file:
                lines = file.read().splitlines()
        except (OSError, UnicodeError) as error:
            raise ReadError(f"Cannot read {source}: {error}.") from None
        rows = csv.reader(lines) if any("," in line for line in lines) else map(str.split, lines)
        source = [cells for row in rows if (cells := [cell.strip() for cell in row if cell.strip()])]
        if layout == "id-basket" or (layout != "basket" and len({row[0] for row in source}) == len(source)):
            source = [row[1:] for row in source]
    return from_codes(*codes_of_lists([list(row) for row in source]))
