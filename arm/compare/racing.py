"""The race: counters, miners, rule finders or executors do one job, each in a process of its own."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from arm.compare.jobs import JOBS, Job, judge
from arm.compare.preparing import Result, Setting, Workload, entrants
from arm.data.baskets import Baskets
from arm.mining import registry
from arm.plugins.executors.shipping import packed
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError, StrategyError
from arm.runtime.messages import Option

_MOST_RUNS = 20
_ENOUGH_SECONDS = 1.0  # once the timed runs add up to this, another would tell little
_WARM_UP_GRACE = 3.0  # for the imports of a first run
_CHORE_SECONDS = 120.0  # for what is not raced: starting, loading, sending the answer


def race(strategies: Any, data: Any = None, *, timeout: float = 60, **keywords: Any) -> Result:
    """Give the same job to each strategy, and measure its time and its peak memory. Every answer is checked.

    A row's `status` is "finished", "timeout" (a run took more than `timeout` seconds), "limit" (too many results, or
    too much memory) or "failed". A failure or a wrong answer is also listed under `faults`.

    Parameters
    ----------
    top, max_length, only, workers
        As in `arm.mine`. With `top`, there is no default support.
    min_confidence, max_consequent
        For rule finders, as in `Itemsets.rules`.
    partitions
        For executors: the number of SON's partitions (4).
    """
    kind, specs = entrants(strategies)
    if kind not in JOBS:
        raise OptionError(f"A {kind} is studied, not raced. Call arm.compare.{kind}_study.")
    for module in ("numba", "psutil", "cloudpickle"):
        require(module, "A race")
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise OptionError(Option("timeout"), f" must be a number of seconds above 0, not {timeout!r}.")
    job_for, own = JOBS[kind]
    setting, rows = Setting(kind, keywords, (*own, "max_length", "workers")), list[Result]()
    setting.progress("Preparing the jobs", 0, 0)
    loads, data = setting.workloads(data)
    jobs = [job_for(load, setting) for load in loads]
    for job, load in zip(jobs, loads, strict=True):
        verdict, heat = judge(job, load), list[Result]()
        for name, spec in specs.items():
            waiting = partial(setting.progress, f"Racing {name}", len(rows) + len(heat), len(jobs) * len(specs))
            heat.append({"strategy": name} | _entry(_pickled(spec, job, load), verdict, timeout, waiting) | load.label)
        fastest = min((row["seconds"] for row in heat if row["agrees"]), default=None)  # a wrong answer sets no record
        rows += [row | {"ratio": row["seconds"] / fastest if row["agrees"] else None} for row in heat]
    faulty = (row for row in rows if row["status"] == "failed" or row["agrees"] is False)
    about = {"data": data, "kind": kind, "job": jobs[0].task, "unit": jobs[0].unit, "workers": setting.run.workers}
    return about | {"rows": rows, "faults": [f"{row['strategy']}: {row['note']}" for row in faulty]}


def _entry(pickled: bytes, verdict: Callable[[bytes], Any], timeout: float, waiting: Callable[[], None]) -> Result:
    """Race one strategy: a run to warm up, then the timed ones."""
    from arm.compare.lane import Lane, Stopped

    row = dict.fromkeys(("status", "seconds", "ratio", "peak_bytes", "first_seconds", "results", "agrees", "note"))
    chores, times, peaks = max(timeout, _CHORE_SECONDS), list[float](), []
    try:
        with Lane(pickled, waiting) as lane:
            while len(times) <= _MOST_RUNS and sum(times[1:]) < _ENOUGH_SECONDS:
                lane.step(chores)
                times.append(lane.step(timeout, grace=0 if times else _WARM_UP_GRACE))
                peaks.append(lane.growth)
                row["results"], wrong = verdict(lane.step(chores))
                if wrong:
                    return row | {"status": "finished", "agrees": False, "note": wrong}
    except Stopped as stop:
        return row | {"status": stop.args[0], "results": None, "note": stop.args[1]}
    measured = {"seconds": min(times[1:]), "peak_bytes": max(peaks[1:]), "first_seconds": times[0]}
    return row | measured | {"status": "finished", "agrees": True, "note": ""}


def _pickled(spec: Any, job: Job, load: Workload) -> bytes:
    """Pack a strategy and its job. A name is looked up here, as the other process knows of no `arm.register`."""
    if isinstance(spec, str) and ".py:" not in spec:
        spec = registry.get(spec) if registry.parsed(spec)[1] else registry.load(spec)
    try:
        return packed((spec, job.perform, load._replace(baskets=Baskets(load.baskets.rows, ()))))
    except (pickle.PicklingError, TypeError) as error:
        raise StrategyError(
            f"The strategy {spec.name!r} cannot be sent to its process: {error}. Give it as file.py:Class."
        ) from error
