import pytest

import arm


@pytest.fixture(scope="session")
def groceries(data_dir):
    return arm.mine(data_dir / "groceries.csv", min_support=0.001)


@pytest.fixture(scope="session")
def shop():
    """Rules from 20 baskets in which tea and milk go together."""
    baskets = [["milk", "tea"]] * 5 + [["jam", "milk", "tea"]] * 3 + [["bread", "jam"]] * 6 + [["bread", "milk"]] * 4
    return arm.mine([*baskets, ["tea"], ["salt"]], min_count=2).rules(0.1)
