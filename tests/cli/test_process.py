"""`arm` as a process: at a terminal, in a pipe, and under signals."""

import os
import pty
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from arm.cli import terminal
from arm.cli.running import guarded

ARM = [sys.executable, "-m", "arm"]
NAMES = '1,[red]a[/red],"\x1b]0;title\x07b",:smile:\n2,[red]a[/red],"\x1b]0;title\x07b",:smile:\n'


def at_terminal(folder, *words):
    screen, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen([*ARM, *words], cwd=folder, env=environment, stdout=device, stderr=device):
        os.close(device)
        shown = b""
        with suppress(OSError):  # the command has closed the terminal
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize("words", ["rules", "inspect", "itemsets --format csv", "rules --format arma"])
def test_names_stay_text_in_a_terminal(tmp_path, words):
    (tmp_path / "names.csv").write_text(NAMES)
    shown = at_terminal(tmp_path, *words.split(), "names.csv", "--layout", "id-basket")
    assert all(name in shown for name in ("[red]a[/red]", r"\x1b]0;title\x07b", ":smile:")) and "\x07" not in shown
    assert ("──" in shown) == ("--format" not in words)


def test_a_slow_job_draws_a_bar_only_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=is_terminal: answer)
        with terminal.progress() as report:
            report("Counting", 1, 4)
            time.sleep(1.5)
        out, err = capsys.readouterr()
        assert not out and ("25%" in err) == is_terminal


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "wide.csv").write_text("1," + ",".join(f"item {number}" for number in range(12)))
    command = [*ARM, "itemsets", "wide.csv", "--min-count", "1", "--layout", "id-basket"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"itemset,count,support\n"
        process.stdout.close()
        assert b"pipe" not in process.stderr.read().lower() and process.wait(30) == 0


def test_a_streamed_pipe_is_read_once_for_the_threshold_and_the_answer(run, shop, tmp_path):
    words = ["--memory", "10kB", "--layout", "id-basket"]
    piped = subprocess.run(
        [*ARM, "itemsets", "-", *words], input=(tmp_path / "shop.csv").read_bytes(), capture_output=True
    )
    assert b"Chose" in piped.stderr and piped.stdout.decode() == run("itemsets", "shop.csv", *words).out


@pytest.mark.skipif(not hasattr(os, "eventfd"), reason="needs Linux")
def test_a_pipe_that_ends_as_on_windows_ends_quietly_too():
    """Writing less than eight bytes to an event counter fails with EINVAL, as writing to a closed pipe does there."""
    script = "from arm.cli.running import guarded; exit(guarded(lambda argv: print('row') or 1)())"
    with open(os.eventfd(0), "wb") as output:
        done = subprocess.run([sys.executable, "-c", script], stdout=output, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_broken_pipe_that_is_not_the_output_is_a_failure(run):
    @guarded
    def main(argv):
        raise BrokenPipeError("a worker has gone")

    assert run(command=main) == (2, "", "Cannot go on: a worker has gone.\n")


def test_a_file_is_written_though_no_one_reads_the_notices(tmp_path, shop):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*ARM, "rules", "shop.csv", "-o", "out.arma"], cwd=tmp_path, stderr=writer, check=True)
    os.close(writer)
    assert (tmp_path / "out.arma").stat().st_size


@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [
        (">> shop.csv", 2, "is the input file"),
        ("--format arma >&-", 2, "Cannot write standard output"),
        ("-o out.arma >&- 2>&-", 0, ""),
    ],
)
def test_odd_redirections_end_cleanly_and_spare_the_input(tmp_path, shop, ending, status, message):
    before = (tmp_path / "shop.csv").read_bytes()
    line = f"{shlex.join(ARM)} itemsets shop.csv --top 3 {ending}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "shop.csv").read_bytes() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_no_file_and_no_traceback(tmp_path, number):
    script = f"""import os, signal, sys, time
from arm.cli.running import guarded
from arm.writing.files import replacing

@guarded
def main(argv):
    with replacing("out.csv"):
        os.kill(os.getpid(), {number:d})
        time.sleep(20)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, os.listdir(tmp_path)) == (128 + number, []) and b"Traceback" not in done.stderr


def test_ctrl_c_is_not_lost_in_the_compiler_and_waits_for_no_thread(tmp_path):
    script = """import ctypes, signal, sys, threading, time
from arm.cli.running import guarded

@guarded
def main(argv):
    threading.Thread(target=time.sleep, args=[600]).start()
    callback = eval("lambda: signal.raise_signal(signal.SIGINT)", {"__name__": "llvmlite.binding.x", "signal": signal})
    ctypes.CFUNCTYPE(None)(callback)()
    while True:
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"Stopped.\n")


@pytest.mark.parametrize("words", [["--help"], ["rules", "--help"]])
def test_help_imports_no_heavy_package(tmp_path, words):
    done = subprocess.run([sys.executable, "-X", "importtime", *ARM[1:], *words], cwd=tmp_path, capture_output=True)
    assert b"examples:" in done.stdout and not {b"numpy", b"rich", b"pyarrow"} & set(done.stderr.split())
