"""CI's switch in conftest.py turns every kind of skip into a failure."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(data_dir): pass",
        "import pytest\n@pytest.mark.skipif(True, reason='needs more')\ndef test_it(): pass",
        "import pytest\npytest.importorskip('no_such_module', reason='needs more')",
    ],
    ids=["in a fixture", "by a mark", "at import"],
)
@pytest.mark.parametrize("forbidden", ["", "1"])
def test_skip_fails_only_where_forbidden(source, forbidden, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_skipping.py").write_text(source)
    (tmp_path / "test_passing.py").write_text("def test_it(): pass")
    monkeypatch.delenv("ARM_DATA_DIR", raising=False)
    monkeypatch.setenv("ARM_NO_SKIPS", forbidden)
    done = subprocess.run([sys.executable, "-m", "pytest", "-ra"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode != 0) == bool(forbidden), done.stdout
    assert "needs " in done.stdout
