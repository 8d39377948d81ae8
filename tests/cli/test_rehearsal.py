"""The second process that compiles ahead. Its output is discarded, so only a test would see it fail."""

import subprocess

import pytest

from arm.cli.rehearsal import rehearsing
from arm.runtime import compiling
from arm.runtime.threads import at_most, pool


@pytest.fixture
def processes(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def compile_twice():
    for _ in range(2):
        for watcher in compiling.watchers.copy():
            watcher()


def test_one_process_starts_and_runs_to_its_end(processes):
    with rehearsing(), at_most(2):
        compile_twice()
        assert [process.wait() for process in processes] == [0]


def test_it_ends_with_the_command(processes):
    with rehearsing(), at_most(2):
        compile_twice()
    assert processes[0].returncode not in (None, 0)


def test_it_starts_when_a_thread_of_the_job_compiles(processes):
    with rehearsing(), at_most(2):
        pool(2).submit(compile_twice).result()
    assert len(processes) == 1


def test_none_starts_for_one_worker(processes):
    with rehearsing(), at_most(1):
        compile_twice()
        pool(1).submit(compile_twice).result()
    assert not processes
