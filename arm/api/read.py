"""`arm.read`."""

from typing import Any

from arm.baskets import Baskets
from arm.encoding import codes_of_lists, from_codes


def read(source: Any) -> Baskets:
    """Read baskets from lists of items."""
    return source if isinstance(source, Baskets) else from_codes(*codes_of_lists([list(row) for row in source]))
