"""Reading a size, and finding the memory that is available."""

import gzip
from types import SimpleNamespace

import pytest

import arm
from arm.scale.budget import available, checked_memory

MACHINE = {"proc/meminfo": "MemTotal: 16000000 kB\nMemAvailable: 8000000 kB\n"}


@pytest.mark.parametrize(
    ("written", "size"),
    [("500MB", 5 * 10**8), ("500 mb", 5 * 10**8), ("1.5GiB", 3 * 2**29), (".5g", 5 * 10**8), (2e9, 2 * 10**9)],
)
def test_sizes(written, size):
    assert checked_memory(written).total == size


@pytest.mark.parametrize("written", ["500", 0, -1, "-1GB", "lots", "", "5XB", True, float("nan"), "50%"])
def test_what_is_no_size_is_refused(written):
    with pytest.raises(arm.OptionError, match="memory='500MB'"):
        arm.mine([["a"]], 0.5, memory=written)


@pytest.mark.parametrize(
    ("files", "room"),
    [
        ({}, 8_192_000_000),
        ({"proc/self/cgroup": "0::/\n", "memory.max": "max\n", "memory.current": "5\n"}, 8_192_000_000),
        (
            {
                "proc/self/cgroup": "0::/\n",
                "memory.max": "1000\n",
                "memory.current": "900\n",
                "memory.stat": "anon 300\ninactive_file 600\n",
            },
            700,
        ),
        (
            {
                "proc/self/cgroup": "0::/slice/job\n",
                "slice/memory.max": "500\n",
                "slice/memory.current": "100\n",
                "slice/job/memory.max": "2000\n",
                "slice/job/memory.current": "50\n",
            },
            400,
        ),
        (
            {
                "proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/unmounted\n",
                "memory/memory.limit_in_bytes": "3000\n",
                "memory/memory.usage_in_bytes": "1000\n",
            },
            2000,
        ),
        (
            {
                "proc/self/limits": "Max data size  unlimited unlimited bytes\nMax address space  5000 9000 bytes\n",
                "proc/self/status": "VmSize:\t  2 kB\nVmData:\t  1 kB\n",
            },
            2952,
        ),
    ],
    ids=["no container", "no limit", "version 2", "a parent's limit", "version 1", "ulimit"],
)
def test_available_memory_heeds_every_limit(tmp_path, files, room):
    for name, text in (MACHINE | files).items():
        path = tmp_path / (name if name.startswith("proc") else f"sys/fs/cgroup/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert available(str(tmp_path)) == room


def test_a_system_without_proc_is_asked_through_psutil(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=123))
    assert available(str(tmp_path)) == 123


def test_no_budget_makes_a_part_too_large_for_the_compiled_miner():
    assert checked_memory("1TB").parts(baskets=10**8, items=2**31) > 1


def test_what_is_read_decides_whether_a_file_fits_and_not_its_size(tmp_path):
    def stages(path):
        seen = set()
        arm.mine(path, 0.5, memory="2MB", progress=lambda stage, *_: seen.add(stage))
        return seen

    (small := tmp_path / "small.gz").write_bytes(gzip.compress(b"tea,jam\n" * 100_000))
    (large := tmp_path / "large.csv").write_text(f"{'tea' * 100},{'jam' * 100}\n" * 1000)
    assert "Pass two" in stages(small)
    assert "Partitioning" not in stages(large)
