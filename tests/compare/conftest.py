import pytest


@pytest.fixture
def groceries(data_dir, monkeypatch):
    """The name `groceries`, once it is certain to be found without a download."""
    assert (data_dir / "groceries.csv").is_file()
    monkeypatch.setenv("ARM_DATA_DIR", str(data_dir))
    return "groceries"
